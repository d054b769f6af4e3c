//! What is compared, and all that follows from that after the design is made.

use genesift_core::results::Number;
use genesift_core::text::quoted;
use serde::{Deserialize, Serialize};

use super::Unit;
use crate::numerics::summary::mean;

/// What is compared.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Question {
    /// Cases against controls.
    #[default]
    Groups,
    /// Expression along a number, or along an order of labels.
    Phenotype(Comparison),
    /// The cases' change from baseline against the controls'.
    Change(Comparison),
    /// The disease's effect at one level of a column against that at the other.
    Interaction(Comparison),
}

impl Question {
    /// The phenotype, the trial or the interaction, as the run record has it.
    pub fn comparison(&self) -> Option<&Comparison> {
        match self {
            Self::Groups => None,
            Self::Phenotype(one) | Self::Change(one) | Self::Interaction(one) => Some(one),
        }
    }

    /// What an effect is divided by to be per unit.
    pub(crate) fn span(&self) -> f64 {
        self.comparison().map_or(1.0, |comparison| comparison.span)
    }

    /// The samples that a donor needs in a group for any of them to count.
    pub(crate) fn visits(&self) -> usize {
        if matches!(self, Self::Change(_)) { 2 } else { 1 }
    }

    /// How many values [`Unit::group`] has.
    pub(crate) fn groups(&self) -> usize {
        if matches!(self, Self::Change(_) | Self::Interaction(_)) { 4 } else { 2 }
    }

    /// How many values [`Unit::replicate_group`] has.
    pub(crate) fn replicate_groups(&self) -> usize {
        self.groups() / self.visits()
    }

    /// What an effect is given for; `None` for cases over controls.
    pub(crate) fn effect_unit(&self) -> Option<EffectUnit> {
        self.comparison().map(|comparison| comparison.effect_unit)
    }

    /// The effect that these levels of the groups amount to.
    pub(crate) fn effect(&self, level: impl Fn(usize) -> f32) -> f32 {
        match self.groups() {
            4 => (level(1) - level(3)) - (level(0) - level(2)),
            _ => level(1) - level(0),
        }
    }

    /// For an effect towards the group `higher`, one of these pairs of groups must have its first
    /// above its second. In a trial, one group must have risen or the other fallen.
    pub(crate) fn rises(&self, higher: usize) -> Vec<[usize; 2]> {
        match self.groups() {
            4 => vec![[higher, higher + 2], [3 - higher, 1 - higher]],
            _ => vec![[higher, 1 - higher]],
        }
    }

    /// Whether a sample has one of two labels, and could have been given the other.
    pub(crate) fn is_binary(&self) -> bool {
        *self == Self::Groups
    }

    /// Of some `units`, the one that holds a slope more than the others do.
    pub(crate) fn most_leverage(&self, all: &[Unit], units: &[usize]) -> Option<usize> {
        let centre = mean(all.iter().map(|unit| unit.value));
        let distance = |&at: &usize| (all[units[at]].value - centre).abs();
        let furthest = (0..units.len()).max_by(|a, b| distance(a).total_cmp(&distance(b)));
        furthest.filter(|_| matches!(self, Self::Phenotype(_)))
    }

    /// What a run has shown if it is beyond chance.
    pub(crate) fn finding(&self) -> String {
        match self {
            Self::Groups => "Cases differ from controls".into(),
            Self::Phenotype(one) => format!("Expression follows {}", quoted([&one.column])),
            Self::Change(_) => "Cases change differently from controls".into(),
            Self::Interaction(one) => {
                format!("The disease's effect differs by {}", quoted([&one.column]))
            }
        }
    }
}

/// What a log2 fold change is given for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum EffectUnit {
    /// One unit of a numeric phenotype.
    PerUnit,
    /// One step of an ordered phenotype.
    PerStep,
    /// The cases' change from baseline over the controls'.
    ChangeFromBaseline,
    /// Cases over controls at one level of a column, over the same at its reference level.
    Interaction,
}

/// A phenotype, a trial or an interaction.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Comparison {
    /// What a log2 fold change is given for.
    pub effect_unit: EffectUnit,
    /// The obs column of the phenotype, of the visits or of the interaction.
    pub column: String,
    /// The steps from least to most, the labels of the baseline, or the reference level and the other.
    pub labels: Vec<String>,
    /// The units or steps between a typical lower and a typical higher sample; else 1.
    pub span: f64,
}

impl EffectUnit {
    /// What the tables say of their column of it.
    pub const HELP: &str = "What a fold change is given for, unless it is cases over controls.";

    /// A fold change or its error, for a table. One per unit of a phenotype may be of any size.
    pub fn rounded(unit: Option<Self>, value: f32) -> Number {
        if unit == Some(Self::PerUnit) {
            Number::Scientific(value.into())
        } else {
            Number::Fixed(value)
        }
    }

    /// Its text in the tables.
    pub fn name(self) -> &'static str {
        match self {
            Self::PerUnit => "per_unit",
            Self::PerStep => "per_step",
            Self::ChangeFromBaseline => "change_from_baseline",
            Self::Interaction => "interaction",
        }
    }
}

impl Comparison {
    /// Whether it is a phenotype.
    pub fn is_phenotype(&self) -> bool {
        matches!(self.effect_unit, EffectUnit::PerUnit | EffectUnit::PerStep)
    }

    /// A sentence on what the fold changes mean.
    pub fn meaning(&self) -> String {
        let (column, labels) = (quoted([&self.column]), quoted(&self.labels));
        match self.effect_unit {
            EffectUnit::PerUnit => format!("Fold changes are per unit of {column}."),
            EffectUnit::PerStep => format!("Fold changes are per step of {column} ({labels})."),
            EffectUnit::ChangeFromBaseline => format!(
                "Fold changes are the cases' change from baseline ({labels} in {column}) over the \
                 controls'."
            ),
            EffectUnit::Interaction => format!(
                "Fold changes are the disease's effect where {column} is {} over that where it is {}.",
                quoted(self.labels.last()),
                quoted(self.labels.first())
            ),
        }
    }
}
