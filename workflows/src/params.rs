//! The params object. A key is declared once, below, and has a row in PARAMS.md.

mod read;
mod workflow;

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use genesift_core::genes::Organism;
use genesift_core::text::{Gmt, read_json};
pub use read::{Annotation, DonorKey};
use serde_json::{Map, Value};
pub use workflow::Workflow;
pub(crate) use workflow::each_workflow;

use crate::Result;
pub use crate::error::ParamsError;

/// Makes [`Params`] from its keys, each with its type, its default and how its JSON is read.
macro_rules! keys {
    ($($(#[$help:meta])* $key:ident: $type:ty = $default:expr, $read:expr;)*) => {
        /// The settings of a run. Build them with [`Params::new`], [`Params::from_json`] or [`Params::from_path`].
        ///
        /// ```
        /// use genesift_workflows::Params;
        ///
        /// let params = Params::from_json(&serde_json::json!({"disease_key": "status", "control_key": 0}))?;
        /// assert_eq!(params.control_key, ["0"]);
        /// # Ok::<(), genesift_workflows::Error>(())
        /// ```
        #[derive(Clone, Debug)]
        #[non_exhaustive]
        pub struct Params {
            $($(#[$help])* pub $key: $type,)*
            /// The contents of an [`Annotation::File`] that the caller has read itself, from anywhere.
            pub annotation_sets: Option<Arc<Gmt>>,
            /// The same for the texts of `pathways`.
            pub pathway_texts: Option<Arc<[String]>>,
            /// Sentences on stored keys that were dropped as the params were read.
            pub(crate) notices: Vec<String>,
        }

        const KEYS: &[&str] = &[$(stringify!($key)),*];

        impl Params {
            fn blank() -> Self {
                Self { $($key: $default,)* annotation_sets: None, pathway_texts: None, notices: Vec::new() }
            }

            fn set(&mut self, key: &str, value: &Value) -> Result<(), ParamsError> {
                match key {
                    $(stringify!($key) => self.$key = $read(read::Entry { key, value })?.into(),)*
                    _ => return Err(ParamsError::UnknownKey { key: key.into(), choices: KEYS }),
                }
                Ok(())
            }

            fn values(&self) -> Map<String, Value> {
                Map::from_iter([$((stringify!($key).into(), read::Written::json(&self.$key))),*])
            }
        }
    };
}

keys! {
    /// The obs column that holds the condition.
    disease_key: String = String::new(), read::text;
    /// Its labels for control cells.
    control_key: Vec<String> = Vec::new(), read::labels::<1>;
    /// Its labels for case cells; `None` takes every other label.
    case_key: Option<Vec<String>> = None, read::labels::<1>;
    /// An obs column of numbers or of ordered labels, in place of the three keys above.
    phenotype_key: Option<String> = None, read::text;
    /// Its labels from least to most; `None` where it holds numbers.
    phenotype_order: Option<Vec<String>> = None, read::labels::<2>;
    /// The obs column of visits, and the labels of the one that changes are measured from.
    baseline: Option<(String, Vec<String>)> = None, read::baseline;
    /// An obs column of two levels, between which the disease's effect may differ.
    interaction_key: Option<String> = None, read::text;
    /// The level that the other is compared with; `None` takes that of the first cell.
    interaction_reference: Option<String> = None, read::one_label;
    /// The obs column of biological replicates.
    donor_key: DonorKey = DonorKey::Infer, read::donor_key;
    /// Labels in `donor_key` to leave out.
    exclude_donors: Vec<String> = Vec::new(), read::labels::<0>;
    /// Obs columns of cell types; `None` infers one, and an empty list clusters.
    celltype_keys: Option<Vec<String>> = None, read::names;
    /// Obs columns to adjust for; `None` infers them, and an empty list adjusts for none.
    covariate_keys: Option<Vec<String>> = None, read::names;
    /// Keep only cells with one of these labels in each of these columns.
    filter: Vec<(String, Vec<String>)> = Vec::new(), read::filter;
    /// The matrix to read; `None` finds the counts.
    layer: Option<String> = None, read::text;
    /// The var column of symbols; `None` infers it.
    gene_symbol_key: Option<String> = None, read::text;
    /// The species of the genes; `None` infers it.
    organism: Option<Organism> = None, read::organism;
    /// Symbols to leave out.
    exclude_genes: Vec<String> = Vec::new(), read::names;
    /// The gene sets behind a gene's weight.
    annotation: Annotation = Annotation::Builtin, read::annotation;
    /// The power that every gene's weight is raised to; 0 leaves the data alone.
    prior_weight: f64 = 1.0, read::number::<0, 10>;
    /// More sets to test: GMT files, or tables of `source`, `target` and `weight`.
    pathways: Vec<String> = Vec::new(), read::names;
    /// The workflow that [`predict`](crate::predict) runs.
    workflow: Workflow = Workflow::SELECTED, read::workflow;
    /// Donor-label permutations for the signal check.
    permutations: usize = 999, read::count::<0, 100_000>;
    /// The source of every random choice.
    seed: u64 = 0, read::whole::<0, { u64::MAX }>;
    /// Worker threads; `None` or 0 uses all cores.
    threads: Option<usize> = None, read::count::<0, 1024>;
    /// Where results are written.
    output_dir: PathBuf = ".".into(), read::text;
    /// Principal components per cell type.
    components: usize = 24, read::count::<2, 100>;
    /// Neighbours per cell in the diffusion graph.
    neighbours: usize = 15, read::count::<2, 200>;
    /// Variable genes that the components are fitted on.
    variable_genes: usize = 2000, read::count::<50, 65_000>;
    /// A control for `embedding`: each number above 0 deals the proteins to other genes.
    shuffle_proteins: u64 = 0, read::whole::<0, 1_000_000>;
    /// Cells sampled in all for components and graphs.
    max_cells: usize = 60_000, read::count::<100, 1_000_000_000>;
    /// Cells sampled per cell type.
    max_cells_per_type: usize = 8000, read::count::<50, 1_000_000_000>;
    /// Cells that a donor needs in a cell type.
    min_cells: usize = 5, read::count::<1, 1_000_000>;
    /// Counts that a cell needs; `None` adapts to shallow files.
    min_counts: Option<u64> = None, read::whole::<1, 1_000_000_000>;
}

const NO_REFERENCE: &str =
    "The stored key 'reference' was dropped, because no score reads a healthy reference.";
/// The keys of a study of two groups, the required ones first.
const OF_GROUPS: [&str; 5] =
    ["disease_key", "control_key", "case_key", "baseline", "interaction_key"];

impl Params {
    /// The two required keys, and defaults for the rest.
    pub fn new(disease_key: impl Into<String>, control_label: impl Into<String>) -> Self {
        let (disease_key, control_key) = (disease_key.into(), vec![control_label.into()]);
        Self { disease_key, control_key, ..Self::blank() }
    }

    /// Reads and checks a JSON file.
    pub fn from_path(path: impl AsRef<Path>) -> Result<Self> {
        Ok(Self::from_json(&read_json(path.as_ref())?)?)
    }

    /// Checks a JSON object. An unknown key is an error that suggests the nearest one.
    pub fn from_json(value: &Value) -> Result<Self, ParamsError> {
        let (mut params, mut seen) = (Self::blank(), Map::new());
        for (key, value) in value.as_object().ok_or(ParamsError::NotAnObject)? {
            let key = key.trim().to_lowercase();
            if seen.insert(key.clone(), value.clone()).is_some() {
                return Err(ParamsError::RepeatedKey { key });
            }
            match key.as_str() {
                "reference" => params.notices.push(NO_REFERENCE.into()),
                key if value.is_null() && key != "donor_key" && KEYS.contains(&key) => {}
                key => params.set(key, value)?,
            }
        }
        let has = |key: &str| seen.get(key).is_some_and(|value| !value.is_null());
        let needs = |key, other| Err(ParamsError::Needs { key, other });
        let lacking = OF_GROUPS[..2].iter().find(|key| !has(key));
        match (has("phenotype_key"), OF_GROUPS.into_iter().find(|key| has(key)), lacking) {
            (true, Some(other), _) => Err(ParamsError::Conflict { key: "phenotype_key", other }),
            (false, ..) if has("phenotype_order") => needs("phenotype_order", "phenotype_key"),
            (false, _, Some(key)) => Err(ParamsError::MissingKey { key }),
            _ if has("interaction_key") && has("baseline") => {
                Err(ParamsError::Conflict { key: "interaction_key", other: "baseline" })
            }
            _ if has("interaction_reference") && !has("interaction_key") => {
                needs("interaction_reference", "interaction_key")
            }
            _ if !params.exclude_donors.is_empty() && !has("donor_key") => {
                needs("exclude_donors", "donor_key")
            }
            _ => Ok(params),
        }
    }

    /// Every key that applies to the design, in a form that [`Params::from_json`] reads back.
    pub fn to_json(&self) -> Value {
        let (mut values, blank) = (self.values(), Self::blank().values());
        values.retain(|key, value| match key.as_str() {
            "disease_key" | "control_key" | "case_key" if self.phenotype_key.is_none() => true,
            "donor_key" => self.donor_key != DonorKey::Infer,
            "disease_key"
            | "control_key"
            | "case_key"
            | "baseline"
            | "phenotype_key"
            | "phenotype_order"
            | "interaction_key"
            | "interaction_reference"
            | "organism"
            | "exclude_donors" => *value != blank[key],
            _ => true,
        });
        values.into()
    }

    /// Runs `work` on a pool of `threads` workers, after checking fields that were set directly.
    pub fn install<T: Send>(&self, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        Self::from_json(&self.to_json())?;
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads.unwrap_or(0)).build();
        let failure = |error| format!("Cannot start worker threads: {error}.");
        pool.map_err(|error| genesift_core::Error::Internal(failure(error)))?.install(work)
    }

    /// `path`, if it lies in `output_dir`. Decided from the names alone, so nothing outside is touched.
    pub(crate) fn inside(&self, path: &Path) -> Result<PathBuf> {
        let absolute = |path: &Path| std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        let below = absolute(path).strip_prefix(absolute(&self.output_dir)).map(Path::to_owned);
        let below = below.unwrap_or_else(|_| path.to_owned());
        if below.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
            return Ok(self.output_dir.join(below));
        }
        Err(ParamsError::SetsOutside { path: path.into() }.into())
    }

    /// The obs column that the question crosses with the condition: the visits, or an interaction's.
    pub(crate) fn crossed_key(&self) -> Option<&String> {
        self.baseline.as_ref().map(|(column, _)| column).or(self.interaction_key.as_ref())
    }

    /// The obs column that the study asks about.
    pub(crate) fn condition_key(&self) -> &String {
        self.phenotype_key.as_ref().unwrap_or(&self.disease_key)
    }
}

#[cfg(test)]
mod tests;
