//! Small pieces of messages.

use genesift_text::quoted;

/// ` (did you mean 'x'?)`, or nothing where no choice is close.
pub(crate) fn suggestion<S: AsRef<str>>(given: &str, choices: &[S]) -> String {
    let given = given.to_lowercase();
    choices
        .iter()
        .map(|choice| (strsim::jaro_winkler(&given, &choice.as_ref().to_lowercase()), choice))
        .filter(|(likeness, _)| *likeness > 0.7)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, choice)| format!(" (did you mean {}?)", quoted([choice])))
        .unwrap_or_default()
}

pub(crate) fn arm_name(is_case: bool) -> &'static str {
    if is_case { "case" } else { "control" }
}
