//! What scoring showed that the user should know.

use genesift_core::text::quoted;

use super::{RunRecord, TOP};
use crate::cohort::PANEL_PER_GROUP;
use crate::scoring::Scored;
use crate::{Cohort, Workflow, methods};

/// A donor who drives this many of the top genes is named in a warning.
const MANY_DRIVEN: usize = 5;

/// Whether `workflow` needs cells and the cohort has only sums.
pub(super) fn lacks_cells(cohort: &Cohort, workflow: Workflow) -> bool {
    !cohort.design.input.has_cells()
        && methods::of(workflow).is_some_and(|method| method.needs_cells())
}

/// Adds to the findings of a ranking.
pub(super) fn add(record: &mut RunRecord, cohort: &Cohort, scored: &Scored) {
    let findings = &mut record.findings;
    let lacking: Vec<&str> = (scored.workflows.iter().map(|entry| entry.0))
        .filter(|&one| lacks_cells(cohort, one))
        .map(Workflow::name)
        .collect();
    if lacks_cells(cohort, record.workflow) {
        findings.warn(format!(
            "The signal of '{}' lies among a donor's cells and cannot be estimated from \
             per-sample sums; it ranked over samples instead, so prefer another workflow.",
            record.workflow
        ));
    } else if record.workflow == Workflow::Ensemble && !lacking.is_empty() {
        findings.warn(format!(
            "The ensemble leaves out {}, whose signal cannot be estimated from per-sample sums.",
            quoted(lacking)
        ));
    }

    let strata = || scored.strata.iter().zip(&scored.effects.cell_types);
    for covariate in &cohort.design.covariates {
        let name = &covariate.name;
        let short: Vec<&String> = strata()
            .filter(|(one, _)| one.unadjusted.contains(name))
            .map(|(_, one)| &one.name)
            .collect();
        if !short.is_empty() {
            findings.note(format!(
                "The covariate '{name}' was not adjusted for in {}, where donors are few and the \
                 groups are alike in it.",
                quoted(short)
            ));
        }
    }
    if scored.strata.iter().any(|stratum| !stratum.has_all_donors) {
        findings.note(format!(
            "Effects use every donor; components, graphs, the classifier and the signal check use \
             the {PANEL_PER_GROUP} of each group with most cells."
        ));
    }
    let ambient =
        scored.strata.iter().flat_map(|one| &one.is_ambient).filter(|&&flag| flag).count();
    if ambient > 0 {
        findings.note(format!(
            "{ambient} pairs of gene and cell type were discounted as possible ambient RNA."
        ));
    }
    if let markers @ 1.. = scored.marks_composition.iter().filter(|&&flag| flag).count() {
        findings.note(format!(
            "{markers} genes differ in the whole tissue mainly because the shares of cell types do: \
             they mark a change of composition, are flagged so, and are not called changed."
        ));
    }
    let donors = record.stability.iter().flat_map(|stability| &stability.donors);
    for donor in donors.filter(|donor| donor.drives.len() >= MANY_DRIVEN) {
        findings.warn(format!(
            "{} of the top {TOP} genes depend on the donor {}: see driving_donor in the evidence \
             table.",
            donor.drives.len(),
            quoted([&donor.donor])
        ));
    }
}
