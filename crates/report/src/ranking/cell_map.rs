//! The sampled cells in two dimensions, by disease association and by cell type.

use genesift_core::Monitor;
use genesift_workflows::cohort::Stratum;
use genesift_workflows::{Cohort, MappedCell, Params, Result, cell_map};
use minijinja::{Value, context};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use crate::layout;
use crate::render::shade;

/// Places are whole numbers, so the map is drawn large and scaled down.
const SIDE: i32 = 1000;
const MARGIN: i32 = 30;
const MOST_DOTS: usize = 4000;
/// Colours saturate at a t statistic of at least this, so that noise stays pale.
const LEAST_LIMIT: f32 = 4.0;
/// The room that a digit takes in a wide, bold font, and a line with its halo.
const DIGIT: Pixel = (25, 44);
/// Paul Tol's muted scheme. Colours repeat, so the types are also numbered.
const COLOURS: [&str; 9] = [
    "#88CCEE", "#CC6677", "#44AA99", "#DDCC77", "#332288", "#AA4499", "#117733", "#999933",
    "#882255",
];

type Pixel = (i32, i32);
type Dot<'a> = (Pixel, &'a MappedCell);

pub(super) fn draw(cohort: &Cohort, params: &Params, monitor: &Monitor) -> Result<Value> {
    let cells = cell_map(cohort, params, monitor)?;
    let has_cells = cohort.design.input.has_cells();
    let dots = place(&cells, !has_cells, params.seed);
    let legend = if has_cells { legend(&cohort.cell_types, &dots) } else { Vec::new() };

    let mut sizes: Vec<f32> = dots.iter().map(|(_, cell)| cell.association.abs()).collect();
    sizes.sort_by(f32::total_cmp);
    let limit = sizes.get(sizes.len() * 9 / 10).map_or(0.0, |t| t.ceil()).max(LEAST_LIMIT);
    let association =
        circles(&dots, |cell| shade((cell.association / limit).into(), "var(--rule)"));
    let groups = circles(&dots, |cell| match (legend.is_empty(), cell.cell_type) {
        (true, _) if cohort.design.units[cell.unit].is_case => "var(--case)",
        (true, _) => "var(--control)",
        (false, cell_type) => cell_type.map_or("var(--rule)", |at| COLOURS[at % COLOURS.len()]),
    });
    Ok(context! { association, groups, legend, limit, side => SIDE, dots => dots.len() })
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
    let pixel = |x: f32| MARGIN + (x * (SIDE - 2 * MARGIN) as f32) as i32;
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

/// Puts each cell type's number in the free place that is nearest to its heart.
fn legend(cell_types: &[Stratum], dots: &[Dot]) -> Vec<Value> {
    let mut taken: Vec<(Pixel, i32)> = Vec::new();
    let key = |(at, cell_type): (usize, &Stratum)| {
        let (heart, number, colour) = (heart(dots, at)?, at + 1, COLOURS[at % COLOURS.len()]);
        let half_width = number.to_string().len() as i32 * DIGIT.0 / 2 + 5;
        let is_free = |&(x, y): &Pixel| {
            taken.iter().all(|(other, reach)| {
                (x - other.0).abs() >= half_width + reach || (y - other.1).abs() >= DIGIT.1
            })
        };
        let axis = || (MARGIN..=SIDE - MARGIN).step_by(10);
        let grid = axis().flat_map(|x| axis().map(move |y| (x, y)));
        let distance = |&(x, y): &Pixel| (x - heart.0).pow(2) + (y - heart.1).pow(2);
        // With no room left, the legend still picks the type out.
        let place = std::iter::once(heart).chain(grid).filter(is_free).min_by_key(distance);
        taken.extend(place.map(|place| (place, half_width)));
        Some(context! { number, name => cell_type.name, colour, heart, place })
    };
    cell_types.iter().enumerate().filter_map(key).collect()
}

/// There are too many for a template's loop.
fn circles<C: std::fmt::Display>(dots: &[Dot], colour: impl Fn(&MappedCell) -> C) -> Value {
    let radius = (250.0 / (dots.len() as f32).sqrt()).clamp(4.0, 14.0) as i32;
    let circle = |&((x, y), cell): &Dot| {
        let (fill, number) = (colour(cell), cell.cell_type.map_or(0, |at| at + 1));
        format!(r#"<circle cx="{x}" cy="{y}" r="{radius}" fill="{fill}" data-type="{number}"/>"#)
    };
    Value::from_safe_string(dots.iter().map(circle).collect())
}
