//! One sample that is in the file twice, under two donors' names.

use std::collections::HashMap;

use genesift_text::quoted;

use crate::cohort::Cohort;

pub(super) fn check(cohort: &Cohort, libraries: &[u64]) -> Option<String> {
    let members = &cohort.tissue.members;
    let mut by_library: HashMap<u64, usize> = HashMap::new();
    let name = |at: usize| quoted([&cohort.design.units[members[at].unit].name]);
    let mut twins = (0..members.len()).filter_map(|at| {
        let first = *by_library.entry(libraries[at]).or_insert(at);
        let is_same = first != at && members[first].totals.to_vec() == members[at].totals.to_vec();
        is_same.then(|| format!("{} and {}", name(first), name(at)))
    });
    let example = twins.next()?;
    Some(format!(
        "{} donors have exactly the counts of another (such as {example}), so one sample counts \
         as two and the evidence is overstated; filter the copies out.",
        1 + twins.count()
    ))
}
