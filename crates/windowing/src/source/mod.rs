//! Turns each input into a [`Source`]: sorted intervals that can be asked for by position.
//!
//! bigWig files are that already. Every other format is read once, in whatever order it comes, into a
//! scratch file, so that binning sees one kind of thing and memory never holds a whole track.

mod bed;
mod cells;
mod contigs;
mod cuts;
mod duplicates;
mod interval;
mod lengths;
mod load;
mod peaks;
mod reads;
mod records;
mod spacing;
mod spill;
mod spread;
mod survey;
mod tally;

use std::ops::{ControlFlow, Range};

use epiloom_io::Result;
use spill::Spill;

use crate::formats::bbi::{BbiFile, Chromosome};
use crate::{Methylation, ReadCounts, TrackKind};

pub(crate) use contigs::{ContigId, ContigTable};
pub(crate) use epiloom_io::Scratch;
pub(crate) use interval::{Extent, Interval, LONG_GAP};
pub(crate) use load::Loader;
pub(crate) use spread::{Spread, cut_short, voids};

/// How deeply a source was sequenced.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Depth {
    /// The mean value of a base, long gaps and organelles aside.
    pub mean: f64,
    /// The mean length of a fragment, for reads.
    pub fragment_bases: f64,
    /// The bases that reads lie among: from the first to the last, less long gaps.
    pub span: u64,
    /// The bases at which it is not zero, organelles aside.
    pub covered: u64,
    /// Its mean value on those.
    pub height: f64,
}

/// What the stored values stand for.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Meaning {
    Calls,
    /// Unless `scored`, every peak has the value 1.
    Peaks {
        scored: bool,
    },
    Coverage {
        minus_one_is_missing: bool,
        /// For a log ratio with minus infinity, what that is read as: the logarithm of a pseudocount.
        floor: f32,
    },
    Reads {
        drop_duplicates: bool,
    },
    /// Methylation with its calls, as [`Methylation::to_value`] gives it.
    MethylationCalls,
    /// Methylation alone, where `whole` stands for all. Each value counts as one call.
    MethylationShares {
        whole: f32,
    },
}

impl Meaning {
    /// Coverage before its survey.
    const COVERAGE: Self = Self::Coverage { minus_one_is_missing: false, floor: f32::NAN };
    /// Shares of methylation before their survey.
    const SHARES: Self = Self::MethylationShares { whole: 1.0 };
    /// Reads before their survey.
    const READS: Self = Self::Reads { drop_duplicates: false };
}

enum Intervals {
    Spilled(Spill),
    /// With the chromosomes that hold data, by contig number.
    BigWig(Box<BbiFile>, Box<[(ContigId, Chromosome)]>),
}

/// One file's signal, one mark of a cell's binarized files, or one group of a file's single cells.
pub(crate) struct Source {
    /// The file, for messages.
    pub label: String,
    /// Whether it came as one row a window, so that its length says what window size it was made for.
    pub is_windowed: bool,
    /// Known for reads and controls.
    pub depth: Depth,
    pub spread: Spread,
    pub reads: Option<ReadCounts>,
    meaning: Meaning,
    intervals: Intervals,
    /// For reads, how they were filtered.
    sieve: reads::Sieve,
}

impl Source {
    /// A source that has not been surveyed yet.
    fn new(label: String, meaning: Meaning, intervals: Intervals, sieve: reads::Sieve) -> Self {
        let (depth, spread) = Default::default();
        Self { label, is_windowed: false, depth, spread, reads: None, meaning, intervals, sieve }
    }

    pub fn kind(&self) -> TrackKind {
        match self.meaning {
            Meaning::Calls => TrackKind::Binary,
            Meaning::Peaks { .. } => TrackKind::Peaks,
            Meaning::Coverage { .. } => TrackKind::Coverage,
            Meaning::Reads { .. } => TrackKind::Reads,
            Meaning::MethylationCalls | Meaning::MethylationShares { .. } => TrackKind::Methylation,
        }
    }

    /// The contigs that hold data, by number. A bigWig file's header vouches for its positions, so those
    /// are given as 0.
    pub fn extents(&self) -> Vec<Extent> {
        match &self.intervals {
            Intervals::Spilled(spill) => spill.extents().collect(),
            Intervals::BigWig(_, chromosomes) => {
                chromosomes.iter().map(|&(contig, _)| Extent { contig, last_start: 0, reach: 0 }).collect()
            }
        }
    }

    /// Whether it holds any record on the contig.
    pub fn has(&self, contig: ContigId) -> bool {
        match &self.intervals {
            Intervals::Spilled(spill) => spill.has(contig),
            Intervals::BigWig(_, chromosomes) => find(chromosomes, contig).is_some(),
        }
    }

    /// Visits the intervals that overlap `area`, by start and in batches. Only those of reads overlap each
    /// other, and their values are counts.
    pub fn for_each_batch(
        &self,
        scratch: &Scratch,
        contig: ContigId,
        area: Range<u32>,
        mut visit: impl FnMut(&[Interval]),
    ) -> Result<()> {
        let (mut peaks, mut cuts) = (Vec::new(), cuts::CutSites::within(area.clone()));
        self.for_each_stored_batch(scratch, contig, area, |batch| {
            self.interpret(batch);
            match self.meaning {
                Meaning::Peaks { .. } => peaks.extend_from_slice(batch),
                Meaning::Reads { .. } if self.sieve.seeks_cuts => cuts.add(batch, &mut visit),
                _ => visit(batch),
            }
        })?;
        visit(&peaks::upper_envelope(&peaks));
        visit(&cuts.finish());
        Ok(())
    }

    /// Turns stored values into what they stand for.
    fn interpret(&self, batch: &mut [Interval]) {
        let mut convert = |convert: &dyn Fn(f32) -> f32| {
            batch.iter_mut().for_each(|interval| interval.value = convert(interval.value));
        };
        match self.meaning {
            Meaning::Calls | Meaning::Peaks { scored: true } | Meaning::MethylationCalls => {}
            Meaning::MethylationShares { whole } => {
                convert(&|value| Methylation { share: value / whole, calls: 1.0 }.to_value())
            }
            Meaning::Coverage { minus_one_is_missing, floor } if floor.is_nan() => {
                let is_missing = |value: f32| value.is_infinite() || minus_one_is_missing && value == -1.0;
                batch
                    .iter_mut()
                    .filter(|interval| is_missing(interval.value))
                    .for_each(|interval| interval.value = f32::NAN);
            }
            // log2(2^value + 2^floor), in a form that cannot overflow.
            Meaning::Coverage { floor, .. } => convert(&|value| match value {
                f32::INFINITY => f32::NAN,
                _ => value.max(floor) + (1.0 + (-(value - floor).abs()).exp2()).log2(),
            }),
            Meaning::Peaks { .. } | Meaning::Reads { drop_duplicates: true } => convert(&|_| 1.0),
            Meaning::Reads { .. } => convert(&f32::abs),
        }
    }

    fn for_each_stored_batch(
        &self,
        scratch: &Scratch,
        contig: ContigId,
        area: Range<u32>,
        mut visit: impl FnMut(&mut [Interval]),
    ) -> Result<()> {
        let (file, chromosomes) = match &self.intervals {
            Intervals::Spilled(spill) => return spill.for_each_batch(scratch, contig, area, visit),
            Intervals::BigWig(file, chromosomes) => (file, chromosomes),
        };
        let Some(chromosome) = find(chromosomes, contig) else { return Ok(()) };
        file.for_each_block(chromosome, area, |batch| {
            visit(batch);
            ControlFlow::Continue(())
        })
    }
}

fn find(chromosomes: &[(ContigId, Chromosome)], contig: ContigId) -> Option<&Chromosome> {
    chromosomes.binary_search_by_key(&contig, |entry| entry.0).ok().map(|at| &chromosomes[at].1)
}
