//! The counts of all sources, and how they are written as X.

use std::io;
use std::path::Path;

use genesift_anndata::Frame;
use genesift_anndata::write::{Annotations, Scalar, Storage, Writer};
use genesift_core::{Error, Monitor, Stage};

use crate::features::{Union, are_genes};
use crate::lengths::MeanLengths;
use crate::read::Block;
use crate::spool::Spool;
use crate::{Result, seal};

pub struct Counts {
    pub blocks: Vec<Block>,
    pub union: Union,
    pub spool: Spool,
}

impl Counts {
    /// Each block, with the genes of var that it lacks. Other features that it lacks stay zero,
    /// since no two samples share peaks.
    pub fn with_unmeasured(&self) -> impl Iterator<Item = (&Block, Vec<u32>)> {
        let is_gene = are_genes(&self.union.features);
        self.blocks.iter().map(move |block| {
            let mut lacks = is_gene.clone();
            block.positions.iter().for_each(|&at| lacks[at as usize] = false);
            (block, (0..lacks.len() as u32).filter(|&at| lacks[at as usize]).collect())
        })
    }

    /// Writes to `path`, which is to become `out`.
    pub fn write(&self, path: &Path, out: &Path, obs: Frame, monitor: &Monitor) -> Result<()> {
        let Self { blocks, union, spool } = self;
        let failed = Error::writing(out);
        let mut annotations = Annotations::new(obs, union.var()?);
        annotations
            .uns
            .push((seal::of(&annotations.obs, &annotations.var)?, Scalar::Boolean(true)));
        let writer = Writer::create(path, &annotations, Storage::default(), spool.entries);
        drop(annotations);
        let (mut writer, mut entries) = (writer.map_err(&failed)?, Vec::new());
        let lengths = MeanLengths::new(blocks, spool, union.features.len()).map_err(&failed)?;
        for (done, (block, unmeasured)) in self.with_unmeasured().enumerate() {
            monitor.report(Stage::Reading, blocks.len() + done, 2 * blocks.len())?;
            let mut rows = spool.rows(&block.runs);
            let mut write_row = |row: u32| -> io::Result<()> {
                entries.clear();
                rows.read(row, |at, value| entries.push((block.positions[at as usize], value)))?;
                if block.has_lengths {
                    lengths.correct(block, &mut rows, &mut entries)?;
                }
                entries.extend(unmeasured.iter().map(|&gene| (gene, f32::NAN)));
                entries.sort_by_key(|&(feature, _)| feature);
                // Matrix Market adds up the entries of one place.
                entries.dedup_by(|next, kept| {
                    kept.1 += if next.0 == kept.0 { next.1 } else { 0.0 };
                    next.0 == kept.0
                });
                writer.push(&entries)
            };
            for &row in &block.rows {
                monitor.check()?;
                write_row(row).map_err(&failed)?;
            }
        }
        Ok(writer.finish().map_err(failed)?)
    }
}
