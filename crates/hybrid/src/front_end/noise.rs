//! Each family's noise: how to measure it, how to hide part of a track, and how to draw a replicate.

use rand::{Rng, RngExt};
use rand_distr::Binomial;
use serde::{Deserialize, Serialize};

use super::methylation;
use crate::constants::{FLANK, windows_in};

/// The share of a track's calls that are hidden at a time.
const MASKED: f64 = 0.3;
/// The negative binomial's dispersion around a denoised level. It only limits how hard an outlier pulls.
const DISPERSION: f32 = 1.0 / 8.0;
/// One window in this many may be a tower of artefactual reads, and is cut to the height of the next.
const TOWER_RARITY: usize = 10_000;

/// How a track's values come about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TrackFamily {
    /// Reads, or a continuous signal whose noise is that of so many reads: negative binomial around a level.
    Counts,
    /// Calls of 0 and 1: Bernoulli, with the level as their probability.
    Calls,
    /// The heights of called peaks. The caller has removed the noise, so the value is the level.
    Peaks,
    /// Methylated and unmethylated calls: beta-binomial, with the methylated share as the level. A value is the
    /// number of calls, plus half the share of them that is methylated.
    Methylation,
}

/// One track's depth in one sample, in the track's own units.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Noise {
    pub family: TrackFamily,
    /// The value that stands for no reads: zero, except in a log ratio. The others are measured from it.
    pub zero: f32,
    pub mean: f32,
    pub median: f32,
    /// The highest value that is believed.
    pub cap: f32,
    /// What one read adds to a window. For methylation, what a call adds at least to the variance of a share.
    pub read: f32,
    /// Whether a spike-in put these on a scale that samples share.
    pub is_spiked: bool,
}

/// A track with part of it hidden, in multiples of its mean, and what a network should make of each window.
pub struct Hidden {
    pub shown: Vec<f32>,
    /// The reads or the call that were hidden, and how many to expect at a level of 1.
    pub targets: Vec<(f32, f32)>,
}

impl Noise {
    /// Measures some windows of a track, in which NaN is missing.
    pub fn measure(family: TrackFamily, values: &[f32], window: u32) -> Self {
        let mut known: Vec<f32> = values.iter().copied().filter(|x| x.is_finite()).collect();
        let n = known.len();
        let plain = Self { family, zero: 0.0, mean: 1.0, median: 0.0, cap: 1.0, read: 1.0, is_spiked: false };
        if family == TrackFamily::Methylation {
            let (median, read) = methylation::measure(values);
            return Self { median, read, cap: f32::MAX, ..plain };
        } else if known.iter().all(|&x| x == 0.0) {
            return plain;
        }
        let mut ranked = |rank: usize| *known.select_nth_unstable_by(rank, f32::total_cmp).1;
        let zero = ranked(n / 100).min(0.0);
        let median = ranked(n / 2) - zero;
        let tallest = [n - 1 - n / TOWER_RARITY, n - 1].map(|rank| ranked(rank) - zero);
        let cap = tallest.into_iter().find(|&cap| cap > 0.0).unwrap_or(1.0);
        let mut noise = Self { zero, median, cap, ..plain };
        let values: Vec<f32> = values.iter().filter(|x| !x.is_nan()).map(|&x| noise.believed(x)).collect();
        noise.mean = ((values.iter().map(|&x| f64::from(x)).sum::<f64>() / n as f64) as f32).max(cap * 1e-7);
        if family == TrackFamily::Counts {
            noise.read = value_of_a_read(&values, noise.mean, window);
        }
        noise
    }

    fn believed(&self, value: f32) -> f32 {
        believed(value, self.zero, self.cap)
    }

    /// The reads in an average window.
    pub fn depth(&self) -> f32 {
        self.mean / self.read
    }

    /// The same track in units that are `factor` times smaller.
    pub fn times(self, factor: f32) -> Self {
        let [zero, mean, median, cap, read] =
            [self.zero, self.mean, self.median, self.cap, self.read].map(|x| x * factor);
        Self { zero, mean, median, cap, read, ..self }
    }

    /// Hides part of a track's `relative` values. Counts keep `kept` of their reads; the reads that go are
    /// independent of those that stay, so predicting them cannot learn noise. A hidden call is replaced by a
    /// neighbour up to `reach` away, as in Noise2Void (Krull et al. 2019).
    pub fn hide(&self, relative: &[f32], kept: Share, reach: usize, rng: &mut impl Rng) -> Hidden {
        let (mut shown, mut targets) = (relative.to_vec(), vec![(0.0, 0.0); relative.len()]);
        match self.family {
            TrackFamily::Counts => {
                let (depth, share) = (self.depth(), kept.value());
                for (t, reads) in self.whole_reads(relative, rng.random()) {
                    let stay = kept.of(reads, rng);
                    shown[t] = stay as f32 / (share * depth);
                    targets[t] = ((reads - stay) as f32, (1.0 - share) * depth);
                }
            }
            TrackFamily::Calls => {
                // Choosing the windows first leaves no branch to chance.
                let (mut masked, mut n) = (vec![(0, 0); relative.len()], 0);
                for (t, x) in relative.iter().enumerate() {
                    let word = rng.next_u64();
                    masked[n] = (t, word as u32);
                    n += usize::from((word < (MASKED * u64::MAX as f64) as u64) & !x.is_nan());
                }
                for &(t, word) in &masked[..n] {
                    let offset = ((u64::from(word) * 2 * reach as u64) >> 32) as usize;
                    let other = (t + offset + usize::from(offset >= reach)).wrapping_sub(reach);
                    shown[t] = relative.get(other).copied().unwrap_or(0.0);
                    targets[t] = (relative[t] * self.mean, self.mean);
                }
            }
            TrackFamily::Peaks | TrackFamily::Methylation => shown.fill(f32::NAN),
        }
        Hidden { shown, targets }
    }

    /// Two independent measurements of a track: the halves of its reads, or calls drawn from their `levels`.
    pub fn replicates(&self, relative: &[f32], levels: &[f32], rng: &mut impl Rng) -> [Vec<f32>; 2] {
        match self.family {
            TrackFamily::Counts => {
                let Hidden { shown, targets } = self.hide(relative, Share::HALF, 1, rng);
                // A missing window has nothing to expect, and 0 / 0 keeps it missing.
                [shown, targets.into_iter().map(|(reads, expected)| reads / expected).collect()]
            }
            TrackFamily::Calls => [(); 2].map(|()| {
                let call = |&level: &f32| match level * self.mean {
                    chance if chance.is_nan() => chance,
                    chance => f32::from(u8::from(rng.random::<f32>() < chance)) / self.mean,
                };
                levels.iter().map(call).collect()
            }),
            TrackFamily::Peaks | TrackFamily::Methylation => [relative.to_vec(), relative.to_vec()],
        }
    }

    /// The whole reads in each window that is not missing. Carrying the remainder along puts a fragment that
    /// straddles two windows into one of them, which makes neighbours' noise independent.
    fn whole_reads(&self, relative: &[f32], mut carried: f32) -> impl Iterator<Item = (usize, u32)> {
        let depth = self.depth();
        relative.iter().enumerate().filter(|(_, x)| !x.is_nan()).map(move |(t, x)| {
            carried += x * depth;
            let reads = carried as u32;
            carried -= reads as f32;
            (t, reads)
        })
    }
}

/// As `clamp`, without the check on its limits that would keep a loop from being vectorised.
#[inline]
fn believed(value: f32, zero: f32, cap: f32) -> f32 {
    let above = value - zero;
    let above = if above < 0.0 { 0.0 } else { above };
    if above > cap { cap } else { above }
}

/// Turns row-major values into multiples of their tracks' means. NaN stays NaN, and fills a track that the sample lacks.
pub fn make_relative(rows: &mut [f32], noise: &[Option<Noise>]) {
    // Enough rows to fill whole vectors, whatever the number of tracks.
    let tile = noise.iter().cycle().take(16 * noise.len());
    let term = |of: fn(Noise) -> f32| Vec::from_iter(tile.clone().map(|noise| noise.map_or(f32::NAN, of)));
    let (zeros, caps, means) = (term(|noise| noise.zero), term(|noise| noise.cap), term(|noise| noise.mean));
    for rows in rows.chunks_mut(zeros.len()) {
        for (((x, &zero), &cap), mean) in rows.iter_mut().zip(&zeros).zip(&caps).zip(&means) {
            *x = believed(*x, zero, cap) / mean;
        }
    }
}

impl TrackFamily {
    /// Whether a network learns its noise.
    pub(super) fn is_learnt(self) -> bool {
        matches!(self, Self::Counts | Self::Calls)
    }

    /// The value of a window of [`Self::Methylation`], from a whole number of calls. It is NaN if `share` is.
    pub fn methylation_value(calls: f32, share: f32) -> f32 {
        calls + share / 2.0
    }

    /// The dispersion in the loss's derivative `(expected - found) / (1 + dispersion * expected)`.
    pub(super) fn dispersion(self) -> f32 {
        if self == Self::Counts { DISPERSION } else { 0.0 }
    }
}

/// A probability in 128ths, so that one random word decides eight reads.
#[derive(Clone, Copy)]
pub struct Share(pub u8);

impl Share {
    pub const HALF: Self = Self(64);

    pub fn value(self) -> f32 {
        f32::from(self.0) / 128.0
    }

    /// A binomial draw.
    fn of(self, reads: u32, rng: &mut impl Rng) -> u32 {
        const ONES: u64 = 0x0101_0101_0101_0101;
        if reads > 64 {
            return Binomial::new(reads.into(), self.value().into()).map_or(0, |law| rng.sample(law) as u32);
        }
        let (mut left, mut kept) = (reads, 0);
        loop {
            // A byte's top bit ends up set if its seven random bits are below the share.
            let stays = !((rng.random::<u64>() | ONES << 7) - ONES * u64::from(self.0)) & ONES << 7;
            kept += stays.unbounded_shr(64 - 8 * left.min(8)).count_ones();
            if left <= 8 {
                return kept;
            }
            left -= 8;
        }
    }
}

/// Between neighbouring blocks of background, counts of reads differ by a variance equal to their sum.
fn value_of_a_read(values: &[f32], mean: f32, window: u32) -> f32 {
    // A file with bins wider than the windows repeats each value, noise and all.
    let pairs = || values.windows(2).filter(|pair| pair[0] != 0.0);
    let changes = pairs().filter(|pair| pair[0] != pair[1]).count();
    let repeats = (pairs().count() as f32 / changes.max(1) as f32).round().clamp(1.0, 100.0);
    let block = (3.0 * repeats).max(windows_in(FLANK + 1.0, window)) as usize;
    let sums: Vec<f32> = values.chunks_exact(block).map(|block| block.iter().sum()).collect();
    let quiet = sums.windows(4).filter(|four| four[0].max(four[3]) <= 1.5 * mean * block as f32);
    let mut terms: Vec<(f32, f32)> =
        quiet.map(|four| ((four[1] - four[2]).powi(2), four[1] + four[2])).filter(|t| t.1 > 0.0).collect();
    // The pairs with most reads hold a narrow peak. Choosing by the sum leaves its split as chance made it.
    terms.sort_by(|a, b| a.1.total_cmp(&b.1));
    let plain = &terms[..terms.len() - terms.len() / 4];
    let (variance, total) =
        plain.iter().fold((0.0, 0.0), |sum, term| (sum.0 + f64::from(term.0), sum.1 + f64::from(term.1)));
    let read = (variance / total.max(f64::MIN_POSITIVE)) as f32;
    let is_whole_counts = values.iter().all(|x| x.fract() == 0.0) && (0.4..3.0).contains(&(read / repeats));
    if is_whole_counts { repeats } else { read.max(mean / 100.0) }
}

#[cfg(test)]
mod tests {
    use rand_distr::Poisson;

    use super::*;
    use crate::sampling::generator;

    #[test]
    fn thinning_is_binomial() {
        let mut rng = generator(0, 0);
        for reads in [0, 1, 5, 8, 9, 64, 200] {
            let kept: Vec<f64> = (0..20_000).map(|_| Share(32).of(reads, &mut rng).into()).collect();
            let (mean, n) = (kept.iter().sum::<f64>() / 20_000.0, f64::from(reads));
            let variance = kept.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / 20_000.0;
            assert!(
                (mean - n / 4.0).abs() <= 0.01 * n && (variance - n * 0.1875).abs() <= 0.01 * n,
                "{reads}"
            );
        }
    }

    #[test]
    fn a_read_is_measured_in_any_units_and_bins() {
        let mut rng = generator(0, 0);
        let counts: Vec<f32> = (0..60_000).map(|_| rng.sample(Poisson::new(4.0).unwrap())).collect();
        let read = |values: Vec<f32>| Noise::measure(TrackFamily::Counts, &values, 200).read;
        assert_eq!(read(counts.clone()), 1.0);
        assert!((read(counts.iter().map(|x| 0.37 * x).collect()) / 0.37 - 1.0).abs() < 0.2);
        let peaks = counts.iter().enumerate().map(|(t, x)| if t % 50 == 0 { 100.0 * x } else { *x });
        assert_eq!(read(peaks.collect()), 1.0);
        assert!((5.0..=6.0).contains(&read(counts.iter().flat_map(|&x| [x; 5]).collect())));
    }
}
