//! The cell-mark table: which files make each mark of each cell.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use epiloom_windowing::{contradictions, read_sheet};

use crate::files::output::inside;
use crate::{Error, Result};

pub struct Design {
    /// Each cell's each mark with its files, in the order of the table.
    pub entries: Vec<Entry>,
    /// What the table contradicts. ChromHMM does as it is told, so none is an error.
    pub warnings: Vec<String>,
}

pub struct Entry {
    cell: String,
    mark: String,
    /// The files that are summed, each list sorted and without repeats.
    pub reads: Vec<PathBuf>,
    pub controls: Vec<PathBuf>,
}

pub struct CellFiles<'a> {
    pub name: &'a str,
    pub marks: BTreeMap<&'a str, &'a Entry>,
}

impl Design {
    /// Reads the table, and checks that every file is there. `stacked` makes all rows marks of one cell.
    pub fn read(table: &Path, read_folder: &Path, control_folder: &Path, stacked: bool) -> Result<Self> {
        let (mut entries, mut places, mut owners) = (Vec::new(), BTreeMap::new(), BTreeMap::new());
        let rows = read_sheet(table)?;
        let warnings = contradictions(&rows, read_folder, control_folder).into_iter();
        let warnings = warnings.map(|found| format!("{}, {}", table.display(), found.text)).collect();
        for row in rows {
            let add = |files: &mut Vec<PathBuf>, path: PathBuf| {
                if !path.is_file() {
                    return Err(Error::file(
                        table,
                        format!("line {}: there is no file {}", row.line, path.display()),
                    ));
                }
                if let Err(place) = files.binary_search(&path) {
                    files.insert(place, path);
                }
                Ok(())
            };
            let (cell, mark) = match stacked {
                true => ("genome".to_owned(), format!("{}_{}", row.sample, row.mark)),
                false => (row.sample.clone(), row.mark.clone()),
            };
            if stacked && *owners.entry(mark.clone()).or_insert_with(|| row.sample.clone()) != row.sample {
                let problem = format!("line {}: two cells give the column {mark}; rename one", row.line);
                return Err(Error::file(table, problem));
            }
            inside(table, &cell)?;
            let place = *places.entry((cell.clone(), mark.clone())).or_insert_with(|| {
                entries.push(Entry { cell, mark, reads: Vec::new(), controls: Vec::new() });
                entries.len() - 1
            });
            let files = &mut entries[place];
            add(&mut files.reads, read_folder.join(&row.file))?;
            if let Some(control) = &row.control {
                add(&mut files.controls, control_folder.join(control))?;
            }
        }
        Ok(Self { entries, warnings })
    }
}

/// The marks of all of `entries` and their cells, each sorted by byte.
pub fn marks_and_cells(entries: &[Entry]) -> (BTreeSet<&str>, Vec<CellFiles<'_>>) {
    let mut cells: BTreeMap<&str, BTreeMap<&str, &Entry>> = BTreeMap::new();
    for entry in entries {
        cells.entry(&entry.cell).or_default().insert(&entry.mark, entry);
    }
    let cells = cells.into_iter().map(|(name, marks)| CellFiles { name, marks });
    (entries.iter().map(|entry| entry.mark.as_str()).collect(), cells.collect())
}

impl Entry {
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.reads.iter().chain(&self.controls)
    }
}

impl CellFiles<'_> {
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.marks.values().flat_map(|mark| mark.files())
    }

    pub fn has_controls(&self) -> bool {
        self.marks.values().any(|mark| !mark.controls.is_empty())
    }

    /// Whether one file is the control of every mark.
    pub fn shares_one_control(&self) -> bool {
        let controls: BTreeSet<_> = self.marks.values().map(|mark| &mark.controls).collect();
        controls.len() == 1 && controls.iter().all(|files| files.len() == 1)
    }
}
