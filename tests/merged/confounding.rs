//! Columns that go with the disease.

use genesift::workflows::Flag;
use serde_json::json;

use crate::file::{Cell, File};
use crate::{assert_has, shared};

fn by_arm(name: &str, [control, case]: [&str; 2]) -> File {
    File::null().column(name, |cell| if cell.is_case { case } else { control })
}

#[test]
fn a_column_that_coincides_with_disease_is_named_whatever_it_is_called() {
    let columns = [
        ("suspension_type", ["cell", "nucleus"]),
        ("Operator", ["first", "second"]),
        ("frozen", ["0", "1"]),
        ("smoking_status", ["never", "current"]),
        ("chemistry", ["", "v3"]),
    ];
    for (name, labels) in columns {
        let file = by_arm(name, labels);
        for changes in [json!({}), json!({"donor_key": null})] {
            assert_has(&file.run_with(changes).said(), &[&format!("share no level of '{name}'")]);
        }
        let bulk = file.summed(&["disease", "donor", name]);
        assert_has(&bulk.run().said(), &[&format!("share no level of '{name}'")]);
    }
}

/// All but one of the cases.
fn mostly_cases(cell: Cell) -> bool {
    cell.is_case && cell.donor > 0
}

#[test]
fn so_is_one_that_goes_with_it_in_part_until_it_is_a_covariate() {
    let file = File::null().column("ward", mostly_cases);
    let file = file.column("bmi", |cell| 21.5 + cell.donor as f32 + 6.0 * f32::from(cell.is_case));
    assert_has(&file.run().said(), &["also differ in 'ward', 'bmi'"]);
    assert_has(&file.run_with(json!({"covariate_keys": "ward"})).said(), &["differ in 'bmi',"]);
}

#[test]
fn columns_that_restate_the_disease_or_are_balanced_draw_nothing() {
    let severity =
        |cell: Cell| if cell.is_case { ["mild", "severe"][cell.donor % 2] } else { "no" };
    let file = (by_arm("disease_ontology_term_id", ["PATO:0000461", "MONDO:0000001"]))
        .column("Status", |cell| cell.is_case)
        .column("is_disease", |cell| cell.is_case)
        .column("stim", |cell| cell.is_case)
        .column("orig.ident", |cell| cell.is_case)
        .column("sheet", |cell| if cell.is_case { "Disease" } else { "Normal" })
        .column("severity", severity)
        .column("onset", |cell| if cell.is_case { ["early", "late"][cell.donor % 2] } else { "NA" })
        .column("title", |cell| format!("{} {}", cell.is_case, cell.donor))
        .column("sex", |cell| cell.donor % 2)
        .column("tissue", |cell| cell.row % 2)
        .column("phase", |cell| cell.row % 2 == 0 && cell.is_case);
    assert_eq!(file.run().said(), "");
    let named = File::null().column("has_asthma", |cell| cell.is_case);
    let named =
        named.column("disease", |cell| if cell.is_case { "Severe asthma" } else { "normal" });
    assert_eq!(named.run().said(), "");
}

#[test]
fn genes_that_follow_such_a_column_are_flagged_and_the_disease_s_own_are_not() {
    let expressed = File::null().expressed();
    let (of_ward, of_disease) = (&expressed[..30], &expressed[30..60]);
    let in_ward = |cell: Cell| cell.is_case && cell.donor > 1;
    let file = File::null().column("ward", in_ward).values(of_ward, in_ward, |count| 4.0 * count);
    let flagged =
        file.values(of_disease, |c| c.is_case, |count| 3.0 * count).run().flagged(Flag::Confounded);
    assert!(shared(of_ward, &flagged) >= 27 && shared(of_disease, &flagged) <= 2);
}
