//! The shares of cell types.

use serde_json::json;

use super::{assert_near, notes, of_type, share};
use crate::assert_has;
use crate::file::File;

/// 12 v 12 donors of 90 cells. Each cell has the type that `kind` gives its group and a number from 0
/// to 59, which is drawn with a slight bias for each donor.
fn typed(kind: fn(bool, usize) -> usize) -> File {
    let file = File::with(|options| {
        (options.case_donors, options.control_donors, options.cells) = (12, 12, 2160);
        (options.genes, options.detected_genes, options.cell_types) = (800, 250, 1);
    });
    file.column("cell_type", |cell| {
        let draw = (cell.row as u64 + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let draw = (draw ^ draw >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9) >> 40;
        let uniform = (draw as f64 / f64::from(1 << 24)).powf(0.9 + 0.02 * cell.donor as f64);
        format!("type_{}", kind(cell.is_case, (60.0 * uniform) as usize))
    })
}

/// Types with a half, a third, a tenth and a fifteenth of the cells.
fn usual(number: usize) -> usize {
    [30, 50, 56, 60].into_iter().position(|end| number < end).unwrap()
}

fn changed(file: &File) -> Vec<String> {
    let ranking = file.run().ranking();
    let types = &ranking.biology.abundance.cell_types;
    assert!(types.len() == 4 && types.iter().all(|one| one.effect.test.is_some()));
    types.iter().filter(|one| one.effect.is_significant()).map(|one| one.name.clone()).collect()
}

#[test]
fn a_type_that_grows_is_found_and_the_others_are_said_to_follow_it() {
    // In cases, type 2 takes 55% of the cells, and the others keep their proportions.
    let file = typed(|is_case, at| match (is_case, at % 2) {
        (true, 1) => 2,
        _ => usual(at),
    });
    let ranking = file.run().ranking();
    let grown = share(&ranking, "type_2");
    assert!(grown.effect.is_significant() && grown.may_follow.is_none());
    assert_near(grown.effect.log2_fold_change, 5.5f32.log2(), 0.4);
    assert_near(Some(grown.effect.expression[1]), 0.55, 0.05);
    for name in ["type_0", "type_1"] {
        assert!(share(&ranking, name).effect.is_significant());
        assert_eq!(share(&ranking, name).may_follow.as_deref(), Some("type_2"));
    }
    assert_has(&ranking.biology.summary()[0], &["1 up: type_2", "(may only follow type_2)"]);
}

#[test]
fn a_type_that_falls_further_than_another_explains_follows_none() {
    let file = typed(|is_case, at| match (is_case, usual(at)) {
        (true, 1) if at % 10 != 0 => 2,
        (_, kind) => kind,
    });
    let ranking = file.run().ranking();
    for name in ["type_1", "type_2"] {
        assert!(share(&ranking, name).effect.is_significant());
        assert_eq!(share(&ranking, name).may_follow, None);
    }
    assert!(!share(&ranking, "type_0").effect.is_significant());
}

#[test]
fn a_group_with_far_fewer_cells_has_the_same_shares() {
    let file = typed(|_, at| usual(at));
    for group in [false, true] {
        let thinned = file.clone().only(|cell| cell.is_case != group || cell.row % 8 == 0);
        assert_eq!(changed(&thinned), [""; 0]);
    }
}

#[test]
fn a_type_that_one_batch_never_called_is_compared_in_the_other() {
    // The first batch has most of the cases, so its zeros would pass for a fall.
    let in_first = |is_case, donor| donor < if is_case { 9 } else { 3 };
    let file = typed(|_, at| usual(at)).column("batch", |cell| in_first(cell.is_case, cell.donor));
    let is_rare = of_type(&file, "type_2");
    let file = file.only(|cell| !is_rare(cell) || !in_first(cell.is_case, cell.donor));
    let ranking = file.run_with(json!({"covariate_keys": []})).ranking();
    let rare = share(&ranking, "type_2");
    assert!(rare.effect.donors == [9, 3] && !rare.effect.is_significant());
    assert_eq!(rare.units.iter().flatten().count(), 12);
    assert_has(&notes(&ranking), &["no cell of 'type_2' in either group"]);
}

#[test]
fn a_tissue_that_varies_within_donors_is_evened_out() {
    // Blood has no type 2, and gives a fifth of a case's cells but four fifths of a control's.
    let file = typed(|_, at| at % 4)
        .column("tissue", |cell| if (cell.row % 5 == 0) == cell.is_case { "blood" } else { "gut" });
    let (tissues, types) = (file.labels("tissue"), file.labels("cell_type"));
    let file = file.column("cell_type", |cell| match &types[cell.row][..] {
        "type_2" if tissues[cell.row] == "blood" => "type_3",
        own => own,
    });
    let is_found = |covariates| {
        let ranking = file.run_with(json!({"covariate_keys": covariates})).ranking();
        share(&ranking, "type_2").effect.is_significant()
    };
    assert_eq!([is_found(json!([])), is_found(json!("tissue"))], [true, false]);
}
