//! Refuses a design that cannot fit in memory, before the matrix is read.
//!
//! A failed allocation aborts the process, and a scheduler kills it without a word. The estimate
//! covers this run alone, so a design near the limit, or beside other work, can still run out.

use std::collections::HashMap;

use genesift_anndata::Matrix;
use genesift_core::Monitor;

use super::every_cell::cells_per_sweep;
use super::layout::type_budget;
use super::{MOST_CLUSTERS, PANEL_PER_GROUP};
use crate::design::{Design, DesignError, Placed};
use crate::{Params, Result};

// Bytes, from the types' sizes and from peak memory on simulated cohorts (docs/performance.md).
const PROGRAM_AND_TABLES: f64 = 80e6;
const PER_CELL: f64 = 100.0;
const PER_PSEUDOBULK_GENE: f64 = 2.0;
const PER_SAMPLED_NONZERO: f64 = 4.0;
// Where the sample lacks cells, all cell types hold these at once.
const PER_CELL_AND_COMPONENT: f64 = 8.0;
const PER_GATHERED_NONZERO: f64 = 9.0;
const SUMS_PER_GENE: f64 = 200.0;
const SUMS_PER_DONOR_AND_GENE: f64 = 4.0;
const SUMS_PER_DONOR: f64 = 300e3;
// While a cell type is being scored, each thread also holds these.
const SCORING_PER_NONZERO: f64 = 9.0;
const SCORING_PER_GENE: f64 = 3300.0;
const SCORING_PER_DONOR_AND_GENE: f64 = 6.0;
const SCORING_PER_DONOR_AND_PERMUTATION: f64 = 8.0;

/// `taken` is what other designs hold that are read in the same pass, and gains this one's.
pub(super) fn check(
    design: &Design,
    cells: &[Placed],
    matrix: &Matrix,
    genes: usize,
    params: &Params,
    monitor: &Monitor,
    taken: &mut f64,
) -> Result<()> {
    let Some(limit) = system_limits().into_iter().chain(monitor.memory_limit()).min() else {
        return Ok(());
    };
    let nonzeros = matrix.nonzeros_per_cell()?.min(genes as f64);
    let gathered = if matrix.by_gene() { cells_per_sweep(matrix, params.max_cells)? } else { 0 };
    let needs = needs(&Sizes::new(design, cells, gathered, params), genes as f64, nonzeros, params);
    let bytes = needs.each_ref().map(|need| need.bytes);
    let total = PROGRAM_AND_TABLES + *taken + bytes.iter().sum::<f64>();
    // Designs are scored one after another, so the last three needs do not add up.
    *taken += bytes[..3].iter().sum::<f64>();
    if total <= limit as f64 {
        return Ok(());
    }
    let largest = needs.iter().max_by(|a, b| a.bytes.total_cmp(&b.bytes)).expect("there are some");
    let [need, limit, part] = [total, limit as f64, largest.bytes].map(|bytes| bytes / 1e9);
    let Need { purpose, remedy, .. } = *largest;
    Err(DesignError::TooLarge { need, limit, part, purpose, remedy }.into())
}

struct Sizes {
    cells: usize,
    sampled: usize,
    /// The cells held at once to turn a matrix that is stored by gene.
    gathered: usize,
    /// The donors and the sampled cells of the whole tissue, and then of each cell type.
    strata: Vec<[usize; 2]>,
    /// The donors of each cell type that has more cells than its sample.
    large: Vec<usize>,
}

impl Sizes {
    fn new(design: &Design, cells: &[Placed], gathered: usize, params: &Params) -> Self {
        let mut groups = HashMap::<_, usize>::new();
        for (cell_type, unit) in cells.iter().filter_map(|cell| Some((cell.cell_type?, cell.unit)))
        {
            *groups.entry((cell_type, unit)).or_default() += 1;
        }
        let mut types = vec![[0, 0]; design.cell_types.len()];
        for ((cell_type, _), size) in groups {
            if size >= design.least_rows {
                let [donors, cells] = &mut types[cell_type as usize];
                (*donors, *cells) = (*donors + 1, *cells + size);
            }
        }
        if design.celltype_key.is_none() && design.input.has_cells() {
            types = vec![[design.units.len(), cells.len() / MOST_CLUSTERS]; MOST_CLUSTERS];
        }
        let budget = type_budget(types.iter().map(|&[_, cells]| cells), params);
        let large = types.iter().filter(|one| one[1] > budget).map(|one| one[0]).collect();
        types.iter_mut().for_each(|[_, cells]| *cells = budget.min(*cells));
        let sampled = types.iter().map(|&[_, cells]| cells).sum();
        let most = cells.len().min(params.max_cells);
        let tissue = [design.units.len(), most.min(params.max_cells_per_type)];
        Self {
            cells: cells.len(),
            sampled,
            gathered: gathered.min(cells.len()),
            large,
            strata: [vec![tissue], types].concat(),
        }
    }
}

struct Need {
    bytes: f64,
    purpose: &'static str,
    remedy: &'static str,
}

fn needs(sizes: &Sizes, genes: f64, nonzeros: f64, params: &Params) -> [Need; 6] {
    let Sizes { cells, sampled, gathered, strata, large } = sizes;
    // The sum over the costliest strata that the threads can hold at once.
    let at_once = |cost: &dyn Fn(f64, f64) -> f64| {
        let each = strata.iter().map(|&[donors, cells]| cost(donors as f64, cells as f64));
        let mut costs: Vec<f64> = each.collect();
        costs.sort_by(|a, b| b.total_cmp(a));
        costs.iter().take(rayon::current_num_threads()).sum::<f64>()
    };
    let donors = strata[0][0] as f64;
    // Few donors have few distinct permutations.
    let permutations = (params.permutations as f64).min(donors.exp2());
    let sums = |donors: f64| {
        SUMS_PER_GENE * genes
            + donors.min(2.0 * PANEL_PER_GROUP as f64)
                * (SUMS_PER_DONOR + SUMS_PER_DONOR_AND_GENE * genes)
    };
    let need = |bytes, purpose, remedy| Need { bytes, purpose, remedy };
    [
        need(PER_CELL * *cells as f64, "the cells' labels", "keep fewer cells with filter"),
        need(
            PER_PSEUDOBULK_GENE
                * genes
                * (donors + strata.iter().map(|stratum| stratum[0] as f64).sum::<f64>()),
            "the pseudobulk of each donor and cell type",
            "name coarser celltype_keys, raise min_cells or keep fewer cell types with filter",
        ),
        need(
            PER_SAMPLED_NONZERO * nonzeros * *sampled as f64
                + at_once(&|_, cells| SCORING_PER_NONZERO * nonzeros * cells),
            "the sampled cells",
            "lower max_cells and max_cells_per_type",
        ),
        need(
            PER_CELL_AND_COMPONENT * (params.components * cells) as f64
                + PER_GATHERED_NONZERO * nonzeros * *gathered as f64
                + large.iter().map(|&donors| sums(donors as f64)).sum::<f64>(),
            "the sums over every cell",
            "name coarser celltype_keys, or keep fewer cells with filter",
        ),
        need(
            at_once(&|donors, _| genes * (SCORING_PER_GENE + SCORING_PER_DONOR_AND_GENE * donors)),
            "the models of the cell types that are scored at once",
            "lower threads, or keep fewer donors with filter",
        ),
        need(
            permutations * at_once(&|donors, _| SCORING_PER_DONOR_AND_PERMUTATION * donors),
            "the signal check",
            "lower permutations",
        ),
    ]
}

/// The process's limits on address space and data and, on Linux, the machine's memory with its swap.
#[cfg(unix)]
#[allow(clippy::useless_conversion, reason = "these types are narrower on some platforms")]
fn system_limits() -> Vec<u64> {
    let mut limits = Vec::new();
    for resource in [libc::RLIMIT_AS, libc::RLIMIT_DATA] {
        let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
        // SAFETY: the call only fills in the struct.
        if unsafe { libc::getrlimit(resource, &mut limit) } == 0 {
            limits.extend(u64::try_from(limit.rlim_cur));
        }
    }
    #[cfg(target_os = "linux")]
    {
        // SAFETY: all zeros are a valid `sysinfo`, and the call only fills it in.
        let mut machine: libc::sysinfo = unsafe { std::mem::zeroed() };
        if unsafe { libc::sysinfo(&mut machine) } == 0 {
            let units = u64::from(machine.totalram) + u64::from(machine.totalswap);
            limits.push(units * u64::from(machine.mem_unit));
        }
    }
    limits
}

#[cfg(not(unix))]
fn system_limits() -> Vec<u64> {
    Vec::new()
}
