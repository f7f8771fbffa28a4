//! Reads the fragments of single cells, all groups in one pass.

use std::collections::HashMap;
use std::path::Path;

use epiloom_genome::{BedRecord, Strand};
use epiloom_io::{Error, LineReader, Result, Scratch};
use foldhash::fast::RandomState;

use super::contigs::ContigCache;
use super::reads::Sieve;
use super::records::{ColumnCount, interval};
use super::spill::{BUFFERED_INTERVALS, Equals, Spill, SpillWriter};
use crate::formats::groups::Groups;

/// The intervals that a group buffers however many groups there are, so that they are not written one by one.
const LEAST_BUFFERED: usize = 256;

/// The fragments of each of `groups`, or else of all cells together. Each group gets a copy of `sieve`.
pub(super) fn load(
    path: &Path,
    groups: Option<&Groups>,
    sieve: Sieve,
    (contigs, scratch): (&ContigCache, &Scratch),
) -> Result<Vec<(Spill, Sieve)>> {
    let cells = groups.iter().flat_map(|groups| &groups.cells);
    let group_of: HashMap<&[u8], usize, RandomState> =
        cells.map(|(barcode, group)| (barcode.as_bytes(), *group)).collect();
    let n_groups = groups.map_or(1, |groups| groups.names.len());
    let writer =
        || SpillWriter::new(scratch, Equals::Count, LEAST_BUFFERED.max(BUFFERED_INTERVALS / n_groups));
    let mut parts = Vec::from_iter((0..n_groups).map(|_| (writer(), Sieve { has_barcodes: true, ..sieve })));
    let (mut columns, mut stranger) = (ColumnCount::default(), None);
    LineReader::open(path)?.next_row()?.map(|first| columns.check(first)).transpose()?;
    let parse = |mut lines: LineReader| {
        let (mut columns, mut contigs, mut fragments, mut stranger) =
            (columns, contigs.fork(), Vec::new(), None);
        while let Some(line) = lines.next_row()? {
            columns.check(line)?;
            let mut record = BedRecord::parse(line)?;
            let barcode = record.rest.bytes("a barcode")?;
            let Some(&group) = groups.map_or(Some(&0), |_| group_of.get(barcode)) else {
                stranger.get_or_insert_with(|| String::from_utf8_lossy(barcode).into_owned());
                continue;
            };
            let contig = interval(&record, 1.0).and_then(|_| contigs.id(record.contig))?;
            fragments.push((group, contig, record.start..record.end));
        }
        Ok((fragments, stranger))
    };
    LineReader::open(path)?.in_blocks(parse, |(fragments, own_stranger)| {
        stranger = stranger.take().or(own_stranger);
        fragments.into_iter().try_for_each(|(group, contig, bases)| {
            let (spill, sieve) = &mut parts[group];
            // Newer files give the strand of the first read, but the row is still the whole fragment.
            spill.push(contig, sieve.cover(bases, &[], Strand::Unknown)[0])
        })
    })?;
    if let Some((groups, stranger)) = groups.zip(stranger)
        && parts.iter().all(|(_, sieve)| sieve.tally.passed == 0)
    {
        let listed = groups.list_barcodes();
        let problem = format!(
            "none of its barcodes is in --groups: it has {stranger:.60}; the table has {listed:.120}"
        );
        return Err(Error::file(path, problem));
    }
    parts.into_iter().map(|(spill, sieve)| Ok((spill.finish()?, sieve))).collect()
}
