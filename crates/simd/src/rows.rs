//! Operations along one padded row.

use pulp::Simd;
use smallvec::SmallVec;

use crate::{Matrix, exp, kernel};

/// Padded rows as vectors.
#[inline(always)]
pub fn vectors<S: Simd>(padded: &[f32]) -> &[S::f32s] {
    bytemuck::cast_slice(padded)
}

/// Padded rows as vectors.
#[inline(always)]
pub fn vectors_mut<S: Simd>(padded: &mut [f32]) -> &mut [S::f32s] {
    bytemuck::cast_slice_mut(padded)
}

/// Tells a padded row's columns from its padding.
pub struct ColumnMask<S: Simd>(SmallVec<S::m32s, 4>);

impl<S: Simd> ColumnMask<S> {
    /// The mask for the rows of `matrix`.
    #[inline(always)]
    pub fn of(simd: S, matrix: &Matrix) -> Self {
        const LANES: [f32; 16] = [0., 1., 2., 3., 4., 5., 6., 7., 8., 9., 10., 11., 12., 13., 14., 15.];
        let (lanes, mut masks) = (vectors::<S>(&LANES)[0], SmallVec::new());
        for first in (0..matrix.stride()).step_by(S::F32_LANES) {
            masks.push(
                simd.less_than_f32s(lanes, simd.splat_f32s(matrix.cols().saturating_sub(first) as f32)),
            );
        }
        Self(masks)
    }

    /// Writes `weight * (row - max)` to `out`, with -inf in the padding, and returns the row's `max`.
    #[inline(always)]
    pub fn relative_to_max(&self, simd: S, row: &[S::f32s], weight: f32, out: &mut [S::f32s]) -> f32 {
        let max = self.max(simd, row);
        for ((out, &v), &mask) in out.iter_mut().zip(row).zip(&self.0) {
            let v = simd.mul_f32s(simd.sub_f32s(v, simd.splat_f32s(max)), simd.splat_f32s(weight));
            *out = simd.select_f32s(mask, v, simd.splat_f32s(f32::NEG_INFINITY));
        }
        max
    }

    /// The largest of the row's columns.
    #[inline(always)]
    pub fn max(&self, simd: S, row: &[S::f32s]) -> f32 {
        let mut max = simd.splat_f32s(f32::NEG_INFINITY);
        for (&v, &mask) in row.iter().zip(&self.0) {
            max = simd.select_f32s(mask, simd.max_f32s(v, max), max);
        }
        simd.reduce_max_f32s(max)
    }

    /// Writes `exp(row - max)` to `out`, with zeros in the padding, and returns the row's `max` and that sum.
    #[inline(always)]
    pub fn exponentials(&self, simd: S, row: &[S::f32s], out: &mut [S::f32s]) -> (f32, f32) {
        let max = self.relative_to_max(simd, row, 1.0, out);
        let mut sum = simd.splat_f32s(0.0);
        for v in out {
            *v = exp(simd, *v);
            sum = simd.add_f32s(sum, *v);
        }
        (max, simd.reduce_sum_f32s(sum))
    }
}

kernel! {
    /// Copies `cols` values from the start of each row of `from` to that of `to`. Each comes with the length of its rows.
    /// What else the rows of `to` hold is lost.
    pub fn copy_rows<S>(_simd, from: (&[f32], usize), to: (&mut [f32], usize), cols: usize) {
        // Whole groups run over into the next row, which is written later. A call to `memcpy` takes longer than a row.
        const GROUP: usize = 8;
        let ((from, from_step), (to, to_step), whole) = (from, to, cols.next_multiple_of(GROUP));
        for row in 0..to.len() / to_step {
            let (from, to) = (&from[row * from_step..], &mut to[row * to_step..]);
            if let (Some(from), Some(to)) = (from.get(..whole), to.get_mut(..whole)) {
                for (to, from) in to.as_chunks_mut::<GROUP>().0.iter_mut().zip(from.as_chunks::<GROUP>().0) {
                    *to = *from;
                    // Otherwise the compiler turns the loop back into that call.
                    std::hint::black_box(());
                }
            } else {
                to[..cols].copy_from_slice(&from[..cols]);
            }
        }
    }
}

/// Turns each row of log weights into probabilities.
pub fn softmax(matrix: &mut Matrix) {
    normalise(matrix, false);
}

/// Turns each row of log weights into log probabilities.
pub fn log_softmax(matrix: &mut Matrix) {
    normalise(matrix, true);
}

kernel! {
    fn normalise<S>(simd, matrix: &mut Matrix, logs: bool) {
        let mask = ColumnMask::of(simd, matrix);
        let mut weights = vec![simd.splat_f32s(0.0); matrix.stride() / S::F32_LANES];
        for row in vectors_mut::<S>(matrix.padded_mut()).chunks_exact_mut(weights.len().max(1)) {
            let (max, sum) = mask.exponentials(simd, row, &mut weights);
            if logs {
                let total = simd.splat_f32s(max + sum.ln());
                for v in row {
                    *v = simd.sub_f32s(*v, total);
                }
            } else {
                for (v, &weight) in row.iter_mut().zip(&weights) {
                    *v = simd.mul_f32s(weight, simd.splat_f32s(1.0 / sum));
                }
            }
        }
    }
}
