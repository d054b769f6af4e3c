//! In a trial or an interaction, a column that goes with the groups alone cancels. It misleads only
//! where it follows the difference of differences.

use super::{Relation, Study, Suspect};
use crate::design::association::CONFOUNDED;
use crate::design::crossing::Crossing;
use crate::design::{Covariate, Draft, roles};

/// The columns that change differently in the groups.
pub(super) fn find(study: &Study, names: &[&String]) -> Vec<Suspect> {
    let (units, Draft { cells, params, .. }) = (&study.design.units, study.draft);
    let (bare, values) = study.design.bare_model();
    let examine = |name: &&String| {
        let crossing = Crossing::new(&study.read(name)?, cells, units.len());
        let is_of_samples = crossing.is_of_units(cells.len());
        // The treatment itself, and its outcome, are the question.
        if roles::is_about_disease(name, params.condition_key())
            || roles::is_intervention(name)
            || !(is_of_samples || roles::is_kind_of_sample(name))
        {
            return None;
        }
        let explained = |columns: &[Vec<f64>]| {
            let model = bare.with(&Covariate { name: String::new(), columns: columns.into() });
            // Adjusted for its terms, since enough levels explain anything.
            let left = model.spread(&values) / bare.spread(&values);
            (3 * model.df() >= bare.df()).then(|| 1.0 - left * bare.df() as f64 / model.df() as f64)
        };
        let columns: Vec<Vec<f64>> =
            crossing.levels(units).iter().map(|l| crossing.shares_of(l.level)).collect();
        let share = explained(&columns).filter(|&share| share >= CONFOUNDED)?;
        let relation = if share > 0.999 { Relation::Separate } else { Relation::Uneven };
        let alone = |column: &Vec<f64>| explained(std::slice::from_ref(column)).unwrap_or(0.0);
        let values = columns.iter().max_by(|a, b| alone(a).total_cmp(&alone(b)))?.clone();
        Some(Suspect { name: name.to_string(), values, cells: None, relation })
    };
    names.iter().filter_map(examine).collect()
}
