//! UCSC's gene tables, and the annotations that are made from them.

use std::collections::HashSet;
use std::io::{self, Write};
use std::path::Path;

use epiloom_genome::Names;
use epiloom_io::{Fields, Line, LineReader, parse_integer};

use crate::console::Console;
use crate::{Error, Result};

/// How a table's columns are laid out.
#[derive(Clone, Copy, PartialEq)]
pub enum GeneFormat {
    /// genePred, after a column of bins.
    Binned,
    Plain,
    BigGenePred,
}

/// Bases of one chromosome, from 0 and without the end.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Span {
    pub chromosome: u32,
    pub start: u32,
    pub end: u32,
}

/// The transcripts of a table, in its order.
#[derive(Default)]
pub struct GeneTable {
    pub chromosomes: Vec<String>,
    /// Each with whether it is on the minus strand.
    pub transcripts: Vec<(Span, bool)>,
    pub exons: Vec<Span>,
}

impl GeneTable {
    pub fn read(path: &Path, format: GeneFormat, has_header: bool, console: &mut Console) -> Result<Self> {
        let mut lines = LineReader::open(path)?;
        if has_header
            && let Some(line) = lines.next_raw_line()?
            && Self::default().add(line, format, &mut Names::default()).is_ok()
        {
            console.warn(format!(
                "{}: as in ChromHMM, line 1 is skipped as a header, but it is a gene; add -noheader to keep it",
                path.display()
            ));
        }
        let (mut table, mut names) = (Self::default(), Names::default());
        let parse = |mut lines: LineReader| {
            let (mut block, mut names) = (Self::default(), Names::default());
            while let Some(line) = lines.next_line()? {
                block.add(line, format, &mut names)?;
            }
            Ok((block, names.into_vec()))
        };
        let read = lines.in_blocks(parse, |(block, own): (Self, Vec<String>)| {
            let numbers: Vec<u32> = own.iter().map(|name| names.number(name) as u32).collect();
            let renumbered = |span: Span| Span { chromosome: numbers[span.chromosome as usize], ..span };
            table
                .transcripts
                .extend(block.transcripts.iter().map(|&(span, minus)| (renumbered(span), minus)));
            table.exons.extend(block.exons.into_iter().map(renumbered));
            Ok(())
        });
        let advice =
            "genePred after a column of bins is read, unless -nobin or -biggenepred names another format";
        read.map_err(|error| match error {
            epiloom_io::Error::Syntax { .. } => Error::Usage(format!("{error}; {advice}")),
            _ => error.into(),
        })?;
        if table.transcripts.is_empty() {
            return Err(Error::file(path, "it lists no gene"));
        }
        Ok(Self { chromosomes: names.into_vec(), ..table })
    }

    fn add(&mut self, line: Line<'_>, format: GeneFormat, names: &mut Names) -> epiloom_io::Result<()> {
        let mut fields = line.fields();
        let skip = |fields: &mut Fields<'_>, count: usize| fields.take(count).for_each(drop);
        let position = |fields: &mut Fields<'_>, what: &str| fields.parse(what, parse_position);
        let strand = |fields: &mut Fields<'_>| {
            fields.parse("a strand (+ or -)", |field| matches!(field, b"+" | b"-").then_some(field == b"-"))
        };
        let is_big = format == GeneFormat::BigGenePred;
        skip(&mut fields, usize::from(!is_big) + usize::from(format == GeneFormat::Binned));
        let chromosome = names.number(fields.text("a chromosome name")?) as u32;
        let early_strand = (!is_big).then(|| strand(&mut fields)).transpose()?;
        let (start, end) =
            (position(&mut fields, "a start position")?, position(&mut fields, "an end position")?);
        skip(&mut fields, 2);
        let is_minus =
            early_strand.map_or_else(|| strand(&mut fields).inspect(|_| skip(&mut fields, 3)), Ok)?;
        if end <= start {
            return Err(line.error(format!("an end after {start}, the start"), end.to_string()));
        }
        let count = fields.integer("the number of exons")?;
        let lists = [fields.bytes("a list of the exons")?, fields.bytes("a second list of the exons")?];
        let [mut firsts, mut seconds] = lists.map(|list| {
            list.strip_suffix(b",").unwrap_or(list).split(|&byte| byte == b',').map(parse_position)
        });
        for _ in 0..count {
            let exon =
                firsts.next().flatten().zip(seconds.next().flatten()).and_then(
                    |(first, second)| match is_big {
                        true => start
                            .checked_add(second)
                            .and_then(|start| Some((start, start.checked_add(first)?))),
                        false => (first <= second).then_some((first, second)),
                    },
                );
            let (start, end) = exon
                .ok_or_else(|| line.unexpected(format!("the places of {count} exons"), &lists.join(&b' ')))?;
            self.exons.push(Span { chromosome, start, end });
        }
        self.transcripts.push((Span { chromosome, start, end }, is_minus));
        Ok(())
    }

    /// The first base of each transcript, or the last, with its strand.
    pub fn ends(&self, is_last: bool) -> impl Iterator<Item = (Span, bool)> {
        self.transcripts.iter().map(move |&(span, is_minus)| {
            let start = if is_minus == is_last { span.start } else { span.end - 1 };
            (Span { start, end: start + 1, ..span }, is_minus)
        })
    }

    pub fn write_intervals(
        &self,
        mut spans: impl Iterator<Item = Span>,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let (mut row, mut digits) = (Vec::new(), itoa::Buffer::new());
        spans.try_for_each(|Span { chromosome, start, end }| {
            row.clear();
            row.extend_from_slice(self.chromosomes[chromosome as usize].as_bytes());
            for position in [start, end] {
                row.push(b'\t');
                row.extend_from_slice(digits.format(position).as_bytes());
            }
            row.push(b'\n');
            out.write_all(&row)
        })
    }

    pub fn write_anchors(
        &self,
        mut sites: impl Iterator<Item = (Span, bool)>,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        sites.try_for_each(|(Span { chromosome, start, .. }, is_minus)| {
            writeln!(
                out,
                "{}\t{start}\t{}",
                self.chromosomes[chromosome as usize],
                if is_minus { '-' } else { '+' }
            )
        })
    }
}

/// Leaves out each item that has come before.
pub fn distinct<T: Copy + Eq + std::hash::Hash>(items: impl Iterator<Item = T>) -> impl Iterator<Item = T> {
    let mut seen = HashSet::with_hasher(foldhash::fast::FixedState::default());
    items.filter(move |&item| seen.insert(item))
}

fn parse_position(field: &[u8]) -> Option<u32> {
    parse_integer(field)?.try_into().ok()
}
