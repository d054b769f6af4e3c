use ndarray::{Array2, array};

use super::*;
use crate::design::{Covariate, Permutations, Unit};
use crate::numerics::dense::eigen;
use crate::numerics::dense::tests::noise;

/// Units of the given donors and arms.
fn units(layout: &[(usize, bool)]) -> Vec<Unit> {
    layout.iter().map(|&(donor, is_case)| Unit { name: String::new(), donor, is_case }).collect()
}

fn unpaired(cases: usize, controls: usize) -> Vec<Unit> {
    units(&(0..cases + controls).map(|donor| (donor, donor < cases)).collect::<Vec<_>>())
}

/// The first coefficient of a weighted regression and its t statistic, by the normal equations.
fn plain_fit(
    columns: &Array2<f32>,
    response: &Array1<f32>,
    weights: &[f32],
    prior: f32,
) -> [f32; 2] {
    let roots: Array1<f32> = weights.iter().map(|weight| weight.sqrt()).collect();
    let (columns, response) = (columns * &roots.view().insert_axis(Axis(1)), response * &roots);
    let (values, vectors) = eigen(gram(columns.view()).view());
    let df = (weights.iter().filter(|&&weight| weight > 0.0).count() - values.len()) as f32;
    let inverse = (&vectors / &Array1::from(values)).dot(&vectors.t());
    let coefficients = inverse.dot(&columns.t().dot(&response));
    let squares = (&response - columns.dot(&coefficients)).pow2().sum();
    let variance = (squares + PRIOR_DF * prior) / (df + PRIOR_DF);
    [coefficients[0], coefficients[0] / (variance * inverse[[0, 0]]).sqrt()]
}

#[test]
fn fits_match_weighted_least_squares_under_every_labelling() {
    let layout = [
        (0, true),
        (0, false),
        (1, true),
        (1, false),
        (2, true),
        (3, true),
        (4, false),
        (5, false),
        (6, true),
    ];
    let units = units(&layout);
    let age = array![3.0, 3.0, -1.0, -1.0, 0.5, 2.0, -2.0, 1.0, 0.0];
    let covariate = Covariate { name: "age".into(), columns: vec![age.mapv(f64::from).to_vec()] };
    let weights: Vec<f32> = (0..9).map(|unit| 0.4 + 0.05 * unit as f32).collect();
    let labellings = Labellings::new(&units, &[0, 4], 0);
    let model =
        DonorModel::new(&units, &[covariate], (0..9).collect(), weights.clone(), &labellings.all);

    let mut values = noise(3, 9, 1);
    let responses = model.responses(values.clone(), None);
    let fit = model.fit(&responses);
    for (at, mut response) in values.rows_mut().into_iter().enumerate() {
        winsorise(response.as_slice_mut().unwrap());
        for (column, labelling) in labellings.all.iter().enumerate() {
            let columns = Array2::from_shape_fn((9, 5), |(unit, column)| match column {
                0 => f32::from(labelling.is_case[unit]),
                1 => 1.0,
                2 => age[unit],
                pair => f32::from(units[unit].donor == pair - 3),
            });
            let kept: Vec<f32> =
                (0..9).map(|u| weights[u] * f32::from(!labelling.is_out[u])).collect();
            let [effect, t] =
                plain_fit(&columns, &response.to_owned(), &kept, responses.prior_variance[at]);
            assert!((fit.effect[[at, column]] - effect).abs() < 1e-3, "labelling {column}");
            assert!((fit.t[[at, column]] - t).abs() < 1e-2, "labelling {column}");
        }
    }
}

#[test]
fn one_donor_is_no_evidence_and_agreement_counts_donors() {
    let units = unpaired(4, 4);
    let labellings = Labellings::new(&units, &[], 0);
    let model = DonorModel::new(&units, &[], (0..8).collect(), vec![1.0; 8], &labellings.all);
    let values = array![[9., 0., 0., 0., 0., 0., 0., 0.], [1., 1., 1., 0., 0., 0., 0., 0.]];
    let responses = model.responses(values, None);
    let effects = model.fit(&responses).effect;
    assert!(effects[[0, 0]].abs() < 1e-6 && (effects[[1, 0]] - 0.75).abs() < 1e-6);
    assert_eq!(model.agreement(&responses)[1], 7.0 / 8.0);
}

#[test]
fn small_designs_are_permuted_in_full() {
    let paired = units(&(0..8).map(|unit| (unit / 2, unit % 2 == 0)).collect::<Vec<_>>());
    for (units, splits) in [(unpaired(3, 2), 10), (unpaired(3, 3), 10), (paired, 8)] {
        let found = Permutations::new(&units).distinct(999, 0);
        assert_eq!(found.len(), splits);
        let cases = |arms: &[bool]| arms.iter().filter(|&&arm| arm).count();
        for labelling in &found {
            assert_eq!(cases(labelling), cases(&found[0]));
            let neighbours = units.windows(2).zip(labelling.windows(2));
            assert!(
                neighbours
                    .filter(|(u, _)| u[0].donor == u[1].donor)
                    .all(|(_, arm)| arm[0] != arm[1])
            );
        }
    }
}
