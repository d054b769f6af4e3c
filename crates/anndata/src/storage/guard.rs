//! Turns a panic of the HDF5 crate, which a few kinds of damage provoke, into an error.

use std::{
    cell::Cell,
    panic::{self, AssertUnwindSafe},
    sync::{Arc, Once},
};

use super::{Array, Attribute, Node, Outline, Store};
use crate::{Error, Result};

thread_local!(static GUARDED: Cell<bool> = const { Cell::new(false) });

/// Runs `read`, and reports a panic in it as damage to `part`, without printing it.
pub fn guard<T>(part: &str, read: impl FnOnce() -> Result<T>) -> Result<T> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !GUARDED.get() {
                usual(panic);
            }
        }));
    });
    let outer = GUARDED.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(read));
    GUARDED.set(outer);
    outcome.unwrap_or_else(|_| Err(Error::damaged(part, "its stored sizes contradict each other")))
}

/// A store or an array with every call guarded.
pub struct Guarded<T>(pub T);

impl<S: Store> Store for Guarded<S> {
    fn size(&self) -> u64 {
        self.0.size()
    }

    fn node(&self, path: &str) -> Result<Option<Node>> {
        Ok(guard(path, || self.0.node(path))?.map(|node| match node {
            Node::Array(array) => Node::Array(Arc::new(Guarded(array))),
            Node::Group => Node::Group,
        }))
    }

    fn children(&self, path: &str) -> Result<Vec<String>> {
        guard(path, || self.0.children(path))
    }

    fn attribute(&self, path: &str, name: &str) -> Result<Option<Attribute>> {
        guard(path, || self.0.attribute(path, name))
    }
}

impl Array for Guarded<Arc<dyn Array>> {
    fn outline(&self) -> &Outline {
        self.0.outline()
    }

    fn read_chunk(&self, position: &[usize], out: &mut [u8]) -> Result<()> {
        guard(&self.outline().path, || self.0.read_chunk(position, out))
    }

    fn read_run(&self, start: usize, out: &mut [u8]) -> Result<()> {
        guard(&self.outline().path, || self.0.read_run(start, out))
    }

    fn read_texts(&self) -> Result<Vec<String>> {
        guard(&self.outline().path, || self.0.read_texts())
    }

    fn field(&self, name: &str) -> Result<Arc<dyn Array>> {
        guard(&self.outline().path, || self.0.field(name))
    }
}
