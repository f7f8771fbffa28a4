//! The line reader under every text format.

use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::{Error, Line, Result, compression, in_waves};

/// The longest line that is read, in bytes.
pub const MAX_LINE_BYTES: usize = 1 << 22;
/// A block and what is parsed from it stay in a core's cache.
const BLOCK_BYTES: usize = 1 << 17;

/// Reads the lines of a plain, gzip or bgzip text file, whichever system saved it.
///
/// A zero-byte file, truncated compressed data and a line over [`MAX_LINE_BYTES`] are errors.
pub struct LineReader {
    path: PathBuf,
    source: Box<dyn Read + Send>,
    buffer: Vec<u8>,
    unread: Range<usize>,
    at_end: bool,
    /// The buffer ended in CR, so an LF that comes next belongs to the last line.
    after_cr: bool,
    /// Where the last line starts in the buffer.
    last_start: usize,
    number: u64,
    seen_data: bool,
}

impl LineReader {
    /// Opens `path`, recognising compression by content.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Ok(Self::new(path, compression::open_text(path)?, vec![0; 1 << 16]))
    }

    fn new(path: &Path, source: Box<dyn Read + Send>, buffer: Vec<u8>) -> Self {
        Self {
            path: path.into(),
            source,
            buffer,
            unread: 0..0,
            at_end: false,
            after_cr: false,
            last_start: 0,
            number: 0,
            seen_data: false,
        }
    }

    /// Reads the file on every thread: `parse` gets blocks of whole lines, which keep their numbers, and `add`
    /// gets its results in the file's order. The error is that of the first block that has one.
    pub fn in_blocks<T: Send>(
        mut self,
        parse: impl Fn(Self) -> Result<T> + Sync,
        add: impl FnMut(T) -> Result<()> + Send,
    ) -> Result<()> {
        self.buffer.resize(self.buffer.len().max(BLOCK_BYTES), 0);
        in_waves(|| self.next_block(), parse, add)
    }

    /// A reader of the whole lines that are buffered next, which this one then skips.
    fn next_block(&mut self) -> Result<Option<Self>> {
        let seen_data = self.seen_data;
        // Going as far as the first row keeps a heading in the block that may have one.
        let Some(first) = self.advance_to_data()? else { return Ok(None) };
        let rest = &self.buffer[self.unread.clone()];
        let rest = &rest[..memchr::memrchr2(b'\n', b'\r', rest).map_or(0, |last| last + 1)];
        let text = self.buffer[first.start..self.unread.start + rest.len()].to_vec();
        let (unread, source) = (0..text.len(), Box::new(std::io::empty()));
        let block = Self {
            unread,
            at_end: true,
            number: self.number - 1,
            seen_data,
            ..Self::new(&self.path, source, text)
        };
        let lone_returns = memchr::memchr_iter(b'\r', rest).filter(|&at| rest.get(at + 1) != Some(&b'\n'));
        self.number += (memchr::memchr_iter(b'\n', rest).count() + lone_returns.count()) as u64;
        self.after_cr = rest.last().map_or(self.after_cr, |&last| last == b'\r');
        self.unread.start += rest.len();
        Ok(Some(block))
    }

    /// The file being read.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The next line, whatever it holds.
    pub fn next_raw_line(&mut self) -> Result<Option<Line<'_>>> {
        Ok(self.advance()?.map(|range| self.line(range)))
    }

    /// The next line that is not blank, a `#` comment, or a `track` or `browser` line.
    #[inline]
    pub fn next_line(&mut self) -> Result<Option<Line<'_>>> {
        Ok(self.advance_to_data()?.map(|range| self.line(range)))
    }

    /// As [`next_line`](Self::next_line), but also skips column names (`chrom start end`) on top of a
    /// table of positions.
    #[inline]
    pub fn next_row(&mut self) -> Result<Option<Line<'_>>> {
        let is_first = !self.seen_data;
        let mut range = self.advance_to_data()?;
        if is_first && range.clone().is_some_and(|range| self.line(range).names_columns()) {
            range = self.advance_to_data()?;
        }
        Ok(range.map(|range| self.line(range)))
    }

    /// Skips buffered lines that repeat the one just returned, and counts them.
    pub fn skip_repeats(&mut self) -> usize {
        // Text that repeats with a period of one line equals itself shifted by that line.
        let period = self.unread.start - self.last_start;
        let (earlier, later) = (&self.buffer[self.last_start..], &self.buffer[self.unread.clone()]);
        let words = earlier.as_chunks::<16>().0.iter().zip(later.as_chunks::<16>().0);
        let mut equal = 16 * words.take_while(|(a, b)| a == b).count();
        equal += earlier[equal..].iter().zip(&later[equal..]).take_while(|(a, b)| a == b).count();
        let repeats = equal / period;
        self.unread.start += repeats * period;
        self.last_start += repeats * period;
        self.number += repeats as u64;
        repeats
    }

    #[inline]
    fn line(&self, range: Range<usize>) -> Line<'_> {
        Line::new(&self.path, self.number, &self.buffer[range])
    }

    #[inline]
    fn advance_to_data(&mut self) -> Result<Option<Range<usize>>> {
        while let Some(range) = self.advance()? {
            if holds_data(&self.buffer[range.clone()]) {
                self.seen_data = true;
                return Ok(Some(range));
            }
        }
        Ok(None)
    }

    #[inline]
    fn advance(&mut self) -> Result<Option<Range<usize>>> {
        loop {
            if self.after_cr && !self.unread.is_empty() {
                self.unread.start += usize::from(self.buffer[self.unread.start] == b'\n');
                self.after_cr = false;
            }
            let Range { start, end } = self.unread;
            let stop = match memchr::memchr2(b'\n', b'\r', &self.buffer[start..end]) {
                Some(length) => start + length,
                None if !self.at_end => {
                    self.refill()?;
                    continue;
                }
                None if start < end => end,
                None => return Ok(None),
            };
            let ending = &self.buffer[stop..end.min(stop + 2)];
            self.after_cr = ending == b"\r";
            self.unread.start = end.min(stop + if ending == b"\r\n" { 2 } else { 1 });
            self.last_start = start;
            self.number += 1;
            return Ok(Some(start..stop));
        }
    }

    #[cold]
    fn refill(&mut self) -> Result<()> {
        let kept = self.unread.len();
        if kept > MAX_LINE_BYTES {
            let line = Line::new(&self.path, self.number + 1, &[]);
            return Err(line.error(format!("a line of at most {MAX_LINE_BYTES} bytes"), "a longer one"));
        }
        if self.unread.start > 0 {
            self.buffer.copy_within(self.unread.clone(), 0);
        }
        if kept == self.buffer.len() {
            self.buffer.resize((2 * kept).min(MAX_LINE_BYTES + 1), 0);
        }
        let read =
            self.source.read(&mut self.buffer[kept..]).map_err(|cause| Error::io(&self.path, cause))?;
        self.at_end = read == 0;
        self.unread = 0..kept + read;
        Ok(())
    }
}

#[inline]
pub(crate) fn holds_data(line: &[u8]) -> bool {
    let line = line.trim_ascii_start();
    let starts_with_word = |word: &[u8]| {
        line.strip_prefix(word).is_some_and(|rest| rest.first().is_none_or(u8::is_ascii_whitespace))
    };
    match line.first() {
        None | Some(b'#') => false,
        Some(b't') => !starts_with_word(b"track"),
        Some(b'b') => !starts_with_word(b"browser"),
        Some(_) => true,
    }
}
