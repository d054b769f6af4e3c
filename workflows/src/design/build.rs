//! From params and obs to the design.

use genesift_anndata::{AnnData, Error as ReadError, Frame};
use genesift_core::text::quoted;

use super::donors::People;
use super::interaction::Interaction;
use super::visits::Visits;
use super::{
    Design, DesignError, Draft, Input, Placed, Question, Result, Revision, Studies, cell_types,
    confounding, covariates, groups, phenotype, studies, visits,
};
use crate::Params;

/// Several times what the largest studies have. More are the mark of a wrong column.
const MOST_DONORS: usize = 100_000;
const MOST_CELL_TYPES: usize = 10_000;

impl Design {
    /// Checks `params` against `obs`, and infers what they leave out.
    pub fn new(obs: &Frame, params: &Params) -> Result<Self> {
        Ok(Self::with_cells(obs, params, &Revision::default())?.0)
    }

    /// The design and its cells, as the counts revised them.
    pub(crate) fn with_cells(
        obs: &Frame,
        params: &Params,
        revision: &Revision,
    ) -> Result<(Self, Vec<Placed>)> {
        let mut whole = Draft::new(obs, params, &revision.unusable)?;
        let draft = &mut whole;
        let visits = Visits::read(draft)?;
        let (phenotype, labels) = match params.phenotype_key {
            Some(_) => (Some(phenotype::assign(draft)?), Default::default()),
            None => (None, groups::assign(draft, visits.as_ref(), !revision.unusable.is_empty())?),
        };
        let interaction = Interaction::assign(draft)?;

        let mut people = People::find(draft, revision)?;
        if visits.is_some() {
            visits::assign_baselines(draft, &mut people.of_cells);
        } else if phenotype.is_some() {
            phenotype::check_samples(draft, &people)?;
        }
        let mut donors = people.into_donors(draft);
        visits.iter().try_for_each(|visits| visits.keep_followed(draft, &donors))?;
        donors.forget_empty(&mut draft.cells);
        phenotype.iter().try_for_each(|one| one.halve(&mut donors.samples, &mut draft.cells))?;

        let remedy = "set donor_key to the column that names people, or keep fewer with filter";
        at_most(donors.samples.len(), MOST_DONORS, "donors", remedy)?;

        let donor_key = donors.key.clone();
        let (celltype_key, cell_types) = cell_types::assign(draft, donor_key.as_ref())?;
        let remedy = "name coarser celltype_keys, or keep fewer with filter";
        at_most(cell_types.len(), MOST_CELL_TYPES, "cell types", remedy)?;
        let has_sums = donor_key.is_some()
            && !(revision.input.has_cells() && Input::of(&draft.cells).has_cells());
        let studies = studies::column(draft);
        let (mut units, exploratory) = donors.into_units(draft, studies.as_ref(), has_sums);
        let (question, [control_labels, case_labels]) = match (phenotype, visits, interaction) {
            (Some(phenotype), ..) => phenotype.scale(draft, &mut units),
            (_, Some(visits), _) => (visits.question(draft), labels),
            (.., Some(one)) => (one.question(&draft.cells, &mut units, exploratory)?, labels),
            _ => (Question::Groups, labels),
        };
        let input = if has_sums { Input::Sums } else { Input::of(&draft.cells) };
        if !input.has_cells() {
            draft.findings.note(
                "Donors have only a few rows per cell type, so the rows were taken as per-sample \
                 sums: a donor's rows were added up, and no minimum of cells applies.",
            );
        }
        let mut design = Self {
            least_rows: if input.has_cells() { params.min_cells } else { 1 },
            control_labels,
            case_labels,
            question,
            input,
            donor_key,
            celltype_key,
            units,
            cell_types,
            exploratory,
            ..Self::default()
        };
        (design.candidates, design.mix) = covariates::collect(draft, &design)?;
        design.studies = studies.map(|one| Studies::new(&one, &draft.cells, design.units.len()));
        design.suspects = confounding::find(draft, &design);
        if design.question.is_binary() {
            visits::warn_of_pooling(draft, design.units.len());
        }
        Ok((Self { findings: whole.findings, ..design }, whole.cells))
    }
}

fn at_most(count: usize, limit: usize, what: &'static str, remedy: &'static str) -> Result<()> {
    if count > limit { Err(DesignError::PastLimit { what, count, limit, remedy }) } else { Ok(()) }
}

/// The case labels that `params` pool, where there are several.
pub(crate) fn case_groups(obs: &Frame, params: &Params) -> Result<Vec<String>> {
    let labels = match &params.case_key {
        _ if params.phenotype_key.is_some() => Vec::new(),
        Some(labels) => labels.clone(),
        None => {
            let mut draft = Draft::new(obs, params, &[])?;
            let visits = Visits::read(&mut draft)?;
            let [_, cases] = groups::assign(&mut draft, visits.as_ref(), false)?;
            cases
        }
    };
    match labels.len() {
        0 | 1 => Err(DesignError::OneCaseGroup { column: params.condition_key().clone() }),
        _ => Ok(labels),
    }
}

/// Refuses a file whose cells are in var, where a missing column would be the wrong complaint.
pub(crate) fn check_orientation(data: &AnnData, params: &Params) -> Result<()> {
    let has_key = |table: &Frame| table.names().contains(params.condition_key());
    if has_key(data.obs()) {
        return Ok(());
    }
    if let Err(error @ ReadError::Transposed { .. }) = data.find_counts(None) {
        return Err(error.into());
    }
    if has_key(data.var()) {
        let evidence =
            format!("{} is a column of var, not of obs", quoted([params.condition_key()]));
        return Err(ReadError::Transposed { evidence }.into());
    }
    Ok(())
}
