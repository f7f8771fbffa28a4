//! Bytes in and out: lines of text, delimited tables, files that appear whole, and the folder of a run.
//!
//! A [`LineReader`] reads text however it was saved or compressed, and its errors name the file and the line. A
//! [`Table`] does that for spreadsheets. An
//! [`AtomicFile`] takes its name only when it is whole. A [`RunFolder`] does that for all the results of a command,
//! resumes it if it was killed, and keeps it from replacing what it must not.

mod atomic;
mod bgzf;
mod compression;
mod error;
mod fields;
mod ledger;
mod lines;
mod progress;
mod run_folder;
mod scratch;
mod sources;
mod staging;
mod table;
mod waves;

pub use atomic::{AtomicFile, folder_of, write_files, write_whole};
pub use bgzf::{GzipPart, GzipParts};
pub use compression::{ends_with, open_content, open_file, open_text, read_head};
pub use error::{Error, Result, in_order, list_some};
pub use fields::{Fields, Line, parse_integer, parse_number, parse_ratio};
pub use lines::{LineReader, MAX_LINE_BYTES};
pub use progress::{Progress, Silent};
pub use run_folder::{Failure, Replace, RunFolder};
pub use scratch::Scratch;
pub use sources::{Sources, fingerprint};
pub use staging::Staging;
pub use table::{Row, Table, is_comment, is_missing, plain};
pub use waves::in_waves;
