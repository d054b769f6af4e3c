//! An import from start to end: find the sources, spool them, then write obs, var and X.

use std::path::Path;
use std::sync::Arc;

use genesift_core::files::{Batch, Guard};
use genesift_core::{Error as Core, Monitor, Stage};

use crate::archive::Unpacker;
use crate::counts::Counts;
use crate::features::Union;
use crate::files::InputFile;
use crate::findings::Findings;
use crate::names::Role;
use crate::organism::Species;
use crate::pipelines::AGGREGATION;
use crate::read::Reader;
use crate::samples::Samples;
use crate::sheet::Sheet;
use crate::source::Source;
use crate::spool::Spool;
use crate::{Error, Imported, Options, Result, libraries, obs, seal, sources};

/// As [`import`](crate::import), with a `monitor` that is told of its progress and can cancel it.
pub fn import_watched(
    paths: &[impl AsRef<Path>],
    out: &Path,
    options: &Options,
    monitor: &Monitor,
) -> Result<Imported> {
    let paths: Vec<&Path> = paths.iter().map(AsRef::as_ref).collect();
    let (sheet_path, mut findings) = (options.samples.as_deref(), Findings::default());
    let sheet = sheet_path.map(|path| Sheet::read(path, &mut findings)).transpose()?;
    std::fs::create_dir_all(out.parent().unwrap_or(out)).map_err(Core::writing(out))?;
    let mut unpacker = Unpacker { files: Batch::default(), out, monitor };
    let files = unpacker.find(&paths, sheet_path)?;
    let read = files.iter().filter(|file| file.role != Role::Other).map(|file| &file.path);
    let guard = Guard::new(options.force).reading(read).reading(&paths).reading(sheet_path);
    guard.check(out, "an earlier import, as it was written", || seal::is_intact(out))?;
    let mut sources = sources::group(&files, &paths, &mut findings)?;
    if let ([only], Some(sheet)) = (&mut sources[..], sheet.as_ref().filter(|s| s.is_aggregation()))
    {
        only.calls.get_or_insert((InputFile::given(&sheet.path), &AGGREGATION));
    }

    let mut batch = Batch::default();
    let temporary = batch.reserve(out)?;
    let (mut counts, species) = read_all(sources, unpacker, options, &mut findings)?;
    libraries::choose_strands(&mut counts.blocks, &mut findings);
    let samples = Samples::new(&mut counts.blocks, &mut findings)?;
    libraries::warn_of_failed(&counts.blocks, &samples.index, &mut findings);
    if samples.index.is_empty() {
        return Err(Error::NoCells);
    }
    let join = sheet.map(|sheet| sheet.join(&samples, &mut findings)).transpose()?;
    let columns = obs::columns(&samples, join.as_ref(), &mut findings);
    species.check_obs(&columns, sheet_path.unwrap_or(out), &mut findings)?;
    let sample_of = columns[0].1.clone();
    let obs = obs::frame(samples.index, columns, &mut findings)?;
    let imported = Imported::new(out, &counts, &sample_of, join, species.organism, findings);
    counts.write(&temporary, out, obs, monitor)?;
    monitor.check()?;
    batch.commit()?;
    Ok(imported)
}

/// What was unpacked is deleted once it has been read.
fn read_all(
    sources: Vec<Source>,
    mut unpacker: Unpacker,
    options: &Options,
    findings: &mut Findings,
) -> Result<(Counts, Species)> {
    let (mut blocks, mut union, mut species) = (Vec::new(), Union::default(), Species::default());
    let mut spool = Spool::beside(unpacker.out)?;
    let (monitor, steps) = (unpacker.monitor, 2 * sources.len());
    for source in sources.into_iter().map(Arc::new) {
        monitor.report(Stage::Reading, blocks.len(), steps)?;
        let (source, options, spool) = (&source, options.clone(), &mut spool);
        let reader = Reader { source, options, monitor, spool, findings, largest: 0.0 };
        let mut block = reader.read(&mut unpacker)?;
        let (features, known) = (std::mem::take(&mut block.features), union.features.len());
        block.positions = union.add(&features);
        // Features that are nearly all known are of a species that has been checked.
        if 10 * (union.features.len() - known) > features.len() {
            species.check_genes(&features, source.file.shown.clone())?;
        }
        blocks.push(block);
    }
    Ok((Counts { blocks, union, spool }, species))
}
