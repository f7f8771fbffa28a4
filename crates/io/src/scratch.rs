//! Temporary data that is too large for memory.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use positioned_io::{RandomAccessFile, ReadAt, WriteAt};

use crate::{Error, Result};

/// A nameless file that vanishes with the process. Any number of threads can add to it and read it at once.
pub struct Scratch {
    folder: PathBuf,
    file: RandomAccessFile,
    length: AtomicU64,
}

impl Scratch {
    /// `folder` should be that of the results, since the system's temporary folder is often small, or is memory.
    pub fn new(folder: &Path) -> Result<Self> {
        let file =
            tempfile::tempfile_in(folder).and_then(RandomAccessFile::try_new).map_err(Error::at(folder))?;
        Ok(Self { folder: folder.into(), file, length: AtomicU64::new(0) })
    }

    /// Keeps `bytes`, and returns where.
    pub fn append(&self, bytes: &[u8]) -> Result<u64> {
        let offset = self.length.fetch_add(bytes.len() as u64, Ordering::Relaxed);
        (&self.file).write_all_at(offset, bytes).map(|()| offset).map_err(|cause| self.failed(cause))
    }

    /// Fills `bytes` with what is kept from `offset` on.
    pub fn read(&self, offset: u64, bytes: &mut [u8]) -> Result<()> {
        self.file.read_exact_at(offset, bytes).map_err(|cause| self.failed(cause))
    }

    fn failed(&self, cause: std::io::Error) -> Error {
        Error::file(&self.folder, format!("cannot keep temporary data here: {cause}"))
    }
}
