//! The enrichment of each state at fixed distances from anchors.

use std::path::Path;

use epiloom_eval::{Anchor, Background};
use epiloom_genome::{Genome, Region, Sites, Strand};
use epiloom_io::{Line, LineReader};

use super::{Segmentation, States};
use crate::console::Console;
use crate::files::folders::name_of;
use crate::files::intervals::{Columns, ContigFinder};
use crate::report::Table;
use crate::{Error, Result};

/// The columns on each side of the anchor unless the user says otherwise.
pub const DEFAULT_STEPS: u16 = 10;

/// How anchors are read, and where states are counted around them.
pub struct Neighborhood {
    /// The chromosome and position, then the strand and the signal if they are used.
    pub columns: Option<Columns>,
    pub stranded: bool,
    pub weighted: bool,
    /// Taken from each position to count it from 0.
    pub origin: i32,
    pub left: u16,
    pub right: u16,
    /// The bases between columns; the bin size if not given.
    pub spacing: Option<u32>,
}

impl Neighborhood {
    pub const PLAIN: Self = Self {
        columns: None,
        stranded: true,
        weighted: false,
        origin: 0,
        left: DEFAULT_STEPS,
        right: DEFAULT_STEPS,
        spacing: None,
    };

    pub fn table(
        &self,
        segmentation: &Segmentation,
        path: &Path,
        title: &str,
        console: &mut Console,
    ) -> Result<Table> {
        let spacing = self.spacing.map_or(segmentation.bin as i64, i64::from);
        let mut anchors = self.read(path, segmentation.genome())?;
        // ChromHMM fills a minus-strand anchor's columns from the far end, which moves them unless -l is -r.
        let shift = (i64::from(self.right) - i64::from(self.left)) * spacing;
        for anchor in &mut anchors {
            anchor.strand = if self.stranded { anchor.strand } else { Strand::Unknown };
            anchor.position +=
                if anchor.strand == Strand::Reverse { shift } else { 0 } - i64::from(self.origin);
        }
        if shift != 0 && anchors.iter().any(|anchor| anchor.strand == Strand::Reverse) {
            console.warn(format!(
                "as in ChromHMM, unequal -l and -r move the columns of minus-strand anchors by {} bases; \
                 make them equal to avoid that",
                shift.abs()
            ));
        }
        let offsets: Vec<i64> =
            (-i64::from(self.left)..=self.right.into()).map(|step| step * spacing).collect();
        let overhang = segmentation.bin - 1;
        let enrichments = match &segmentation.states {
            States::Segments(annotation) => {
                Background::of(annotation).neighbourhood(&anchors, &offsets, overhang)
            }
            States::ByBin(rows) => {
                let base = |anchor: &Anchor, offset: i64| {
                    let start = anchor.base_at(offset, overhang)?;
                    Some((Region { contig: anchor.contig, start, end: start + 1 }, anchor.weight))
                };
                let bases =
                    |&offset: &i64| anchors.iter().filter_map(|anchor| base(anchor, offset)).collect();
                let measured = rows.measure(offsets.iter().map(bases).collect(), segmentation.bin)?;
                for (name, _) in
                    rows.files[0].header.marks.iter().zip(measured.bases).filter(|(_, sum)| *sum == 0.0)
                {
                    console.warn(format!("{name} is 0 everywhere, so its row is NaN"));
                }
                measured.found
            }
        };
        if enrichments.iter().all(Option::is_none) {
            let which = if self.weighted { " with a signal" } else { "" };
            let problem =
                format!("none of its anchors{which} lies near a segment; are they from another assembly?");
            return Err(Error::file(path, problem));
        }
        let undefined = || vec![f64::NAN; segmentation.listing.states.len()];
        let columns = offsets.iter().zip(enrichments).map(|(offset, enrichment)| {
            (offset.to_string(), enrichment.map_or_else(undefined, |enrichment| enrichment.folds))
        });
        Ok(segmentation.table(title, columns.collect()))
    }

    fn read(&self, path: &Path, genome: &Genome) -> Result<Vec<Anchor>> {
        let mut lines = LineReader::open(path)?;
        let mut finder = ContigFinder::new(genome);
        let columns = self.columns.clone().unwrap_or(Columns::leading(4));
        let mut anchors = Vec::new();
        let mut is_first = true;
        while let Some(line) = lines.next_row()? {
            if std::mem::take(&mut is_first) && !self.fits(line, path) {
                return read_annotation(path, genome);
            }
            let contig = finder.find(columns.at(0, line).text("a chromosome name")?);
            let position = columns.at(1, line).integer("a position")? as i64;
            let mut strand = Strand::Unknown;
            if self.stranded {
                strand = columns.at(2, line).parse("a strand (+, - or .)", Strand::parse)?;
            }
            let mut weight = 1.0;
            if self.weighted {
                weight = super::next_weight(&mut columns.at(2 + usize::from(self.stranded), line), line)?;
            }
            anchors.extend(contig.map(|contig| Anchor { contig, position, strand, weight }));
        }
        finder.finish(path)?;
        if self.weighted {
            let column = columns.number(2 + usize::from(self.stranded));
            super::require_signal(anchors.iter().map(|anchor| anchor.weight), column, path)?;
        }
        Ok(anchors)
    }

    /// Whether a file that starts with this row is to be read by columns, as ChromHMM would.
    fn fits(&self, line: Line<'_>, path: &Path) -> bool {
        let mut fields = line.fields();
        fields.next();
        let is_anchor =
            fields.integer("").is_ok() && (!self.stranded || fields.next().and_then(Strand::parse).is_some());
        self.columns.is_some() || self.weighted || is_anchor && !name_of(path).contains(".ctss")
    }
}

/// The start sites of a BED, GTF, GFF3 or CTSS file.
fn read_annotation(path: &Path, genome: &Genome) -> Result<Vec<Anchor>> {
    let sites = Sites::read(path)?;
    let contigs = sites.contigs_in(genome)?;
    let anchors = sites.sites().iter().filter_map(|site| {
        let contig = contigs[site.chromosome]?;
        Some(Anchor { contig, position: site.position as i64, strand: site.strand, weight: 1.0 })
    });
    Ok(anchors.collect())
}
