//! The test of each pair, for each sender and receiver.
//!
//! **Purpose.** A pair's strength is its ligand in the sender times its receptor in the receiver, and
//! a complex is the geometric mean of its subunits, all of which must be expressed. The fold changes
//! therefore add. They come from the same donors, so their errors are added as if they were perfectly
//! correlated: the test holds whatever the correlation is. It is a t-test, in which no gene counts for
//! more than its own p-value allows, so its degrees of freedom need only be roughly right.
//!
//! **Assumptions.** The cells meet, and protein follows RNA.
//!
//! **When they fail.** A changed ligand is listed for every receiver that has its receptor, near or not.

use std::collections::HashMap;

use genesift_core::Findings;
use genesift_core::genes::Gene;
use genesift_core::results::{Number, ResultTable, Symbol};
use genesift_core::statistics::{FDR_LEVEL, false_discovery_rates};
use genesift_workflows::design::EffectUnit;
use itertools::{Itertools, iproduct};
use statrs::distribution::{ContinuousCDF, StudentsT};

use crate::run::Change;
use crate::{Error, Pairs, Run};

const MOST_ROWS: usize = 20_000_000;
/// The t of a smaller p-value cannot be found exactly, and would decide nothing.
const LEAST_P_VALUE: f64 = 1e-30;

/// Every expressed pair between any two cell types.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Signalling {
    /// The senders and receivers.
    pub cell_types: Vec<String>,
    /// The names of each ligand and its receptor.
    pub pairs: Vec<[String; 2]>,
    /// The surest first.
    pub rows: Vec<Signal>,
    /// What was left out.
    pub findings: Findings,
    effect_unit: Option<EffectUnit>,
}

/// One pair, from one cell type to another or to itself.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Signal {
    /// The position in [`Signalling::pairs`].
    pub pair: usize,
    /// The sender and the receiver, as positions in [`Signalling::cell_types`].
    pub cell_types: [usize; 2],
    /// The ligand's log2 fold change in the sender, and the receptor's in the receiver.
    pub changes: [f32; 2],
    /// Two-sided, for their sum.
    pub p_value: f64,
    /// Over all rows.
    pub fdr: f64,
}

/// A ligand or a receptor in one cell type. Each number is the mean over its subunits.
#[derive(Clone, Copy, Default)]
struct Partner {
    change: f64,
    error: f64,
    /// As much of the change as its p-value vouches for.
    sure_change: f64,
}

impl Partner {
    fn new(subunits: &[Gene], expressed: &HashMap<Gene, Change>, null: StudentsT) -> Option<Self> {
        subunits.iter().try_fold(Self::default(), |sum, gene| {
            let (own, count) = (expressed.get(gene)?, subunits.len() as f64);
            let t = -null.inverse_cdf(own.p_value.clamp(LEAST_P_VALUE, 1.0) / 2.0);
            let sure = (t * own.standard_error).min(own.log2_fold_change.abs());
            Some(Self {
                change: sum.change + own.log2_fold_change / count,
                error: sum.error + own.standard_error / count,
                sure_change: sum.sure_change + sure.copysign(own.log2_fold_change) / count,
            })
        })
    }
}

impl Signal {
    /// Of the pair's strength.
    pub fn log2_fold_change(&self) -> f32 {
        self.changes[0] + self.changes[1]
    }

    /// Whether its FDR is at most [`FDR_LEVEL`].
    pub fn is_significant(&self) -> bool {
        self.fdr <= FDR_LEVEL
    }
}

impl Signalling {
    /// Tests the `pairs` that are expressed in a `run`.
    pub fn new(run: &Run, Pairs { pairs, warnings }: &Pairs) -> Result<Self, Error> {
        let df = run.donors.max(3) as f64 - 2.0;
        let null = StudentsT::new(0.0, 1.0, df).expect("the degrees of freedom are positive");
        let expressing = |subunits: &Vec<Gene>| {
            let partner = |(at, genes)| Some((at, Partner::new(subunits, genes, null)?));
            run.cell_types.values().enumerate().filter_map(partner).collect_vec()
        };
        let partners = pairs.keys().map(|pair| pair.each_ref().map(expressing)).collect_vec();
        let sizes = partners.iter().map(|[senders, receivers]| senders.len() * receivers.len());
        if let rows @ MOST_ROWS.. = sizes.clone().sum() {
            return Err(Error::TooLarge { rows, limit: MOST_ROWS });
        }
        let mut findings = Findings { warnings: warnings.clone(), ..Findings::default() };
        let why = "their ligand or their receptor is expressed in no cell type";
        findings.left_out(sizes.filter(|&size| size == 0).count(), "pairs", why);

        let mut rows = Vec::new();
        for (pair, [senders, receivers]) in partners.iter().enumerate() {
            rows.extend(iproduct!(senders, receivers).map(
                |(&(sender, ligand), &(receiver, receptor))| {
                    let t = (ligand.sure_change + receptor.sure_change)
                        / (ligand.error + receptor.error);
                    let t = (t * (ligand.change + receptor.change).signum()).max(0.0);
                    let changes = [ligand.change as f32, receptor.change as f32];
                    let p_value = (2.0 * null.sf(t)).max(f64::MIN_POSITIVE);
                    Signal { pair, cell_types: [sender, receiver], changes, p_value, fdr: 1.0 }
                },
            ));
        }
        rows.sort_by(|a, b| a.p_value.total_cmp(&b.p_value));
        let rates = false_discovery_rates(rows.iter().map(|row| row.p_value));
        rows.iter_mut().zip(rates).for_each(|(row, fdr)| row.fdr = fdr);
        let (cell_types, pairs) =
            (run.cell_types.keys().cloned().collect(), pairs.values().cloned().collect());
        Ok(Self { cell_types, pairs, rows, findings, effect_unit: run.effect_unit })
    }

    /// A sentence on what changed.
    pub fn summary(&self) -> String {
        let changed = self
            .rows
            .iter()
            .filter(|row| row.is_significant())
            .unique_by(|row| row.pair)
            .collect_vec();
        let describe = |row: &&Signal| {
            let ([ligand, receptor], [sender, receiver]) =
                (&self.pairs[row.pair], row.cell_types.map(|at| &self.cell_types[at]));
            let direction = if row.log2_fold_change() > 0.0 { "up" } else { "down" };
            format!("{ligand} from {sender} to {receptor} on {receiver} ({direction})")
        };
        let expressed = self.rows.iter().map(|row| row.pair).unique().count();
        let led = changed
            .iter()
            .unique_by(|row| &self.pairs[row.pair][0])
            .take(3)
            .map(describe)
            .join("; ");
        let led = if led.is_empty() { led } else { format!(", led by {led}") };
        format!(
            "Signalling: {} of {expressed} expressed pairs changed at FDR {FDR_LEVEL}{led}.",
            changed.len()
        )
    }

    /// A row for each expressed pair, sender and receiver.
    pub fn table(&self) -> ResultTable<'_, &Signal> {
        let change = |value: f32| EffectUnit::rounded(self.effect_unit, value);
        ResultTable::new(&self.rows)
            .column("ligand", "Subunits are joined by _.", |row| Symbol(&self.pairs[row.pair][0]))
            .column("receptor", "The same.", |row| Symbol(&self.pairs[row.pair][1]))
            .column("sender", "The cell type with the ligand.", |row| {
                &self.cell_types[row.cell_types[0]]
            })
            .column("receiver", "That with the receptor.", |row| {
                &self.cell_types[row.cell_types[1]]
            })
            .column("log2_fold_change", "Of ligand times receptor.", move |row| {
                change(row.log2_fold_change())
            })
            .column("p_value", "Two-sided.", |row| Number::probability(row.p_value))
            .column("fdr", "Over the whole table.", |row| Number::probability(row.fdr))
            .column("ligand_log2_fold_change", "In the sender.", move |row| change(row.changes[0]))
            .column("receptor_log2_fold_change", "In the receiver.", move |row| {
                change(row.changes[1])
            })
    }
}
