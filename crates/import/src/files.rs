//! Finds the files in folders and archives.

use std::collections::HashSet;
use std::fs;
use std::io::Read;
use std::path::{Component, Path, PathBuf};

use genesift_core::Error as Core;
use genesift_core::text::stream::unpacked;
use itertools::Itertools;
use walkdir::WalkDir;

use crate::archive::Unpacker;
use crate::names::{self, Role, is_hidden};
use crate::{Error, Result};

const MOST_NESTED_ARCHIVES: usize = 2;

#[derive(Clone, Default)]
pub struct InputFile {
    /// Where its bytes are.
    pub path: PathBuf,
    /// What the user knows it as. An archive stands in it as a folder would.
    pub shown: PathBuf,
    /// The folders and archives that it lies in, the outermost first, then its name without `.gz`.
    pub location: Vec<String>,
    pub role: Role,
    pub stem: String,
    /// Which of the given paths it was found in; `None` if it was given itself.
    pub found_in: Option<usize>,
}

impl InputFile {
    fn new(path: PathBuf, shown: PathBuf, found_in: Option<usize>) -> Self {
        let name = shown.file_name().unwrap_or_default().to_string_lossy();
        let (role, stem) = names::role(&name);
        let role = if found_in.is_none() || names::is_wanted(&shown) { role } else { Role::Other };
        let whole = std::path::absolute(&shown).unwrap_or(shown.clone());
        let mut location = Vec::new();
        for component in whole.parent().into_iter().flat_map(Path::components) {
            let folder = component.as_os_str().to_string_lossy();
            match (component, names::role(&folder)) {
                (Component::Normal(_), (Role::Archive, stem)) => location.push(stem),
                (Component::Normal(_), _) => location.push(folder.into()),
                (Component::ParentDir, _) => drop(location.pop()),
                _ => {}
            }
        }
        location.push(name.trim_end_matches(".gz").into());
        Self { path, shown, location, role, stem, found_in }
    }

    pub fn given(path: &Path) -> Self {
        Self::new(path.into(), path.into(), None)
    }

    pub fn folders(&self) -> &[String] {
        &self.location[..self.location.len() - 1]
    }

    pub fn name(&self) -> &str {
        &self.location[self.location.len() - 1]
    }

    pub fn is_10x(&self) -> bool {
        matches!(self.role, Role::Matrix | Role::H5)
    }

    /// What the files of one triplet share: their folder, their sample, and whether they are raw.
    pub fn triplet_key(&self) -> (&[String], String, bool) {
        (self.folders(), names::sample_part(&self.stem), names::says_raw(&self.stem))
    }

    /// Two files may play one part only if one is the other's gzipped copy.
    pub fn check_twin(&self, other: &Self) -> Result<()> {
        let [own, others] = [self, other].map(|f| f.shown.to_string_lossy().replace(".gz", ""));
        if own == others { Ok(()) } else { Err(self.repeated_by(other)) }
    }

    pub fn repeated_by(&self, other: &Self) -> Error {
        Error::Repeated(self.shown.clone(), other.shown.clone())
    }
}

impl Unpacker<'_> {
    /// Every file at `paths` but the `sheet`, once. What cannot hold counts has [`Role::Other`].
    pub fn find(&mut self, paths: &[&Path], sheet: Option<&Path>) -> Result<Vec<InputFile>> {
        let mut seen: HashSet<_> = sheet.iter().flat_map(|path| path.canonicalize()).collect();
        let mut files = Vec::new();
        for (number, &given) in paths.iter().enumerate() {
            for mut file in on_disk(given, number)? {
                if seen.insert(file.path.canonicalize().map_err(Core::reading(&file.path))?) {
                    if file.found_in.is_none() && file.role == Role::Other {
                        file.role = role_by_content(&file)?;
                    }
                    files.extend(self.unpack(file, number, 0)?);
                }
            }
        }
        Ok(files)
    }

    /// The file itself, or those in it if it is an archive. It lies inside `depth` others.
    fn unpack(&mut self, file: InputFile, number: usize, depth: usize) -> Result<Vec<InputFile>> {
        if file.role != Role::Archive {
            return Ok(vec![file]);
        } else if depth == MOST_NESTED_ARCHIVES {
            return Err(Error::unsupported(&file.shown, "it is in two archives; unpack it first"));
        }
        let members = self.members(&file.path, &file.shown)?.into_iter();
        let members = members.map(|(shown, path)| InputFile::new(path, shown, Some(number)));
        members.map(|member| self.unpack(member, number, depth + 1)).flatten_ok().collect()
    }
}

fn on_disk(given: &Path, number: usize) -> Result<Vec<InputFile>> {
    let kind = fs::metadata(given).map_err(Core::reading(given))?;
    if kind.is_file() {
        return with_its_lists(InputFile::given(given));
    } else if !kind.is_dir() {
        return Err(Error::unsupported(given, "it is not a regular file; save it to disk first"));
    }
    let walk = WalkDir::new(given).follow_links(true).sort_by_file_name().into_iter();
    let mut files = Vec::new();
    for entry in walk.filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry.path())) {
        let entry = entry.map_err(|error| Core::Io {
            path: error.path().unwrap_or(given).into(),
            source: error.into(),
        })?;
        if entry.file_type().is_file() {
            files.push(InputFile::new(entry.path().into(), entry.path().into(), Some(number)));
        }
    }
    Ok(files)
}

/// A matrix may be given without its barcodes and features.
fn with_its_lists(given: InputFile) -> Result<Vec<InputFile>> {
    let (folder, mut files) = (given.path.with_file_name("."), vec![given.clone()]);
    if given.role == Role::Matrix {
        for entry in fs::read_dir(&folder).map_err(Core::reading(&folder))? {
            let name = entry.map_err(Core::reading(&folder))?.file_name();
            let file = InputFile::given(&given.path.with_file_name(name));
            let is_list = matches!(file.role, Role::Barcodes | Role::Features);
            if is_list && file.triplet_key() == given.triplet_key() && !is_hidden(&file.path) {
                files.push(file);
            }
        }
    }
    Ok(files)
}

/// A file that the user names is read whatever its ending.
fn role_by_content(file: &InputFile) -> Result<Role> {
    let advice = match &*file.stem.rsplit('.').next().unwrap_or_default().to_lowercase() {
        "h5ad" => "it is AnnData already; give it to rank inspect or rank --data",
        "rds" | "rda" | "rdata" => "it is an R object; write it as .h5ad from R, with anndataR",
        "zip" | "bz2" | "xz" | "7z" | "rar" => "only gzip and tar are unpacked; unpack it first",
        "soft" | "xml" => "it is a GEO record, which holds no counts; give it to --samples",
        _ => {
            let (mut head, failed) = (Vec::new(), Error::unpacking(&file.shown));
            let bytes = unpacked(&file.path).map_err(&failed)?;
            bytes.take(512).read_to_end(&mut head).map_err(failed)?;
            return Ok(match head.get(257..262) {
                _ if head.starts_with(b"\x89HDF") => Role::H5,
                Some(b"ustar") => Role::Archive,
                _ => Role::Table,
            });
        }
    };
    Err(Error::unsupported(&file.shown, advice))
}
