//! Params for one group.

use genesift_text::quoted;
use genesift_workflows::{Design, Params};
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::groups::Group;
use crate::wording::counted;
use crate::{Error, Inspection, Result};

/// Params that run as they are, and what was guessed to write them.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Draft {
    /// The params object.
    pub params: Value,
    /// One sentence for each guess or doubt.
    pub guesses: Vec<String>,
}

impl Inspection {
    /// Drafts params for the group of this number, counted from 1, or else for the first.
    pub fn draft_params(&self, group: Option<usize>) -> Result<Draft> {
        let group = self.group(group.unwrap_or(1))?;
        let mut params = json!({
            "disease_key": group.disease_key,
            "control_key": one_or_list(&group.control.labels),
            "case_key": one_or_list(&group.case.labels),
        });
        let mut guesses = vec![format!(
            "{} in {} was taken for the control, by its spelling, and {} for the case (group {} of {}).",
            quoted(&group.control.labels),
            quoted([&group.disease_key]),
            quoted(&group.case.labels),
            group.number,
            self.study.groups.len(),
        )];
        if !group.filter.is_empty() {
            let filter =
                group.filter.iter().map(|(key, labels)| (key.clone(), one_or_list(labels)));
            params["filter"] = Value::Object(filter.collect::<Map<_, _>>());
            let columns = quoted(group.filter.iter().map(|(column, _)| column));
            guesses.push(format!("The filter matches the arms on {columns}."));
        }
        if self.cells.is_some() {
            self.add_replicates(group, &mut params, &mut guesses)?;
        } else if let Some(key) = self.study.donor_key.as_ref().or(self.study.sample_key.as_ref()) {
            params["donor_key"] = json!(key);
            guesses.push(format!("Donors were taken from {}.", quoted([key])));
        }
        if self.cells.is_none() {
            self.add_covariates(&mut params, &mut guesses);
        }
        guesses.extend(group.warnings.iter().cloned());
        if self.expression.genes.is_none() {
            guesses.push("The params fit data whose obs has this table's columns.".into());
        } else if self.expression.layer.is_none() || self.expression.gene_names.is_none() {
            guesses.push("A run needs counts of human genes, which this file lacks.".into());
        }
        Ok(Draft { params, guesses })
    }

    fn group(&self, number: usize) -> Result<&Group> {
        let groups = &self.study.groups;
        groups.get(number.wrapping_sub(1)).ok_or_else(|| {
            Error::Group(match self.study.rejected.first().filter(|_| groups.is_empty()) {
                Some(reason) => {
                    format!("No valid groups found, so no params were drafted: {reason}")
                }
                None => format!("There is no group {number}; choose from 1 to {}.", groups.len()),
            })
        })
    }

    /// Writes down the donors and cell types that a run infers, so that the two always agree.
    fn add_replicates(
        &self,
        group: &Group,
        params: &mut Value,
        guesses: &mut Vec<String>,
    ) -> Result<()> {
        let design_of = |params: &Value| {
            let design = Params::from_json(params).and_then(|p| Design::new(&self.table, &p));
            design.map_err(|error| Error::Group(error.to_string()))
        };
        let mut design = design_of(params)?;
        // A run does not infer its donors from disease_key, which sample names can be.
        let mut keys = self.study.donor_key.iter().chain(&self.study.sample_key);
        if let Some(key) = keys.next_back().filter(|_| design.donor_key.is_none()) {
            params["donor_key"] = json!(key);
            guesses.push(format!("Donors were taken from {}.", quoted([key])));
            design = design_of(params)?;
        }
        params["donor_key"] = json!(design.donor_key);
        params["celltype_keys"] = json!(design.celltype_key.as_slice());
        let mut findings = design.findings;
        if self.add_covariates(params, guesses) {
            let adjusted = design_of(params)?.findings;
            findings.notes.retain(|note| !adjusted.notes.contains(note));
            findings
                .warnings
                .retain(|one| !one.starts_with("CONFOUNDED") && !adjusted.warnings.contains(one));
            findings.notes.extend(adjusted.notes);
            findings.warnings.extend(adjusted.warnings);
        }
        guesses.extend(findings.notes.into_iter().chain(findings.warnings));
        if design.celltype_key.is_none() && !design.summed {
            guesses.push("No column is named like cell types, so cells will be clustered.".into());
        }
        let extra = design.case_labels.len().saturating_sub(group.case.labels.len());
        if extra > 0 {
            let labels = counted(extra, "more label");
            guesses
                .push(format!("case_key also matches {labels} in which it is joined to others."));
        }
        Ok(())
    }

    /// Names the covariates that are worth their degrees of freedom. Returns whether there are any.
    fn add_covariates(&self, params: &mut Value, guesses: &mut Vec<String>) -> bool {
        let find = |params| Design::affordable_covariates(&self.table, &params).ok();
        let keys = Params::from_json(params).ok().and_then(find).unwrap_or_default();
        if !keys.is_empty() {
            guesses.push(format!(
                "The arms differ in {}, and there are donors enough to adjust for that.",
                quoted(&keys)
            ));
            params["covariate_keys"] = json!(keys);
        }
        !keys.is_empty()
    }
}

fn one_or_list(labels: &[String]) -> Value {
    if let [label] = labels { json!(label) } else { json!(labels) }
}
