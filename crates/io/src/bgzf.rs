//! BGZF, the gzip of BAM and bgzip. Its blocks state their sizes, so every thread can inflate some.

use std::io::{self, BufRead, Cursor, Read};

use flate2::bufread::MultiGzDecoder;
use libdeflater::Decompressor;
use rayon::prelude::*;

/// The empty block that ends a file (SAM specification, section 4.1.2).
pub(crate) const END: &[u8; 28] = b"\x1f\x8b\x08\x04\0\0\0\0\0\xff\x06\0BC\x02\0\x1b\0\x03\0\0\0\0\0\0\0\0\0";
const HEADER_BYTES: usize = 18;
const MOST_INFLATED: usize = 1 << 16;
/// The most blocks that a [`Reader`] inflates at a time for each thread.
const BLOCKS_PER_THREAD: usize = 16;

/// Whether these are the first bytes of a block.
pub(crate) fn starts_block(head: &[u8]) -> bool {
    head.starts_with(&END[..4]) && head.get(10..16) == Some(&END[10..16])
}

/// A part of a gzip stream, which any thread can inflate.
pub struct GzipPart(Content);

enum Content {
    Blocks(Vec<Vec<u8>>),
    Inflated(Vec<u8>),
}

impl GzipPart {
    /// The part's content, whose checksums are right.
    pub fn inflate(self) -> io::Result<Vec<u8>> {
        let blocks = match self.0 {
            Content::Blocks(blocks) => blocks,
            Content::Inflated(content) => return Ok(content),
        };
        let (mut decompressor, mut content) = (Decompressor::new(), vec![0; blocks.len() * MOST_INFLATED]);
        let mut filled = 0;
        for block in blocks {
            filled += decompressor.gzip_decompress(&block, &mut content[filled..]).map_err(|_| damaged())?;
        }
        content.truncate(filled);
        Ok(content)
    }
}

fn damaged() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, "a compressed block is damaged; copy or make the file again")
}

/// Cuts a gzip stream into parts. From the first member that is not BGZF, it has to inflate them itself.
pub struct GzipParts {
    source: Box<dyn Read + Send>,
    is_inflated: bool,
}

impl GzipParts {
    /// Starts at the stream's first byte. A stream that is not gzip is its own content.
    pub fn new(mut source: impl BufRead + Send + 'static) -> Self {
        let is_inflated = source.fill_buf().is_ok_and(|head| !head.starts_with(&END[..2]));
        Self { source: Box::new(source), is_inflated }
    }

    /// The next part, of at most so many blocks of 64 KiB.
    pub fn next(&mut self, n_blocks: usize) -> io::Result<Option<GzipPart>> {
        let mut blocks = Vec::new();
        while !self.is_inflated && blocks.len() < n_blocks {
            let mut block = self.take(HEADER_BYTES)?;
            if let Some(&[.., low, high]) = block.get(..HEADER_BYTES).filter(|head| starts_block(head)) {
                let rest = (usize::from(u16::from_le_bytes([low, high])) + 1).checked_sub(HEADER_BYTES);
                block.resize(HEADER_BYTES + rest.ok_or_else(damaged)?, 0);
                self.source.read_exact(&mut block[HEADER_BYTES..])?;
                blocks.push(block);
            } else if block.is_empty() {
                break;
            } else {
                let rest =
                    Cursor::new(block).chain(std::mem::replace(&mut self.source, Box::new(io::empty())));
                self.source =
                    Box::new(MultiGzDecoder::new(io::BufReader::with_capacity(MOST_INFLATED, rest)));
                self.is_inflated = true;
            }
        }
        if !blocks.is_empty() {
            return Ok(Some(GzipPart(Content::Blocks(blocks))));
        }
        let content = self.take(n_blocks * MOST_INFLATED)?;
        Ok((!content.is_empty()).then_some(GzipPart(Content::Inflated(content))))
    }

    fn take(&mut self, most: usize) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(most);
        self.source.by_ref().take(most as u64).read_to_end(&mut bytes).map(|_| bytes)
    }
}

/// The content of a BGZF file, inflated on every thread.
pub(crate) struct Reader {
    parts: GzipParts,
    current: Cursor<Vec<u8>>,
    waiting: std::vec::IntoIter<io::Result<Vec<u8>>>,
    /// It starts small, since many files are opened only to see their first lines.
    wave: usize,
}

impl Reader {
    pub fn new(parts: GzipParts) -> Self {
        Self { parts, current: Cursor::default(), waiting: Default::default(), wave: 1 }
    }
}

impl Read for Reader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.current.fill_buf()?.is_empty() {
            if self.waiting.len() == 0 {
                let parts = std::iter::from_fn(|| self.parts.next(1).transpose()).take(self.wave);
                let parts = Vec::from_iter(parts).into_par_iter();
                self.waiting = parts.map(|part| part?.inflate()).collect::<Vec<_>>().into_iter();
                self.wave = (2 * self.wave).min(BLOCKS_PER_THREAD * rayon::current_num_threads());
            }
            let Some(content) = self.waiting.next() else { return Ok(0) };
            self.current = Cursor::new(content?);
        }
        self.current.read(buffer)
    }
}
