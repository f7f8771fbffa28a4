//! From a track's denoised level to its activity: 0 at its background and 1 at its typical enrichment.
//!
//! Neither end is a quantile of the genome, so both stay put when a genome has more or less of the mark.

use epiloom_simd::{Matrix, kernel, ln_each, vectors, vectors_mut};
use serde::{Deserialize, Serialize};

use crate::constants::{LEAST_FOLD, LINEAR_BELOW};

/// Rows whose values fill whole vectors, whatever the number of tracks.
const TILE: usize = 64;
const ITERATIONS: usize = 10;
/// Among this many chains, no real mark has half of its evidence in one.
const MANY_CHAINS: usize = 40;

/// Levels of one track in one sample, in multiples of its mean.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scale {
    background: f32,
    typical: f32,
    /// What is added to a level before its logarithm is taken.
    offset: f32,
}

impl Scale {
    /// Learns the two ends from chains spread over a sample, less one that a collapsed repeat such as the rDNA fills.
    pub fn of_chains(mut chains: Vec<Vec<f32>>, is_broad: bool) -> Self {
        let whole = Self::learn(chains.concat(), is_broad);
        let above = |level: &f32| evidence(level.max(whole.background), whole.background);
        let sums: Vec<f64> = chains.iter().map(|levels| levels.iter().map(above).sum()).collect();
        let half = sums.iter().sum::<f64>() / 2.0;
        let Some(tower) = sums.iter().position(|&sum| sum > half && chains.len() >= MANY_CHAINS) else {
            return whole;
        };
        chains.remove(tower);
        // If the rest shows no enrichment, the chain held the only one.
        Some(Self::learn(chains.concat(), is_broad))
            .filter(|rest| rest.typical > LEAST_FOLD * rest.background)
            .unwrap_or(whole)
    }

    /// Learns the two ends from the `levels` of some windows.
    ///
    /// A broad mark splits a genome into two kinds of window, and each end is the median of one. A narrow mark
    /// may cover too little for that, so its typical level is the one in which the middle of its evidence lies.
    fn learn(mut levels: Vec<f32>, is_broad: bool) -> Self {
        levels.retain(|level| !level.is_nan());
        levels.sort_unstable_by(f32::total_cmp);
        let median = |part: &[f32]| part.get(part.len() / 2).copied();
        let below = |level: f32| levels.split_at(levels.partition_point(|&x| x <= level));
        let mut scale =
            Self { background: median(&levels).unwrap_or(0.0), typical: 1.0, offset: LINEAR_BELOW };
        let mut split = 1.0;
        for _ in 0..ITERATIONS {
            let typical = if is_broad {
                let (low, high) = below(split);
                scale.background = median(low).unwrap_or(split);
                median(high)
            } else {
                middle_of_evidence(below(scale.background).1, scale.background)
            };
            scale.typical = typical.unwrap_or(1.0).max(LEAST_FOLD * scale.background).max(f32::EPSILON);
            if is_broad {
                split = ((scale.background + scale.offset) * (scale.typical + scale.offset)).sqrt()
                    - scale.offset;
            } else {
                split = scale.background.sqrt().midpoint(scale.typical.sqrt()).powi(2);
                scale.background = median(below(split).0).unwrap_or(0.0);
                scale.offset = LINEAR_BELOW * scale.typical;
            }
        }
        scale
    }

    /// The scale of a share, which is all but linear, and has the furthest that a share can go at 1 or -1.
    pub fn of_share(background: f32) -> Self {
        Self {
            background,
            typical: background + background.max(1.0 - background),
            offset: 1.0 / LINEAR_BELOW,
        }
    }

    pub fn typical(&self) -> f32 {
        self.typical
    }

    /// The same scale in units that are `factor` times smaller.
    pub fn times(self, factor: f32) -> Self {
        Self {
            background: factor * self.background,
            typical: factor * self.typical,
            offset: factor * self.offset,
        }
    }

    pub fn is_valid(&self) -> bool {
        self.background >= 0.0 && self.typical > self.background && self.offset > 0.0
    }
}

/// Evidence is the squared distance of square roots, which is how far counts at two levels can be told apart.
fn evidence(level: f32, background: f32) -> f64 {
    f64::from((level.sqrt() - background.sqrt()).powi(2))
}

fn middle_of_evidence(ascending: &[f32], background: f32) -> Option<f32> {
    let evidence = |level: &f32| evidence(*level, background);
    let mut rest = ascending.iter().map(evidence).sum::<f64>() / 2.0;
    ascending.iter().copied().find(|level| {
        rest -= evidence(level);
        rest <= 0.0
    })
}

/// The scales of a sample's tracks, laid out for whole rows.
pub struct Scaler(Matrix);

impl Scaler {
    pub fn new(scales: &[Option<Scale>]) -> Self {
        let terms = |scale: &Option<Scale>| {
            scale.map_or([1.0; 3], |Scale { background, typical, offset }| {
                let low = (background + offset).ln();
                [offset, low, 1.0 / ((typical + offset).ln() - low)]
            })
        };
        let terms: Vec<[f32; 3]> = scales.iter().map(terms).collect();
        Self(Matrix::from_fn(3, TILE * terms.len(), |kind, i| terms[i % terms.len()][kind]))
    }

    /// Turns row-major levels into activities. NaN stays NaN.
    pub fn apply(&self, rows: &mut [f32]) {
        let (tiles, rest) = rows.split_at_mut(rows.len() - rows.len() % self.0.cols());
        let mut last = rest.to_vec();
        last.resize(self.0.cols(), 0.0);
        activities(tiles, &self.0);
        activities(&mut last, &self.0);
        rest.copy_from_slice(&last[..rest.len()]);
    }
}

kernel! {
    fn activities<S>(simd, rows: &mut [f32], terms: &Matrix) {
        let [offsets, lows, stretches] = [0, 1, 2].map(|kind| vectors::<S>(terms.row(kind)));
        let mut logs = offsets.to_vec();
        for tile in vectors_mut::<S>(rows).chunks_exact_mut(offsets.len()) {
            for ((log, &x), &offset) in logs.iter_mut().zip(&*tile).zip(offsets) {
                *log = simd.add_f32s(x, offset);
            }
            ln_each(simd, &mut logs);
            for (((x, &log), &low), &stretch) in tile.iter_mut().zip(&logs).zip(lows).zip(stretches) {
                let activity = simd.mul_f32s(simd.sub_f32s(log, low), stretch);
                *x = simd.select_f32s(simd.equal_f32s(*x, *x), activity, *x);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_tower_does_not_set_the_scale_unless_it_is_all_there_is() {
        for (peak, typical) in [(8.0, 8.0), (0.5, 400.0)] {
            let mut chains = vec![[vec![0.5; 980], vec![peak; 20]].concat(); 60];
            chains[7][..200].fill(400.0);
            assert_eq!(Scale::of_chains(chains, false).typical, typical);
        }
    }

    #[test]
    fn the_ends_do_not_depend_on_how_much_is_enriched() {
        for (enriched, is_broad) in [(10, false), (1000, false), (300, true), (6000, true)] {
            let level = |t: usize| if t < enriched { 12.0 } else { 0.3 } * (0.8 + 0.04 * (t % 11) as f32);
            let Scale { background, typical, .. } = Scale::learn((0..10_000).map(level).collect(), is_broad);
            assert!((background - 0.3).abs() < 0.03 && (typical - 12.0).abs() < 1.2, "{enriched}");
        }
    }
}
