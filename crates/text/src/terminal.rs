//! Keeps users' text from acting on a terminal.

/// `text` with each control character other than a line feed or a tab spelled out, as in `\u001b`,
/// and so are the marks that reverse the direction of writing. JSON stays the same JSON.
///
/// ```
/// assert_eq!(genesift_text::terminal_safe("a\x1b[2J\u{9b}é\n"), "a\\u001b[2J\\u009bé\n");
/// ```
pub fn terminal_safe(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for character in text.chars() {
        let reorders = matches!(character, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
        if reorders || character.is_control() && !matches!(character, '\n' | '\t') {
            safe.push_str(&format!("\\u{:04x}", u32::from(character)));
        } else {
            safe.push(character);
        }
    }
    safe
}
