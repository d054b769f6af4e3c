//! An .h5ad of ours is not replaced once it holds the user's work.

use std::fs;
use std::path::Path;

use genesift::anndata::write::{Annotations, Scalar, Storage, Writer, uns_if_untouched};
use genesift::anndata::{AnnData, Column, Frame};

use super::{Study, rows};

/// Saves the file with the layout that it has, as an edit with h5py does, and labels in `column`.
fn annotate(path: &Path, column: Option<&str>) {
    let data = AnnData::open(path).unwrap();
    let copy = |frame: &Frame, column: Option<&str>| {
        let kept = frame.names().iter().filter(|name| Some(name.as_str()) != column);
        let mut columns = Vec::from_iter(kept.map(|own| (own.clone(), frame.column(own).unwrap())));
        let labels = Column::text(vec!["mine".into(); frame.rows()]);
        columns.extend(column.map(|name| (name.into(), labels)));
        Frame::from_columns(frame.index().unwrap(), columns).unwrap()
    };
    let mut annotations = Annotations::new(copy(data.obs(), column), copy(data.var(), None));
    let uns = uns_if_untouched(path).unwrap().into_iter();
    annotations.uns.extend(uns.map(|name| (name, Scalar::Boolean(true))));
    let rows = rows(&data);
    drop(data);
    let mut writer = Writer::create(path, &annotations, Storage::default(), 0).unwrap();
    rows.iter().for_each(|row| writer.push(row).unwrap());
    writer.finish().unwrap();
}

#[test]
fn a_file_that_was_annotated_in_place_is_replaced_only_by_force() {
    let (import, simulate) =
        ("import t.csv", "simulate --cells 50 --genes 800 --detected-genes 250");
    for (command, column) in [(import, "note"), (import, "sample"), (simulate, "note")] {
        let study = Study::new().file("t.csv", "gene,a,b\nTP53,5,0\nACTB,0,9\n");
        let path = study.path("x.h5ad");
        let run = |flags: &str, status| {
            let command = format!("{command} --out x.h5ad {flags}");
            study.rank(&Vec::from_iter(command.split_whitespace()), status).1
        };
        run("", 0);
        annotate(&path, None);
        run("", 0);

        annotate(&path, Some(column));
        let before = fs::read(&path).unwrap();
        assert!(run("", 2).contains("--force"), "{command}");
        assert!(fs::read(&path).unwrap() == before, "{command}");
        run("--force", 0);
    }
}
