//! The default's ranking of the example is frozen.
//!
//! A change that moves it must raise `METHOD_VERSION`, and replace the file here with
//! `head -n 201` of the new ranking.

use std::collections::HashMap;
use std::path::Path;

use genesift::Params;
use genesift::workflows::ranking::METHOD_VERSION;

#[test]
fn the_default_ranks_the_example_as_it_did() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let results = tempfile::tempdir().unwrap();
    let mut params = Params::from_path(root.join("examples/simulated.params.json")).unwrap();
    params.output_dir = results.path().into();
    let ranking = genesift::predict(root.join("examples/simulated.h5ad"), &params).unwrap();
    let scores: HashMap<&str, f64> =
        ranking.genes.iter().map(|row| (&row.gene[..], row.score)).collect();

    let frozen = root.join(format!("tests/ranking/golden/method_{METHOD_VERSION}.csv"));
    let frozen: Vec<(String, f64)> =
        csv::Reader::from_path(frozen).unwrap().deserialize().map(Result::unwrap).collect();
    assert_eq!(frozen.len(), 200);
    assert!(ranking.genes.iter().zip(&frozen).take(10).all(|(row, old)| row.gene == old.0));
    for (gene, score) in &frozen {
        // Other processors round differently, but by far less than this.
        assert!((scores[&gene[..]] - score).abs() < 0.02, "{gene} has moved");
    }
}
