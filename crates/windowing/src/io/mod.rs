//! Bytes in and out: lines of text, their fields, and files that appear whole.

mod atomic;
pub(crate) mod compression;
mod fields;
mod lines;
pub(crate) mod message;
pub(crate) mod panics;

pub use atomic::AtomicFile;
pub(crate) use atomic::folder_of;
pub use compression::open_text;
pub use fields::{Fields, Line};
pub(crate) use fields::{parse_integer, parse_number};
pub use lines::{LineReader, MAX_LINE_BYTES};
