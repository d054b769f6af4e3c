//! `inspect` reads labels as a run does, and drafts the covariates that are worth having.

use serde_json::{Value, json};

use crate::assert_has;
use crate::file::{Cell, File};

fn drafted(file: &File) -> Value {
    let draft = genesift::inspect_data(&file.data()).unwrap().draft_params(None).unwrap();
    draft.params["covariate_keys"].clone()
}

#[test]
fn a_sheet_s_spellings_are_one_label_and_failed_calls_no_donors() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("samples.csv");
    let rows = "a,normal\nb,Normal\nc,normal\nd,asthma\ne,ASTHMA\nf,asthma\nDoublet,asthma";
    std::fs::write(&path, format!("donor,disease\n{rows}\n")).unwrap();
    let seen = serde_json::to_value(genesift::inspect(&path).unwrap()).unwrap();
    let [group] = &seen["groups"].as_array().unwrap()[..] else { panic!("{seen}") };
    assert_eq!([&group["control"]["donors"], &group["case"]["donors"]], [3, 3]);
    assert_eq!(seen["obs"]["disease"]["levels"]["Normal"], 1);
    assert_has(&seen["warnings"].to_string(), &["'Normal' as 'normal'"]);
}

#[test]
fn a_covariate_is_drafted_where_it_matters_and_the_donors_can_afford_it() {
    let uneven = |cell: Cell| cell.donor < if cell.is_case { 5 } else { 1 };
    let file = File::null().column("batch", uneven).column("sex", |cell| cell.donor % 2);
    assert_eq!(drafted(&file), json!(["batch"]));
    assert_eq!(drafted(&File::null().column("batch", |cell| cell.is_case)), Value::Null);
    let few = File::with(|options| (options.case_donors, options.control_donors) = (3, 3));
    let few = few.column("batch", |cell| cell.donor < if cell.is_case { 2 } else { 1 });
    assert_eq!(drafted(&few), Value::Null);
}
