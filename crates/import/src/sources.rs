//! Groups files into matrices, and names each after its sample.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use genesift_core::text::quoted;
use itertools::Itertools;

use crate::files::InputFile;
use crate::findings::{Findings, any_of, counted};
use crate::names::{self, Role};
use crate::outputs::{self, Index, Runs};
use crate::pipelines::AGGREGATION;
use crate::source::Source;
use crate::{Error, Result};

/// The sources among `files`, in the order in which they were given.
pub fn group(files: &[InputFile], paths: &[&Path], findings: &mut Findings) -> Result<Vec<Source>> {
    let index = Index::new(files);
    let mut runs = outputs::find(files, &index, findings)?;
    let Runs { sources, rest, .. } = &mut runs;
    let with_10x = files.iter().filter(|file| file.is_10x() && !rest.contains(&file.shown));
    let with_10x: HashSet<usize> = with_10x.filter_map(|file| file.found_in).collect();
    let is_beside_10x = |file: &InputFile| file.found_in.is_some_and(|at| with_10x.contains(&at));
    let tables = sources.extract_if(.., |own| !own.file.is_10x() && is_beside_10x(&own.file));
    rest.extend(tables.map(|table| table.file.shown));

    add_loose_10x(files, &index, &mut runs)?;
    let Runs { mut sources, mut copies, used, rest } = runs;
    let has_triplets = sources.iter().any(|source| !source.triplets.is_empty());
    let mut skipped = Vec::new();
    for file in files {
        let is_tsv = file.name().ends_with(".tsv");
        match file.role {
            _ if rest.contains(&file.shown) => skipped.push(file),
            _ if used.contains(&file.shown) => {}
            Role::Barcodes if is_tsv => return Err(missing(file, "matrix")),
            Role::Features if is_tsv && has_triplets => return Err(missing(file, "matrix")),
            role if role == Role::Other || is_beside_10x(file) => skipped.push(file),
            _ => sources.push(loose_source(file, &index)),
        }
    }
    let unread = quoted(skipped.iter().map(|file| file.shown.to_string_lossy()));
    let matrices = sources.iter().map(|source| &source.file).chain(&copies);
    let fruitful: HashSet<usize> = matrices.filter_map(|file| file.found_in).collect();
    let fruitless = skipped.iter().filter_map(|f| f.found_in).find(|at| !fruitful.contains(at));
    if let Some(at) = fruitless.or(sources.is_empty().then_some(0)) {
        let given = quoted(paths.get(at).map(|path| path.to_string_lossy()));
        return Err(Error::NoMatrix { given, unread });
    } else if !skipped.is_empty() {
        findings.notes.add(format!("Left unread: {} ({unread}).", counted(skipped.len(), "file")));
    }
    let order: HashMap<&PathBuf, usize> = files.iter().map(|file| &file.shown).zip(0..).collect();
    sources.sort_by_key(|source| (source.file.role == Role::Table, order[&source.file.shown]));
    let mut sources = one_of_each(sources, &mut copies)?;
    if let Some(copies) = any_of(copies.iter().map(|file| file.shown.to_string_lossy())) {
        findings.notes.add(format!(
            "Where several matrices hold a sample, one was read, and a filtered one before a raw \
             one; that left {copies} unread."
        ));
    }
    name(&mut sources);
    Ok(sources)
}

fn missing(file: &InputFile, part: &'static str) -> Error {
    Error::MissingPart { path: file.shown.clone(), part }
}

/// A file that is not where its pipeline put it.
fn loose_source(file: &InputFile, index: &Index) -> Source {
    let own = names::sample_part(&file.stem);
    let prefix = if own.is_empty() { own } else { own + "_" };
    let calls = index.near(file, 0, AGGREGATION.file, &prefix).map(|at| (at, &AGGREGATION));
    let path = [file.folders(), std::slice::from_ref(&file.stem)].concat();
    Source { calls, ..Source::new(file, &path, None) }
}

/// The triplets and .h5 files that are of no run. Of a list and its gzipped copy, one is read.
fn add_loose_10x(files: &[InputFile], index: &Index, runs: &mut Runs) -> Result<()> {
    let Runs { sources, used, rest, .. } = runs;
    let loose = files.iter().filter(|f| !used.contains(&f.shown) && !rest.contains(&f.shown));
    let (files, mut parts) = (loose.collect_vec(), BTreeMap::new());
    let is_part = |role| matches!(role, Role::Matrix | Role::Barcodes | Role::Features);
    for &file in files.iter().filter(|file| is_part(file.role)) {
        if let Some(twin) = parts.insert((file.role, file.triplet_key()), file) {
            twin.check_twin(file)?;
            used.insert(twin.shown.clone());
        }
    }
    let part = |role, of: &InputFile| parts.get(&(role, of.triplet_key())).copied();
    // A series often has one list of features for all its samples.
    let is_alone =
        |list: &&InputFile| part(Role::Matrix, list).or(part(Role::Barcodes, list)).is_none();
    let lists = parts.values().copied().filter(|file| file.role == Role::Features);
    let shared = lists.filter(is_alone).exactly_one().ok();
    for &file in files.iter().filter(|file| file.is_10x()) {
        let source = sources.push_mut(loose_source(file, index));
        if file.role == Role::Matrix {
            let barcodes = part(Role::Barcodes, file).ok_or_else(|| missing(file, "barcodes"))?;
            let features = part(Role::Features, file).or(shared);
            let features = features.ok_or_else(|| missing(file, "features"))?;
            source.triplets.push([file, barcodes, features].map(InputFile::clone));
        }
        used.extend(source.files().map(|file| file.shown.clone()));
    }
    Ok(())
}

/// A download may hold a sample four times: raw and filtered, as .h5 and as a triplet.
fn one_of_each(sources: Vec<Source>, copies: &mut Vec<InputFile>) -> Result<Vec<Source>> {
    let preference = |Source { says_raw, file, .. }: &Source| {
        (*says_raw, file.role, file.shown.extension().is_some_and(|ending| ending == "gz"))
    };
    // One sample's tables may hold different things, so all of their names must agree.
    let table = |Source { file, .. }: &Source| {
        (file.role == Role::Table).then(|| file.stem.replace("unfiltered", "filtered"))
    };
    let mut kept = Vec::<Source>::new();
    for source in sources {
        match kept.iter_mut().find(|own| own.trail == source.trail && table(own) == table(&source))
        {
            None => kept.push(source),
            Some(other) if preference(other) < preference(&source) => copies.push(source.file),
            Some(other) if preference(other) > preference(&source) => {
                copies.push(std::mem::replace(other, source).file)
            }
            Some(other) => return Err(other.file.repeated_by(&source.file)),
        }
    }
    Ok(kept)
}

/// Each name is as much of the end of a source's trail as sets it apart.
fn name(sources: &mut [Source]) {
    let trails = sources.iter().map(|source| source.trail.clone()).collect_vec();
    let is_shared = |&depth: &usize| trails.iter().map(|trail| trail.get(depth)).all_equal();
    let shared = (0..trails[0].len()).take_while(is_shared).count();
    let mut names = Vec::new();
    for (source, trail) in sources.iter_mut().zip(&trails) {
        let recurs = |end| trails.iter().any(|other| other != trail && other.ends_with(end));
        let start = (0..trail.len()).rfind(|&start| !recurs(&trail[start..])).unwrap_or(0);
        names.push(if trail.is_empty() { "sample".into() } else { trail[start..].join("_") });
        source.aliases.push(source.file.stem.clone());
        source.aliases.extend(trail[shared.min(start)..].iter().rev().cloned());
    }
    names::make_unique(&mut names);
    for (source, name) in sources.iter_mut().zip(names) {
        source.aliases.insert(0, name.clone());
        source.name = name;
    }
}
