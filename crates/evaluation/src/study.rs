//! The study file: which workflows to compare, on which indications.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use genesift_workflows::{Params, Workflow};
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::files::{self, Batch};
use crate::truth::checked_id;
use crate::{DEFAULT_PERMUTATIONS, Error, Provenance, Service, Truth, dataset};

/// A checked study file. docs/evaluation.md describes the format.
#[derive(Clone, Debug)]
pub struct Study {
    folder: PathBuf,
    truths: Option<PathBuf>,
    threads: Option<usize>,
    pub(crate) indications: Vec<Entry>,
    /// `contrast` first.
    pub(crate) workflows: Vec<Workflow>,
    pub(crate) variants: Vec<Variant>,
    pub(crate) priors: Vec<PathBuf>,
    pub(crate) permutations: usize,
    /// Candidates that cannot be selected, and why.
    pub(crate) barred: BTreeMap<String, String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(rename = "format_version")]
    _format_version: Option<u32>,
    indications: Vec<Entry>,
    workflows: Option<Vec<String>>,
    #[serde(default)]
    variants: Map<String, Value>,
    #[serde(default)]
    priors: Vec<PathBuf>,
    label_permutations: Option<usize>,
    #[serde(default)]
    barred: BTreeMap<String, String>,
}

/// One indication of a study.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Entry {
    pub name: String,
    disease_id: Option<String>,
    data: PathBuf,
    params: Value,
    truth: Option<PathBuf>,
    release: Option<String>,
    query_date: Option<String>,
    #[serde(default)]
    pub held_out: bool,
    threads: Option<usize>,
    /// For a cluster's scheduler alone.
    #[serde(rename = "memory_mb")]
    _memory_mb: Option<u64>,
}

/// Params that override each indication's own.
#[derive(Clone, Debug, Default)]
pub(crate) struct Variant {
    pub name: Option<String>,
    pub overrides: Map<String, Value>,
}

impl Variant {
    /// The name of `workflow` under this variant.
    pub fn candidate(&self, workflow: Workflow) -> String {
        self.name.as_ref().map_or_else(|| workflow.to_string(), |name| format!("{workflow}_{name}"))
    }
}

impl Study {
    /// Reads a study file. The files that it names are opened only when they are needed.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let file = files::read_versioned(path, "study file")?;
        let folder = path.parent().unwrap_or(Path::new(""));
        Self::checked(file, folder).map_err(|problem| Error::content(path, problem))
    }

    fn checked(file: File, folder: &Path) -> Result<Self, String> {
        if file.indications.is_empty() {
            return Err("lists no indication; add one to \"indications\"".to_owned());
        }
        check_names("indication", file.indications.iter().map(|entry| &entry.name))?;
        check_names("variant", file.variants.keys())?;
        let mut workflows = Workflow::all();
        let known: Vec<_> = workflows.iter().map(|workflow| workflow.name()).collect();
        let wanted = |name| file.workflows.as_ref().is_none_or(|all| all.iter().any(|w| w == name));
        if let Some(name) = file.workflows.iter().flatten().find(|w| !known.contains(&w.as_str())) {
            return Err(format!("names the workflow {name:?}; choose from {}", known.join(", ")));
        }
        workflows.retain(|&workflow| workflow == Workflow::Contrast || wanted(workflow.name()));
        let mut variants = Vec::new();
        for (name, overrides) in file.variants {
            match overrides {
                Value::Object(overrides) if !overrides.contains_key("workflow") => {
                    variants.push(Variant { name: Some(name), overrides });
                }
                _ => {
                    return Err(format!(
                        "has a malformed variant {name:?}; give an object of params, and list \
                         workflows under \"workflows\""
                    ));
                }
            }
        }
        if variants.is_empty() {
            variants.push(Variant::default());
        }
        let candidates: Vec<String> = (variants.iter())
            .flat_map(|variant| workflows.iter().map(|&workflow| variant.candidate(workflow)))
            .collect();
        if let Some(name) = file.barred.keys().find(|name| !candidates.contains(name)) {
            return Err(format!("bars {name:?}; the candidates are {}", candidates.join(", ")));
        }
        Ok(Self {
            barred: file.barred,
            folder: folder.to_owned(),
            truths: None,
            threads: None,
            indications: file.indications,
            workflows,
            variants,
            priors: file.priors.iter().map(|prior| folder.join(prior)).collect(),
            permutations: file.label_permutations.unwrap_or(DEFAULT_PERMUTATIONS),
        })
    }

    /// Takes each indication's truth from `folder/<name>`, as [`Study::fetch_truths`] writes them.
    pub fn with_truths(mut self, folder: &Path) -> Self {
        self.truths = Some(folder.to_owned());
        self
    }

    /// Uses this many threads, whatever the file says. Results do not depend on it.
    pub fn with_threads(mut self, threads: usize) -> Self {
        self.threads = Some(threads);
        self
    }

    /// The names of the indications, in file order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.indications.iter().map(|entry| entry.name.as_str())
    }

    /// Builds every indication's truth from the service and, if all succeed, writes each into
    /// `folder/<name>`. They are returned in file order.
    pub fn fetch_truths(&self, service: &Service, folder: &Path) -> Result<Vec<Truth>, Error> {
        let id = |entry: &Entry| {
            let missing = || Error::Input("It has no disease_id; add one to the study.".into());
            let id = entry.disease_id.as_deref().ok_or_else(missing).and_then(checked_id);
            id.map_err(|error| error.in_indication(&entry.name))
        };
        let ids = self.indications.iter().map(id).collect::<Result<Vec<_>, _>>()?;
        let (mut batch, mut truths) = (Batch::default(), Vec::new());
        for (name, id) in self.names().zip(ids) {
            let truth = Truth::fetch(&id, service).map_err(|error| error.in_indication(name))?;
            truth.add_to(&mut batch, &folder.join(name));
            truths.push(truth);
        }
        batch.commit().map(|()| truths)
    }

    pub(crate) fn entry(&self, name: &str) -> Result<&Entry, Error> {
        self.indications.iter().find(|entry| entry.name == name).ok_or_else(|| {
            let names = self.names().collect::<Vec<_>>().join(", ");
            Error::Input(format!("The study has no indication {name:?}; choose from {names}."))
        })
    }

    pub(crate) fn data(&self, entry: &Entry) -> PathBuf {
        self.folder.join(&entry.data)
    }

    pub(crate) fn truth(&self, entry: &Entry) -> Result<Truth, Error> {
        let path = match (&self.truths, &entry.truth) {
            (Some(folder), _) => folder.join(&entry.name),
            (None, Some(path)) => self.folder.join(path),
            (None, None) => {
                let message = "It has no truth; name one in the study, or build all with `rank \
                               truth --study` and give that folder with --truth.";
                return Err(Error::Input(message.to_owned()));
            }
        };
        let Entry { disease_id, release, query_date, .. } = entry.clone();
        let mut truth = Truth::open(&path, &Provenance { disease_id, release, query_date })?;
        let manifest = &mut truth.manifest;
        if let Some(id) = entry.disease_id.as_deref().map(checked_id).transpose()?
            && id != manifest.disease_id
        {
            let other = &manifest.disease_id;
            let warning = format!("The study names the disease {id}, but its truth names {other}.");
            manifest.warnings.push(warning);
        }
        Ok(truth)
    }

    pub(crate) fn params(&self, entry: &Entry, variant: &Variant) -> Result<Params, Error> {
        let mut json = match &entry.params {
            Value::String(path) => genesift_text::read_json(&self.folder.join(path))?,
            inline => inline.clone(),
        };
        if let Some(keys) = json.as_object_mut() {
            keys.extend(variant.overrides.clone());
        }
        let mut params = Params::from_json(&json)?;
        params.threads = self.threads.or(entry.threads).or(params.threads);
        dataset::load_annotation(&mut params, &self.folder)?;
        Ok(params)
    }
}

/// Names become file names, also where letter case does not count.
fn check_names<'a>(kind: &str, names: impl Iterator<Item = &'a String>) -> Result<(), String> {
    let mut seen = HashSet::new();
    for name in names {
        let is_plain = name.starts_with(char::is_alphanumeric)
            && name.chars().all(|c| c.is_alphanumeric() || "-_. ".contains(c));
        if !is_plain {
            return Err(format!("has the {kind} name {name:?}; use letters, digits, - and _"));
        }
        if !seen.insert(name.to_lowercase()) {
            return Err(format!("has two {kind}s called {name:?}; rename one"));
        }
    }
    Ok(())
}
