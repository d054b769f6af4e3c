//! One screen, as different tools write it.

use genesift::anndata::Frame;
use genesift::anndata::write::{Annotations, Layout, Storage, Writer};

use crate::Scratch;
use crate::simulated::{GENES, Noise, effects, matrix, ranking, symbols};

const TARGETS: [&str; 6] = ["RPL5", "RPL7", "PSMA1", "PSMA2", "SOX2", "TP53"];

fn screen() -> Vec<(&'static str, Vec<f64>)> {
    let mut noise = Noise::new(6);
    let mut rounded = || noise.mix(1.0, &[]).iter().map(|x| (x * 8.0).round() / 8.0).collect();
    TARGETS.iter().map(|&target| (target, rounded())).collect()
}

/// A row per pair of these targets, from the target, the gene, the fold change and the FDR.
fn long(header: &str, targets: &[&str], row: fn(&str, &str, f64, f64) -> String) -> String {
    let mut text = format!("{header}\n");
    for (target, response) in screen().iter().rev().filter(|one| targets.contains(&one.0)) {
        for (gene, &effect) in symbols(0).zip(response) {
            text += &row(target, gene, effect, if effect.abs() >= 0.5 { 0.01 } else { 0.7 });
            text += "\n";
        }
    }
    text
}

fn with_run(files: &[(&str, &str)]) -> Scratch {
    let (effects, ranking) = (effects(&[screen().remove(1).1]), ranking(&["RPL11", "SOX2"]));
    let run = [("r.effects.csv", &*effects), ("r.csv", &ranking), ("q.csv", "pert\nRPL11\n")];
    Scratch::with(&[files, &run].concat())
}

fn predictions(scratch: &Scratch, screen: &str) -> String {
    scratch.text(&format!("predict --screen {screen} --queries q.csv --force"), "1").0
}

fn matches(scratch: &Scratch, screen: &str) -> String {
    scratch.text(&format!("match --screen {screen} --ranking r.csv --force"), "1").0
}

#[test]
fn every_layout_gives_the_same_answers() {
    let ours = long("pert,gene,log2_fold_change", &TARGETS, |t, g, x, _| format!("{t},{g},{x}"));
    let header = ",variable,baseMean,log_fc,p_value,adj_p_value,contrast";
    let pertpy = long(header, &TARGETS, |t, g, x, fdr| format!("0,{g},9,{x},0.001,{fdr},{t}"));
    let spreadsheet = long("My screen;;\nGene;Perturbation;logFC", &TARGETS, |t, g, x, _| {
        format!("{g};{t};{x}\r").replace('.', ",")
    });
    let transposed = screen().iter().fold(
        symbols(0).take(GENES).fold("perturbation".to_owned(), |text, gene| text + "\t" + gene),
        |text, one| one.1.iter().fold(text + "\n" + one.0, |text, x| format!("{text}\t{x}")),
    );
    let deseq2 = TARGETS.map(|target| {
        let header = r#""","baseMean","log2FoldChange","lfcSE","padj""#;
        let table = long(header, &[target], |_, g, x, fdr| format!("\"{g}\",9,{x},0.2,{fdr}"));
        (format!("{target}.csv"), table)
    });
    let wide = matrix(&screen());
    let mut files = vec![("m.csv", &*wide), ("l.csv", &ours), ("p.csv", &pertpy)];
    files.extend([("x.csv", &*spreadsheet), ("t.tsv", &transposed)]);
    files.extend(deseq2.iter().map(|(name, table)| (&**name, &**table)));
    let scratch = with_run(&files);
    for (name, layout) in [("r.h5ad", Layout::Csr), ("c.h5ad", Layout::Csc)] {
        write_anndata(&scratch.0.path().join(name), layout);
    }

    let expected = (predictions(&scratch, "m.csv"), matches(&scratch, "m.csv"));
    assert!(expected.1.contains("RPL7,RPL7,type0,measured,1.0000,mimics"));
    let several = deseq2.map(|(name, _)| name).join(" ");
    for screen in ["l.csv", "p.csv", "x.csv", "t.tsv", "r.h5ad", "c.h5ad", &several] {
        assert!((predictions(&scratch, screen), matches(&scratch, screen)) == expected, "{screen}");
    }
}

fn write_anndata(path: &std::path::Path, layout: Layout) {
    let frame = |names: Vec<&str>| {
        Frame::from_columns(names.into_iter().map(String::from).collect(), Vec::new()).unwrap()
    };
    let (obs, var) = (frame(TARGETS.to_vec()), frame(symbols(0).take(GENES).collect()));
    let annotations = Annotations::new(obs, var);
    let mut writer = Writer::create(path, &annotations, Storage::gzip(layout), 2400).unwrap();
    for (_, response) in screen() {
        let entries = (0..).zip(response).map(|(gene, x)| (gene, x as f32));
        writer.push(&Vec::from_iter(entries.filter(|entry| entry.1 != 0.0))).unwrap();
    }
    writer.finish().unwrap();
}

#[test]
fn calls_stand_for_fold_changes_and_thresholds_move_them() {
    let calls = long("pert,gene,changed,up", &TARGETS, |t, g, x, fdr| match fdr < 0.05 {
        true => format!("{t},{g},True,{:.1}", f64::from(x > 0.0)),
        false => format!("{t},{g},0,"),
    });
    let signs = long("pert,gene,lfc,fdr", &TARGETS, |t, g, x, fdr| {
        format!("{t},{g},{},{fdr}", x.signum() / 10.0)
    });
    let scratch = with_run(&[("c.csv", &calls), ("s.csv", &signs)]);
    let expected = predictions(&scratch, "c.csv");
    assert!(predictions(&scratch, "s.csv") == expected);
    for stricter in ["--max-fdr 0.001", "--min-fold-change 0.2"] {
        let (_, said) = scratch.rows(&format!("predict --screen s.csv --queries q.csv {stricter}"));
        assert!(said.contains("No gene counts as changed"), "{said}");
    }
}

#[test]
fn a_list_of_queries_may_have_any_header_or_none() {
    let scratch = with_run(&[("m.csv", &matrix(&screen()))]);
    let expected = predictions(&scratch, "m.csv");
    for list in ["RPL11", "gene\nRPL11\n", "pert,\nRPL11,\n", ",pert\n0,RPL11\n"] {
        std::fs::write(scratch.0.path().join("q.csv"), list).unwrap();
        assert!(predictions(&scratch, "m.csv") == expected, "{list}");
    }
}

#[test]
fn a_table_or_a_folder_names_the_target() {
    let table = |target| long("gene,logFC", &[target], |_, g, x, _| format!("{g},{x}"));
    let (sox2, tp53) = (table("SOX2"), table("TP53"));
    let scratch = with_run(&[
        ("SOX2/de.csv", &sox2),
        ("TP53/de.csv", &tp53),
        ("clone7.csv", &sox2),
        ("t.tsv", "id\ttarget\nclone7\tSOX2\n"),
    ]);
    let ranked = |screen: &str| {
        let (rows, _) = scratch.rows(&format!("match --screen {screen} --ranking r.csv"));
        rows.iter().find(|row| row["rank"] == "2").map(|row| row["pert"].clone()).unwrap()
    };
    assert_eq!(ranked("SOX2/de.csv TP53/de.csv"), "SOX2/de");
    assert_eq!(ranked("clone7.csv --targets t.tsv"), "clone7");

    let said = |screen: &str| {
        let command = format!("screen match --screen {screen} --ranking r.csv --out out.csv");
        String::from_utf8(scratch.command(&command, "1").stdout).unwrap()
    };
    let named = "from file names: 'SOX2 from SOX2/de', 'TP53 from TP53/de'.";
    assert!(said("SOX2/de.csv TP53/de.csv").contains(named));
    let listed = said("clone7.csv --targets t.tsv");
    assert!(listed.contains("1 target(s)") && !listed.contains("file names"), "{listed}");
}
