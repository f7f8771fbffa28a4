//! Tables as spreadsheets, R and PLINK write them.

use std::io::Read;
use std::path::{Path, PathBuf};

use epiloom_windowing::open_text;

use crate::{Error, Result};

/// The lines that may stand above a header.
const MOST_TITLE_LINES: usize = 20;
const MISSING: [&str; 9] = ["", "na", "n/a", "#n/a", "nan", ".", "-", "null", "none"];

/// A row that is not empty.
pub struct Row {
    /// Its line, counted from 1.
    pub line: u64,
    pub cells: Vec<String>,
}

/// The text of a table, from its header or first row on.
pub struct Table {
    pub path: PathBuf,
    /// The header, if a line was recognised as one.
    pub header: Option<Row>,
    text: String,
    /// Where the rows start: the byte, and the lines before it.
    start: (usize, u64),
    separator: u8,
}

impl Table {
    /// Finds the header as the first line with a cell that `is_heading`, which is given the cell's [`plain`]
    /// form. The header, or else the first line, decides the separator: tab, semicolon, comma or spaces.
    pub fn read(path: &Path, is_heading: impl Fn(&str) -> bool) -> Result<Self> {
        let text = read_text(path)?;
        let mut offset = 0;
        let lines = text.split_inclusive('\n').zip(1..).map(|(line, number)| {
            offset += line.len();
            (line.trim_end_matches('\n'), number, offset)
        });
        let top: Vec<_> = lines
            .filter(|line| !line.0.trim().is_empty() && !is_comment(line.0))
            .take(MOST_TITLE_LINES)
            .collect();
        let header = top.iter().find_map(|&(line, number, end)| {
            let cells = split(line, separator_of(line));
            (cells.iter().filter(|cell| !cell.is_empty()).count() > 1
                && cells.iter().any(|cell| is_heading(&plain(cell))))
            .then_some((Row { line: number, cells }, (end, number), separator_of(line)))
        });
        let (header, start, separator) = match (header, top.iter().find(|line| !line.0.starts_with('#'))) {
            (Some((row, start, separator)), _) => (Some(row), start, separator),
            (None, Some(first)) => (None, (0, 0), separator_of(first.0)),
            (None, None) => return Err(Error::file(path, "it holds no row")),
        };
        Ok(Self { path: path.into(), header, text, start, separator })
    }

    /// The rows below the header, less blank ones and `#` comments.
    pub fn rows(&self) -> impl Iterator<Item = Row> + '_ {
        let lines =
            self.text[self.start.0..].lines().zip(self.start.1 + 1..).filter(|line| !line.0.starts_with('#'));
        let rows = lines.map(|(text, line)| Row { line, cells: split(text, self.separator) });
        rows.filter(|row| row.cells.iter().any(|cell| !cell.is_empty()))
    }

    /// The header's first column whose [`plain`] heading is wanted.
    pub fn column(&self, is_wanted: impl Fn(&str) -> bool) -> Option<usize> {
        self.header.as_ref()?.cells.iter().position(|cell| is_wanted(&plain(cell)))
    }

    /// A cell that must be there and parse; `what` describes it for the message.
    pub fn parse<'a, T>(
        &self,
        row: &'a Row,
        column: usize,
        what: &str,
        parser: impl FnOnce(&'a str) -> Option<T>,
    ) -> Result<T> {
        let cell = row.cells.get(column);
        cell.and_then(|cell| parser(cell)).ok_or_else(|| {
            let has_comma = |cell: &str| cell.contains(',') && self.number(&cell.replace(',', ".")).is_some();
            let found = match cell {
                None => format!("only {} columns", row.cells.len()),
                Some(cell) if self.separator != b';' && has_comma(cell) => {
                    format!("{cell:?}; write numbers with a decimal point and no comma")
                }
                Some(cell) => format!("{cell:.60?}"),
            };
            self.error(row, format!("{what} in column {}", column + 1), found)
        })
    }

    /// A cell as a finite number. Where semicolons separate the cells, a comma is the decimal mark.
    pub fn number(&self, cell: &str) -> Option<f64> {
        let number = cell.parse().or_else(|_| {
            let cell = cell.replace('\u{2212}', "-");
            if self.separator == b';' { cell.replace(',', ".").parse() } else { cell.parse() }
        });
        number.ok().filter(|number: &f64| number.is_finite())
    }

    pub fn error(&self, row: &Row, expected: impl Into<String>, found: impl Into<String>) -> Error {
        Error::Syntax {
            path: self.path.clone(),
            line: row.line,
            expected: expected.into(),
            found: found.into(),
        }
    }
}

/// Whether a line is a remark, where a heading or an ID may start with `#` too.
pub fn is_comment(line: &str) -> bool {
    line.strip_prefix('#').is_some_and(|rest| rest.is_empty() || rest.starts_with(['#', ' ', '\t']))
}

/// A heading in lower case, without punctuation.
pub fn plain(heading: &str) -> String {
    heading.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "")
}

/// Whether a cell is one of the usual marks of a missing value.
pub fn is_missing(cell: &str) -> bool {
    MISSING.iter().any(|mark| cell.eq_ignore_ascii_case(mark))
}

/// A chromosome's name, less the `.0` that pandas adds to a number.
pub fn chromosome(cell: &str) -> &str {
    cell.strip_suffix(".0").filter(|number| number.parse::<u8>().is_ok()).unwrap_or(cell)
}

/// A position, also as pandas (`100.0`), R (`1e+05`) and browsers (`1,000`) write one, but not one that has been
/// rounded.
pub fn position(cell: &str) -> Option<u64> {
    cell.strip_suffix(".0").unwrap_or(cell).parse().ok().or_else(|| {
        if cell.contains(',') {
            let is_grouped = cell.split(',').skip(1).all(|group| group.len() == 3);
            return cell.replace(',', "").parse().ok().filter(|_| is_grouped);
        }
        let whole =
            cell.parse::<f64>().ok().filter(|value| (0.0..1e15).contains(value) && value.fract() == 0.0)?
                as u64;
        (cell.contains('e') && cell.len() < whole.to_string().len()).then_some(whole)
    })
}

/// The whole text with LF endings. It is not read by lines that are trimmed, because a tab at either end of
/// one is an empty cell.
fn read_text(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    open_text(path)?.read_to_end(&mut bytes).map_err(|cause| Error::io(path, cause))?;
    if bytes.contains(&0) {
        return Err(Error::file(
            path,
            "expected text, found binary data; save a workbook as CSV or TSV first",
        ));
    }
    let text = String::from_utf8(bytes).map_err(|error| {
        let line =
            error.as_bytes()[..error.utf8_error().valid_up_to()].split(|&byte| byte == b'\n').count() as u64;
        Error::Syntax {
            path: path.into(),
            line,
            expected: "UTF-8 text".into(),
            found: "another encoding".into(),
        }
    })?;
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

fn separator_of(line: &str) -> u8 {
    let separates =
        |&separator: &u8| line.contains(char::from(separator)) && split(line, separator).len() > 1;
    b"\t;,".iter().copied().find(separates).unwrap_or(b' ')
}

fn split(line: &str, separator: u8) -> Vec<String> {
    let tidy = |cell: &str| cell.trim().replace('\t', " ");
    if !line.contains('"') {
        return match separator {
            b' ' => line.split_whitespace().map(tidy).collect(),
            _ => line.split(char::from(separator)).map(tidy).collect(),
        };
    }
    let mut reader =
        csv::ReaderBuilder::new().has_headers(false).delimiter(separator).from_reader(line.as_bytes());
    let record = reader.records().next().and_then(|record| record.ok()).unwrap_or_default();
    record
        .iter()
        .filter(|cell| separator != b' ' || !cell.is_empty())
        .map(|cell| tidy(cell.trim().trim_matches('"')))
        .collect()
}
