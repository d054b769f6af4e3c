//! The HTML page that a ranking is judged by: one file that works offline. Other commands' pages
//! borrow its style, and a combination's its gene table.
//!
//! A page only shows a result: nothing here can move a ranking. Labels from a data file reach the
//! page through the template engine's escaping, or as JSON that the script inserts as text.

mod layout;
mod names;
mod pack;
mod ranking;
mod render;
mod table;
mod words;

pub use ranking::ranking_pages;
pub use render::page;
pub use table::{GeneTable, TableEffect};
