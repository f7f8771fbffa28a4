//! An external sort of intervals: rows go in in any order, and come back by position.

use std::ops::Range;

use epiloom_io::{Result, Scratch, in_order};
use rayon::prelude::*;

use super::contigs::ContigId;
use super::interval::{Extent, Interval, sort};

/// Intervals are kept in buckets of this many bases, by their start.
const BUCKET_BASES: u32 = 1 << 20;
/// The intervals that one input holds in memory, 16 bytes each.
pub(super) const BUFFERED_INTERVALS: usize = 1 << 19;

/// Where the intervals of one bucket are.
#[derive(Clone, Copy)]
struct Chunk {
    extent: Extent,
    count: u32,
    offset: u64,
}

impl Chunk {
    /// Stores sorted intervals of one bucket.
    fn write(scratch: &Scratch, contig: ContigId, intervals: &[Interval]) -> Result<Self> {
        let last_start = intervals.last().map_or(0, |last| last.start);
        let reach = intervals.iter().fold(0, |reach, interval| interval.end.max(reach));
        let offset = scratch.append(bytemuck::cast_slice(intervals))?;
        Ok(Self { extent: Extent { contig, last_start, reach }, count: intervals.len() as u32, offset })
    }

    fn append_to(&self, scratch: &Scratch, intervals: &mut Vec<Interval>) -> Result<()> {
        let filled = intervals.len();
        intervals.resize(filled + self.count as usize, bytemuck::Zeroable::zeroed());
        scratch.read(self.offset, bytemuck::cast_slice_mut(&mut intervals[filled..]))
    }

    fn bucket(&self) -> (ContigId, u32) {
        (self.extent.contig, self.extent.last_start / BUCKET_BASES)
    }
}

/// What becomes of intervals with the same start and end.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Equals {
    Keep,
    /// Values are counts, signed by strand, and those of one sign are added up. Memory then follows the
    /// distinct positions, however deep the reads pile up.
    Count,
}

impl Equals {
    /// Folds `next` into `kept` if the two are to be one.
    fn absorb(self, kept: &mut Interval, next: &Interval) -> bool {
        let joins = self == Self::Count && kept.key() == next.key();
        if joins {
            kept.value += next.value;
        }
        joins
    }
}

pub(super) struct SpillWriter<'a> {
    scratch: &'a Scratch,
    equals: Equals,
    capacity: usize,
    buffer: Vec<(ContigId, Interval)>,
    chunks: Vec<Chunk>,
}

impl<'a> SpillWriter<'a> {
    pub fn new(scratch: &'a Scratch, equals: Equals, capacity: usize) -> Self {
        Self { scratch, equals, capacity, buffer: Vec::new(), chunks: Vec::new() }
    }

    /// Adds an interval, unless it is empty.
    #[inline]
    pub fn push(&mut self, contig: ContigId, interval: Interval) -> Result<()> {
        if interval.start < interval.end {
            self.buffer.push((contig, interval));
        }
        if self.buffer.len() < self.capacity { Ok(()) } else { self.flush() }
    }

    fn flush(&mut self) -> Result<()> {
        let bucket = |(contig, interval): &(ContigId, Interval)| (*contig, interval.start / BUCKET_BASES);
        // A stable sort is quick on rows that are nearly in order, as most are.
        self.buffer.sort_by_key(bucket);
        let write = |rows: &[(ContigId, Interval)]| {
            self.write_sorted(rows[0].0, &mut rows.iter().map(|row| row.1).collect())
        };
        let chunks = in_order(self.buffer.par_chunk_by(|a, b| bucket(a) == bucket(b)).map(write))?;
        self.chunks.extend(chunks);
        self.buffer.clear();
        Ok(())
    }

    fn tidy(&self, intervals: &mut Vec<Interval>) {
        sort(intervals);
        intervals.dedup_by(|next, kept| self.equals.absorb(kept, next));
    }

    fn write_sorted(&self, contig: ContigId, intervals: &mut Vec<Interval>) -> Result<Chunk> {
        self.tidy(intervals);
        Chunk::write(self.scratch, contig, intervals)
    }

    /// Merges the chunks of each bucket into one.
    pub fn finish(mut self) -> Result<Spill> {
        self.flush()?;
        self.chunks.sort_by_key(Chunk::bucket);
        let merge = |parts: &[Chunk]| {
            if let [only] = parts {
                return Ok(*only);
            }
            let (mut intervals, mut room) = (Vec::new(), BUFFERED_INTERVALS);
            for part in parts {
                if self.equals == Equals::Count && intervals.len() > room {
                    self.tidy(&mut intervals);
                    room = room.max(2 * intervals.len());
                }
                part.append_to(self.scratch, &mut intervals)?;
            }
            self.write_sorted(parts[0].extent.contig, &mut intervals)
        };
        let chunks = in_order(self.chunks.par_chunk_by(|a, b| a.bucket() == b.bucket()).map(merge))?;
        Ok(Spill { chunks: chunks.into() })
    }
}

/// Sorted intervals in a [`Scratch`].
pub(super) struct Spill {
    /// One for each bucket that holds anything, in order.
    chunks: Box<[Chunk]>,
}

impl Spill {
    /// Joins spills that have no contig in common.
    pub fn join(parts: impl IntoIterator<Item = Spill>) -> Self {
        let mut chunks: Box<[Chunk]> = parts.into_iter().flat_map(|part| part.chunks).collect();
        chunks.sort_unstable_by_key(Chunk::bucket);
        Self { chunks }
    }

    /// How far the intervals go on each contig that has any, by contig number.
    pub fn extents(&self) -> impl Iterator<Item = Extent> + '_ {
        self.chunks.chunk_by(|a, b| a.extent.contig == b.extent.contig).map(|chunks| {
            let reach = chunks.iter().fold(0, |reach, chunk| chunk.extent.reach.max(reach));
            Extent { reach, ..chunks[chunks.len() - 1].extent }
        })
    }

    pub fn has(&self, contig: ContigId) -> bool {
        !self.chunks_on(contig).is_empty()
    }

    /// Visits the intervals that overlap `area`, in order and in batches.
    pub fn for_each_batch(
        &self,
        scratch: &Scratch,
        contig: ContigId,
        area: Range<u32>,
        mut visit: impl FnMut(&mut [Interval]),
    ) -> Result<()> {
        let mut intervals = Vec::new();
        let starts_in_time = |chunk: &&Chunk| chunk.bucket().1 * BUCKET_BASES < area.end;
        for chunk in self.chunks_on(contig).iter().take_while(starts_in_time) {
            if chunk.extent.reach > area.start {
                intervals.clear();
                chunk.append_to(scratch, &mut intervals)?;
                intervals.retain(|interval| interval.start < area.end && interval.end > area.start);
                visit(&mut intervals);
            }
        }
        Ok(())
    }

    fn chunks_on(&self, contig: ContigId) -> &[Chunk] {
        let rest = &self.chunks[self.chunks.partition_point(|chunk| chunk.extent.contig < contig)..];
        &rest[..rest.partition_point(|chunk| chunk.extent.contig == contig)]
    }
}
