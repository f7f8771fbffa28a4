//! From a denoiser's outputs to levels, and where those can be interpolated.

use epiloom_ann::Smoothness;
use epiloom_simd::{Matrix, exp_each, kernel, vectors, vectors_mut};

use super::denoiser::{Breadth, MOST_TRACKS};
use super::noise::{Noise, TrackFamily};
use crate::constants::{LEVEL_TOLERANCE, LINEAR_BELOW, SURPRISE};

/// What is known of a denoiser's tracks in one sample, in multiples of their means.
pub struct Levels {
    /// The reciprocal of each track's highest level.
    saturation: Matrix,
    /// The level below which a track's ripples do not matter.
    negligible: [f32; MOST_TRACKS],
    /// A value is a surprise above `level + sqrt(spread * level) + allowance`.
    spread: [f32; MOST_TRACKS],
    allowance: [f32; MOST_TRACKS],
}

impl Levels {
    /// For tracks of whose reads the share `kept` is left.
    pub fn new(tracks: impl Iterator<Item = (Option<Noise>, Breadth)>, kept: f32) -> Self {
        let tracks: Vec<_> = tracks.collect();
        let mut levels = Self {
            saturation: Matrix::from_fn(1, tracks.len(), |_, i| tracks[i].0.map_or(1.0, |n| n.mean / n.cap)),
            negligible: [f32::INFINITY; _],
            spread: [0.0; _],
            allowance: [f32::INFINITY; _],
        };
        for (i, (noise, breadth)) in tracks.into_iter().enumerate() {
            let Some(noise) = noise.filter(|noise| noise.family.is_learnt()) else { continue };
            // No single window makes a domain, and a narrow mark's mean is mostly its background.
            if breadth == Breadth::Domains {
                levels.negligible[i] = LINEAR_BELOW;
                continue;
            }
            let read = 1.0 / (kept * noise.depth());
            levels.negligible[i] = 1.0;
            (levels.spread[i], levels.allowance[i]) = match noise.family {
                TrackFamily::Counts => (SURPRISE.powi(2) * read, read),
                _ => (0.0, 0.5 / noise.mean),
            };
        }
        levels
    }
}

impl Smoothness for Levels {
    fn finish(&self, outputs: &mut Matrix) {
        levels(outputs, &self.saturation);
    }

    #[inline]
    fn is_straight(&self, rows: &[f32], [first, last]: [&[f32]; 2]) -> bool {
        let (d, mut ceilings, mut differs) = (first.len().min(MOST_TRACKS), [0.0; MOST_TRACKS], false);
        for (i, (&a, &b)) in first[..d].iter().zip(last).enumerate() {
            let (low, high) = if a < b { (a, b) } else { (b, a) };
            differs |= high + self.negligible[i] > LEVEL_TOLERANCE * (low + self.negligible[i]);
            ceilings[i] = high + (self.spread[i] * high).sqrt() + self.allowance[i];
        }
        let surprises =
            |row: &[f32]| row.iter().zip(&ceilings).fold(false, |any, (x, most)| any | (x > most));
        !differs && !rows[d..rows.len() - d].chunks_exact(d).any(surprises)
    }
}

kernel! {
    /// An output is a log level, which bends towards the track's cap. For calls that is the logistic function.
    fn levels<S>(simd, outputs: &mut Matrix, saturation: &Matrix) {
        let (saturation, one) = (vectors::<S>(saturation.padded()), simd.splat_f32s(1.0));
        let outputs = vectors_mut::<S>(outputs.padded_mut());
        for x in outputs.iter_mut() {
            *x = simd.min_f32s(simd.neg_f32s(*x), simd.splat_f32s(80.0));
        }
        exp_each(simd, outputs);
        for row in outputs.chunks_exact_mut(saturation.len()) {
            for (x, &saturation) in row.iter_mut().zip(saturation) {
                *x = simd.div_f32s(one, simd.add_f32s(*x, saturation));
            }
        }
    }
}
