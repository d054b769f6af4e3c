//! Users' text inside our sentences.

const MOST_LISTED: usize = 30;
const LONGEST_NAME: usize = 120;

/// `'a', 'b', 'c'` on one line, cut short where there are many or they are long.
///
/// Control characters become spaces, so that a label cannot command a terminal.
pub fn quoted<S: AsRef<str>>(items: impl IntoIterator<Item = S>) -> String {
    let quote = |item: S| {
        let mut letters = item.as_ref().chars().map(|one| if one.is_control() { ' ' } else { one });
        let start: String = letters.by_ref().take(LONGEST_NAME).collect();
        format!("'{start}{}'", if letters.next().is_some() { "…" } else { "" })
    };
    let mut items = items.into_iter();
    let shown: Vec<String> = items.by_ref().take(MOST_LISTED).map(quote).collect();
    match items.count() {
        _ if shown.is_empty() => "none".into(),
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_are_short_and_printable() {
        assert_eq!(quoted(["a\u{1b}[2J", "b\n"]), "'a [2J', 'b '");
        assert_eq!(quoted([""; 0]), "none");
        assert!(quoted(["x"; 32]).ends_with("'x' and 2 more"));
        assert_eq!(quoted(["é".repeat(500)]).chars().count(), LONGEST_NAME + 3);
    }
}
