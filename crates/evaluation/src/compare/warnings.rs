//! One list of warnings for all the candidates of an indication.

/// Adds each sentence of `raised` (candidate, sentence) once, and names the candidates that it
/// concerns unless it concerns them all.
pub(super) fn merge(
    mut warnings: Vec<String>,
    raised: &[(String, String)],
    candidates: usize,
) -> Vec<String> {
    for (_, sentence) in raised {
        let names: Vec<&str> =
            raised.iter().filter(|other| other.1 == *sentence).map(|other| &*other.0).collect();
        let warning = if names.len() < candidates && !warnings.contains(sentence) {
            format!("{}: {sentence}", names.join(", "))
        } else {
            sentence.clone()
        };
        if !warnings.contains(&warning) {
            warnings.push(warning);
        }
    }
    warnings
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_warning_names_its_candidates_unless_all_share_it() {
        let raised = [("a", "Data."), ("a", "All."), ("b", "All."), ("b", "One.")];
        let raised = raised.map(|(name, sentence)| (name.to_owned(), sentence.to_owned()));
        assert_eq!(merge(vec!["Data.".into()], &raised, 2), ["Data.", "All.", "b: One."]);
    }
}
