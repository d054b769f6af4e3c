//! Within a crate, data flows one way.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

type Graph = BTreeMap<String, BTreeSet<String>>;

/// A file's code, without comments, or that of every file in a folder.
fn code(path: &Path) -> String {
    if path.is_dir() {
        return fs::read_dir(path).unwrap().map(|entry| code(&entry.unwrap().path())).collect();
    }
    let text = fs::read_to_string(path).unwrap_or_default();
    text.lines().filter(|line| !line.trim().starts_with("//")).flat_map(|one| [one, " "]).collect()
}

fn first_word(text: &str) -> &str {
    text.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap()
}

/// The first word of a path, or of each path in a `{…}` group.
fn heads(text: &str) -> Vec<&str> {
    if !text.starts_with('{') {
        return vec![first_word(text)];
    }
    let (mut depth, mut found) = (0, Vec::new());
    for (at, mark) in text.char_indices() {
        depth += i32::from(mark == '{') - i32::from(mark == '}');
        match (depth, mark) {
            (0, _) => break,
            (1, '{' | ',') => found.push(first_word(&text[at + 1..])),
            _ => {}
        }
    }
    found
}

fn source(folder: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(folder).join("src")
}

/// The crate's modules, as lib.rs lists them.
fn modules(folder: &str) -> Vec<String> {
    let root = code(&source(folder).join("lib.rs"));
    root.split("mod ").skip(1).map(|rest| first_word(rest).to_owned()).collect()
}

/// The modules that each module uses, directly or through what lib.rs re-exports.
fn graph(folder: &str) -> Graph {
    let (source, modules) = (source(folder), modules(folder));
    let root = code(&source.join("lib.rs"));
    let home = |name: &str| {
        let exports = |statement: &&str| {
            let path = statement.split(';').next().unwrap();
            path.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == name)
        };
        let export = || root.split("use ").skip(1).find(exports).map(first_word);
        let found = Some(name).filter(|name| modules.iter().any(|m| m == name)).or_else(export);
        found.filter(|name| modules.iter().any(|m| m == name)).map(str::to_owned)
    };
    let uses = |module: &String| {
        let text = code(&source.join(format!("{module}.rs"))) + &code(&source.join(module));
        let mut used: BTreeSet<String> =
            text.split("crate::").skip(1).flat_map(heads).filter_map(home).collect();
        used.remove(module);
        (module.clone(), used)
    };
    modules.iter().map(uses).collect()
}

/// What is left after repeatedly removing the modules that use none of those left.
fn cycles(mut graph: Graph) -> Graph {
    let is_leaf =
        |graph: &Graph, module: &String| graph[module].iter().all(|m| !graph.contains_key(m));
    while let Some(leaf) = graph.keys().find(|module| is_leaf(&graph, module)).cloned() {
        graph.remove(&leaf);
    }
    graph
}

#[test]
fn a_workflow_module_uses_only_those_listed_above_it() {
    let (modules, graph) = (modules("workflows"), graph("workflows"));
    assert!(graph["methods"].contains("prepare") && graph["run"].contains("output"));
    for (at, module) in modules.iter().enumerate() {
        let below: Vec<_> = modules[at..].iter().filter(|m| graph[module].contains(*m)).collect();
        assert!(below.is_empty(), "{module} uses {below:?}");
    }
}

#[test]
fn the_simulation_has_no_cycle() {
    let mut graph = graph("crates/simulation");
    assert_eq!(cycles(graph.clone()), Graph::new());
    graph.get_mut("options").unwrap().insert("truth".into());
    assert!(cycles(graph).contains_key("truth"));
}
