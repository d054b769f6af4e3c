//! The built-in tables. These tests need real symbols, which the crate's source may not hold.

use std::collections::HashSet;

use genesift_core::gene_sets::{self, GeneSet};
use genesift_core::genes::{BuiltIn, Chromosome, Gene, lookup};

fn gene(symbol: &str) -> Gene {
    lookup(symbol).unwrap()
}

fn built_in_sets() -> impl Iterator<Item = &'static GeneSet> {
    gene_sets::go().iter().chain(gene_sets::reactome())
}

fn set(name: &str) -> &'static GeneSet {
    let is_named = |set: &&GeneSet| set.name.rsplit_once(" (").unwrap().0 == name;
    built_in_sets().find(is_named).unwrap_or_else(|| panic!("no set is called {name}"))
}

#[test]
fn built_in_sets_are_distinct_and_sorted() {
    for sets in [gene_sets::go(), gene_sets::reactome()] {
        for set in sets {
            assert!((5..=2_000).contains(&set.genes.len()));
            assert!(set.genes.is_sorted_by(|a, b| a < b));
            assert!(set.genes.iter().all(|gene| gene.index() < Gene::count()));
        }
        assert_eq!(sets.iter().map(|set| &set.genes).collect::<HashSet<_>>().len(), sets.len());
    }
}

/// The tables are cut by branch, so names are an independent check.
#[test]
fn no_built_in_set_concerns_a_disease_a_drug_or_a_pathogens_life_cycle() {
    let barred = "disease,syndrome,cancer,carcinoma,leukemia,anemia,anaemia,tumor,oncogen,ischemi,\
        atrophy,defective,infection,foam cell,inclusion body,aggresome,amyloid,lewy,drug,adme,\
        xenobiotic,antibiotic,aspirin,chemotherap,cocaine,sars,hiv,influenza,virion,viral,virus,\
        into host,to host,in host,with host,from host,host cell";
    let normal = "tumor necrosis factor,antiviral,response to virus,detection of virus,\
        viral-induced cytoplasmic pattern recognition";
    let offends = |name: &&str| {
        let name = normal.split(',').fold(name.to_lowercase(), |name, x| name.replace(x, ""));
        barred.split(',').any(|word| name.contains(word))
    };
    let offending: Vec<_> = built_in_sets().map(|set| &*set.name).filter(offends).collect();
    assert_eq!(offending, [""; 0]);
}

#[test]
fn a_cut_branch_gives_its_ancestors_no_gene_and_the_hosts_defence_stays() {
    // The source has this gene under symbiosis only as a virus's receptor.
    let symbiosis = set("biological process involved in symbiotic interaction");
    assert!(!symbiosis.genes.contains(&gene("CXADR")));
    assert!(symbiosis.genes.contains(&gene("ELANE")));
    for name in ["defense response to virus", "Antiviral mechanism by IFN-stimulated genes"] {
        assert!(set(name).genes.contains(&gene("MX1")), "{name}");
    }
}

#[test]
fn sets_hold_their_descendants_genes() {
    for (child, ancestor) in [
        ("glycolytic process", "carbohydrate metabolic process"),
        ("Glycolysis", "Metabolism of carbohydrates"),
    ] {
        assert!(set(child).genes.contains(&gene("GAPDH")));
        assert!(set(child).genes.iter().all(|gene| set(ancestor).genes.contains(gene)));
    }
}

#[test]
fn genes_have_their_chromosome() {
    use Chromosome::{Autosome, Mitochondrial, Pseudoautosomal, Unknown, X, Y};
    let found = ["TP53", "XIST", "RPS4Y1", "CD99", "MT-CO1"].map(|name| gene(name).chromosome());
    assert_eq!(found, [Autosome, X, Y, Pseudoautosomal, Mitochondrial]);
    let coding_on =
        |kind| Gene::all().filter(|g| g.is_protein_coding() && g.chromosome() == kind).count();
    assert_eq!(coding_on(Mitochondrial), 13);
    assert!(coding_on(Unknown) < 20);
}

#[test]
fn every_table_names_its_release() {
    let names: Vec<_> = BuiltIn::ALL.iter().map(|table| table.name()).collect();
    assert_eq!(names[..3], ["HGNC", "Gene Ontology", "Reactome"]);
    assert_eq!(names[3..], ["HGNC, NCBI ids", "HCOP", "HCOP, rat", "ESM-2"]);
    assert!(BuiltIn::ALL.iter().all(|table| table.release().starts_with(char::is_numeric)));
}

fn classes(symbol: &str) -> Vec<&'static str> {
    gene(symbol).classes().collect()
}

#[test]
fn a_lone_annotation_gives_no_class() {
    // The source also calls each a phosphatase, a kinase, a channel or a receptor.
    assert_eq!(classes("LCK"), ["kinase", "enzyme"]);
    assert_eq!(classes("CDK5"), ["kinase", "enzyme"]);
    assert_eq!(classes("CCL2"), ["ligand", "secreted"]);
    assert_eq!(classes("CCL3"), ["ligand", "secreted"]);
    assert_eq!(classes("STAT3"), ["transcription_factor"]);
    assert_eq!(classes("SLC1A1"), ["transporter"]);
    assert_eq!(classes("CCND1"), [""; 0]);
    // Its place bears this one out.
    assert_eq!(classes("CD28"), ["receptor", "cell_surface"]);
}

#[test]
fn a_name_gives_the_class_that_it_ends_in() {
    assert_eq!(classes("TNFRSF12A"), ["receptor"]);
    // A receptor's substrate, a kinase's inhibitor, a phosphatase's regulatory subunit.
    for symbol in ["IRS1", "CDKN1A", "PPP1R3A"] {
        assert_eq!(classes(symbol), [""; 0], "{symbol}");
    }
    // A non-receptor kinase, and urokinase.
    assert_eq!(classes("TNK2"), ["kinase", "enzyme"]);
    assert_eq!(classes("PLAU"), ["secreted", "protease", "enzyme"]);
}

#[test]
fn genes_have_their_classes() {
    for (name, class) in [
        ("INSR", "receptor"),
        ("INSR", "kinase"),
        ("ALB", "secreted"),
        ("SCN5A", "channel"),
        ("SLC2A1", "transporter"),
        ("GAPDH", "enzyme"),
        ("GATA1", "transcription_factor"),
        ("RPL13", "ribosomal"),
        ("MALAT1", "non_coding"),
    ] {
        assert!(classes(name).contains(&class), "{name}");
    }
    // Named like a ribosomal protein; found in every body fluid; a transporter to the source.
    assert_eq!(classes("RPS6KA1"), ["kinase", "enzyme"]);
    assert_eq!(classes("ACTB"), [""; 0]);
    assert_eq!(classes("SCN5A"), ["channel"]);
}
