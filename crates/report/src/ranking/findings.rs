//! The run's warnings and notes in a bench scientist's words, each with its place on the page.

/// The engine's names for what the page shows in other ways.
const PLAINER: &[(&str, &str)] = &[
    ("see driving_donor in the evidence table", "the gene table tags them “one donor”"),
    ("so worst_rank_without_one_donor is empty", "so that was not checked"),
    ("flagged off_in_one_arm", "flagged “off in one group”"),
    ("flagged sex_linked", "flagged sex-linked"),
];

/// What a warning mentions, in lower case, and the place that shows it. The first that fits is taken.
const PLACES: &[(&str, &str, &str)] = &[
    ("antibodies were not tested", "proteins", "See the proteins"),
    ("depend on the donor", "stability", "See what each donor drives"),
    ("only two donors", "stability", "See the check on single donors"),
    ("outlying donors", "stability", "See what each donor drives"),
    ("as deep as", "depth", "See each donor’s depth"),
    ("not measured in", "flags=unmeasured", "See those genes"),
    ("switched off", "flags=off_in_one_arm", "See those genes"),
    ("flagged mitochondrial", "flags=mitochondrial", "See the mitochondrial genes"),
    ("flagged sex_linked", "flags=sex_linked", "See the sex-linked genes"),
    ("flagged ambient", "flags=ambient", "See those genes"),
    ("adjusted for, so", "methods", "See the methods"),
    ("also differ in", "flags=confounded", "See the genes that follow it"),
    ("confounded:", "donors", "See the donors"),
    ("gene-set file", "methods", "See the methods"),
    ("gene sets", "methods", "See the methods"),
    ("left out", "left-out", "See what was left out"),
    ("are not ranked", "left-out", "See what was left out"),
    ("per-sample sums", "agreement", "See the workflows"),
    ("cell type", "cell-types", "See the cell types"),
    ("covariate", "methods", "See the methods"),
    ("matrix", "methods", "See the methods"),
    ("donor", "donors", "See the donors"),
];

pub(super) fn plain(sentence: &str, min_cells: usize) -> String {
    let sentence = sentence.replace("(see min_cells)", &format!("(the least is {min_cells})"));
    PLAINER.iter().fold(sentence, |text, (ours, plain)| text.replace(ours, plain))
}

/// The target and the text of a warning's link.
pub(super) fn place(warning: &str) -> Vec<&'static str> {
    let ours = without_labels(warning).to_lowercase();
    let found = PLACES.iter().find(|(words, ..)| ours.contains(words));
    found.map_or(vec!["design", "See the design"], |&(_, place, link)| vec![place, link])
}

/// A user's label is in quotes, and may hold an apostrophe.
fn without_labels(sentence: &str) -> String {
    let mut in_label = false;
    let is_ours = |&(at, letter): &(usize, char)| {
        in_label = match (letter, in_label) {
            ('\'', true) => sentence[at + 1..].starts_with(char::is_alphanumeric),
            ('\'', false) => at == 0 || sentence[..at].ends_with([' ', '(']),
            _ => in_label,
        };
        !in_label
    };
    sentence.char_indices().filter(is_ours).map(|(_, letter)| letter).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn our_words_change_and_the_users_do_not() {
        assert_eq!(
            plain("'sex_linked' has few cells (see min_cells), and is flagged sex_linked.", 7),
            "'sex_linked' has few cells (the least is 7), and is flagged sex-linked."
        );
    }

    #[test]
    fn a_label_does_not_choose_a_warnings_place() {
        assert_eq!(place("The donor 'left out' is odd.")[0], "donors");
        assert_eq!(place("A group's column ('Crohn's cell type') names a donor.")[0], "donors");
        assert_eq!(place("Cells were left out.")[0], "left-out");
        assert_eq!(place("Gene sets without a known gene were left out.")[0], "methods");
    }
}
