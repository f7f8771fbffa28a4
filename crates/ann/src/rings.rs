//! Context at several scales: a window, and the means of ever wider rings of windows on each side of it.

use std::ops::Range;

use epiloom_simd::{kernel, ln_each, vectors_mut};
use serde::{Deserialize, Serialize};

/// Whole vectors on every instruction set.
const LANES: usize = 16;
/// Values that are copied at once.
const GROUP: usize = 8;
const MOST_REACH: usize = 1 << 20;

/// What a network sees of a sequence around each window. Past an end, the sequence continues in a mirror.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rings {
    /// The windows in each ring, from the innermost. Each is a power of two.
    pub widths: Vec<usize>,
    /// Whether the network sees `ln(1 + mean) - ln 2`, which suits multiples of an average. Values must exceed -1.
    pub logarithmic: bool,
    /// The network runs on every window whose number this power of two divides. In between, it runs only where a
    /// [`Smoothness`](crate::Smoothness) expects a change.
    #[serde(default = "every_window")]
    pub stride: usize,
}

fn every_window() -> usize {
    1
}

impl Rings {
    /// The windows seen on each side.
    pub fn reach(&self) -> usize {
        self.widths.iter().sum()
    }

    /// The inputs of a network that reads rows of `n_values`.
    pub fn n_inputs(&self, n_values: usize) -> usize {
        (2 * self.widths.len() + 1) * n_values
    }

    /// Whether the widths are usable.
    pub fn is_valid(&self) -> bool {
        self.widths.iter().chain([&self.stride]).all(|&width| width.is_power_of_two() && width <= MOST_REACH)
            && self.reach() <= MOST_REACH
    }
}

/// The contexts of some consecutive windows. Rings of one width share their sums, so no context is stored.
#[derive(Default)]
pub struct Contexts {
    n_values: usize,
    logarithmic: bool,
    /// From left to right and then back: where each ring's sums begin, and what they are multiplied by.
    rings: Vec<(usize, f32)>,
    /// For each power of two, the sum of so many rows that starts at each row.
    sums: Vec<f32>,
}

impl Contexts {
    /// Prepares the contexts of `windows` in the row-major sequence `rows`.
    pub fn fill(&mut self, rings: &Rings, rows: &[f32], n_values: usize, windows: Range<usize>) {
        (self.n_values, self.logarithmic) = (n_values, rings.logarithmic);
        let (d, n, reach) = (n_values, rows.len() / n_values, rings.reach());
        let (length, mut start) = ((windows.len() + 2 * reach) * d, 0);
        self.rings.clear();
        for &width in rings.widths.iter().rev().chain(&[1]).chain(&rings.widths) {
            let share = if rings.logarithmic { 0.5 } else { 1.0 } / width as f32;
            self.rings.push((width.ilog2() as usize * length + start * d, share));
            start += width;
        }
        let n_rings = self.rings.len();
        self.rings.extend_from_within(..);
        self.rings[n_rings..].reverse();

        let n_levels = 1 + rings.widths.iter().max().map_or(0, |widest| widest.ilog2() as usize);
        self.sums.resize(self.sums.len().max(n_levels * length + GROUP), 0.0);
        let (first, end) = (windows.start.saturating_sub(reach), (windows.end + reach).min(n));
        let place = |shifted: usize| (shifted - windows.start) * d;
        self.sums[place(first + reach)..place(end + reach)].copy_from_slice(&rows[first * d..end * d]);
        for shifted in (windows.start..first + reach).chain(end + reach..windows.end + 2 * reach) {
            let t = (shifted as isize - reach as isize).rem_euclid(2 * n as isize) as usize;
            self.sums[place(shifted)..][..d].copy_from_slice(&rows[t.min(2 * n - 1 - t) * d..][..d]);
        }
        // Each sum is made of two halves, so it does not depend on where the windows begin, as a running sum would.
        for level in 1..n_levels {
            let (halves, doubled) = self.sums[(level - 1) * length..].split_at_mut(length);
            add_shifted(halves, d << (level - 1), doubled);
        }
    }

    /// Replaces `inputs` with those of some prepared windows, row-major. A genome has no direction, so each comes with
    /// whether it is reversed.
    pub fn gather(&self, windows: &[(usize, bool)], inputs: &mut Vec<f32>) {
        let len = windows.len() * self.rings.len() / 2 * self.n_values;
        inputs.resize((len + GROUP).next_multiple_of(LANES), 0.0);
        gather_means(self, windows, inputs);
        inputs.truncate(len);
    }
}

kernel! {
    fn add_shifted<S>(_simd, sums: &[f32], shift: usize, doubled: &mut [f32]) {
        for ((out, a), b) in doubled.iter_mut().zip(sums).zip(&sums[shift..]) {
            *out = a + b;
        }
    }
}

kernel! {
    fn gather_means<S>(simd, contexts: &Contexts, windows: &[(usize, bool)], inputs: &mut [f32]) {
        let (d, n_rings) = (contexts.n_values, contexts.rings.len() / 2);
        let (whole, offset, mut at) = (d.next_multiple_of(GROUP), if contexts.logarithmic { 0.5 } else { 0.0 }, 0);
        for &(t, reversed) in windows {
            for &(first, share) in &contexts.rings[usize::from(reversed) * n_rings..][..n_rings] {
                // A whole group runs over into the next ring's place, which is written later.
                let (sums, out) = (&contexts.sums[first + t * d..][..whole], &mut inputs[at..][..whole]);
                for (out, sums) in out.as_chunks_mut::<GROUP>().0.iter_mut().zip(sums.as_chunks::<GROUP>().0) {
                    let mut means = *sums;
                    for mean in &mut means {
                        *mean = *mean * share + offset;
                    }
                    *out = means;
                    // Otherwise the compiler vectorises across the groups, of which there are one or two.
                    std::hint::black_box(());
                }
                at += d;
            }
        }
        if contexts.logarithmic {
            ln_each(simd, vectors_mut::<S>(inputs));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rings_are_means_that_continue_in_a_mirror() {
        let (rings, rows) =
            (Rings { widths: vec![1, 2], logarithmic: false, stride: 1 }, [1.0, 2.0, 4.0, 8.0, 16.0]);
        let (mut contexts, mut inputs) = (Contexts::default(), Vec::new());
        contexts.fill(&rings, &rows, 1, 1..5);
        contexts.gather(&[(0, false), (2, true)], &mut inputs);
        assert_eq!(inputs, [1.5, 1.0, 2.0, 4.0, 12.0, 12.0, 16.0, 8.0, 4.0, 1.5]);
    }
}
