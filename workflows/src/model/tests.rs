use ndarray::{Array1, Array2, Axis};
use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

use super::*;
use crate::design::{Covariate, Unit};
use crate::numerics::dense::tests::noise;
use crate::numerics::dense::{eigen, gram};

/// Two pairs, then six donors in one group each.
fn units() -> Vec<Unit> {
    let unit = |at: usize| {
        Unit::new(String::new(), if at < 4 { at / 2 } else { at - 2 }, at % 2 == 1, false)
    };
    (0..10).map(unit).collect()
}

fn model_of(
    units: &[Unit],
    members: Vec<usize>,
    weights: Vec<f32>,
    correlation: Option<f32>,
) -> DonorModel {
    let nuisance = Nuisance::new(units, &members, &weights, correlation);
    DonorModel {
        fullest: nuisance.clone(),
        nuisance,
        is_higher: members.iter().map(|&unit| units[unit].is_case).collect(),
        most_prior_df: f32::INFINITY,
        values: members.iter().map(|&unit| units[unit].value).collect(),
        qualities: vec![1.0; members.len()],
        correlation: correlation.unwrap_or(0.0),
        units: members,
        weights,
        unadjusted: Vec::new(),
        left_out: vec![Range::default()],
        least: [2, 2],
    }
}

fn model(members: Vec<usize>, correlation: Option<f32>) -> DonorModel {
    let weights = members.iter().map(|&unit| 0.4 + 0.05 * unit as f32).collect();
    let age = Covariate { name: "age".into(), columns: vec![ages().mapv(f64::from).to_vec()] };
    let model = model_of(&units(), members, weights, correlation);
    DonorModel { nuisance: model.nuisance.with(&age), ..model }
}

fn inverse(matrix: Array2<f32>) -> Array2<f32> {
    let (sizes, vectors) = eigen(matrix.view());
    (&vectors / &Array1::from(sizes)).dot(&vectors.t())
}

fn ages() -> Array1<f32> {
    ndarray::array![3.0, 3.0, -1.0, -1.0, 0.5, 2.0, -2.0, 1.0, 0.0, 4.0]
}

#[test]
fn effects_match_a_regression_with_a_term_for_each_paired_donor() {
    let (model, values) = (model((0..10).collect(), None), noise(10, 20, 1));
    let roots = Array1::from(model.weights.clone()).sqrt().insert_axis(Axis(1));
    let columns = Array2::from_shape_fn((10, 5), |(unit, column)| match column {
        0 => f32::from(model.is_higher[unit]),
        1 => 1.0,
        2 => ages()[unit],
        pair => f32::from(units()[unit].donor == pair - 3),
    }) * &roots;
    let expected = inverse(gram(columns.view())).dot(&columns.t().dot(&(&values * &roots)));
    let found = model.fit_members(values.view(), None).ordinary;
    assert!(found.effect.iter().zip(expected.row(0)).all(|(a, b)| (a - b).abs() < 1e-3));
    assert_eq!(found.donors[19], [5, 5]);
}

#[test]
fn a_donor_with_several_values_gives_the_slope_of_a_regression_with_donor_terms() {
    let (donors, scores) =
        ([0, 0, 0, 1, 1, 2, 2, 2, 2], [0.0, 1.0, 4.0, 2.0, 3.0, 1.0, 2.0, 5.0, 9.0]);
    let unit = |at: usize| Unit {
        value: scores[at],
        ..Unit::new(String::new(), donors[at], at % 2 == 1, false)
    };
    let (units, members): (Vec<Unit>, Vec<usize>) = (0..9).map(|at| (unit(at), at)).unzip();
    let model = model_of(&units, members, vec![1.0; 9], None);
    let means = [5.0 / 3.0, 2.5, 4.25];
    let centred = Array1::from_shape_fn(9, |at| scores[at] - means[donors[at]]);
    let values = noise(9, 20, 3);
    let expected = centred.dot(&values) / centred.dot(&centred);
    let found = model.fit_members(values.view(), None).ordinary;
    assert!(found.effect.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-4));
    assert_eq!(model.nuisance.df(), 3);
}

#[test]
fn a_random_effect_gives_the_generalised_least_squares_estimate() {
    let batches = [0, 1, 0, 1, 2, 3, 2, 3, 2, 4];
    let in_batch = |(unit, block): (Unit, usize)| Unit { block, ..unit };
    for units in [units(), units().into_iter().zip(batches).map(in_batch).collect()] {
        let weights: Vec<f32> = (0..10).map(|unit| 0.4 + 0.05 * unit as f32).collect();
        let precision = inverse(Array2::from_shape_fn((10, 10), |(i, j)| match i == j {
            true => 1.0 / weights[i],
            false => 0.6 * f32::from(units[i].block == units[j].block),
        }));
        let columns = Array2::from_shape_fn((10, 2), |(at, column)| [units[at].value, 1.0][column]);
        let (weighted, values) = (columns.t().dot(&precision), noise(10, 20, 4));
        let covariance = inverse(weighted.dot(&columns));
        let expected = covariance.dot(&weighted).dot(&values);
        let model = model_of(&units, (0..10).collect(), weights, Some(0.6));
        let found = model.fit_members(values.view(), None).ordinary;
        assert!(found.effect.iter().zip(expected.row(0)).all(|(a, b)| (a - b).abs() < 1e-3));
        assert!((found.information[0] * covariance[[0, 0]] - 1.0).abs() < 1e-3);
        assert_eq!(found.donors[0], [5, 5]);
        let by_hand = Array1::from(model.coefficients()).dot(&values);
        assert!(by_hand.iter().zip(expected.row(0)).all(|(a, b)| (a - b).abs() < 1e-3));
    }
}

#[test]
fn leaving_a_donor_out_is_fitting_without_it() {
    let values = noise(10, 20, 2);
    for (correlation, rows) in [(None, 0..1), (Some(0.5), 0..2)] {
        let all =
            DonorModel { left_out: vec![0..0, rows], ..model((0..10).collect(), correlation) };
        let left_out = all.fit_members(values.view(), None);
        let removed = model((2..10).collect(), correlation);
        let removed = removed.fit_members(values.slice(ndarray::s![2.., ..]), None);
        let gap = |analysis: usize| {
            (&left_out.effect.column(analysis) - &removed.effect.column(0)).abs().sum()
        };
        assert!(gap(1) < 1e-3 && gap(0) > 0.1);
    }
}

#[test]
fn normal_scores_have_the_tail_of_t() {
    for (t, df) in [(1.0, 4.0), (3.0, 5.0), (-8.0, 10.0), (5.0, 60.0)] {
        let exact = Normal::standard().inverse_cdf(StudentsT::new(0.0, 1.0, df).unwrap().cdf(t));
        assert!((f64::from(fit::normal_score(t as f32, df as f32)) / exact - 1.0).abs() < 0.02);
    }
}
