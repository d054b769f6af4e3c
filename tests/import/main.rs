//! `rank import`: 10x files and count tables in, one .h5ad out.

mod bulk;
mod cells;
mod droplets;
mod pipelines;
mod real;
mod refusals;
mod replacing;
mod sheets;
mod signals;
mod tables;
mod triplets;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;

use genesift::anndata::{AnnData, Frame};
use genesift::import::{Error, Imported, Options, import};
use tempfile::TempDir;

const FEATURES: &str = "ENSG00000141510\tTP53\tGene Expression\n\
                        ENSG00000075624\tACTB\tGene Expression\n\
                        ENSG00000111640\tGAPDH\tGene Expression\n";
const BARCODES: &str = "AAACCTGAGAAACCAT-1\nAAACCTGAGAAACCGC-1\n";
const MATRIX: &str = "%%MatrixMarket matrix coordinate integer general\n%\n3 2 4\n\
                      3 1 7\n1 1 5\n2 2 9\n3 2 1\n";
const CELLS: [[f32; 3]; 2] = [[5.0, 0.0, 7.0], [0.0, 9.0, 1.0]];

/// A folder whose inputs lie in `in`, with the output beside that.
struct Study(TempDir);

impl Study {
    fn new() -> Self {
        let study = Self(tempfile::tempdir().unwrap());
        fs::create_dir(study.path("in")).unwrap();
        study
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Writes a file, gzipped if it is named so.
    fn file(self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        let plain = name.trim_end_matches(".gz");
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(plain), contents).unwrap();
        if plain == name { self } else { self.tool("gzip", &["-1f", plain]) }
    }

    fn triplet(self, prefix: &str) -> Self {
        self.file(&format!("{prefix}matrix.mtx.gz"), MATRIX)
            .file(&format!("{prefix}barcodes.tsv.gz"), BARCODES)
            .file(&format!("{prefix}features.tsv.gz"), FEATURES)
    }

    fn sheet(self, text: &str) -> Self {
        self.file("sheet.csv", text)
    }

    fn tool(self, program: &str, arguments: &[&str]) -> Self {
        let status = Command::new(program).args(arguments).current_dir(&self.0).status();
        assert!(status.unwrap().success());
        self
    }

    fn import_with(&self, paths: &[&str], mut options: Options) -> Result<Imported, Error> {
        options.samples = Some(self.path("sheet.csv")).filter(|sheet| sheet.exists());
        let paths: Vec<_> = paths.iter().map(|path| self.path(path)).collect();
        import(&paths, &self.path("x.h5ad"), &options)
    }

    fn import(&self) -> Imported {
        self.import_with(&["in"], Options::default()).unwrap()
    }

    /// The error, once it is seen to have left no file.
    fn refusal(&self) -> Error {
        let before = listing(self.0.path());
        let error = self.import_with(&["in"], Options::default()).unwrap_err();
        assert!(genesift::core::Fault::of(&error) != genesift::core::Fault::Other, "{error}");
        assert_eq!(listing(self.0.path()), before);
        error
    }

    fn data(&self) -> AnnData {
        AnnData::open(self.path("x.h5ad")).unwrap()
    }

    fn obs(&self, column: &str) -> Vec<String> {
        texts(self.data().obs(), column)
    }

    fn genes(&self) -> Vec<String> {
        self.data().var().index().unwrap()
    }

    /// X in full, with -1 for NaN so that it compares.
    fn counts(&self) -> Vec<Vec<f32>> {
        let data = self.data();
        let dense = |row: Row| {
            let mut values = vec![0.0; data.var().rows()];
            for (gene, value) in row {
                values[gene as usize] = if value.is_nan() { -1.0 } else { value };
            }
            values
        };
        rows(&data).into_iter().map(dense).collect()
    }

    /// Runs `rank` here and checks its exit status. Returns standard output and standard error.
    fn rank(&self, arguments: &[&str], status: i32) -> (String, String) {
        let mut command = Command::new(env!("CARGO_BIN_EXE_rank"));
        let output = command.args(arguments).current_dir(&self.0).output().unwrap();
        let [out, err] =
            [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
        assert_eq!(output.status.code(), Some(status), "rank {arguments:?}\n{err}");
        (out, err)
    }
}

type Row = Vec<(u32, f32)>;

fn rows(data: &AnnData) -> Vec<Row> {
    let rows = Mutex::new(vec![Row::new(); data.obs().rows()]);
    let read = data.matrix("X").unwrap().for_each_block(|block| {
        assert!(block.values.is_csr());
        let mut rows = rows.lock().unwrap();
        for (&value, (row, gene)) in block.values.iter() {
            rows[block.first + row as usize].push((gene, value));
        }
        Ok::<_, genesift::anndata::Error>(())
    });
    read.unwrap();
    rows.into_inner().unwrap()
}

/// A column's labels, empty where missing.
fn texts(frame: &Frame, column: &str) -> Vec<String> {
    let labels = frame.column(column).unwrap().labels();
    let text = |&code: &u32| labels.levels.get(code as usize).cloned().unwrap_or_default();
    labels.codes.iter().map(text).collect()
}

fn listing(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    let mut names: Vec<_> =
        entries.map(|e| e.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

fn samples(imported: &Imported) -> Vec<&str> {
    imported.samples.iter().map(|sample| sample.name.as_str()).collect()
}

#[track_caller]
fn assert_says(sentences: &[String], phrases: &[&str]) {
    let has_all = |sentence: &String| phrases.iter().all(|phrase| sentence.contains(phrase));
    assert!(sentences.iter().any(has_all), "{phrases:?} is not in {sentences:#?}");
}
