use serde_json::json;

use super::*;

fn with(key: &str, value: Value) -> Result<Params, ParamsError> {
    Params::from_json(&json!({"disease_key": "d", "control_key": "c", key: value}))
}

fn message(result: Result<Params, ParamsError>) -> String {
    result.unwrap_err().to_string()
}

#[test]
fn an_unknown_key_suggests_the_nearest() {
    assert!(message(with("celltype_key", json!("x"))).contains("mean 'celltype_keys'"));
    assert!(message(with("donr_key", Value::Null)).contains("mean 'donor_key'"));
}

#[test]
fn labels_may_be_numbers_or_booleans() {
    let params = with("case_key", json!([1.0, 2, true, 0.5])).unwrap();
    assert_eq!(params.case_key.unwrap(), ["1", "2", "true", "0.5"]);
}

#[test]
fn a_null_donor_key_differs_from_an_absent_one() {
    assert_eq!(with("donor_key", Value::Null).unwrap().donor_key, DonorKey::None);
    assert_eq!(with("seed", Value::Null).unwrap().donor_key, DonorKey::Infer);
}

#[test]
fn wrong_values_name_the_key_and_the_choices() {
    assert!(message(with("seed", json!(-1))).contains("'seed' must be a whole number"));
    assert!(message(with("case_key", json!([]))).contains("'case_key' must be a label"));
    assert!(message(with("workflow", json!("pca"))).contains("'contrast'"));
    assert!(message(Params::from_json(&json!({"disease_key": "d"}))).contains("'control_key'"));
}

#[test]
fn each_failure_has_its_variant() {
    use ParamsError::*;
    assert_eq!(Params::from_json(&json!([])).unwrap_err(), NotAnObject);
    assert_eq!(Params::from_json(&json!({})).unwrap_err(), MissingKey { key: "disease_key" });
    assert!(matches!(with("Disease_Key", json!("d")), Err(RepeatedKey { .. })));
    assert!(matches!(with("sed", json!(1)), Err(UnknownKey { .. })));
    assert!(matches!(with("workflow", json!("pca")), Err(UnknownWorkflow { .. })));
    for (key, value) in
        [("neighbours", json!(201)), ("prior_weight", json!(-1)), ("organism", json!("rat"))]
    {
        assert!(matches!(with(key, value), Err(WrongValue { .. })), "{key}");
    }
}

#[test]
fn the_keys_of_two_designs_do_not_mix() {
    use ParamsError::*;
    let phenotype =
        |key: &str, value| Params::from_json(&json!({"phenotype_key": "p", key: value}));
    assert!(phenotype("disease_key", Value::Null).is_ok());
    assert!(matches!(with("phenotype_key", json!("p")), Err(Conflict { .. })));
    assert!(matches!(phenotype("baseline", json!({"visit": 0})), Err(Conflict { .. })));
    assert!(matches!(with("phenotype_order", json!([1, 2])), Err(Needs { .. })));
    assert!(matches!(with("exclude_donors", json!("a")), Err(Needs { .. })));
    assert!(matches!(with("interaction_reference", json!("a")), Err(Needs { .. })));
    assert!(matches!(phenotype("interaction_key", json!("sex")), Err(Conflict { .. })));
    let trial = json!({"disease_key": "d", "control_key": "c", "baseline": {"v": 0}, "interaction_key": "s"});
    assert!(matches!(Params::from_json(&trial), Err(Conflict { .. })));
    assert!(matches!(phenotype("phenotype_order", json!(["a"])), Err(WrongValue { .. })));
    assert!(matches!(with("baseline", json!({"a": 0, "b": 0})), Err(WrongValue { .. })));
}

#[test]
fn written_params_read_back_the_same() {
    let first = with("filter", json!({"tissue": ["lung", 3]})).unwrap().to_json();
    assert_eq!(Params::from_json(&first).unwrap().to_json(), first);
}

#[test]
fn the_manual_documents_every_key() {
    let manual = include_str!("../../../PARAMS.md");
    let designs = [
        json!({"disease_key": "d", "control_key": "c", "baseline": {"visit": 0}, "organism": "mouse"}),
        json!({"phenotype_key": "p", "phenotype_order": [1, 2], "donor_key": "d", "exclude_donors": 1}),
        json!({"disease_key": "d", "control_key": "c", "interaction_key": "s", "interaction_reference": 0}),
    ];
    let written = designs.map(|design| Params::from_json(&design).unwrap().to_json());
    assert!(written.iter().all(|own| Params::from_json(own).unwrap().to_json() == *own));
    assert!(KEYS.iter().all(|key| written.iter().any(|own| own.get(key).is_some())));
    for key in KEYS {
        let row = manual.lines().find(|line| line.starts_with(&format!("| `{key}` |")));
        assert_eq!(row.map(|row| row.matches(" | ").count()), Some(3), "{key} and its type");
    }
}

#[test]
fn fields_that_were_set_directly_are_checked() {
    let fault = |spoil: fn(&mut Params)| {
        let mut params = Params::new("disease", "normal");
        spoil(&mut params);
        match params.install(|| Ok(())) {
            Err(crate::Error::Params(ParamsError::WrongValue { key, .. })) => Some(key),
            _ => None,
        }
    };
    assert_eq!(fault(|_| {}), None);
    assert_eq!(fault(|params| params.components = 1).unwrap(), "components");
    assert_eq!(fault(|params| params.min_counts = Some(0)).unwrap(), "min_counts");
    assert_eq!(fault(|params| params.prior_weight = f64::NAN).unwrap(), "prior_weight");
    assert_eq!(fault(|params| params.control_key.clear()).unwrap(), "control_key");
}
