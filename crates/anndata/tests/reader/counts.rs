//! Finding the counts, and recognising what was done to them.

use std::f64::consts::E;

use genesift_anndata::{AnnData, Frame, MatrixData, MatrixPart, Scale};
use genesift_testdata::shared;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::{Distribution, Gamma, LogNormal, Poisson};

use crate::{assert_refused, entries};

type Cells = Vec<Vec<f64>>;

/// Overdispersed counts, in cells of unequal depth.
fn simulated(depth: f64) -> Cells {
    let rng = &mut ChaCha8Rng::seed_from_u64(1);
    let shares: Vec<f64> =
        LogNormal::new(0.0, 1.6).unwrap().sample_iter(&mut *rng).take(800).collect();
    let total: f64 = shares.iter().sum();
    let cell = |_| {
        let size = depth * LogNormal::new(0.0, 0.4).unwrap().sample(rng) / total;
        let count = |share: &f64| {
            let mean = size * share * Gamma::new(3.0, 1.0 / 3.0).unwrap().sample(rng);
            Poisson::new(mean).unwrap().sample(rng)
        };
        shares.iter().map(count).collect()
    };
    (0..200).map(cell).collect()
}

fn map(cells: &Cells, mut change: impl FnMut(f64) -> f64) -> Cells {
    cells.iter().map(|cell| cell.iter().map(|&value| change(value)).collect()).collect()
}

fn normalised(cells: &Cells, target: f64) -> Cells {
    let scale = |cell: &Vec<f64>| {
        let total = cell.iter().sum::<f64>().max(1.0);
        cell.iter().map(|value| value * target / total).collect()
    };
    cells.iter().map(scale).collect()
}

fn logged(cells: &Cells, base: f64) -> Cells {
    map(cells, |value| value.ln_1p() / base.ln())
}

/// Takes a small, random part of each count away.
fn corrected(cells: &Cells) -> Cells {
    let mut rng = ChaCha8Rng::seed_from_u64(2);
    map(cells, |count| count * (1.0 - 0.5 * rng.r#gen::<f64>().powi(2)))
}

fn first_genes(cells: &Cells, genes: usize) -> Cells {
    cells.iter().map(|cell| cell[..genes].into()).collect()
}

fn scaled(cells: &Cells, centred: bool) -> Cells {
    let mut cells = cells.clone();
    for gene in 0..cells[0].len() {
        let moment =
            |power| cells.iter().map(|c| c[gene].powi(power)).sum::<f64>() / cells.len() as f64;
        let (mean, spread) = (moment(1), (moment(2) - moment(1).powi(2)).sqrt().max(1e-9));
        let shift = if centred { mean } else { 0.0 };
        cells.iter_mut().for_each(|cell| cell[gene] = ((cell[gene] - shift) / spread).min(10.0));
    }
    cells
}

fn store(cells: &Cells, by_gene: bool) -> MatrixData {
    let (outer, inner) =
        if by_gene { (cells[0].len(), cells.len()) } else { (cells.len(), cells[0].len()) };
    let (mut offsets, mut indices, mut values) = (vec![0], Vec::new(), Vec::new());
    let at =
        |row: usize, column: usize| if by_gene { cells[column][row] } else { cells[row][column] };
    for row in 0..outer {
        for column in (0..inner).filter(|&column| at(row, column) != 0.0) {
            indices.push(column);
            values.push(at(row, column));
        }
        offsets.push(values.len());
    }
    if by_gene {
        MatrixData::csc(offsets, indices, values)
    } else {
        MatrixData::csr(offsets, indices, values)
    }
}

fn numbered(rows: usize) -> Frame {
    Frame::numbered(rows, Vec::new()).unwrap()
}

fn data(matrices: &[(&str, &Cells)], log_base: Option<f64>) -> AnnData {
    let part = |&(name, cells): &(&str, &Cells)| {
        MatrixPart::new(name, store(cells, false)).with_var(numbered(cells[0].len()))
    };
    let (obs, var) = (numbered(matrices[0].1.len()), numbered(matrices[0].1[0].len()));
    AnnData::from_parts(obs, var, matrices.iter().map(part).collect(), log_base).unwrap()
}

/// The treatments whose scale is misjudged, in any storage.
fn misjudged(counts: &Cells) -> Vec<String> {
    let log = |base| Scale::Log { base };
    let (cp10k, genes) = (normalised(counts, 1e4), counts[0].len());
    let log_cp10k = logged(&cp10k, E);
    let small = map(counts, |count| count.min(9.0));
    let cases = [
        ("counts", counts.clone(), Scale::Counts),
        (
            "counts through a logarithm",
            map(counts, |c| (c as f32).ln_1p().exp_m1().into()),
            Scale::Counts,
        ),
        ("per 10,000", cp10k.clone(), Scale::Linear),
        ("per 100", normalised(&small, 100.0), Scale::Linear),
        ("shares", normalised(counts, 1.0), Scale::Linear),
        ("corrected", corrected(counts), Scale::Linear),
        ("corrected and small", corrected(&small), Scale::Linear),
        ("log of counts", logged(counts, E), log(E)),
        ("log2 of counts", logged(counts, 2.0), log(2.0)),
        ("log", log_cp10k.clone(), log(E)),
        ("log, rounded", map(&log_cp10k, |value| (value * 1e3).round() / 1e3), log(E)),
        ("log2", logged(&cp10k, 2.0), log(2.0)),
        ("log10", logged(&cp10k, 10.0), log(10.0)),
        ("log2 per million", logged(&normalised(counts, 1e6), 2.0), log(2.0)),
        ("log2 of some genes", first_genes(&logged(&cp10k, 2.0), genes / 4), log(2.0)),
        ("log of corrected", logged(&normalised(&corrected(counts), 1e4), E), log(E)),
        ("log2 of corrected", logged(&normalised(&corrected(counts), 1e4), 2.0), log(2.0)),
        (
            "log of corrected, some genes",
            first_genes(&logged(&normalised(&corrected(counts), 1e4), E), genes / 4),
            log(E),
        ),
        ("scaled", scaled(&log_cp10k, true), Scale::Scaled),
        ("scaled without centring", scaled(&log_cp10k, false), Scale::Scaled),
        (
            "scaled and clipped at zero",
            map(&scaled(&log_cp10k, true), |v| v.max(0.0)),
            Scale::Scaled,
        ),
        ("zeros", map(counts, |_| 0.0), Scale::Empty),
    ];
    let mut wrong = Vec::new();
    for (name, cells, expected) in cases {
        let stored = [
            ("csr", store(&cells, false)),
            ("csc", store(&cells, true)),
            ("dense", MatrixData::dense(cells.concat())),
        ];
        let parts = stored.into_iter().map(|(name, data)| MatrixPart::new(name, data)).collect();
        let data =
            AnnData::from_parts(numbered(cells.len()), numbered(cells[0].len()), parts, None)
                .unwrap();
        for storage in data.matrix_names() {
            let found = data.matrix(&storage).unwrap().summarise().unwrap().scale;
            if found != expected {
                wrong.push(format!("{name} as {storage}: {found:?}"));
            }
        }
    }
    wrong
}

#[test]
fn scales_are_recognised_in_simulated_cells() {
    for depth in [150.0, 1500.0] {
        assert_eq!(misjudged(&simulated(depth)), [""; 0], "depth {depth}");
    }
}

#[test]
#[ignore = "needs ../shared/data"]
fn scales_are_recognised_in_real_cells() {
    let folder = shared("indications");
    for file in ["aml.h5ad", "covid19.h5ad", "ifnb.h5ad"] {
        let matrix = AnnData::open(folder.join(file)).unwrap().matrix("X").unwrap();
        let step = matrix.cells() / 150;
        let mut cells = vec![vec![0.0; matrix.genes().div_ceil(4)]; matrix.cells().div_ceil(step)];
        for (cell, gene, count) in entries(&matrix).unwrap() {
            if cell % step == 0 && gene % 4 == 0 {
                cells[cell / step][gene / 4] = count.into();
            }
        }
        assert_eq!(misjudged(&cells), [""; 0], "{file}");
    }
}

#[test]
fn the_counts_win_each_usual_tie() {
    let counts = &simulated(600.0);
    let (linear, some) = (&normalised(counts, 1e4), &first_genes(counts, 200));
    let (log, flags) = (&logged(linear, E), &map(counts, |count| count.min(1.0)));
    let cases: [(&[(&str, &Cells)], &str); 11] = [
        (&[("X", &scaled(log, true)), ("raw", log), ("anything", counts)], "anything"),
        (&[("X", log), ("cp10k", linear)], "cp10k"),
        (&[("X", some), ("raw", counts)], "raw"),
        (&[("X", counts), ("raw", some)], "X"),
        (&[("X", some), ("raw", log)], "raw"),
        (&[("X", counts), ("ambient_counts", counts), ("spliced", counts)], "X"),
        (&[("X", log), ("ambiguous", counts), ("matrix", counts), ("unspliced", counts)], "matrix"),
        (&[("X", log), ("spliced", counts), ("protein_counts", counts)], "X"),
        (&[("X", log), ("SCT_counts", counts), ("umi", counts)], "umi"),
        (&[("X", log), ("detected", flags)], "X"),
        (
            &[
                ("X", &scaled(log, true)),
                ("ambiguous", counts),
                ("spliced", counts),
                ("unspliced", counts),
            ],
            "spliced",
        ),
    ];
    for (matrices, expected) in cases {
        let found = data(matrices, None).find_counts(None).unwrap();
        assert_eq!(found.matrix.name(), expected);
        for (name, _) in matrices {
            assert!(found.notes[0].contains(&format!("'{name}'")), "{:?}", found.notes);
        }
    }
}

#[test]
fn values_overrule_the_recorded_base_and_the_log_is_undone() {
    let counts = simulated(600.0);
    let found = data(&[("X", &logged(&counts, 2.0))], Some(E)).find_counts(None).unwrap();
    assert_eq!(found.scale, Scale::Log { base: 2.0 });
    assert!((found.typical_value - 1.0).abs() < 1e-5);
    assert!(found.notes[0].contains("though uns['log1p'] says e"));
    let found = data(&[("X", &logged(&counts, 3.0))], Some(3.0)).find_counts(None).unwrap();
    assert_eq!(found.scale, Scale::Log { base: 3.0 });
}

#[test]
fn unusable_matrices_are_refused_with_the_choices() {
    let counts = &simulated(600.0);
    let negative = &scaled(counts, true);
    let both = data(&[("X", negative), ("umi", counts)], None);
    assert_refused(both.find_counts(Some("X")), "set layer to one of 'umi'");
    assert_refused(both.find_counts(Some("counts")), "the choices are 'X', 'umi'");
    assert_refused(data(&[("X", negative)], None).find_counts(None), "'X' holds scaled");
    assert_refused(data(&[("X", &map(counts, |c| c / c))], None).find_counts(None), "NaN");
}
