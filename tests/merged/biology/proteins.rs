//! Antibodies, wherever a file keeps them.

use genesift::Ranking;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rand_distr::{Distribution, LogNormal, Poisson};
use serde_json::json;

use super::{antibodies, assert_near, notes, of_type, protein, warnings};
use crate::file::{Cell, File, STORAGES, log_normalise};
use crate::{Run, assert_has};

const ANTIBODIES: usize = 16;

/// The cells of `file` with antibodies `m0`, `m1`, … for features. Donors differ in each one's level
/// and in staining, and cases are stained twice as deeply.
pub fn panel(file: &File, fold: impl Fn(Cell, usize) -> f64) -> File {
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let noise = LogNormal::new(0.0, 0.1f64).unwrap().sample_iter(&mut random);
    let noise = Vec::from_iter(noise.take(48 * (ANTIBODIES + 1)));
    let mut row = |cell: Cell| {
        let own = &noise[(2 * cell.donor + usize::from(cell.is_case)) * (ANTIBODIES + 1)..];
        let depth = own[ANTIBODIES].powi(4) * if cell.is_case { 2.0 } else { 1.0 };
        let mean = |at: usize| (5.0 + 3.0 * at as f64) * depth * own[at] * fold(cell, at);
        let mut count = |mean| Poisson::new(mean).map_or(0.0, |own| own.sample(&mut random) as f32);
        (0..ANTIBODIES).map(|at| count(mean(at))).collect()
    };
    let x = file.cells().into_iter().map(&mut row).collect();
    let genes = (0..ANTIBODIES).map(|at| format!("m{at}")).collect();
    File { x, genes, obs: file.obs.clone(), var: vec![], layers: vec![], storage: file.storage }
}

/// With the `panel` after its genes.
pub fn stained(mut file: File, panel: &File) -> File {
    let kinds = [("Gene Expression", file.genes.len()), ("Antibody Capture", panel.genes.len())];
    let kinds = kinds.into_iter().flat_map(|(kind, count)| vec![kind.to_owned(); count]);
    file.var.push(("feature_types".into(), kinds.collect()));
    file.genes.extend_from_slice(&panel.genes);
    file.rows(|cell, row| row.extend(&panel.x[cell.row]))
}

/// The first antibody triples in the cases' first type.
fn planted() -> File {
    let is_own = of_type(&File::null(), "type_1");
    panel(&File::null(), |cell, at| if at == 0 && cell.is_case && is_own(cell) { 3.0 } else { 1.0 })
}

fn changed(ranking: &Ranking) -> Vec<(&str, &str)> {
    let rows = antibodies(ranking).iter().filter(|row| row.effect.is_significant());
    rows.map(|row| (&row.name[..], &row.cell_type[..])).collect()
}

fn table(ranking: &Ranking) -> String {
    ranking.biology.proteins.as_ref().unwrap().table().to_csv()
}

fn in_obsm(key: &str, panel: &File) -> Ranking {
    Run::new(&File::null().data_with(Some((key, panel))), json!({})).unwrap().ranking()
}

#[test]
fn a_changed_antibody_is_found_alike_in_any_storage_and_moves_no_gene() {
    let (panel, plain) = (planted(), File::null().run().ranking());
    let ranking = in_obsm("protein_expression", &panel);
    assert!(plain.biology.proteins.is_none());
    let in_types = changed(&ranking).into_iter().filter(|row| row.1 != "whole tissue");
    assert_eq!(Vec::from_iter(in_types), [("m0", "type_1")]);
    let effect = &protein(&ranking, "m0", "type_1").effect;
    assert_near(effect.log2_fold_change, 3f32.log2(), 0.2);
    assert_near(Some(effect.expression[1] / effect.expression[0]), 3.0, 0.4);
    for storage in STORAGES {
        let own = stained(File::null(), &panel).stored(storage).run().ranking();
        assert!(table(&own) == table(&ranking) && own.genes == plain.genes, "{storage:?}");
    }
}

#[test]
fn counts_that_were_normalised_with_the_genes_are_restored_and_others_are_refused() {
    let logged = stained(File::null(), &planted()).rows_if(|_| true, log_normalise).run().ranking();
    assert_near(protein(&logged, "m0", "type_1").effect.log2_fold_change, 3f32.log2(), 0.2);
    let centred = planted().rows(|_, row| row.iter_mut().for_each(|x| *x = x.ln_1p() - 3.0));
    for ranking in [in_obsm("protein", &centred), stained(File::null(), &centred).run().ranking()] {
        assert!(ranking.biology.proteins.is_none() && ranking.genes[0].score > 0.0);
        assert_has(&warnings(&ranking), &["Antibodies were not tested", "are not counts"]);
    }
    assert!(in_obsm("X_protein_pca", &planted()).biology.proteins.is_none());
}

#[test]
fn an_antibody_that_one_batch_lacks_is_compared_in_the_other() {
    let is_lacking = |cell: Cell| cell.donor < if cell.is_case { 3 } else { 1 };
    let panel = panel(&File::null(), |cell, at| f64::from(at != 9 || !is_lacking(cell)));
    let ranking = in_obsm("adt", &panel);
    assert_eq!(changed(&ranking), []);
    let effect = &protein(&ranking, "m9", "whole tissue").effect;
    assert_eq!(effect.donors, [5, 3]);
    assert_near(effect.log2_fold_change, 0.0, 0.3);
    assert_has(&notes(&ranking), &["4 samples have no count of some antibodies"]);
}

#[test]
fn a_marker_of_a_type_that_shrinks_has_not_changed_in_the_tissue() {
    let is_own = of_type(&File::null(), "type_1");
    let panel = panel(&File::null(), |cell, at| if at == 0 && is_own(cell) { 20.0 } else { 1.0 });
    let file = stained(File::null(), &panel);
    let file = file.only(|cell| !(cell.is_case && is_own(cell)) || cell.row % 5 == 0);
    for file in [file.summed(&["disease", "donor", "cell_type"]), file] {
        let ranking = file.run().ranking();
        assert!(protein(&ranking, "m0", "whole tissue").effect.log2_fold_change < Some(-0.7));
        assert_eq!(changed(&ranking), []);
    }
}

#[test]
fn hashtags_are_left_out_and_names_lead_to_their_genes() {
    let (mut panel, gene) = (planted(), File::null().expressed().remove(0));
    let targets = [&format!("{gene}_TotalSeqB"), "CD20", "CD85h_TotalSeqC", "IgA", "anti-CD4-1"];
    let names = targets.into_iter().chain(["Hashtag_1", "HTO-2", "SampleTag03", "hash4"]);
    panel.genes.iter_mut().zip(names).for_each(|(own, name)| *own = name.into());
    let mut file = stained(File::null(), &panel);
    // A column of symbols that names the genes alone.
    let symbols = [File::null().genes, vec![String::new(); ANTIBODIES]].concat();
    file.var.push(("gene_symbols".into(), symbols));
    let ranking = file.run().ranking();
    let rows = Vec::from_iter(antibodies(&ranking).iter().filter(|row| row.cell_type == "type_1"));
    assert_eq!(rows.len(), ANTIBODIES - 4);
    let genes = rows[..5].iter().map(|row| row.gene.map_or("", |gene| gene.symbol()));
    assert_eq!(Vec::from_iter(genes), [&gene, "MS4A1", "LILRA2", "", "CD4"]);
    let rna = rows[0].rna.as_ref().unwrap();
    assert_eq!(ranking.effects.genes[rna.position].symbol(), gene);
}
