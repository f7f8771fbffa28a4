//! SAM records. They go through the shared line reader, so errors carry line numbers.

use std::ops::Range;
use std::path::Path;

use epiloom_genome::{Contig, Genome, MAX_CONTIGS, OneBased};
use epiloom_io::{Error, Line, LineReader, Result, parse_integer};
use noodles::sam::alignment::record::Flags;
use noodles::sam::record::Cigar;

use super::record::{Alignment, follow};

/// Those that every read has.
const FIELDS: usize = 11;

pub(super) struct Records {
    lines: LineReader,
    genome: Genome,
    /// The line that ended the header, with its number.
    first: Option<(u64, Vec<u8>)>,
}

pub(super) fn open(path: &Path) -> Result<(Vec<Contig>, Records)> {
    let genome_of = |contigs: &[Contig]| {
        Genome::new(contigs.to_vec()).map_err(|error| Error::file(path, error.to_string()))
    };
    let mut lines = LineReader::open(path)?;
    let mut contigs = Vec::new();
    let mut first = None;
    while contigs.len() <= MAX_CONTIGS
        && let Some(line) = lines.next_raw_line()?
    {
        if line.bytes().starts_with(b"@SQ") {
            contigs.push(parse_contig(line)?);
        } else if !line.bytes().starts_with(b"@") && may_be_read(line) {
            parse_record(line, &genome_of(&contigs)?, &mut Vec::new())?;
            first = Some((line.number(), line.bytes().to_vec()));
            break;
        }
    }
    let genome = genome_of(&contigs)?;
    Ok((contigs, Records { lines, genome, first }))
}

impl Records {
    pub fn for_each(mut self, mut visit: impl FnMut(Alignment) -> Result<()>) -> Result<()> {
        let mut introns = Vec::new();
        if let Some((number, bytes)) = &self.first {
            visit(parse_record(Line::new(self.lines.path(), *number, bytes), &self.genome, &mut introns)?)?;
        }
        while let Some(line) = self.lines.next_raw_line()? {
            if may_be_read(line) {
                visit(parse_record(line, &self.genome, &mut introns)?)?;
            }
        }
        Ok(())
    }
}

/// The name of a read may start with `#`, so only a line that is too short for one is a comment.
fn may_be_read(line: Line) -> bool {
    line.holds_data() || line.bytes().split(|&byte| byte == b'\t').count() >= FIELDS
}

fn parse_contig(line: Line) -> Result<Contig> {
    let tag = |tag: &[u8]| line.fields().find_map(|field| field.strip_prefix(tag));
    match (tag(b"SN:"), tag(b"LN:").and_then(parse_integer)) {
        (Some(name), Some(length)) => Ok(Contig { name: String::from_utf8_lossy(name).into_owned(), length }),
        _ => Err(line.unexpected("an @SQ line with a name (SN:) and a length (LN:)", line.bytes())),
    }
}

fn parse_record<'a>(line: Line, genome: &Genome, introns: &'a mut Vec<Range<u64>>) -> Result<Alignment<'a>> {
    let mut fields = line.fields();
    fields.bytes("a read name")?;
    let flags = fields.parse("SAM flags", |field| u16::try_from(parse_integer(field)?).ok())?;
    let contig = fields.parse("a contig of the header's @SQ lines", |field| match field {
        b"*" => Some(None),
        name => genome.find_exact(str::from_utf8(name).ok()?).map(Some),
    })?;
    let start = OneBased::new(fields.integer("a position")?).map_or(0, OneBased::zero_based);
    let mapping_quality =
        fields.parse("a mapping quality", |field| u8::try_from(parse_integer(field)?).ok())?;
    let end = fields.parse("a CIGAR string", |field| {
        let cigar = Cigar::new(if field == b"*" { b"" } else { field });
        let operations = cigar.iter().map(|operation| {
            let operation = operation.ok().filter(|operation| operation.len() <= u32::MAX as usize);
            operation.ok_or_else(|| std::io::ErrorKind::InvalidData.into())
        });
        follow(start, operations, introns).ok()
    })?;
    fields.bytes("the mate's contig")?;
    let mate_start = OneBased::new(fields.integer("the mate's position")?).map_or(0, OneBased::zero_based);
    let length: i32 = fields.parse("a template length", |field| str::from_utf8(field).ok()?.parse().ok())?;
    let bases = fields.bytes("a sequence")?;
    // The last required field: where it is cut short, so was the file.
    fields.parse("one quality for each base", |field| {
        // Here a quotation mark is a quality like any other.
        let with_quotes = || line.bytes().split(|&byte| byte == b'\t').nth(FIELDS - 1).map(<[u8]>::len);
        (field == b"*" || field.len() == bases.len() || with_quotes() == Some(bases.len())).then_some(())
    })?;
    let flags = Flags::from(flags);
    Ok(Alignment {
        contig,
        start,
        end,
        introns,
        flags,
        mapping_quality,
        mate_start,
        template_length: length.into(),
    })
}
