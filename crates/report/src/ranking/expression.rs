//! The top genes' expression per donor and cell type, from the cohort's sums.

use genesift_workflows::Cohort;
use genesift_workflows::cohort::Stratum;
use genesift_workflows::ranking::Evidence;
use minijinja::{Value, context};
use serde_json::json;

const HEAT_MAP_GENES: usize = 40;
const MOST_PANELS: usize = 16;
/// The donors' values that a page holds, at about three bytes each. Fewer panels keep to it.
const MOST_VALUES: usize = 400_000;

/// A stratum that some donor has enough cells in.
struct Panel<'a> {
    stratum: &'a Stratum,
    /// What turns each member's counts into counts per 10,000.
    scales: Vec<f64>,
}

impl Panel<'_> {
    /// Each member's log2(1 + counts per 10,000).
    fn levels(&self, gene: usize) -> impl Iterator<Item = f64> {
        let members = self.stratum.members.iter().zip(&self.scales);
        members.map(move |(member, scale)| (1.0 + member.totals.get(gene) as f64 * scale).log2())
    }

    fn drives(&self, gene: &Evidence) -> bool {
        gene.cell_type.as_ref() == Some(&self.stratum.name)
    }
}

pub(super) struct Expression<'a> {
    cohort: &'a Cohort,
    /// The whole tissue, then the cell types.
    panels: Vec<Panel<'a>>,
}

impl<'a> Expression<'a> {
    pub fn new(cohort: &'a Cohort) -> Self {
        let panel = |stratum: &'a Stratum| {
            let libraries = stratum.members.iter().map(|member| member.totals.library().max(1));
            Panel { stratum, scales: libraries.map(|library| 1e4 / library as f64).collect() }
        };
        let strata = std::iter::once(&*cohort.tissue).chain(cohort.cell_types.iter());
        Self { cohort, panels: strata.filter(|s| !s.members.is_empty()).map(panel).collect() }
    }

    /// The cases' mean level less the controls', where the arms can be compared.
    fn change(&self, panel: &Panel, gene: usize) -> Option<f64> {
        let mut arms = [(0.0, 0.0); 2];
        for (member, level) in panel.stratum.members.iter().zip(panel.levels(gene)) {
            let (sum, count) =
                &mut arms[usize::from(self.cohort.design.units[member.unit].is_case)];
            (*sum, *count) = (*sum + level, *count + 1.0);
        }
        let [control, case] = arms.map(|(sum, count)| sum / count);
        Some(case - control).filter(|d| d.is_finite() && self.cohort.can_compare(panel.stratum))
    }

    /// The panel that drives `gene`, the whole tissue, and those where it changes most.
    fn telling_panels(&self, gene: &Evidence, count: usize) -> Vec<usize> {
        let interest = |(at, panel): (usize, &Panel)| match (panel.drives(gene), at) {
            (true, _) => f64::INFINITY,
            (_, 0) => f64::MAX,
            _ => self.change(panel, gene.position).map_or(-1.0, f64::abs),
        };
        let interests: Vec<f64> = self.panels.iter().enumerate().map(interest).collect();
        let mut chosen: Vec<usize> = (0..self.panels.len()).collect();
        chosen.sort_by(|&a, &b| interests[b].total_cmp(&interests[a]));
        chosen.truncate(count);
        chosen.sort_by_key(|&at| (!self.panels[at].drives(gene), at));
        chosen
    }

    /// What `gene.js` plots. Levels are in hundredths.
    pub fn per_donor(&self, top: &[Evidence]) -> serde_json::Value {
        let units = &self.cohort.design.units;
        let count = (MOST_VALUES / (top.len() * units.len()).max(1)).clamp(1, MOST_PANELS);
        let gene = |gene: &Evidence| -> Vec<(usize, Vec<u16>)> {
            let levels = |at: usize| {
                self.panels[at].levels(gene.position).map(|level| (level * 100.0).round() as u16)
            };
            let chosen = self.telling_panels(gene, count).into_iter();
            chosen.map(|at| (at, levels(at).collect())).collect()
        };
        let panel = |Panel { stratum, .. }: &Panel| {
            json!({
                "name": stratum.name,
                "compared": self.cohort.can_compare(stratum),
                "units": stratum.members.iter().map(|member| member.unit).collect::<Vec<_>>(),
                "cells": stratum.members.iter().map(|member| member.cells).collect::<Vec<_>>(),
            })
        };
        json!({
            "units": units.iter().map(|u| (&u.name, u.donor, u.is_case)).collect::<Vec<_>>(),
            "panels": self.panels.iter().map(panel).collect::<Vec<_>>(),
            "genes": top.iter().map(gene).collect::<Vec<_>>(),
        })
    }

    /// A row per stratum that was compared, and the change at which colours saturate.
    pub fn heat_map(&self, top: &[Evidence]) -> Value {
        let genes = &top[..top.len().min(HEAT_MAP_GENES)];
        let mut sizes = Vec::new();
        let mut rows = Vec::new();
        for panel in &self.panels {
            let changes: Option<Vec<f64>> =
                genes.iter().map(|gene| self.change(panel, gene.position)).collect();
            let Some(changes) = changes else { continue };
            sizes.extend(changes.iter().map(|change| change.abs()));
            let drives: Vec<bool> = genes.iter().map(|gene| panel.drives(gene)).collect();
            rows.push(context! { name => panel.stratum.name, changes, drives });
        }
        sizes.sort_by(f64::total_cmp);
        let large = sizes.get(sizes.len() * 19 / 20).copied().unwrap_or(0.0);
        // Never under 1, so that faint changes look faint.
        context! { genes => genes.len(), rows, limit => large.ceil().max(1.0) }
    }
}
