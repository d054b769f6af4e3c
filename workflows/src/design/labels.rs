//! The little that is read from a label's text: whether it stands for no value, and whether it is
//! another label in other letter case or with spaces around it.

use std::collections::HashMap;

use genesift_anndata::Labels;
use genesift_text::quoted;

use super::names::words;

/// What demultiplexers and hashing tools call a droplet that is of two donors, or of none.
const FAILED_CALLS: &[&str] = &["doublet", "doublets", "multiplet", "multiplets", "unassigned"];
/// Their other words for that, which may also be part of a real donor's name.
const WHOLE_FAILED_CALLS: &[&str] = &[
    "negative",
    "negatives",
    "neg",
    "ambiguous",
    "amb",
    "dbl",
    "blank",
    "undetermined",
    "unclassified",
    "notassigned",
    "nocall",
];

/// Whether a label is a missing value that was written as text.
pub fn is_missing(label: &str) -> bool {
    ["", "nan", "NaN", "NA", "N/A", "<NA>", "None", "null"].contains(&label.trim())
}

/// Whether a label stands where no single value is known.
pub fn is_unknown(label: &str) -> bool {
    let texts = ["pooled", "unknown", "na", "nan", "n/a", "null"];
    is_missing(label) || texts.iter().any(|text| label.trim().eq_ignore_ascii_case(text))
}

/// Whether a label says that a droplet could not be given to one sample, in any column.
pub(super) fn is_failed_call(label: &str) -> bool {
    words(label).iter().any(|word| FAILED_CALLS.contains(&word.as_str()))
}

/// Whether a label in a column of donors stands where no single donor is known.
pub fn is_no_donor(label: &str) -> bool {
    is_unknown(label)
        || is_failed_call(label)
        || WHOLE_FAILED_CALLS.contains(&words(label).concat().as_str())
}

/// For each level of a column of donors, whether it is a person.
pub fn are_donors(levels: &[String]) -> Vec<bool> {
    // demuxlet starts each call with its kind, and only singlets are of one donor.
    let is_call = |label: &str, kind| folded(label).starts_with(kind);
    let are_calls = levels.iter().any(|label| is_call(label, "sng-"));
    let is_failed = |label: &str| are_calls && (is_call(label, "dbl-") || is_call(label, "amb-"));
    levels.iter().map(|label| !is_no_donor(label) && !is_failed(label)).collect()
}

/// The form in which two spellings of one label are equal.
pub(super) fn folded(label: &str) -> String {
    label.trim().to_lowercase()
}

/// The spellings that were merged into other levels, each with its level.
#[derive(Clone, Default)]
pub struct Respellings {
    others: Vec<(usize, String)>,
    /// Those that rows have, which a categorical's unused levels do not.
    used: Vec<usize>,
}

impl Respellings {
    /// Merges levels that differ only in letter case or outer spaces into their commonest spelling.
    pub fn merge(labels: &mut Labels) -> Self {
        let mut numbers = HashMap::with_capacity(labels.levels.len());
        let number = |label: &String| {
            let next = numbers.len();
            *numbers.entry(folded(label)).or_insert(next)
        };
        let merged: Vec<usize> = labels.levels.iter().map(number).collect();
        if numbers.len() == merged.len() {
            return Self::default();
        }
        let mut rows = vec![0_usize; merged.len()];
        for code in labels.codes.iter_mut().filter(|code| **code != Labels::MISSING) {
            rows[*code as usize] += 1;
            *code = merged[*code as usize] as u32;
        }
        let mut spellings: Vec<_> = labels.levels.drain(..).zip(merged).zip(rows).collect();
        spellings.sort_by_key(|&((_, level), rows)| (level, std::cmp::Reverse(rows)));
        let mut found = Self::default();
        for ((spelling, level), rows) in spellings {
            if level == labels.levels.len() {
                labels.levels.push(spelling);
            } else {
                found.used.extend((rows > 0).then_some(found.others.len()));
                found.others.push((level, spelling));
            }
        }
        found
    }

    /// The other spellings of one level.
    pub fn of(&self, level: usize) -> impl Iterator<Item = &String> {
        let others = &self.others[self.others.partition_point(|other| other.0 < level)..];
        others.iter().take_while(move |other| other.0 == level).map(|other| &other.1)
    }

    /// A sentence on what was merged in the column `name`, if anything was.
    pub fn warning(&self, name: &str, levels: &[String]) -> Option<String> {
        const EXAMPLES: usize = 3;
        let example = |&at: &usize| {
            let (level, spelling) = &self.others[at];
            format!("{} as {}", quoted([spelling]), quoted([&levels[*level]]))
        };
        let mut examples: Vec<String> = self.used.iter().take(EXAMPLES).map(example).collect();
        if self.used.len() > EXAMPLES {
            examples.push(format!("and {} more", self.used.len() - EXAMPLES));
        }
        (!examples.is_empty()).then(|| {
            format!(
                "Labels of {} that differ only in letter case or outer spaces were taken as one \
                 ({}); rename them if they mean different things.",
                quoted([name]),
                examples.join(", ")
            )
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_merge_into_the_commonest() {
        let levels = ["Well", "ill", "well ", "well", "ILL"].map(String::from).into();
        let mut labels = Labels { levels, codes: vec![0, 1, 2, 3, 3, Labels::MISSING] };
        let merged = Respellings::merge(&mut labels);
        assert_eq!(labels.levels, ["well", "ill"]);
        assert_eq!(labels.codes, [0, 1, 0, 0, 0, Labels::MISSING]);
        let warning = merged.warning("state", &labels.levels).unwrap();
        assert!(warning.contains("('Well' as 'well', 'well ' as 'well')"), "{warning}");
    }

    #[test]
    fn failed_calls_are_told_from_people() {
        let failed = ["Doublet", "NEGATIVE ", "pool1_unassigned", "Multiplet", "not assigned"];
        assert!(failed.into_iter().all(is_no_donor));
        assert!(!["negative_1", "amb-01", "Blanka"].into_iter().any(is_no_donor));
        let calls = ["SNG-1", "DBL-1-2-0.500", "AMB-1-2"].map(String::from);
        assert_eq!(are_donors(&calls), [true, false, false]);
    }
}
