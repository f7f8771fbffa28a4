//! Writes a store, sample after sample and block after block.

use std::io::Write;
use std::ops::Range;
use std::path::Path;

use epiloom_io::{AtomicFile, Error, Result};

use super::block::{self, BLOCK_WINDOWS};
use super::index::{self, BlockIndex, Index, PREAMBLE_BYTES, SampleIndex};
use crate::{Layout, Library, Store, TrackKind};

/// The shortest stretch, in bases, in which missing every track means no data. Neighbours can speak for
/// a shorter one, unless it is at the end of a chain.
const MIN_NO_DATA_BASES: u64 = 5000;

/// Consecutive blocks of one sample, ready to be written. Threads make these; one writer takes them.
pub(crate) struct EncodedBlocks {
    /// Each block and its checksum.
    blocks: Vec<(Vec<u8>, u32)>,
    /// The runs of windows in which every track is missing.
    missing: Vec<Range<usize>>,
}

impl EncodedBlocks {
    /// Encodes `windows`, which start a block, from one column of values after another.
    pub fn new(windows: Range<usize>, values: &[f32]) -> Self {
        let n_windows = windows.len();
        let blocks = (0..n_windows).step_by(BLOCK_WINDOWS).map(|start| {
            let rows = start..n_windows.min(start + BLOCK_WINDOWS);
            with_checksum(block::encode(values.chunks_exact(n_windows).map(|column| &column[rows.clone()])))
        });
        Self { blocks: blocks.collect(), missing: missing_runs(windows, values) }
    }

    /// One block of a sample whose data spans are known already.
    pub fn of_block(block: Vec<u8>) -> Self {
        Self { blocks: vec![with_checksum(block)], missing: Vec::new() }
    }
}

fn with_checksum(block: Vec<u8>) -> (Vec<u8>, u32) {
    let checksum = crc32fast::hash(&block);
    (block, checksum)
}

fn missing_runs(windows: Range<usize>, values: &[f32]) -> Vec<Range<usize>> {
    let mut is_missing = vec![true; windows.len()];
    for column in values.chunks_exact(windows.len()) {
        is_missing.iter_mut().zip(column).for_each(|(all, value)| *all &= value.is_nan());
        if !is_missing.iter().fold(false, |any, &missing| any | missing) {
            return Vec::new();
        }
    }
    let mut runs = Vec::new();
    let mut start = windows.start;
    for run in is_missing.chunk_by(PartialEq::eq) {
        if run[0] {
            runs.push(start..start + run.len());
        }
        start += run.len();
    }
    runs
}

pub(crate) struct StoreWriter<'a> {
    file: AtomicFile,
    layout: &'a Layout,
    offset: u64,
    samples: Vec<SampleIndex>,
    libraries: Vec<Library>,
    /// The blocks and the missing runs of the sample being written.
    blocks: Vec<BlockIndex>,
    missing: Vec<Range<usize>>,
}

impl<'a> StoreWriter<'a> {
    pub fn new(mut file: AtomicFile, layout: &'a Layout) -> Result<Self> {
        index::write_preamble(&mut file).map_err(|cause| Error::io(file.path(), cause))?;
        Ok(Self {
            file,
            layout,
            offset: PREAMBLE_BYTES,
            samples: Vec::new(),
            libraries: Vec::new(),
            blocks: Vec::new(),
            missing: Vec::new(),
        })
    }

    /// Adds the files of one of the current sample's tracks. A control that tracks share is listed once.
    pub fn describe(&mut self, libraries: Vec<Library>) {
        for library in libraries {
            let mut of_sample =
                self.libraries.iter().rev().take_while(|known| known.sample == library.sample);
            if !of_sample.any(|known| *known == library) {
                self.libraries.push(library);
            }
        }
    }

    /// Appends the next blocks of the current sample.
    pub fn append(&mut self, encoded: EncodedBlocks) -> Result<()> {
        for (bytes, checksum) in encoded.blocks {
            self.file.write_all(&bytes).map_err(|cause| Error::io(self.file.path(), cause))?;
            self.blocks.push(BlockIndex { offset: self.offset, length: bytes.len() as u32, checksum });
            self.offset += bytes.len() as u64;
        }
        for run in encoded.missing {
            match self.missing.last_mut() {
                Some(last) if last.end == run.start => last.end = run.end,
                _ => self.missing.push(run),
            }
        }
        Ok(())
    }

    /// Ends the current sample and returns its data spans.
    pub fn end_sample(&mut self, name: String, kinds: Vec<Option<TrackKind>>) -> &[Range<usize>] {
        let runs = std::mem::take(&mut self.missing);
        let mut missing = runs.into_iter().flat_map(|run| self.layout.split(run)).peekable();
        let mut data_spans = Vec::new();
        for chain in self.layout.chains() {
            let mut start = chain.windows.start;
            while let Some(run) = missing.next_if(|run| run.start < chain.windows.end) {
                let at_an_end = run.start == chain.windows.start || run.end == chain.windows.end;
                if at_an_end || self.layout.region_of(run.clone()).len() >= MIN_NO_DATA_BASES {
                    data_spans.push(start..run.start);
                    start = run.end;
                }
            }
            data_spans.push(start..chain.windows.end);
        }
        data_spans.retain(|span| !span.is_empty());
        drop(missing);
        self.end_sample_with(name, kinds, data_spans)
    }

    /// The same, for data spans that are known already.
    pub fn end_sample_with(
        &mut self,
        name: String,
        kinds: Vec<Option<TrackKind>>,
        data_spans: Vec<Range<usize>>,
    ) -> &[Range<usize>] {
        let blocks = std::mem::take(&mut self.blocks);
        &self.samples.push_mut(SampleIndex { name, kinds, data_spans, blocks }).data_spans
    }

    /// Writes the index, gives the file its name and opens it.
    pub fn finish(mut self, fingerprint: String, tracks: Vec<String>, notes: Vec<String>) -> Result<Store> {
        let index = Index {
            fingerprint,
            window: self.layout.window(),
            contigs: self.layout.genome().contigs().to_vec(),
            regions: self.layout.chains().iter().map(|chain| chain.region).collect(),
            tracks,
            samples: self.samples,
            notes,
            libraries: self.libraries,
        };
        let path: Box<Path> = self.file.path().into();
        index.write(self.offset, &mut self.file).map_err(|cause| Error::io(&path, cause))?;
        self.file.commit()?;
        Store::open(&path)
    }
}
