//! Reads the rows of a BED-like file: text on every thread, and bigBed on one.

use std::ops::ControlFlow;
use std::path::Path;

use epiloom_genome::BedRecord;
use epiloom_io::{Line, LineReader, Result, Scratch};

use super::contigs::{ContigCache, ContigId};
use super::interval::Interval;
use super::reads::Sieve;
use super::records::{ColumnCount, interval};
use super::spill::{BUFFERED_INTERVALS, Equals, Spill, SpillWriter};
use crate::TrackKind;
use crate::formats::methylation::cytosine_start;
use crate::formats::rows::{Container, Rows, introns};

/// What some consecutive rows hold.
struct Block<'a> {
    rows: Rows,
    columns: ColumnCount,
    contigs: ContigCache<'a>,
    sieve: Sieve,
    intervals: Vec<(ContigId, Interval)>,
}

pub(super) fn load(
    (path, container, rows): (&Path, Container, Rows),
    sieve: &mut Sieve,
    (contigs, scratch): (&ContigCache, &Scratch),
) -> Result<Spill> {
    let equals = if rows.kind() == TrackKind::Reads { Equals::Count } else { Equals::Keep };
    let (mut spill, unused) = (SpillWriter::new(scratch, equals, BUFFERED_INTERVALS), *sieve);
    let block =
        |columns| Block { rows, columns, contigs: contigs.fork(), sieve: unused, intervals: Vec::new() };
    let mut first = block(ColumnCount::default());
    if container == Container::BigBed {
        container.for_each_row(path, |line| {
            first.add(line)?;
            first.intervals.drain(..).try_for_each(|(contig, interval)| spill.push(contig, interval))?;
            Ok(ControlFlow::Continue(()))
        })?;
        *sieve = first.sieve;
        return spill.finish();
    }
    // Every block is held to the columns of the file's first record.
    container.for_each_row(path, |line| {
        first.add(line)?;
        let is_found = first.columns.is_known() || !first.intervals.is_empty();
        Ok(if is_found { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    })?;
    let parse = |mut lines: LineReader| {
        let mut block = block(first.columns);
        while let Some(line) = lines.next_row()? {
            block.add(line)?;
        }
        Ok((block.intervals, block.sieve.tally))
    };
    LineReader::open(path)?.in_blocks(parse, |(intervals, tally)| {
        sieve.tally.add(tally);
        intervals.into_iter().try_for_each(|(contig, interval)| spill.push(contig, interval))
    })?;
    spill.finish()
}

impl Block<'_> {
    #[inline]
    fn add(&mut self, line: Line) -> Result<()> {
        let Self { rows, columns, contigs, sieve, intervals } = self;
        match *rows {
            Rows::Calls(layout) => {
                let record = BedRecord::parse(line)?;
                if let Some(calls) = layout.parse(&record)? {
                    let site = BedRecord { start: cytosine_start(&record), ..record };
                    intervals.push((contigs.id(site.contig)?, interval(&site, calls.to_value().into())?));
                }
            }
            Rows::Coverage | Rows::Shares => {
                let mut record = BedRecord::parse(line)?;
                let value = record.rest.ratio("a value")?;
                if *rows == Rows::Shares {
                    record.start = cytosine_start(&record);
                }
                intervals.push((contigs.id(record.contig)?, interval(&record, value)?));
            }
            Rows::Peaks(layout) => {
                if let Some((record, signal)) = layout.parse(line)? {
                    // HOMER leaves the last cells of some rows empty.
                    if !layout.starts_with_name {
                        columns.check(line)?;
                    }
                    intervals.push((contigs.id(record.contig)?, interval(&record, signal)?));
                }
            }
            Rows::Reads | Rows::Cells => {
                let record = BedRecord::parse(line)?;
                let introns = if columns.check(line)? == 12 { introns(&record) } else { Vec::new() };
                let contig = interval(&record, 1.0).and_then(|_| contigs.id(record.contig))?;
                let covered = sieve.cover(record.start..record.end, &introns, record.strand());
                intervals.extend(covered.iter().map(|&interval| (contig, interval)));
            }
            Rows::Pairs => {
                if let Some((contig, covered)) = columns.check(line).and_then(|_| sieve.mates(line))? {
                    let contig = contigs.id(contig)?;
                    intervals.extend(covered.iter().map(|&interval| (contig, interval)));
                }
            }
        }
        Ok(())
    }
}
