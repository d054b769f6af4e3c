//! The table of effects, and the evaluator's own limma-voom, against R's limma and edgeR.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use genesift::Params;
use genesift::anndata::AnnData;
use genesift::simulation::{Column, Storage, Table};
use genesift::workflows::cohort::{Member, Stratum};
use genesift::workflows::ranking::Effect;
use genesift::workflows::{Cohort, Monitor, Workflow, rank};
use genesift_testdata::shared;
use serde_json::{Value, json};

use crate::Folder;

const SCRIPT: &str = r#"
suppressMessages(library(edgeR))
samples <- read.csv("samples.csv")
samples$donor <- factor(samples$donor)
design <- model.matrix(as.formula(commandArgs(TRUE)[1]), samples)
y <- DGEList(read.csv("counts.csv", header = FALSE, row.names = 1), group = samples$case > min(samples$case))
y <- calcNormFactors(y[filterByExpr(y), , keep.lib.sizes = FALSE])
block <- if (commandArgs(TRUE)[2] == "blocked") samples$donor
fit <- if (is.null(block)) lmFit(voom(y, design), design) else voomLmFit(y, design, block = block)
found <- topTable(eBayes(fit), "case", Inf, sort.by = "none")
write.csv(with(found, data.frame(
    gene = rownames(found), log2_fold_change = logFC, t = t, p_value = P.Value, fdr = adj.P.Val
)), "limma.csv", row.names = FALSE)
"#;

fn read(file: &Path, params: &Value) -> (Cohort, Params) {
    let (data, params) = (AnnData::open(file).unwrap(), Params::from_json(params).unwrap());
    (Cohort::read(&data, &params, &Monitor::default()).unwrap(), params)
}

/// Has R test a stratum's pseudobulk, into `limma.csv`.
fn run_limma(folder: &Folder, cohort: &Cohort, stratum: &Stratum, formula: &str) {
    let members = &stratum.members;
    let mut samples = "donor,case,covariate,visit,group\n".to_owned();
    for member in members {
        let unit = &cohort.design.units[member.unit];
        let covariate = cohort.design.covariates.first().map(|one| one.columns[0][member.unit]);
        let is_later = !unit.is_baseline && !unit.is_reference;
        let case = unit.phenotype.unwrap_or(f64::from(unit.is_case && is_later));
        let (covariate, visit) = (covariate.unwrap_or(0.0), u8::from(unit.is_baseline));
        writeln!(samples, "{},{case},{covariate},{visit},{}", unit.donor, unit.is_case).unwrap();
    }
    folder.write("samples.csv", samples);
    let row = |at: usize| {
        let counts = members.iter().map(|member| member.totals.get(at).to_string());
        format!("{},{}\n", cohort.genes[at].symbol(), counts.collect::<Vec<_>>().join(","))
    };
    folder.write("counts.csv", (0..cohort.genes.len()).map(row).collect::<String>());
    folder.write("limma.R", SCRIPT);
    let (formula, block) =
        formula.strip_suffix("+(1|donor)").map_or((formula, "plain"), |fixed| (fixed, "blocked"));
    let r =
        Command::new("Rscript").args(["limma.R", formula, block]).current_dir(&folder.0).output();
    let r = r.expect("this test needs R with limma and edgeR");
    assert!(r.status.success(), "{}", String::from_utf8_lossy(&r.stderr));
}

/// Over limma's genes at FDR 0.01, in the whole tissue and in the cell types together.
fn assert_effects_agree(file: &Path, params: Value, formula: &str) {
    assert_confirmed(file, params, formula, Family::Reported);
}

/// The tests that our FDR is taken over.
enum Family {
    Reported,
    /// The genes that pass limma's filter.
    Limma,
    /// The same in the cell types alone, for a study whose whole tissue changes mostly by composition.
    LimmaInTypes,
}

/// The largest p-value that Benjamini and Hochberg's procedure passes at 0.05.
fn largest_passing(mut p_values: Vec<f64>) -> f64 {
    p_values.sort_by(f64::total_cmp);
    let step = 0.05 / p_values.len() as f64;
    let passing = p_values.iter().zip(1..).filter(|&(&p, place)| p <= step * f64::from(place));
    passing.fold(0.0, |_, (&p, _)| p)
}

fn assert_confirmed(file: &Path, params: Value, formula: &str, family: Family) {
    let (cohort, params) = read(file, &params);
    let ranking =
        rank(&cohort, &params, &[Workflow::Contrast], &Monitor::default()).unwrap().remove(0);
    let (mut tissue, mut cell_types) = (Vec::new(), Vec::new());
    let first = usize::from(matches!(family, Family::LimmaInTypes));
    for (at, ours) in ranking.effects.cell_types.iter().enumerate().skip(first) {
        let stratum = cohort.cell_types.iter().find(|one| at > 0 && one.name == ours.name);
        let (stratum, folder) = (stratum.unwrap_or(&cohort.tissue), Folder::new());
        // With two donors in a group, limma's own tests are not to be trusted.
        let cases =
            stratum.members.iter().filter(|one| cohort.design.units[one.unit].is_case).count();
        if cases.min(stratum.members.len() - cases) < 3 {
            continue;
        }
        run_limma(&folder, &cohort, stratum, formula);
        let [changes, fdr] =
            ["log2_fold_change", "fdr"].map(|name| folder.column("limma.csv", name));
        let tested =
            ours.genes.iter().filter(|one| fdr.contains_key(cohort.genes[one.position].symbol()));
        let cut = largest_passing(tested.filter_map(|one| Some(one.test?.p_value)).collect());
        let confirms = |effect: &Effect| match family {
            Family::Reported => effect.is_significant(),
            Family::Limma | Family::LimmaInTypes => {
                effect.test.is_some_and(|test| test.p_value <= cut)
            }
        };
        let found: Vec<(f64, bool)> = (ours.genes.iter())
            .filter_map(|effect| {
                let gene = cohort.genes[effect.position].symbol();
                let theirs = fdr.get(gene).filter(|&&fdr| fdr <= 0.01).map(|_| changes[gene])?;
                Some((f64::from(effect.log2_fold_change?) / theirs, confirms(effect)))
            })
            .collect();
        if at == 0 { &mut tissue } else { &mut cell_types }.extend(found);
    }
    assert!(tissue.len() + cell_types.len() >= 50);
    for found in [tissue, cell_types].into_iter().filter(|found| !found.is_empty()) {
        let (count, (ratio, confirmed)) = (found.len(), agreement(found));
        println!("{file:?}: {count} genes, ratio {ratio:.2}, {confirmed:.3} confirmed");
        assert!((0.85..=1.15).contains(&ratio) && confirmed >= 0.9);
    }
}

/// The median ratio of fold changes, and the share of genes that are significant in both.
fn agreement(mut found: Vec<(f64, bool)>) -> (f64, f64) {
    found.sort_by(|a, b| a.0.total_cmp(&b.0));
    (found[found.len() / 2].0, found.iter().filter(|one| one.1).count() as f64 / found.len() as f64)
}

fn assert_agrees_with_limma(file: &Path, params: Value, formula: &str) {
    let (folder, (cohort, _)) = (Folder::new(), read(file, &params));
    run_limma(&folder, &cohort, &cohort.tissue, formula);

    let indication = json!({ "name": "x", "data": file, "params": params });
    let study = json!({ "indications": [indication], "workflows": [], "label_permutations": 0 });
    folder.write("study.json", study.to_string());
    folder.rank("compare study.json --out out", 0);

    let (ours, limma) = ("out/indications/x/baselines.csv", "limma.csv");
    // Well within what could move a count of 100 by more than a gene or two.
    for (column, absolute, relative) in
        [("log2_fold_change", 0.01, 0.0), ("t", 0.02, 0.01), ("p_value", 0.01, 0.0)]
    {
        let found = folder.column(ours, column);
        for (gene, expected) in folder.column(limma, column) {
            let within = absolute + relative * expected.abs();
            let own = found[&gene];
            assert!((own - expected).abs() <= within, "{column} of {gene}: {own}, not {expected}");
        }
    }
    let [ours, limma] = [ours, limma].map(|file| folder.column(file, "p_value"));
    assert!(ours.len() > 3000 && ours.keys().eq(limma.keys()));
    let disputed = ours.iter().filter(|(gene, p)| (**p < 0.05) != (limma[*gene] < 0.05)).count();
    assert!(disputed * 500 < ours.len(), "{disputed} of {}", ours.len());
}

fn params(control: &str, covariates: &[&str]) -> Value {
    json!({
        "disease_key": "disease", "control_key": control, "donor_key": "donor",
        "covariate_keys": covariates, "annotation": "none", "permutations": 9,
    })
}

#[test]
#[ignore = "needs ../shared/data, and R with limma and edgeR"]
fn limma_voom_agrees_with_r_on_bulk_samples() {
    assert_agrees_with_limma(
        &shared("studies/pancreas_second.h5ad"),
        params("normal", &[]),
        "~case",
    );
}

#[test]
#[ignore = "needs ../shared/data, and R with limma and edgeR"]
fn limma_voom_agrees_with_r_under_a_covariate() {
    let file = "indications/covid19_bulk_small.h5ad";
    assert_agrees_with_limma(&shared(file), params("normal", &["sex"]), "~covariate+case");
}

#[test]
#[ignore = "needs ../shared/data, and R with limma and edgeR"]
fn limma_voom_agrees_with_r_on_paired_cells() {
    assert_agrees_with_limma(
        &shared("indications/ifnb.h5ad"),
        params("control", &[]),
        "~donor+case",
    );
}

#[test]
#[ignore = "needs ../shared/data, and R with limma and edgeR"]
fn effects_agree_with_limma_on_paired_cells() {
    assert_effects_agree(&shared("indications/ifnb.h5ad"), params("control", &[]), "~donor+case");
}

#[test]
#[ignore = "needs ../shared/data, and R with limma and edgeR"]
fn effects_agree_with_limma_on_unpaired_cells() {
    // Every other donor gives only its treated cells, and the rest only their untreated ones.
    let file = "indications/ifnb.h5ad";
    let data = AnnData::open(shared(file)).unwrap();
    let [samples, donors, arms] =
        ["sample", "donor", "disease"].map(|name| data.obs().column(name).unwrap().labels());
    let is_kept = |&cell: &usize| donors.codes[cell] % 2 == arms.codes[cell];
    let cells = (0..samples.codes.len()).filter(is_kept);
    let kept: BTreeSet<_> =
        cells.map(|cell| &samples.levels[samples.codes[cell] as usize]).collect();
    let mut params = params("control", &[]);
    params["filter"] = json!({ "sample": kept });
    assert_effects_agree(&shared(file), params, "~case");
}

#[test]
#[ignore = "needs ../shared/data, and R with limma and edgeR"]
fn effects_agree_with_limma_on_bulk_samples() {
    for file in ["studies/pancreas_second.h5ad", "indications/covid19_bulk.h5ad"] {
        assert_effects_agree(&shared(file), params("normal", &[]), "~case");
    }
}

/// The second visit against the first: 13 donors have both, and 17 have one.
#[test]
#[ignore = "needs the cohort that scripts/test fetches, and R with limma and edgeR"]
fn effects_agree_with_limma_where_pairs_are_mixed_with_single_donors() {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/test-data/liu_demo.h5ad");
    let samples = AnnData::open(&file).unwrap().obs().column("sample_id").unwrap().labels().levels;
    let at =
        |visit: &str| -> Vec<&String> { samples.iter().filter(|id| id.ends_with(visit)).collect() };
    let visits = json!({
        "disease_key": "sample_id", "control_key": at("T0"), "case_key": at("T1"), "donor_key": "Donor",
        "covariate_keys": [], "permutations": 0,
    });
    assert_confirmed(&file, visits, "~case+(1|donor)", Family::LimmaInTypes);
}

/// Writes pseudobulks of a real cohort, each with a donor and labels in `columns`.
fn regrouped(
    folder: &Folder,
    cohort: &Cohort,
    columns: [&str; 3],
    rows: Vec<(&Member, [String; 3])>,
) -> PathBuf {
    let obs = (0..3).map(|at| Column::text(columns[at], rows.iter().map(|row| &row.1[at])));
    let mut table =
        Table::new(obs.collect(), cohort.genes.iter().map(|gene| gene.symbol().into()).collect());
    for (member, _) in rows {
        table.push_row((0..).zip(member.totals.to_vec().into_iter().map(|count| count as f32)));
    }
    table.write(&folder.path("x.h5ad"), Storage::default()).unwrap();
    folder.path("x.h5ad")
}

#[test]
#[ignore = "needs ../shared/data, and R with limma and edgeR"]
fn effects_agree_with_limma_along_a_score_and_along_steps() {
    let (folder, (cohort, _)) =
        (Folder::new(), read(&shared("indications/covid19_bulk.h5ad"), &params("normal", &[])));
    let row = |member: &Member| {
        let score = 6 * usize::from(cohort.design.units[member.unit].is_case) + member.unit % 5;
        [
            member.unit.to_string(),
            (3 * score).to_string(),
            ["none", "mild", "severe"][score / 4].into(),
        ]
    };
    let rows = cohort.tissue.members.iter().map(|member| (member, row(member))).collect();
    let file = regrouped(&folder, &cohort, ["donor", "score", "severity"], rows);
    let steps = json!({"phenotype_key": "severity", "phenotype_order": ["none", "mild", "severe"]});
    assert_effects_agree(&file, steps, "~case");
    assert_effects_agree(&file, json!({"phenotype_key": "score"}), "~case");
    assert_agrees_with_limma(&file, json!({"phenotype_key": "score"}), "~case");
}

/// Half of the donors give monocytes and half T cells, each with and without interferon.
fn crossed(folder: &Folder) -> (PathBuf, Value) {
    let mut typed = params("control", &[]);
    (typed["celltype_keys"], typed["max_cells"]) = (json!("cell_type"), json!(1000));
    let (cohort, _) = read(&shared("indications/ifnb.h5ad"), &typed);
    let mut rows = Vec::new();
    for (half, kind) in ["CD14 Mono", "CD4 Naive T"].into_iter().enumerate() {
        for member in &cohort.cell_types.iter().find(|one| one.name == kind).unwrap().members {
            let unit = &cohort.design.units[member.unit];
            if unit.donor % 2 == half {
                rows.push((member, [unit.name.clone(), unit.is_case.to_string(), kind.into()]));
            }
        }
    }
    let mut params = params("false", &[]);
    params["interaction_key"] = json!("kind");
    (regrouped(folder, &cohort, ["donor", "disease", "kind"], rows), params)
}

#[test]
#[ignore = "needs ../shared/data, and R with limma and edgeR"]
fn effects_agree_with_limma_in_an_interaction() {
    let folder = Folder::new();
    let (file, params) = crossed(&folder);
    assert_effects_agree(&file, params, "~donor+group+case");
}

#[test]
#[ignore = "needs ../shared/data, and R with limma and edgeR"]
fn limma_voom_agrees_with_r_in_an_interaction() {
    let folder = Folder::new();
    let (file, params) = crossed(&folder);
    assert_agrees_with_limma(&file, params, "~donor+group+case");
}

/// Everybody goes from naive to memory T cells, and half of the donors then have interferon too.
#[test]
#[ignore = "needs ../shared/data, and R with limma and edgeR"]
fn effects_agree_with_limma_in_a_trial() {
    let mut typed = params("control", &[]);
    typed["celltype_keys"] = json!("cell_type");
    let (folder, (cohort, _)) = (Folder::new(), read(&shared("indications/ifnb.h5ad"), &typed));
    let mut rows = Vec::new();
    for visit in ["CD4 Naive T", "CD4 Memory T"] {
        for member in &cohort.cell_types.iter().find(|one| one.name == visit).unwrap().members {
            let unit = &cohort.design.units[member.unit];
            let is_treated = unit.donor % 2 == 1;
            if unit.is_case == (is_treated && visit == "CD4 Memory T") {
                rows.push((member, [unit.name.clone(), is_treated.to_string(), visit.into()]));
            }
        }
    }
    let file = regrouped(&folder, &cohort, ["donor", "treated", "visit"], rows);
    let trial = json!({"disease_key": "treated", "control_key": false, "baseline": {"visit": "CD4 Naive T"}});
    // In libraries this small limma tests a quarter as many genes, and an FDR depends on its family.
    assert_confirmed(&file, trial, "~donor+visit+case", Family::Limma);
}
