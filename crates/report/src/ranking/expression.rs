//! Each donor's counts, in as many genes and cell types as the page has room for.

use genesift_workflows::cohort::{Member, Stratum};
use genesift_workflows::ranking::{Effects, Evidence, TOP};
use genesift_workflows::{Cohort, Ranking};
use serde_json::{Value, json};

use crate::pack::{pack, push_number, steps};

/// With fewer counts in all donors together, a gene has nothing to plot in a cell type.
const LEAST_COUNTS: u64 = 10;
/// A first guess at how many counts pack into a byte of the page, on the high side.
const COUNTS_PER_BYTE: usize = 3;
const LEADING: usize = 1000;

pub(super) struct Expression<'a> {
    cohort: &'a Cohort,
    /// The whole tissue, unless it is all one type, then the types that some donor has enough cells in.
    panels: Vec<&'a Stratum>,
    /// For each panel, whether each gene is worth plotting.
    is_seen: Vec<Vec<bool>>,
}

impl<'a> Expression<'a> {
    pub fn new(cohort: &'a Cohort, effects: &Effects) -> Self {
        let has_tissue =
            effects.cell_types.first().is_none_or(|one| one.name == cohort.tissue.name);
        let strata =
            has_tissue.then_some(&*cohort.tissue).into_iter().chain(cohort.cell_types.iter());
        let panels: Vec<&Stratum> = strata.filter(|one| !one.members.is_empty()).collect();
        let is_seen = |panel: &&Stratum| {
            let mut sums = vec![0; cohort.genes.len()];
            for member in &panel.members {
                sums.iter_mut().zip(member.totals.to_vec()).for_each(|(sum, count)| *sum += count);
            }
            sums.into_iter().map(|sum| sum >= LEAST_COUNTS).collect()
        };
        Self { cohort, is_seen: panels.iter().map(is_seen).collect(), panels }
    }

    /// Every pair of a panel and a gene's position, in the order in which they deserve room.
    fn wishes(&self, ranking: &Ranking) -> Vec<(usize, usize)> {
        let tier = |rank: usize, gene: &Evidence, panel: usize| {
            let name = &self.panels[panel].name;
            let is_main = gene.cell_type.as_ref().map_or(panel == 0, |own| own == name);
            match () {
                _ if is_main && (rank < LEADING || !gene.changed_in.is_empty()) => 0,
                _ if rank < TOP && (panel == 0 || gene.changed_in.contains(name)) => 0,
                _ if is_main => 1,
                _ if rank < TOP || gene.changed_in.contains(name) => 2,
                _ if panel == 0 => 3,
                _ => 4,
            }
        };
        let mut tiers: [Vec<(usize, usize)>; 5] = Default::default();
        for (rank, gene) in ranking.evidence.iter().enumerate() {
            for panel in (0..self.panels.len()).filter(|&at| self.is_seen[at][gene.position]) {
                tiers[tier(rank, gene, panel)].push((panel, gene.position));
            }
        }
        tiers.concat()
    }

    /// As many as pack into `room` bytes, after their index. For each panel and member they are one
    /// more than each gene's count, or 0 where it was not measured.
    pub fn counts(&self, ranking: &Ranking, room: usize) -> (Value, String) {
        let wishes = self.wishes(ranking);
        let size = |wish: &(usize, usize)| self.panels[wish.0].members.len();
        let (mut granted, mut most) = (&wishes[..], COUNTS_PER_BYTE * room);
        let mut taken: usize = wishes.iter().map(size).sum();
        loop {
            while taken > most {
                taken -= granted.split_off_last().map_or(0, size);
            }
            let (index, packed) = self.pack(granted, granted.len() < wishes.len());
            if packed.len() <= room || taken == 0 {
                return (index, packed);
            }
            most = (0.95 * taken as f64 * room as f64 / packed.len() as f64) as usize;
        }
    }

    fn pack(&self, granted: &[(usize, usize)], is_cut: bool) -> (Value, String) {
        let mut chosen = vec![Vec::new(); self.panels.len()];
        granted.iter().for_each(|&(panel, gene)| chosen[panel].push(gene));
        let mut bytes = Vec::new();
        let panel = |(stratum, mut genes): (&&Stratum, Vec<usize>)| {
            genes.sort_unstable();
            let start = bytes.len();
            for member in stratum.members.iter().filter(|_| !genes.is_empty()) {
                let counts = self.cohort.measured_counts(member);
                for &at in &genes {
                    push_number(&mut bytes, counts[at].map_or(0, |count| count + 1));
                }
            }
            let describe = |one: &Member| (one.unit, one.cells, one.totals.library().max(1));
            json!({
                "name": stratum.name,
                "compared": self.cohort.can_compare(stratum),
                "members": stratum.members.iter().map(describe).collect::<Vec<_>>(),
                "steps": steps(genes),
                "start": start,
            })
        };
        let panels: Vec<Value> = self.panels.iter().zip(chosen).map(panel).collect();
        let units = self.cohort.design.units.iter();
        let units = units
            .map(|u| (&u.name, u.donor, u.is_case, u.is_baseline, u.is_reference, u.phenotype));
        let index = json!({"units": units.collect::<Vec<_>>(), "panels": panels, "isCut": is_cut});
        (index, pack(bytes))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ranking::tests::example;

    #[test]
    fn in_little_room_the_top_gene_keeps_its_main_cell_type() {
        let (cohort, ranking) = example();
        let expression = Expression::new(cohort, &ranking.effects);
        let [(all, _), (few, packed)] =
            [1 << 20, 3000].map(|room| expression.counts(ranking, room));
        assert!(all["isCut"] == false && few["isCut"] == true);
        assert!((2000..=3000).contains(&packed.len()));

        let (top, panels) = (&ranking.evidence[0], few["panels"].as_array().unwrap());
        let main = panels.iter().find(|one| one["name"] == json!(top.cell_type)).unwrap();
        let mut positions = main["steps"].as_array().unwrap().iter().scan(0, |at, step| {
            *at += step.as_u64().unwrap();
            Some(*at)
        });
        assert!(positions.any(|position| position == top.position as u64));
    }
}
