//! Labels that differ only in letter case or outer spaces.

use serde_json::json;

use crate::assert_has;
use crate::file::File;

fn respelled(column: &str, spell: fn(&str) -> String) -> File {
    let labels = File::null().labels(column);
    File::null().column(column, |cell| match cell.row % 3 == 0 || cell.donor == 0 {
        true => spell(&labels[cell.row]),
        false => labels[cell.row].clone(),
    })
}

#[test]
fn they_are_one_label_in_every_column_with_a_warning() {
    let clean = File::null().run();
    for column in ["disease", "donor", "cell_type"] {
        for spell in [str::to_uppercase, |label: &str| format!(" {label}\u{a0}")] {
            let run = respelled(column, spell).run();
            assert!(run.reads_as(&clean), "{column}");
            assert_has(&run.said(), &[&format!("Labels of '{column}' that differ only")]);
        }
    }
}

#[test]
fn params_may_use_either_spelling_but_not_one_in_each_arm() {
    let (file, clean) = (respelled("disease", str::to_uppercase), File::null().run());
    let changes = json!({"control_key": "NORMAL", "case_key": "Disease"});
    assert!(file.run_with(changes).reads_as(&clean));
    assert_has(&file.refusal(json!({"case_key": "NORMAL"})), &["are one label"]);
    let slip = File::null().refusal(json!({"control_key": "Normal"}));
    assert_has(&slip, &["did you mean 'normal'"]);
}

#[test]
fn a_filter_and_a_covariate_take_every_spelling() {
    let file = File::null().column("tissue", |cell| ["Lung", "lung "][cell.row % 2]);
    let run = file.run_with(json!({"filter": {"tissue": "lung"}, "covariate_keys": "tissue"}));
    assert!(run.reads_as(&File::null().run()));
    assert_eq!(run.said().matches("differ only").count(), 1);
}
