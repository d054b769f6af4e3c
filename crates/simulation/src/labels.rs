//! The columns of obs, and the params that name them.

use std::iter::repeat_n;

use rand::Rng;
use serde_json::{Value, json};

use crate::design::Sample;
use crate::random::Purpose;
use crate::{Column, Options, Study, Values};

/// Every column that [`obs`] can give.
pub const COLUMNS: &str = "disease donor cell_type score severity visit batch sex age";
const SEVERITIES: [&str; 3] = ["healthy", "mild", "severe"];
const VISITS: [&str; 2] = ["baseline", "follow_up"];
pub const SUBTYPES: [&str; 2] = ["subtype_a", "subtype_b"];

pub fn donor_label(donor: usize) -> String {
    format!("donor_{:02}", donor + 1)
}

pub fn type_label(cell_type: usize) -> String {
    format!("type_{}", cell_type + 1)
}

pub fn obs(options: &Options, samples: &[Sample]) -> Vec<Column> {
    let text = |name: &str, label: &dyn Fn(&Sample) -> String| {
        Column::text(name, samples.iter().flat_map(|one| repeat_n(label(one), one.cells.len())))
    };
    let numbers = |name: &str, number: &dyn Fn(&Sample) -> f64| {
        let numbers = samples.iter().flat_map(|one| repeat_n(number(one), one.cells.len()));
        Column { name: name.into(), values: Values::Numbers(numbers.collect()) }
    };
    let disease = |sample: &Sample| match sample.case {
        true if options.design == Study::Subtypes => SUBTYPES[sample.level],
        true => "disease",
        false => "normal",
    };
    let cells = samples.iter().flat_map(|sample| &sample.cells);
    let mut obs = vec![
        text("disease", &|sample| disease(sample).into()),
        text("donor", &|sample| donor_label(sample.donor)),
        Column::text("cell_type", cells.map(|cell| type_label(cell.cell_type.into()))),
    ];
    match options.design {
        Study::Score => obs.push(numbers("score", &|sample| sample.level as f64)),
        Study::Ordered => obs.push(text("severity", &|sample| SEVERITIES[sample.level].into())),
        Study::Trial => obs.push(text("visit", &|sample| VISITS[sample.level].into())),
        Study::Groups | Study::Subtypes => {}
    }
    if options.batch > 0.0 {
        obs.push(text("batch", &|sample| format!("batch_{}", 1 + u8::from(sample.second_batch))));
    }
    if options.demographics {
        let person = |sample: &Sample| {
            let mut stream = options.stream(Purpose::Demographics, sample.donor);
            let age = f64::from(stream.gen_range(25..80));
            let sex = if stream.r#gen() { "female" } else { "male" };
            (sex, if sample.donor == 1 { f64::NAN } else { age })
        };
        obs.push(text("sex", &|sample| person(sample).0.into()));
        obs.push(numbers("age", &|sample| person(sample).1));
    }
    obs
}

pub fn params(options: &Options) -> Value {
    let groups =
        |case| json!({"disease_key": "disease", "control_key": "normal", "case_key": case});
    let mut params = match options.design {
        Study::Groups | Study::Trial => groups(json!("disease")),
        Study::Subtypes => groups(json!(SUBTYPES)),
        Study::Score => json!({"phenotype_key": "score"}),
        Study::Ordered => json!({"phenotype_key": "severity", "phenotype_order": SEVERITIES}),
    };
    if options.design == Study::Trial {
        params["baseline"] = json!({"visit": VISITS[0]});
    }
    params["donor_key"] = json!("donor");
    params["celltype_keys"] = json!(["cell_type"]);
    if options.batch > 0.0 {
        params["covariate_keys"] = json!(["batch"]);
    }
    params
}
