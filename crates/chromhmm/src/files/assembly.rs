//! ChromHMM's folders of data for each assembly: `CHROMSIZES`, `COORDS` and `ANCHORFILES`.

use std::path::{Path, PathBuf};

use epiloom_genome::Genome;

use super::output::suffixed;
use crate::Result;

/// Where they are looked for: the working folder, then Debian's.
const USUAL_HOMES: [&str; 2] = [".", "/usr/share/doc/chromhmm/examples"];

/// The places that the folder `name` may be in.
pub fn usual_folders(name: &str) -> impl Iterator<Item = PathBuf> {
    USUAL_HOMES.iter().map(move |home| Path::new(home).join(name))
}

/// The lengths of the chromosomes, and where they came from.
pub struct Lengths {
    pub genome: Genome,
    /// A path, or the name of a built-in assembly.
    pub source: PathBuf,
    /// The user named the file, so the data must match it in full.
    pub is_given: bool,
}

impl Lengths {
    pub fn read(path: &Path) -> Result<Self> {
        Ok(Self { genome: Genome::read(path)?, source: path.into(), is_given: true })
    }

    /// From a `CHROMSIZES` beside one of the folders `siblings` or in a usual place, or else built in.
    pub fn of_assembly(assembly: &str, siblings: &[&Path]) -> Result<Option<Self>> {
        // A folder that is yet to be written has no `..`.
        let beside = |folder: &&Path| [folder.join("../CHROMSIZES"), folder.with_file_name("CHROMSIZES")];
        let folders = siblings.iter().flat_map(beside).chain(usual_folders("CHROMSIZES"));
        let mut paths = folders
            .flat_map(|folder| [false, true].map(|gzip| suffixed(&folder.join(assembly), ".txt", gzip)));
        Ok(match paths.find(|path| path.is_file()) {
            Some(path) => Some(Self { is_given: false, ..Self::read(&path)? }),
            None => Genome::assembly(assembly).map(|genome| Self {
                genome,
                source: assembly.into(),
                is_given: false,
            }),
        })
    }
}
