//! The target gene and the method in a label such as `shTP53_2` or `MYC overexpression`.

use genesift_workflows::genes::{self, Gene};
use serde::Serialize;

use crate::controls;
use crate::wording::{has_word, is_one_of};

const KNOCK_DOWN: &str = "kd knockdown si sh sirna shrna rnai crispri crisprinterference aso krab";
const KNOCK_OUT: &str = "ko cko dko knockout crisprko deletion deficient";
const OVER_EXPRESSION: &str = "oe overexpression overexpressed overexpressing crispra \
                               crispractivation orf";
/// A guide cuts, unless something says that it represses or activates.
const GUIDE: &str = "sg sgrna grna crispr cas9";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(into = "&str")]
pub enum Method {
    KnockDown,
    KnockOut,
    OverExpression,
}

impl From<Method> for &str {
    fn from(method: Method) -> Self {
        match method {
            Method::KnockDown => "knock-down",
            Method::KnockOut => "knock-out",
            Method::OverExpression => "over-expression",
        }
    }
}

#[derive(Default)]
pub struct Perturbation {
    pub targets: Vec<Gene>,
    pub method: Option<Method>,
    /// The method rests on no more than a word for a guide.
    pub is_assumed: bool,
}

impl Perturbation {
    pub fn read(label: &str) -> Self {
        let mut targets = Vec::new();
        // The label with any method that was joined to a symbol as a word of its own.
        let mut spaced = label.replace("-/-", " ko ");
        for token in label.split(|letter: char| !letter.is_alphanumeric() && letter != '-') {
            let pieces: Vec<&str> = token.split('-').collect();
            let mut start = 0;
            while start < pieces.len() {
                // The longest run first, since some symbols hold a hyphen.
                let mut ends = (start + 1..=pieces.len().min(start + 3)).rev();
                let found =
                    ends.find_map(|end| Some((end, target(&pieces[start..end].join("-"))?)));
                start = found.as_ref().map_or(start + 1, |(end, _)| *end);
                if let Some((_, (gene, affix))) = found {
                    targets.extend((!targets.contains(&gene)).then_some(gene));
                    spaced = format!("{spaced} {affix}");
                }
            }
        }
        let named = [
            (KNOCK_DOWN, Method::KnockDown),
            (OVER_EXPRESSION, Method::OverExpression),
            (KNOCK_OUT, Method::KnockOut),
        ];
        let method = named.iter().find(|(words, _)| has_word(&spaced, words)).map(|pair| pair.1);
        let is_assumed = method.is_none() && has_word(&spaced, GUIDE);
        Self { targets, method: method.or(is_assumed.then_some(Method::KnockOut)), is_assumed }
    }

    /// Reads the labels of one column. A symbol that all of them hold is the background, such as
    /// a cell line with a gene's name, unless the labels differ in nothing but the method.
    pub fn read_column(labels: &[String], needs_method: bool) -> Vec<Self> {
        let mut readings: Vec<Self> = labels.iter().map(|label| Self::read(label)).collect();
        let mut shared = readings.first().map(|read| read.targets.clone()).unwrap_or_default();
        shared.retain(|gene| readings.iter().all(|read| read.targets.contains(gene)));
        let is_target = readings.iter().all(|read| read.targets.len() == shared.len())
            && readings.iter().any(|read| read.method.is_none());
        for read in &mut readings {
            let is_kept = is_target && read.method.is_some();
            read.targets.retain(|gene| is_kept || !shared.contains(gene));
            if needs_method && read.method.is_none() {
                read.targets.clear();
            }
        }
        readings
    }

    /// The method that the surest of `readings` gives; of equally sure ones, the first.
    pub fn method_of<'a>(readings: impl IntoIterator<Item = &'a Self>) -> Option<Method> {
        let stated = readings.into_iter().filter(|read| read.method.is_some());
        stated.min_by_key(|read| read.is_assumed)?.method
    }
}

/// The gene that `text` names, and the method that is joined to it, if any.
fn target(text: &str) -> Option<(Gene, &'static str)> {
    let gene = |name: &str| {
        let gene = genes::lookup(name)?;
        let is_method = [KNOCK_DOWN, KNOCK_OUT, OVER_EXPRESSION, GUIDE]
            .iter()
            .any(|words| is_one_of(&name.to_lowercase(), words));
        // Short former symbols are mostly abbreviations of something else.
        let is_sure = name.len() > 3 || gene.symbol() == name;
        (is_sure && !is_method && controls::likeness(name).is_none()).then_some(gene)
    };
    let prefixed = |affix: &'static str| {
        let rest = text.strip_prefix(affix).filter(|rest| rest.starts_with(char::is_uppercase))?;
        Some((gene(rest).or_else(|| gene(&rest.to_uppercase()))?, affix))
    };
    let suffixed = |affix: &'static str| {
        let rest = text.strip_suffix(affix).or(text.strip_suffix(&affix.to_uppercase()))?;
        Some((gene(rest)?, affix))
    };
    (gene(text).map(|gene| (gene, "")))
        .or_else(|| ["sh", "si", "sg", "oe"].into_iter().find_map(prefixed))
        .or_else(|| ["ko", "kd", "oe"].into_iter().find_map(suffixed))
}

#[cfg(test)]
mod tests {
    use super::Method::*;
    use super::*;

    #[test]
    fn labels_give_targets_and_methods() {
        for (label, targets, method) in [
            ("shTP53_2", "TP53", Some(KnockDown)),
            ("NKX2-1 knock-down", "NKX2-1", Some(KnockDown)),
            ("PTEN-/-", "PTEN", Some(KnockOut)),
            ("STAT1KO", "STAT1", Some(KnockOut)),
            ("sgKRAS-1", "KRAS", Some(KnockOut)),
            ("CRISPRa sgMYC", "MYC", Some(OverExpression)),
            ("ABHD13-1 || ProbeNTC-666", "ABHD13", None),
            ("siTP53+siRB1", "TP53 RB1", Some(KnockDown)),
            ("siControl", "", Some(KnockDown)),
            ("sham", "", None),
        ] {
            let read = Perturbation::read(label);
            let symbols: Vec<_> = read.targets.iter().map(|gene| gene.symbol()).collect();
            assert_eq!((symbols.join(" ").as_str(), read.method), (targets, method), "{label}");
        }
    }
}
