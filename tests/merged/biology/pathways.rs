//! Built-in sets, a user's sets and regulators, and the ranks within a cell type.

use genesift::Ranking;
use genesift::core::genes::{lookup, lookup_mouse};
use serde_json::json;

use super::{gmt, of_type, set, warnings};
use crate::assert_has;
use crate::file::{Cell, File};

fn changed(ranking: &Ranking) -> Vec<(&str, &str)> {
    let all = &ranking.biology.pathways;
    let names = all.changed().map(|row| (&all.sets[row.set].name, &all.cell_types[row.cell_type]));
    names.map(|(name, cell_type)| (&name[..], &cell_type[..])).collect()
}

/// In the cases' first type, the genes `up` double and those `down` halve.
fn planted(up: &[String], down: &[String]) -> File {
    let (file, is_own) = (File::null(), of_type(&File::null(), "type_1"));
    let where_is = |is_case| {
        let is_own = &is_own;
        move |cell: Cell| is_own(cell) && cell.is_case == is_case
    };
    file.values(up, where_is(true), |x| 2.0 * x).values(down, where_is(false), |x| 2.0 * x)
}

#[test]
fn a_built_in_set_is_found_in_its_cell_type_with_its_sign_and_its_genes() {
    let null = File::null().run().ranking();
    assert_eq!(changed(&null), []);
    let own = null.biology.pathways.sets.iter().find(|set| set.members.len() == 30).unwrap();
    let symbol = |member: &(u16, f32)| null.effects.genes[usize::from(member.0)].symbol().into();
    let genes: Vec<String> = own.members.iter().map(symbol).collect();
    for (file, sign) in [(planted(&genes, &[]), 1.0), (planted(&[], &genes), -1.0)] {
        let ranking = file.run().ranking();
        let row = set(&ranking, &own.name, "type_1");
        assert!(row.is_significant() && row.score * sign > 0.0 && row.leading_genes.len() >= 10);
        assert!(row.leading_genes.iter().all(|gene| genes.contains(&gene.symbol().into())));
        assert!(!set(&ranking, &own.name, "type_2").is_significant());
        let all = &ranking.biology.pathways;
        let standing = all.sets[row.set].same_as.unwrap_or(row.set);
        assert_eq!(changed(&ranking)[0], (&all.sets[standing].name[..], "type_1"));
    }
}

#[test]
fn a_users_sets_are_tested_shown_once_and_move_no_score() {
    let genes = File::null().expressed();
    let run = planted(&genes[..20], &[]).run();
    let sets = [("mine", 0..20), ("copy", 4..22), ("other", 40..60), ("tiny", 0..4)];
    let text = sets.map(|(name, range)| gmt(name, &genes[range])).concat();
    let ranking = run.with_sets(&[("sets.gmt", &text)]).unwrap();
    assert_eq!(changed(&ranking)[0], ("mine", "type_1"));
    let [mine, copy, other] = ["mine", "copy", "other"].map(|name| set(&ranking, name, "type_1"));
    assert!(copy.is_significant() && !other.is_significant());
    assert_eq!(ranking.biology.pathways.sets[copy.set].same_as, Some(mine.set));
    assert!(ranking.record.findings.dropped.iter().any(|one| one.why.contains("'tiny'")));
    assert!(ranking.genes == run.ranking().genes);
}

#[test]
fn signed_weights_find_a_regulator_whose_targets_go_both_ways() {
    let genes = File::null().expressed();
    let run = planted(&genes[..10], &genes[10..20]).run();
    let edges = |name: &str, sign: f32| {
        let weight = |at: usize| if at < 10 { sign } else { -sign };
        String::from_iter((0..20).map(|at| format!("{name},{},{}\n", genes[at], weight(at))))
    };
    let text = format!("source,target,weight\n{}{}", edges("on", 1.0), edges("off", -40.0));
    let ranking = run.with_sets(&[("net.csv", &text)]).unwrap();
    let [on, off] = ["on", "off"].map(|name| set(&ranking, name, "type_1"));
    assert!(on.is_significant() && on.score > 0.0 && (on.score + off.score).abs() < 1e-3);
    assert_eq!(ranking.biology.pathways.sets[off.set].same_as, None);

    let unsigned = run.with_sets(&[("net.csv", &text.replacen("weight", "sign", 1))]).unwrap();
    assert!(!set(&unsigned, "on", "type_1").is_significant());
    assert_has(&warnings(&unsigned), &["no column called 'weight'"]);
    for (row, cause) in [
        (format!("on,{},3", genes[0]), "a second weight"),
        (format!("on,{},", genes[30]), "usable weight on line 42"),
    ] {
        let error = run.with_sets(&[("net.csv", &(text.clone() + &row))]).unwrap_err();
        assert_has(&error.to_string(), &[cause]);
    }
    let error = run.with_sets(&[("sets.gmt", "mine\t\tfirst\tsecond\n")]).unwrap_err();
    assert_has(&error.to_string(), &["names no gene that is known"]);
}

#[test]
fn genes_that_move_together_in_a_few_donors_are_no_finding() {
    // Three cases and one control have the programme: every gene leans the same way.
    let genes = &File::null().expressed()[..40];
    let has_it = |cell: Cell| cell.donor < if cell.is_case { 3 } else { 1 };
    let run = File::null().values(genes, has_it, |x| 4.0 * x).run();
    let ranking = run.with_sets(&[("sets.gmt", &gmt("mine", genes))]).unwrap();
    let row = set(&ranking, "mine", "type_1");
    assert!(row.score > 4.0 && row.p_value > Some(0.05), "{row:?}");
}

#[test]
fn a_mouse_study_takes_sets_of_mouse_symbols() {
    let own = ["Trp53", "H2-K1", "H2-Ab1", "Cd59a", "Lyz2", "Fcgr3", "Car2", "Ifitm3"];
    let human = own.map(|name| lookup_mouse(name).unwrap());
    let mouse = |name: &String| {
        let title = name[..1].to_owned() + &name[1..].to_lowercase();
        if lookup_mouse(&title).is_some() { title } else { format!("{name} unknown") }
    };
    let mut file = File::null();
    let mut others = file.expressed();
    others.retain(|name| !human.contains(&lookup(name).unwrap()));
    let places = file.positions(&others[..own.len()]);
    file.genes = file.genes.iter().map(mouse).collect();
    places.into_iter().zip(own).for_each(|(at, name)| file.genes[at] = name.into());
    let text = gmt("mine", &own.map(String::from));
    let ranking = file.run().with_sets(&[("sets.gmt", &text)]).unwrap();
    assert_eq!(set(&ranking, "mine", "type_1").genes, own.len());
}

#[test]
fn each_cell_type_ranks_its_own_genes_first() {
    let (null, is_second) = (File::null().run().ranking(), of_type(&File::null(), "type_2"));
    // A marker of another type would be discounted as ambient RNA.
    let is_even = |&at: &usize| {
        let mut own = null.effects.cell_types.iter().map(|one| one.of(at));
        own.all(|one| one.is_some_and(|one| (8.0..40.0).contains(&one.expression[0])))
    };
    let genes = (0..null.effects.genes.len()).filter(is_even);
    let genes = Vec::from_iter(genes.map(|at| null.effects.genes[at].symbol().to_owned()));
    let file = File::null()
        .values(&genes[..10], |cell| cell.is_case && !is_second(cell), |x| 8.0 * x)
        .values(&genes[10..20], |cell| cell.is_case && is_second(cell), |x| 4.0 * x);
    let ranking = file.run().by_ensemble();
    for (name, own) in [("type_1", &genes[..10]), ("type_2", &genes[10..20])] {
        let at = ranking.effects.cell_types.iter().position(|one| one.name == name).unwrap();
        let mut ranked = Vec::from_iter(
            ranking.cell_type_ranks[at].iter().zip(&ranking.effects.cell_types[at].genes),
        );
        ranked.retain(|one| *one.0 > 0);
        ranked.sort_by_key(|one| one.0);
        assert!(ranked.iter().zip(1..).all(|(one, rank)| *one.0 == rank));
        let first = ranked[..10].iter().map(|one| ranking.effects.genes[one.1.position].symbol());
        let first = Vec::from_iter(first.map(String::from));
        assert!(crate::shared(&first, own) >= 9, "{name}: {first:?}");
    }
    let alone = file.run_with(json!({"filter": {"cell_type": "type_2"}})).by_ensemble();
    let first = alone.cell_type_ranks[0].iter().position(|&rank| rank == 1).unwrap();
    let first = alone.effects.genes[alone.effects.cell_types[0].genes[first].position];
    assert_eq!(first.symbol(), alone.genes[0].gene);
}
