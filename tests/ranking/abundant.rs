//! A gene's level gives it no advantage, and no handicap.

use std::path::Path;

use genesift::{Ranking, Workflow};
use serde_json::json;

use crate::studies::{studies, study};
use crate::{Rankings, SEEDS, found, real_planted, with};

/// How many of the top 20 are among the 100 most expressed genes.
fn abundant_leaders(ranking: &Ranking) -> usize {
    let mut levels: Vec<f32> = ranking.evidence.iter().map(|gene| gene.expression).collect();
    levels.sort_by(|a, b| b.total_cmp(a));
    ranking.evidence[..20].iter().filter(|gene| gene.expression >= levels[99]).count()
}

#[test]
#[ignore = "needs ../shared/data, and the cohort that scripts/test fetches"]
fn few_of_any_workflows_top_twenty_are_among_the_most_expressed() {
    let cohort = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/test-data/liu_demo.h5ad");
    let params = json!({
        "disease_key": "cond_group", "control_key": "HC", "donor_key": "Donor",
        "celltype_keys": ["mergedcelltype"],
    });
    for (path, params) in studies().chain([(cohort, params)]) {
        let counts = Vec::from_iter(study(&path, &params).plain.0.iter().map(abundant_leaders));
        println!("{path:?}: {counts:?}");
        assert!(counts.iter().all(|&count| count <= 5), "{counts:?} in {path:?}");
    }
}

#[test]
#[ignore = "needs ../shared/data"]
fn a_change_in_the_most_expressed_genes_is_found() {
    for seed in SEEDS {
        let (table, params, [programme, _]) = real_planted::planted_in_abundant_genes(seed);
        let rankings = Rankings::of_table(&table, &with(&params, json!({"annotation": "none"})));
        let shares: Vec<f64> = rankings.0.iter().map(|one| found(one, &programme, 100)).collect();
        println!("seed {seed}: {shares:?}");
        for workflow in [Workflow::Contrast, Workflow::Attribution, Workflow::Ensemble] {
            let ranking = rankings.by(workflow);
            assert!(found(ranking, &programme, 100) >= 0.8, "{shares:?}, seed {seed}");
        }
    }
}
