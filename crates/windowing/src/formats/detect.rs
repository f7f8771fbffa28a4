//! Tells what a file is: by its content where that is certain, else by its name.

use std::path::Path;

use epiloom_chromatin::Mark;
use epiloom_genome::BedRecord;
use epiloom_io::{Error, Line, LineReader, Result, read_head};

use super::alignment::{BAM_MAGIC, CRAM_MAGIC};
use super::bbi::{BIGBED_MAGIC, BIGWIG_MAGIC, has_magic};
use super::name::FileName;
use super::peaks::PeakColumns;
use super::rows::{Container, Hints, Rows};
use super::wig;
use crate::{Store, TrackKind};

/// What a file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub(crate) enum Format {
    /// BAM, SAM or CRAM.
    Alignments,
    BigWig(Values),
    Wig(Values),
    Bed(Container, Rows),
    /// What a peak caller writes when it finds nothing.
    NoRows,
    Binarized,
    /// ChromHMM's `_signal.txt`.
    SignalMatrix,
    Sheet,
}

/// What the values of a wig or bigWig file are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub(crate) enum Values {
    Coverage,
    /// Methylation, as a share or a percentage.
    Shares,
}

impl Values {
    fn of(hints: Hints) -> Self {
        let is_methylation =
            hints.kind.map_or(hints.is_named_as_methylation, |kind| kind == TrackKind::Methylation);
        if is_methylation { Self::Shares } else { Self::Coverage }
    }
}

impl Format {
    pub fn has_barcodes(self) -> bool {
        matches!(self, Self::Bed(_, Rows::Cells))
    }

    /// The kind of its tracks, if it has any.
    pub fn kind(self) -> Option<TrackKind> {
        match self {
            Self::Alignments => Some(TrackKind::Reads),
            Self::BigWig(Values::Shares) | Self::Wig(Values::Shares) => Some(TrackKind::Methylation),
            Self::BigWig(_) | Self::Wig(_) | Self::SignalMatrix => Some(TrackKind::Coverage),
            Self::Bed(_, rows) => Some(rows.kind()),
            Self::Binarized => Some(TrackKind::Binary),
            Self::NoRows | Self::Sheet => None,
        }
    }
}

/// Finds a file's format. A kind in the `hints` overrules its name and the look of its rows.
pub(crate) fn detect(path: &Path, mut hints: Hints) -> Result<Format> {
    let metadata = path.metadata().map_err(Error::at(path))?;
    if !metadata.is_file() {
        return Err(Error::file(
            path,
            "expected a file that can be read more than once, found a folder or a pipe",
        ));
    }
    let name = FileName::of(path);
    hints.is_named_as_methylation |= Mark::recognise(&name.stem).is_some_and(|mark| mark.is_methylation());
    let may_be_peaks = name.extension == "bed" || name.extension.ends_with("peak");
    if metadata.len() == 0 && hints.kind.map_or(may_be_peaks, |kind| kind == TrackKind::Peaks) {
        return Ok(Format::NoRows);
    }
    let head = read_head(path)?;
    let format = match &*name.extension {
        _ if head == BAM_MAGIC || head == CRAM_MAGIC => Format::Alignments,
        _ if has_magic(&head, BIGWIG_MAGIC) => Format::BigWig(Values::of(hints)),
        _ if has_magic(&head, BIGBED_MAGIC) => detect_rows(path, &name, Container::BigBed, hints)?,
        _ if Store::is_store(path) => {
            return Err(Error::file(
                path,
                "it is a window store, which cannot be mixed with tracks or binned again",
            ));
        }
        extension @ ("bam" | "cram" | "bw" | "bigwig" | "bb" | "bigbed" | "bignarrowpeak") => {
            return Err(Error::file(
                path,
                format!("it is named .{extension}, but its content is not in that format"),
            ));
        }
        "sam" => Format::Alignments,
        "wig" | "wiggle" => Format::Wig(Values::of(hints)),
        _ if name.is_matrix("_binary") => Format::Binarized,
        _ if name.is_matrix("_signal") => Format::SignalMatrix,
        _ if let Some(columns) = PeakColumns::from_header(path)? => {
            Format::Bed(Container::Text, Rows::Peaks(columns))
        }
        _ if name.is_track() && !name.is_fragments() => detect_rows(path, &name, Container::Text, hints)?,
        _ => detect_text(path, &name, hints)?,
    };
    match (hints.kind, format.kind()) {
        (Some(stated), Some(own)) if stated != own => {
            Err(Error::file(path, format!("its kind is given as {stated}, but its format holds only {own}")))
        }
        _ => Ok(format),
    }
}

fn detect_text(path: &Path, name: &FileName, hints: Hints) -> Result<Format> {
    let mut lines = LineReader::open(path)?;
    let Some(line) = lines.next_row()? else { return Ok(Format::NoRows) };
    if wig::is_declaration(line) {
        return Ok(Format::Wig(Values::of(hints)));
    }
    // A fragments file whose first row is faulty must not be refused as a sample sheet.
    let has_position = line.fields().nth(1).is_some_and(|cell| cell.first().is_some_and(u8::is_ascii_digit));
    if BedRecord::parse(line).is_ok() || name.is_fragments() && has_position {
        return detect_rows(path, name, Container::Text, hints);
    }
    if [b"@HD", b"@SQ"].iter().any(|tag| line.bytes().starts_with(*tag)) {
        return Ok(Format::Alignments);
    }
    let is_calls = |line: Line| line.fields().all(|field| matches!(field, [b'0'..=b'2']));
    let is_binarized = line.fields().count() == 2
        && lines.next_line()?.is_some()
        && lines.next_line()?.is_some_and(is_calls);
    Ok(if is_binarized { Format::Binarized } else { Format::Sheet })
}

fn detect_rows(path: &Path, name: &FileName, container: Container, hints: Hints) -> Result<Format> {
    let named = match &*name.extension {
        "bedgraph" | "bdg" | "bg" => Some(Rows::Coverage),
        "narrowpeak" | "broadpeak" | "regionpeak" => Some(Rows::Peaks(PeakColumns::ENCODE)),
        "tagalign" => Some(Rows::Reads),
        _ => None,
    };
    let is_named_as_peaks = name.mentions(&["peak", "peaks", "summits", "domains", "islands"]);
    // A bedGraph or a `.cov` of methylation may be in bins, whereas long rows of a BED file are regions.
    let is_stated = name.extension == "bedmethyl"
        || hints.is_named_as_methylation && (named.is_some() || name.extension == "cov");
    let may_be_methylation = match hints.kind {
        Some(kind) => kind == TrackKind::Methylation,
        None => !is_named_as_peaks && named.is_none_or(|rows| rows == Rows::Coverage),
    };
    let of_methylation = Hints { kind: hints.kind.or(is_stated.then_some(TrackKind::Methylation)), ..hints };
    if may_be_methylation && let Some(rows) = Rows::of_methylation(path, container, of_methylation)? {
        return Ok(Format::Bed(container, rows));
    }
    if let Some(rows) = named.filter(|rows| hints.kind.is_none_or(|kind| kind == rows.kind())) {
        let is_empty = rows.kind() == TrackKind::Peaks
            && container == Container::Text
            && LineReader::open(path)?.next_row()?.is_none();
        return Ok(if is_empty { Format::NoRows } else { Format::Bed(container, rows) });
    }
    let kind = hints.kind.or(match &*name.extension {
        "gappedpeak" => Some(TrackKind::Peaks),
        "bedpe" => Some(TrackKind::Reads),
        _ if name.is_fragments() => Some(TrackKind::Reads),
        _ => None,
    });
    let is_named_as_fragments = name.is_fragments();
    let rows =
        Rows::detect(path, container, Hints { kind, is_named_as_peaks, is_named_as_fragments, ..hints })?;
    // Only text is read cell by cell.
    let rows = rows
        .map(|rows| if (container, rows) == (Container::BigBed, Rows::Cells) { Rows::Reads } else { rows });
    Ok(rows.map_or(Format::NoRows, |rows| Format::Bed(container, rows)))
}
