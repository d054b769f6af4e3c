//! Recognises the runs of pipelines, and chooses the matrices that hold each of their cells once.

mod pattern;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::PathBuf;
use std::sync::LazyLock;

use genesift_core::text::quoted;
use itertools::Itertools;

use crate::files::InputFile;
use crate::findings::Findings;
use crate::names::{MARKS, Role};
use crate::pipelines::{PIPELINES, Pipeline};
use crate::source::Source;
use crate::{Error, Result};

/// The sources among the files, and what became of the other files.
#[derive(Default)]
pub struct Runs {
    pub sources: Vec<Source>,
    /// The matrices that hold the same cells again.
    pub copies: Vec<InputFile>,
    /// Every matrix, and the files that describe it.
    pub used: HashSet<PathBuf>,
    /// What else the runs wrote that is not to be read.
    pub rest: HashSet<PathBuf>,
}

/// One way in which a pipeline names a matrix.
struct Form {
    pattern: String,
    pipeline: usize,
    counting: usize,
    /// Among the forms of its counting, from the best.
    rank: usize,
    is_raw: Option<bool>,
}

/// Those that spell out most come first, so that a sample's matrix is not taken for a pool's.
static FORMS: LazyLock<Vec<Form>> = LazyLock::new(|| {
    let mut forms = Vec::new();
    for (pipeline, Pipeline { countings, matrices, .. }) in PIPELINES.iter().enumerate() {
        let expanded = matrices.iter().flat_map(|&(matrix, is_raw)| {
            pattern::expand(matrix).into_iter().map(move |matrix| (matrix, is_raw))
        });
        for (rank, (matrix, is_raw)) in expanded.enumerate() {
            for (counting, name) in countings.iter().enumerate() {
                for pattern in pattern::expand(&matrix.replace("{counting}", name)) {
                    forms.push(Form { pattern, pipeline, counting, rank, is_raw });
                }
            }
        }
    }
    forms.sort_by_key(|form| Reverse(pattern::literal_length(&form.pattern)));
    forms
});

/// One sample or pool of a run.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Origin<'a> {
    /// Its pipeline, its folders and the prefix of its files.
    run: (usize, &'a [String], String),
    /// Empty for a pool.
    sample: String,
}

type Matrices<'a> = BTreeMap<Origin<'a>, Vec<(&'static Form, Source)>>;

/// The files that may hold counts or describe them, by their location.
pub struct Index<'a>(HashMap<&'a [String], &'a InputFile>);

impl<'a> Index<'a> {
    pub fn new(files: &'a [InputFile]) -> Self {
        // Of a file and its gzipped copy, the plain one comes first and stays.
        let files = files.iter().rev().filter(|file| file.role != Role::Other);
        Self(files.map(|file| (&*file.location, file)).collect())
    }

    /// The file that fits `pattern`, `up` folders above `file`. It is also sought on disk, since
    /// a matrix may be given without the rest of its run.
    pub fn near(&self, file: &InputFile, up: usize, pattern: &str, run: &str) -> Option<InputFile> {
        let folders = &file.folders()[..file.folders().len() - up];
        pattern::expand(pattern).into_iter().find_map(|name| {
            let name = name.replace("{run}", run);
            let path = |ending| file.shown.with_file_name("../".repeat(up) + &name + ending);
            let on_disk = || ["", ".gz"].map(path).into_iter().find(|path| path.is_file());
            let found = self.0.get(&*[folders, std::slice::from_ref(&name)].concat());
            found.map(|&file| file.clone()).or_else(|| Some(InputFile::given(&on_disk()?)))
        })
    }

    /// A Matrix Market file without its pipeline's lists may be anyone's.
    fn recognise<'b>(&self, file: &'b InputFile, form: &Form) -> Option<(Origin<'b>, Source)> {
        let (start, pattern::Captures { run, sample }) =
            pattern::fit(&form.pattern, &file.location)?;
        let (pipeline, folders) = (&PIPELINES[form.pipeline], &file.location[..start]);
        let near = |up, pattern| self.near(file, up, pattern, &run);
        let path = [folders, &[run.trim_matches(MARKS).into()]].concat();
        let mut source = Source::new(file, &path, form.is_raw);
        source.trail.extend((!sample.is_empty()).then(|| sample.clone()));
        source.cells_are_rows = pipeline.cells_are_rows;
        if file.role == Role::Matrix {
            let triplet = [file.clone(), near(0, pipeline.barcodes)?, near(0, pipeline.features)?];
            source.triplets.push(triplet);
        }
        source.calls = pipeline.calls.and_then(|calls| {
            let in_run = || near(file.folders().len() - start, calls.file);
            Some((near(0, calls.file).or_else(in_run)?, calls))
        });
        Some((Origin { run: (form.pipeline, folders, run), sample }, source))
    }
}

pub fn find(files: &[InputFile], index: &Index, findings: &mut Findings) -> Result<Runs> {
    let (mut runs, mut described) = (Runs::default(), HashSet::new());
    let mut pipelines = BTreeMap::<usize, Matrices>::new();
    let mut rests = HashMap::<&[String], BTreeSet<String>>::new();
    for file in files.iter().filter(|file| file.role != Role::Other) {
        let found = FORMS.iter().find_map(|form| Some((form, index.recognise(file, form)?)));
        let Some((form, (origin, source))) = found else { continue };
        described.extend(source.files().map(|file| file.location.clone()));
        let (pipeline, folders, _) = origin.run;
        rests.entry(folders).or_default().extend(pattern::expand(PIPELINES[pipeline].rest));
        let first = index.0[&*file.location];
        first.check_twin(file)?;
        if first.shown == file.shown {
            pipelines.entry(pipeline).or_default().entry(origin).or_default().push((form, source));
        } else {
            runs.copies.push(file.clone());
        }
    }
    for InputFile { location, shown, found_in, .. } in files {
        let is_rest = |at: usize| {
            let mut names = rests.get(&location[..at]).into_iter().flatten();
            names.any(|name| pattern::fit(name, &location[..=at]).is_some())
        };
        if described.contains(location) {
            runs.used.insert(shown.clone());
        } else if found_in.is_some() && (0..location.len()).any(is_rest) {
            runs.rest.insert(shown.clone());
        }
    }
    for (pipeline, matrices) in pipelines {
        let counting = shared_counting(&PIPELINES[pipeline], &matrices, findings)?;
        choose(matrices, counting, &mut runs);
    }
    Ok(runs)
}

/// Samples that were counted in different ways would differ in thousands of genes.
fn shared_counting(pipeline: &Pipeline, all: &Matrices, findings: &mut Findings) -> Result<usize> {
    let Pipeline { name, countings, .. } = pipeline;
    let lacking = |at| all.values().find(|own| own.iter().all(|(form, _)| form.counting != at));
    let Some(counting) = (0..countings.len()).find(|&at| lacking(at).is_none()) else {
        let (form, first) = all.values().flatten().next().expect("there are matrices");
        let (_, other) = &lacking(form.counting).expect("no counting is shared")[0];
        let first = quoted([first.file.shown.to_string_lossy()]);
        let advice = format!(
            "{name} counted it in another way than {first}; give one kind of matrix for all samples"
        );
        return Err(Error::unsupported(&other.file.shown, advice));
    };
    if all.values().flatten().any(|(form, _)| form.counting != counting) {
        findings.notes.add(format!(
            "Of {name}'s ways of counting, '{}' was read; to import another, give its path.",
            countings[counting]
        ));
    }
    Ok(counting)
}

/// Takes the best matrix of each sample, and of a run either its pool or its samples.
fn choose(matrices: Matrices, counting: usize, runs: &mut Runs) {
    let rank = |form: &Form| (form.counting != counting, form.rank);
    let best = |own: &[(&Form, Source)]| own.iter().map(|(form, _)| rank(form)).min();
    let offers =
        matrices.iter().map(|(at, own)| (at.run.clone(), (best(own), at.sample.is_empty())));
    let best_of_run = offers.into_grouping_map().min();
    for (origin, own) in matrices {
        let (_, takes_pool) = best_of_run[&origin.run];
        let wanted = best(&own).filter(|_| takes_pool == origin.sample.is_empty());
        let mut whole: Option<Source> = None;
        for (form, part) in own {
            match (&mut whole, Some(rank(form)) == wanted) {
                (None, true) => whole = Some(part),
                (Some(whole), true) if !part.triplets.is_empty() => {
                    whole.triplets.extend(part.triplets)
                }
                _ => runs.copies.push(part.file),
            }
        }
        runs.sources.extend(whole);
    }
}
