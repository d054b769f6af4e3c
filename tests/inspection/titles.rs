//! Designs that only titles state. The series are made up.

use serde_json::{Value, json};

use crate::{groups, inspect_text, keys, soft, twice};

fn of_titles(titles: &[&str]) -> Value {
    inspect_text(&soft("", &twice(titles)))
}

#[test]
fn replicates_are_numbered_in_many_ways() {
    for pattern in [
        "{}#",
        "{}-#",
        "{}_rep#",
        "{}, biological replicate #",
        "RNA-seq of {} (#)",
        "S#0_{}",
        "{}.R#",
    ] {
        let titles = ["Ctrl", "LPS"].map(|label| pattern.replace("{}", label));
        assert_eq!(groups(&of_titles(&[&titles[0], &titles[1]])), ["LPS v Ctrl"], "{pattern}");
    }
    let lettered = inspect_text(&soft("", &["mock_A", "mock_B", "virus_A", "virus_B"]));
    assert_eq!(groups(&lettered), ["virus v mock"]);
}

#[test]
fn numbers_in_names_and_doses_are_kept() {
    let seen = of_titles(&["PBS_#", "IL6_#", "IL10_#", "drug 10 uM_#", "drug 50 uM_#"]);
    assert_eq!(groups(&seen), ["IL6 v PBS", "IL10 v PBS", "drug 10 uM v PBS", "drug 50 uM v PBS"]);
}

#[test]
fn crossed_words_become_factors_that_are_matched_on() {
    let mut titles = Vec::new();
    for tissue in ["liver", "heart"] {
        for time in ["6h", "day 2"] {
            titles.extend(["vehicle", "cisplatin"].map(|drug| format!("{tissue}_{drug}_{time}_#")));
        }
    }
    let seen = of_titles(&titles.iter().map(AsRef::as_ref).collect::<Vec<_>>());
    assert_eq!(keys(&seen["factors"]), ["title_group", "title_tissue", "title_time"]);
    let categories =
        json!({"title_group": "treatment", "title_tissue": "tissue", "title_time": "time"});
    assert_eq!(seen["categories"], categories);
    let strata = ["liver, 6h", "liver, day 2", "heart, 6h", "heart, day 2"];
    assert_eq!(groups(&seen), strata.map(|stratum| format!("cisplatin v vehicle, {stratum}")));
    assert!(seen["warnings"][0].as_str().unwrap().contains("guessed from the record's free text"));
}

#[test]
fn donors_are_paired_unless_each_arm_counts_its_own() {
    let paired = of_titles(&["patient # tumor", "patient # normal"]);
    assert_eq!(paired["groups"][0]["paired_donors"], 2);
    let apart = of_titles(&["healthy donor #", "asthma donor #"]);
    assert_eq!(groups(&apart), ["asthma v healthy"]);
    assert_eq!(apart["groups"][0]["paired_donors"], 0);
}

#[test]
fn an_initial_names_a_donor_where_the_design_speaks_of_patients() {
    let paired = |design: &str, titles: [&str; 2]| {
        let series = format!("\n!Series_overall_design = {design}");
        inspect_text(&soft(&series, &twice(&titles)))["groups"][0]["paired_donors"].clone()
    };
    let knocked_down = ["siTP53_P#", "siControl_P#"];
    assert_eq!(paired("Cultures of two patients.", knocked_down), 2);
    assert_eq!(paired("Two cultures.", knocked_down), 0);
    assert_eq!(paired("One patient's cells, at two passages.", knocked_down), 0);
    assert_eq!(paired("Two patients and two controls.", ["asthma_P#", "control_P#"]), 0);
}

#[test]
fn titles_that_restate_the_characteristics_add_nothing() {
    let seen = of_titles(&["C#|treatment: vehicle", "D#|treatment: dexamethasone"]);
    assert_eq!((keys(&seen["factors"]), &seen["warnings"]), (vec!["treatment"], &json!([])));
}

#[test]
fn a_control_that_nothing_marks_is_said_to_be_assumed() {
    let seen = of_titles(&["a#|diet: high protein", "b#|diet: low protein"]);
    assert_eq!(groups(&seen), ["high protein v low protein"]);
    assert_eq!(seen["groups"][0]["control_is_assumed"], true);
    assert!(seen["groups"][0]["warnings"][0].as_str().unwrap().contains("swap case and control"));
    assert!(groups(&of_titles(&["a#|batch: one", "a#0|batch: two"])).is_empty());
}

#[test]
fn a_time_course_is_compared_with_its_start() {
    assert_eq!(groups(&of_titles(&["TNF 4h #", "TNF 0h #", "TNF 24h #"])), ["4h v 0h", "24h v 0h"]);
}
