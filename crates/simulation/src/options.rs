//! What to simulate.

use std::fmt::Display;
use std::ops::RangeInclusive;

use clap::{Arg, ArgAction, Args, Command, FromArgMatches, ValueEnum};
use genesift_core::genes::Gene;
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::random::{self, Purpose, Stream};

const EFFECTS: &str = "Planted effects (a strength is from 0, for none, to 4)";

/// The question that a cohort's design asks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Study {
    /// Cases against controls.
    #[default]
    Groups,
    /// The disease signals grow with each donor's `score`, from 0 to 10.
    Score,
    /// They grow by the steps of `severity`: healthy, mild and severe.
    Ordered,
    /// Every donor has two visits, and the signals appear in the cases' second.
    Trial,
    /// The cases are of two subtypes, which share the programme and no other signal.
    Subtypes,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// The size and design of a cohort, and what is planted in it: the flags of `rank simulate`.
///
/// A strength multiplies an effect's size: 0 leaves the effect out, and at 1 a method made for it
/// finds it in a cohort of the default size. Each effect has genes of its own, which are the same
/// whichever other strengths are set.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Args)]
#[command(next_help_heading = "Design", arg = null_flag())]
#[serde(default)]
#[non_exhaustive]
pub struct Options {
    /// The source of every random choice.
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// Cells in all.
    #[arg(long, value_name = "N", default_value_t = 6_000)]
    pub cells: usize,
    /// Genes, named by HGNC symbols drawn at random.
    #[arg(long, value_name = "N", default_value_t = 3_000)]
    pub genes: usize,
    /// Genes with a count in a typical cell.
    #[arg(long, value_name = "N", default_value_t = 600)]
    pub detected_genes: usize,
    /// Cell types that both groups have.
    #[arg(long, value_name = "N", default_value_t = 5)]
    pub cell_types: usize,
    /// Donors in the case group.
    #[arg(long, value_name = "N", default_value_t = 6)]
    pub case_donors: usize,
    /// Donors in the control group.
    #[arg(long, value_name = "N", default_value_t = 6)]
    pub control_donors: usize,
    /// Put every donor in both groups.
    #[arg(long)]
    pub paired: bool,
    /// The question that the study asks.
    #[arg(long, value_enum, default_value_t)]
    #[serde(skip_serializing_if = "is_default")]
    pub design: Study,
    /// Another number gives other donors with the same planted genes, for `rank combine`.
    #[arg(long, value_name = "N", default_value_t = 0)]
    #[serde(skip_serializing_if = "is_default")]
    pub cohort: u32,
    /// A programme of co-varying genes that is more active in cases.
    #[arg(long, value_name = "STRENGTH", default_value_t = 1.0, help_heading = EFFECTS)]
    #[arg(default_value_if("null", "true", "0"))]
    pub programme: f64,
    /// Independent shifts in single genes, half up and half down.
    #[arg(long, value_name = "STRENGTH", default_value_t = 1.0, help_heading = EFFECTS)]
    #[arg(default_value_if("null", "true", "0"))]
    pub shifts: f64,
    /// A state that a few percent of one type's cells take in cases.
    #[arg(long, value_name = "STRENGTH", default_value_t = 1.0, help_heading = EFFECTS)]
    #[arg(default_value_if("null", "true", "0"))]
    pub rare_state: f64,
    /// A module that co-varies in cases only, at unchanged means and variances.
    #[arg(long, value_name = "STRENGTH", default_value_t = 1.0, help_heading = EFFECTS)]
    #[arg(default_value_if("null", "true", "0"))]
    pub rewiring: f64,
    /// A programme in one case donor alone.
    #[arg(long, value_name = "STRENGTH", default_value_t = 1.0, help_heading = EFFECTS)]
    #[arg(default_value_if("null", "true", "0"))]
    pub artefact: f64,
    /// A weak rise in each of a family of related proteins.
    #[arg(long, value_name = "STRENGTH", default_value_t = 0.0, help_heading = EFFECTS)]
    #[serde(skip_serializing_if = "is_default")]
    pub family: f64,
    /// A batch effect that is partly confounded with disease.
    #[arg(long, value_name = "STRENGTH", default_value_t = 0.0, help_heading = EFFECTS)]
    pub batch: f64,
    /// Ambient RNA that is stronger in cases.
    #[arg(long, value_name = "STRENGTH", default_value_t = 0.0, help_heading = EFFECTS)]
    pub ambient: f64,
    /// How many times deeper cases are sequenced.
    #[arg(long, value_name = "FACTOR", default_value_t = 1.0, help_heading = EFFECTS)]
    pub case_depth: f64,
    /// Add a cell type that only cases have.
    #[arg(long, help_heading = EFFECTS)]
    pub case_only_type: bool,
    /// Add sex and age columns, which affect nothing, with one donor's age missing.
    #[arg(long)]
    pub demographics: bool,
}

fn null_flag() -> Arg {
    let flag = Arg::new("null").long("null").action(ArgAction::SetTrue).help_heading(EFFECTS);
    flag.help("Plant only the effects that other flags ask for")
}

impl Default for Options {
    /// The four disease signals and the one-donor artefact, each at strength 1.
    fn default() -> Self {
        Self::from_flags(&[])
    }
}

impl Options {
    /// The default cohort with nothing planted: cases differ from controls only by chance.
    pub fn null() -> Self {
        Self::from_flags(&["--null"])
    }

    fn from_flags(flags: &[&str]) -> Self {
        let command = Self::augment_args(Command::new("simulate").no_binary_name(true));
        Self::from_arg_matches(&command.get_matches_from(flags)).expect("all flags have defaults")
    }

    /// A stream for anything but the genes, which the cohorts of one seed share.
    pub(crate) fn stream(&self, purpose: Purpose, index: usize) -> Stream {
        random::stream(self.seed ^ u64::from(self.cohort).rotate_right(32), purpose, index)
    }

    /// The samples that each donor gives in a group.
    pub(crate) fn visits(&self) -> usize {
        if self.design == Study::Trial { 2 } else { 1 }
    }

    pub(crate) fn validate(&self) -> Result<(), Error> {
        within("case_donors", self.case_donors, 1..=10_000)?;
        within("control_donors", self.control_donors, 1..=10_000)?;
        if matches!(self.design, Study::Ordered | Study::Subtypes) {
            within("case_donors", self.case_donors, 2..=10_000)?;
        }
        let samples = self.visits() * (self.case_donors + self.control_donors);
        within("cells", self.cells, samples..=20_000_000)?;
        // Below these, the genes with a role would be most of the genes, or most of the counts.
        within("genes", self.genes, 800..=Gene::count())?;
        let most_detected = (self.genes - 400).min(self.genes * 3 / 4);
        within("detected_genes", self.detected_genes, 250..=most_detected)?;
        within("cell_types", self.cell_types, 1..=(self.genes / 20).min(200))?;
        within("case_depth", self.case_depth, 0.05..=20.0)?;
        for (option, strength) in [
            ("programme", self.programme),
            ("shifts", self.shifts),
            ("rare_state", self.rare_state),
            ("rewiring", self.rewiring),
            ("artefact", self.artefact),
            ("family", self.family),
            ("batch", self.batch),
            ("ambient", self.ambient),
        ] {
            within(option, strength, 0.0..=4.0)?;
        }
        if self.paired && self.case_donors != self.control_donors {
            let value = self.case_donors.to_string();
            let allowed =
                format!("{}, as many as controls, in a paired design", self.control_donors);
            return Err(Error::Option { option: "case_donors", value, allowed });
        }
        Ok(())
    }
}

fn within<T: PartialOrd + Display>(
    option: &'static str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<(), Error> {
    if range.contains(&value) {
        return Ok(());
    }
    let allowed = format!("a value from {} to {}", range.start(), range.end());
    Err(Error::Option { option, value: value.to_string(), allowed })
}
