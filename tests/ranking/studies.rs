//! The real studies, each ranked once for all the tests that read it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex, OnceLock};

use genesift::anndata::AnnData;
use genesift::workflows::{Cohort, Monitor, rank_variants};
use genesift::{Params, Workflow};
use serde_json::{Value, json};

use crate::{Rankings, assert_well_formed, with};

/// The file and params of every disease study in `studies/development.json`.
pub fn studies() -> impl Iterator<Item = (PathBuf, Value)> {
    let json = |name: &Value| genesift_core::text::read_json(&beside_study(name)).unwrap();
    let study: Value = json(&"development.json".into());
    let indications = study["indications"].as_array().unwrap().clone();
    indications.into_iter().map(move |one| (beside_study(&one["data"]), json(&one["params"])))
}

fn beside_study(name: &Value) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("studies").join(name.as_str().unwrap())
}

pub struct Study {
    pub annotated: Rankings,
    pub plain: Rankings,
}

pub fn study(path: &Path, params: &Value) -> &'static Study {
    type Studies = HashMap<(PathBuf, Value), &'static OnceLock<Study>>;
    static RANKED: LazyLock<Mutex<Studies>> = LazyLock::new(Mutex::default);
    let key = (path.canonicalize().unwrap(), params.clone());
    let own = *RANKED.lock().unwrap().entry(key).or_insert_with(|| Box::leak(Box::default()));
    own.get_or_init(|| {
        let plain = with(params, json!({"annotation": "none"}));
        let ([params, plain], monitor) =
            ([params, &plain].map(|one| Params::from_json(one).unwrap()), Monitor::default());
        let cohort = Cohort::read(&AnnData::open(path).unwrap(), &params, &monitor).unwrap();
        let mut both =
            rank_variants(&cohort, &[&params, &plain], &Workflow::all(), &monitor).unwrap();
        both.iter().flatten().for_each(assert_well_formed);
        Study { annotated: Rankings(both.remove(0)), plain: Rankings(both.remove(0)) }
    })
}
