//! The sampled cells in two dimensions, by disease association and by cell type.

use genesift_workflows::{Cohort, MappedCell, Params, Result, cell_map};
use minijinja::{Value, context};
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use crate::colour::{self, CASE, CONTROL, INK, RULE};
use crate::{figure, layout};

/// The backend takes whole pixels, so the map is drawn large and scaled down.
const SIDE: u32 = 1000;
const MARGIN: f32 = 30.0;
const MOST_DOTS: usize = 4000;
/// Colours saturate at a t statistic of at least this, so that noise stays pale.
const LEAST_LIMIT: f32 = 4.0;

type Pixel = (i32, i32);
type Dot<'a> = (Pixel, &'a MappedCell);

pub(super) fn draw(cohort: &Cohort, params: &Params) -> Result<Value> {
    let cells = cell_map(cohort, params)?;
    let dots = place(&cells, cohort.design.summed, params.seed);

    let mut sizes: Vec<f32> = dots.iter().map(|(_, cell)| cell.association.abs()).collect();
    sizes.sort_by(f32::total_cmp);
    let limit = sizes.get(sizes.len() * 9 / 10).map_or(0.0, |t| t.ceil()).max(LEAST_LIMIT);
    let association =
        scatter(&dots, &[], |cell| colour::diverging((cell.association / limit).into(), RULE))?;

    let types = (0..cohort.cell_types.len()).filter(|_| !cohort.design.summed);
    let marks: Vec<(usize, Pixel)> = types.filter_map(|at| Some((at, heart(&dots, at)?))).collect();
    let groups = scatter(&dots, &marks, |cell| match (marks.is_empty(), cell.cell_type) {
        (true, _) if cohort.design.units[cell.unit].is_case => CASE,
        (true, _) => CONTROL,
        (false, cell_type) => cell_type.map_or(RULE, colour::category),
    })?;
    let key = |&(at, _): &(usize, Pixel)| {
        context! {
            number => at + 1,
            name => cohort.cell_types[at].name,
            colour => colour::css(colour::category(at)),
        }
    };
    let legend: Vec<Value> = marks.iter().map(key).collect();
    let numbers: Vec<usize> =
        dots.iter().map(|(_, cell)| cell.cell_type.map_or(0, |at| at + 1)).collect();
    Ok(context! { association, groups, legend, numbers, limit, dots => dots.len() })
}

/// In random order, so that no donor is painted over the others.
fn place(cells: &[MappedCell], are_samples: bool, seed: u64) -> Vec<Dot<'_>> {
    let start = |cell: &MappedCell| [0, 1].map(|axis| *cell.position.get(axis).unwrap_or(&0.0));
    let start: Vec<_> = cells.iter().map(start).collect();
    // Among a few samples all are neighbours, so the graph would lose what the components show.
    let points = if are_samples {
        layout::fit_unit_square(&start)
    } else {
        let neighbours: Vec<_> = cells.iter().map(|cell| &cell.neighbours[..]).collect();
        layout::arrange(&start, &neighbours, seed)
    };
    let pixel = |x: f32| (MARGIN + x * (SIDE as f32 - 2.0 * MARGIN)) as i32;
    let mut dots: Vec<Dot> = points.iter().map(|&[x, y]| (pixel(x), pixel(y))).zip(cells).collect();
    dots.shuffle(&mut ChaCha8Rng::seed_from_u64(seed));
    dots.truncate(MOST_DOTS);
    dots
}

/// The cell of a type that is closest to the rest of it. A mean could fall between two islands.
fn heart(dots: &[Dot], cell_type: usize) -> Option<Pixel> {
    let own = dots.iter().filter(|(_, cell)| cell.cell_type == Some(cell_type));
    let own: Vec<Pixel> = own.map(|&(pixel, _)| pixel).take(200).collect();
    let distance = |a: Pixel, b: Pixel| (a.0 - b.0).abs() + (a.1 - b.1).abs();
    own.iter().copied().min_by_key(|&a| own.iter().map(|&b| distance(a, b)).sum::<i32>())
}

fn scatter(
    dots: &[Dot],
    marks: &[(usize, Pixel)],
    colour: impl Fn(&MappedCell) -> RGBColor,
) -> Result<Value> {
    let radius = (250.0 / (dots.len() as f32).sqrt()).clamp(4.0, 14.0) as i32;
    let text = ("sans-serif", 34).into_font().color(&INK).pos(Pos::new(HPos::Center, VPos::Center));
    figure::svg((SIDE, SIDE), |canvas| {
        for &(pixel, cell) in dots {
            canvas.draw(&Circle::new(pixel, radius, colour(cell).filled()))?;
        }
        for &(at, pixel) in marks {
            canvas.draw(&Text::new((at + 1).to_string(), pixel, &text))?;
        }
        Ok(())
    })
}
