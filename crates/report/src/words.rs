//! How a page and its script speak of what was compared.

use genesift_workflows::design::{Comparison, EffectUnit};
use minijinja::{Value, context};

/// `down` and `up` are what a gene does whose effect is negative, and positive.
pub(crate) fn words(comparison: Option<&Comparison>) -> Value {
    let usual = context! {
        design => "groups",
        groups => ["control", "case"],
        effect => "log2 fold change",
        meaning => "Fold changes are cases over controls.",
        down => "lower in cases",
        up => "higher in cases",
        column => "",
        labels => [""; 0],
        span => 1,
    };
    let Some(one @ Comparison { column, labels, span, .. }) = comparison else { return usual };
    let own = match one.effect_unit {
        EffectUnit::ChangeFromBaseline => context! {
            design => "trial",
            effect => "log2 difference in change",
            down => "down in cases, relative to controls",
            up => "up in cases, relative to controls",
        },
        EffectUnit::Interaction => {
            let levels = format!("in cases at “{}”, relative to “{}”", labels[1], labels[0]);
            context! {
                design => "interaction",
                effect => "log2 difference in effect",
                down => format!("down {levels}"),
                up => format!("up {levels}"),
            }
        }
        unit => context! {
            design => "phenotype",
            groups => ["lower", "higher"],
            effect => format!("log2 fold change {}", unit.name().replace('_', " ")),
            down => format!("lower at higher {column}"),
            up => format!("higher at higher {column}"),
        },
    };
    context! { ..context! { column, labels, span, meaning => one.meaning() }, ..own, ..usual }
}
