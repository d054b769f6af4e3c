//! The templates, and the filters that they write numbers and colours with.

use genesift_core::Error;
use genesift_workflows::Result;
use minijinja::{Environment, UndefinedBehavior, Value};
use serde::Serialize;

macro_rules! templates {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../templates/", $name)))),*]
    };
}

/// The ending `.html` is what turns escaping on.
const TEMPLATES: &[(&str, &str)] = templates![
    "base.html",
    "genes.html",
    "parts.html",
    "table.html",
    "ranking/biology.html",
    "ranking/design.html",
    "ranking/figures.html",
    "ranking/map.html",
    "ranking/methods.html",
    "ranking/signal.html",
    "ranking/verdict.html",
];
const STYLE: &str = include_str!("../assets/page.css");
const MISSING: &str = "–";

/// A page in the style of a ranking's, from a Jinja `template` that extends `base.html`.
pub fn page(template: &str, context: impl Serialize) -> Result<String> {
    let mut environment = Environment::new();
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.set_trim_blocks(true);
    environment.set_lstrip_blocks(true);
    environment.add_global("style", Value::from_safe_string(STYLE.into()));
    environment.add_filter("whole", whole);
    environment.add_filter("fixed", fixed);
    environment.add_filter("effect", effect);
    environment.add_filter("fdr", precise);
    environment.add_filter("tally", tally);
    environment.add_filter("p_value", p_value);
    environment.add_filter("shade", |value: f64| shade(value, "var(--paper)"));
    environment.add_filter("json", embedded_json);
    for (name, source) in TEMPLATES {
        environment.add_template(name, source).expect("the template is valid");
    }
    environment.render_named_str("page.html", template, context).map_err(|error| {
        // An included template's fault is at the end of the chain.
        let chain = std::iter::successors(Some(&error as &dyn std::error::Error), |e| e.source());
        Error::Internal(format!("Cannot make the page: {}.", chain.last().unwrap_or(&error))).into()
    })
}

/// JSON that no label can break out of, inside a `script` element.
fn embedded_json(data: Value) -> Value {
    let json = serde_json::to_string(&data).expect("every key is a string");
    Value::from_safe_string(json.replace('<', "\\u003c"))
}

/// The controls' colour at −1, `middle` at 0 and the cases' at 1.
pub(crate) fn shade(value: f64, middle: &str) -> String {
    let group = if value < 0.0 { "control" } else { "case" };
    format!("color-mix(in srgb, var(--{group}) {:.0}%, {middle})", 100.0 * value.abs().min(1.0))
}

/// Rounded, with commas between thousands.
fn whole(value: f64) -> String {
    let digits = format!("{value:.0}");
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

fn fixed(value: Option<f64>, decimals: usize) -> String {
    value.map_or(MISSING.into(), |value| format!("{value:.decimals$}").replace('-', "−"))
}

/// Two significant digits or more: a fold change per unit of a phenotype may be a millionth.
fn precise(value: Option<f64>) -> String {
    value.map_or(MISSING.into(), |value| match value.abs() {
        0.0 | 0.1.. => format!("{value:.2}"),
        0.01.. => format!("{value:.3}"),
        0.001.. => format!("{value:.4}"),
        _ => format!("{value:.1e}"),
    })
}

/// As in `dom.js`, the minus is a hyphen, which a spreadsheet can read.
fn effect(value: Option<f64>) -> String {
    format!("{}{}", if value.is_some_and(f64::is_sign_positive) { "+" } else { "" }, precise(value))
}

/// A count, which ties or averaging can make fractional.
fn tally(value: Option<f64>) -> String {
    fixed(value, 1).trim_end_matches(".0").to_owned()
}

fn p_value(value: Option<f64>) -> String {
    fixed(value, if value.is_some_and(|p| p < 0.001) { 5 } else { 3 })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn embedded_labels_cannot_end_the_script_and_read_back_as_they_were() {
        let label = "</script><!-- \\< \"&amp;\"";
        let json = embedded_json(label.into()).to_string();
        assert!(!json.contains('<'));
        assert_eq!(serde_json::from_str::<String>(&json).unwrap(), label);
    }

    #[test]
    fn numbers_are_written_for_reading() {
        assert_eq!([0.2, 999.6, 1234567.0].map(whole), ["0", "1,000", "1,234,567"]);
        assert_eq!([Some(-1.25), Some(2.0), None].map(|v| fixed(v, 2)), ["−1.25", "2.00", "–"]);
        assert_eq!([10.0, 2.54].map(|count| tally(Some(count))), ["10", "2.5"]);
        assert_eq!(
            [-1.257, 0.0314, 2.46e-6].map(|v| effect(Some(v))),
            ["-1.26", "+0.031", "+2.5e-6"]
        );
        assert_eq!([0.0001, 0.25].map(|p| p_value(Some(p))), ["0.00010", "0.250"]);
    }
}
