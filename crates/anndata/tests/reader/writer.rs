//! What the writer stores, the reader finds again.

use std::io::{self, ErrorKind};
use std::path::Path;

use genesift_anndata::write::{Annotations, Layout, Storage, Writer};
use genesift_anndata::{AnnData, Column, Frame, Labels};

use crate::entries;

const ROWS: [&[(u32, f32)]; 3] = [&[(1, 2.5)], &[], &[(0, 1.0), (1, 7.0)]];

fn table(names: &[&str], columns: Vec<(&str, Column)>) -> Frame {
    let columns = columns.into_iter().map(|(name, column)| (name.into(), column)).collect();
    Frame::from_columns(names.iter().map(|&name| name.into()).collect(), columns).unwrap()
}

fn write(path: &Path, obs: Frame, storage: Storage, rows: &[&[(u32, f32)]]) -> io::Result<()> {
    let var = table(&["g", "h"], vec![("id", Column::text(vec!["i".into(), "j".into()]))]);
    let mut writer = Writer::create(path, &Annotations::new(obs, var), storage, 3)?;
    rows.iter().try_for_each(|row| writer.push(row))?;
    writer.finish()
}

#[test]
fn every_kind_of_column_and_every_layout_reads_back() {
    let (gap, texts) = (&[false, true, false], vec!["é".to_owned(), "b".into(), "é".into()]);
    let levels = texts[..2].to_vec();
    let columns = vec![
        ("categorical", Column::categorical(levels, vec![1, Labels::MISSING, 0]).unwrap()),
        ("text", Column::text(texts.clone())),
        ("text with gaps", Column::text(texts).with_missing(gap)),
        ("integers", Column::integers(vec![i64::MAX, -1, 0])),
        ("integers with gaps", Column::integers(vec![1, 2, 3]).with_missing(gap)),
        ("floats", Column::floats(vec![0.1, 2.0, f64::NAN]).with_missing(gap)),
        ("booleans", Column::booleans(vec![true, false, true])),
        ("booleans with gaps", Column::booleans(vec![true, false, false]).with_missing(gap)),
    ];
    let (obs, folder) = (table(&["a", "b", "c"], columns), tempfile::tempdir().unwrap());
    let path = folder.path().join("x.h5ad");
    for layout in [Layout::Csr, Layout::Csc, Layout::Dense] {
        for storage in [Storage::gzip(layout), Storage::uncompressed(layout)] {
            write(&path, obs.clone(), storage, &ROWS).unwrap();
            let data = AnnData::open(&path).unwrap();
            let expected = [(0, 1, 2.5), (2, 0, 1.0), (2, 1, 7.0)];
            assert_eq!(entries(&data.matrix("X").unwrap()).unwrap(), expected);
            assert_eq!(data.obs().names(), obs.names());
            for name in obs.names() {
                let [read, given] =
                    [data.obs(), &obs].map(|one| one.column(name).unwrap().labels());
                assert_eq!(read, given, "{name}");
            }
            assert_eq!(data.var().column("id").unwrap().labels().levels, ["i", "j"]);
        }
    }
}

#[test]
fn rows_and_names_that_do_not_fit_are_refused() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("x.h5ad");
    for rows in [&ROWS[..1], &ROWS, &[&[], &[(2, 1.0)]]] {
        let error = write(&path, table(&["a", "b"], Vec::new()), Storage::default(), rows);
        assert_eq!(error.unwrap_err().kind(), ErrorKind::InvalidInput);
    }
    let obs = table(&["a"], vec![("case/control", Column::integers(vec![1]))]);
    let error = write(&path, obs, Storage::default(), &ROWS[..1]).unwrap_err();
    assert!(error.to_string().contains("case/control"), "{error}");
}
