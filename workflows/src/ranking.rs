//! A finished ranking: the table, the evidence for each gene, and the record of the run.

mod assemble;
mod comments;
mod evidence;
pub mod external;
mod fingerprint;
mod record;
mod stability;
mod weighing;

use std::sync::Arc;

pub(crate) use assemble::Ranker;
pub use evidence::Evidence;
use genesift_core::results::{ResultTable, Symbol};
pub use record::{
    CellTypeRecord, DonorRecord, FORMAT_VERSION, GroupRecord, METHOD_VERSION, RunRecord,
};
pub(crate) use stability::donors_to_leave_out;
pub use stability::{DrivingDonor, Stability};

use crate::Workflow;
use crate::biology::Biology;
pub use crate::effects::{CellTypeEffects, Effect, Effects, Test};
pub use crate::scoring::TOP;

/// One row of the table.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct RankedGene {
    /// The current HGNC symbol.
    pub gene: String,
    /// Finite and never negative; zero means no evidence.
    pub score: f64,
}

/// What a workflow makes of a cohort.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it")]
pub struct Ranking {
    pub workflow: Workflow,
    /// Every measured gene with a symbol, by descending score.
    pub genes: Vec<RankedGene>,
    /// Why each is where it is, in the same order.
    pub evidence: Vec<Evidence>,
    pub effects: Arc<Effects>,
    /// For each of those effects, its gene's rank in that cell type alone; 0 without evidence there.
    pub cell_type_ranks: Vec<Vec<u32>>,
    pub biology: Arc<Biology>,
    /// The workflows that [`Evidence::workflow_ranks`] speaks of.
    pub computed: Vec<Workflow>,
    pub record: RunRecord,
}

impl RankedGene {
    /// The `gene,score` table.
    pub fn table<'a>(rows: impl IntoIterator<Item = &'a Self>) -> ResultTable<'a, &'a Self> {
        ResultTable::new(rows)
            .column("gene", "The current HGNC symbol.", |row| Symbol(&row.gene))
            .column("score", "Zero means no evidence.", |row| row.score)
    }
}

impl Ranking {
    /// The text of the ranking's file.
    pub fn to_csv(&self) -> String {
        RankedGene::table(&self.genes).to_csv()
    }

    /// A row for each gene in each cell type.
    pub fn effects_table(&self) -> ResultTable<'_, impl Copy + Sync> {
        self.effects.table(&self.cell_type_ranks)
    }

    /// A row for each gene, in the same order.
    pub fn evidence_table(&self) -> ResultTable<'_, (usize, &Evidence)> {
        evidence::table(&self.genes, &self.evidence, &self.effects, &self.computed)
    }
}
