//! HDF5 through the C library: the reference that the default backend is checked against.

mod values;

use std::{path::Path, sync::Arc};

use hdf5_metno::{Dataset, File, LinkType, Location, LocationType, types::TypeDescriptor};

use super::{
    Array, Attribute, Element, Node, Outline, Store,
    record::{Field, Texts},
};
use crate::{Error, Result};
use values::{Source, Window, describe, element};

pub struct LibHdf5 {
    file: File,
}

impl LibHdf5 {
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::with_options().with_fapl(|access| access.file_locking(false)).open(path);
        Ok(Self { file: file.map_err(damaged(&path.to_string_lossy()))? })
    }

    /// The kind of node, after a check of each link, as the library would follow an external one.
    fn kind(&self, path: &str) -> Result<Option<LocationType>> {
        let (mut reached, mut kind) = ("/".to_owned(), LocationType::Group);
        for name in path.split('/').filter(|name| !name.is_empty()) {
            let mut link = None;
            if kind == LocationType::Group {
                let group = self.file.group(&reached).map_err(damaged(path))?;
                let visit = group.iter_visit_default(|listed, info| {
                    link = link.or((listed == name).then_some(info.link_type));
                    Ok(())
                });
                visit.map_err(damaged(path))?;
            }
            match link {
                None => return Ok(None),
                Some(LinkType::Hard) => reached = format!("{reached}{name}/"),
                // A soft link could lead to an external one.
                Some(_) => return Err(Error::unsupported(path, "is a soft or external link")),
            }
            kind = self.file.loc_type_by_name(&reached).map_err(damaged(path))?;
        }
        Ok(Some(kind))
    }
}

impl Store for LibHdf5 {
    fn size(&self) -> u64 {
        self.file.size()
    }

    fn node(&self, path: &str) -> Result<Option<Node>> {
        match self.kind(path)? {
            None => return Ok(None),
            Some(LocationType::Group) => return Ok(Some(Node::Group)),
            Some(_) => {}
        }
        let dataset = self.file.dataset(path).map_err(damaged(path))?;
        let creation = dataset.dcpl().map_err(damaged(path))?;
        if !creation.external().is_empty() || !creation.virtual_map().is_empty() {
            return Err(Error::unsupported(path, "keeps its values in an external file"));
        }
        let described = describe(&dataset).ok();
        let outline = Outline {
            path: path.into(),
            shape: dataset.shape(),
            element: described.as_ref().map_or(Element::Other, element),
            chunk: dataset.chunk(),
        };
        outline.check(described.map_or(1, |described| described.size()), self.size())?;
        Ok(Some(Node::Array(Arc::new(LibArray { dataset, outline }))))
    }

    fn children(&self, path: &str) -> Result<Vec<String>> {
        if self.kind(path)?.is_none() {
            return Ok(Vec::new());
        }
        let names = self.file.group(&format!("/{path}")).and_then(|group| group.member_names());
        let mut names = names.map_err(damaged(path))?;
        names.sort();
        Ok(names)
    }

    fn attribute(&self, path: &str, name: &str) -> Result<Option<Attribute>> {
        let read = |location: &Location| {
            if !location.attr_names()?.iter().any(|listed| listed == name) {
                return Ok(None);
            }
            let attribute = location.attr(name)?;
            Ok(Some(match describe(&attribute).as_ref().map_or(Element::Other, element) {
                Element::Text => Attribute::Texts(Source::Attribute(&attribute).texts()?),
                Element::Number(_) if attribute.size() > 0 => {
                    Attribute::Numbers(attribute.read_raw()?)
                }
                _ => Attribute::Other,
            }))
        };
        match self.kind(path)? {
            None => Ok(None),
            Some(LocationType::Group) => {
                self.file.group(&format!("/{path}")).and_then(|g| read(&g))
            }
            Some(_) => self.file.dataset(path).and_then(|dataset| read(&dataset)),
        }
        .map_err(damaged(path))
    }
}

struct LibArray {
    dataset: Dataset,
    outline: Outline,
}

impl LibArray {
    fn read(&self, window: &Window, out: &mut [u8]) -> Result<()> {
        values::read_window(&self.dataset, window, out).map_err(damaged(&self.outline.path))
    }
}

impl Array for LibArray {
    fn outline(&self) -> &Outline {
        &self.outline
    }

    fn read_chunk(&self, position: &[usize], out: &mut [u8]) -> Result<()> {
        let room = self.outline.chunk.clone().unwrap_or_default();
        let start: Vec<_> = position.iter().zip(&room).map(|(at, length)| at * length).collect();
        let count =
            (0..room.len()).map(|axis| room[axis].min(self.outline.shape[axis] - start[axis]));
        self.read(&Window { count: count.collect(), start, room }, out)
    }

    fn read_run(&self, start: usize, out: &mut [u8]) -> Result<()> {
        let count = out.len() / self.outline.number_type()?.width();
        let (start, count) = match self.outline.shape[..] {
            [] => (vec![], vec![]),
            [_, row] => (vec![start / row, 0], vec![count / row, row]),
            _ => (vec![start], vec![count]),
        };
        self.read(&Window { start, room: count.clone(), count }, out)
    }

    fn read_texts(&self) -> Result<Vec<String>> {
        Source::Dataset(&self.dataset).texts().map_err(damaged(&self.outline.path))
    }

    fn field(&self, name: &str) -> Result<Arc<dyn Array>> {
        let path = format!("{}/{name}", self.outline.path);
        let (described, bytes) = values::read_field(&self.dataset, name).map_err(damaged(&path))?;
        if matches!(described, TypeDescriptor::VarLenAscii | TypeDescriptor::VarLenUnicode) {
            // SAFETY: the library has just filled `bytes` with its own pointers.
            return Ok(Arc::new(Texts::new(path, unsafe { values::take_texts(&bytes) })));
        }
        let width = described.size();
        Ok(Arc::new(Field::cut(path, element(&described), &bytes, width, 0..width)?))
    }
}

fn damaged(part: &str) -> impl Fn(hdf5_metno::Error) -> Error {
    move |error| Error::damaged(part, format!("libhdf5 cannot read it ({error})"))
}
