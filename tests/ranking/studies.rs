//! The real studies, each ranked once for all the tests that read it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex, OnceLock};

use genesift::Workflow;
use genesift::anndata::AnnData;
use serde_json::{Value, json};

use crate::cells::indication;
use crate::{Rankings, ranked_variants, with};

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

pub fn named(name: &str) -> &'static Study {
    let (path, params) = indication(name);
    study(&path, &params)
}

pub fn study(path: &Path, params: &Value) -> &'static Study {
    type Studies = HashMap<(PathBuf, Value), &'static OnceLock<Study>>;
    static RANKED: LazyLock<Mutex<Studies>> = LazyLock::new(Mutex::default);
    let key = (path.canonicalize().unwrap(), params.clone());
    let own = *RANKED.lock().unwrap().entry(key).or_insert_with(|| Box::leak(Box::default()));
    own.get_or_init(|| {
        let plain = with(params, json!({"annotation": "none"}));
        let data = AnnData::open(path).unwrap();
        let mut both = ranked_variants(&data, &[params, &plain], &Workflow::all());
        Study { annotated: Rankings(both.remove(0)), plain: Rankings(both.remove(0)) }
    })
}
