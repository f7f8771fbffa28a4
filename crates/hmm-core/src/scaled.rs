//! Forward-backward on scaled probabilities in `f32` (Rabiner 1989, section V.A), vectorised across states.
//!
//! Scaling loses any path that falls 1e-38 behind the leaders, and with zero transitions such a path can be the
//! one that wins. So the backward pass is rounded up, never down, which makes it a bound on what the lost paths
//! could have added. If that bound is not negligible, the kernel says so and gives no answer.

use epiloom_simd::{
    ColumnMask, Matrix, Simd, SumProduct, exp_each, kernel, product, row_product, vectors, vectors_mut,
};

use crate::{Scores, TransitionCounts, Transitions};

/// Windows between corrections of rounding drift, and between transfers of the counts to `f64`.
const STRETCH: usize = 64;
/// More than any likelihood that `exp` flushes to zero.
const LIKELIHOOD_FLOOR: f32 = 2e-38;
/// More than the sum of the terms that a backward step can flush to zero.
const BACKWARD_FLOOR: f32 = 2e-35;
/// The largest summed leverage of lost probability, each loss being about 1e-38, that leaves a result sound.
const LEVERAGE_LIMIT: f32 = 1e30;

#[derive(Clone)]
pub(crate) struct Smoother {
    initial: Matrix,
    steps: Matrix,
    reversed_steps: Matrix,
    pub memory: Memory,
}

#[derive(Clone, Default)]
pub(crate) struct Memory {
    /// The forward probabilities, until the backward pass turns them into posteriors.
    pub posteriors: Matrix,
    /// `exp` of the weighted scores, relative to each window's best.
    likelihoods: Matrix,
    /// What normalises each row of forward probabilities.
    scales: Vec<f32>,
    /// The backward pass's own, which a short chain would take longer to allocate than to use.
    backward: [Matrix; 4],
}

impl Smoother {
    pub fn new(chain: &Transitions) -> Self {
        let n = chain.n_states();
        Self {
            initial: Matrix::from_fn(1, n, |_, j| chain.initial()[j] as f32),
            steps: Matrix::from_fn(n, n, |i, j| chain.row(i)[j] as f32),
            reversed_steps: Matrix::from_fn(n, n, |j, i| chain.row(i)[j] as f32),
            memory: Memory::default(),
        }
    }

    /// The log-likelihood, or `None` where `f32` cannot be trusted. `counts` must come in as zeros.
    pub fn run(
        &mut self,
        scores: &Scores<'_>,
        weight: f32,
        counts: Option<&mut TransitionCounts>,
    ) -> Option<f64> {
        self.memory.posteriors.reshape(scores.rows(), scores.cols());
        self.memory.likelihoods.reshape(scores.rows(), scores.cols());
        self.memory.scales.resize(scores.rows(), 0.0);
        if scores.rows() == 0 {
            return Some(0.0);
        }
        let log_likelihood = exponentiate(scores, weight, &mut self.memory.likelihoods) + forward(self);
        (log_likelihood.is_finite() && backward(self, counts) <= LEVERAGE_LIMIT).then_some(log_likelihood)
    }
}

/// Calls `$pass::<S, W>` with `W` the vectors in a row where that is small, so that its loops unroll, else 0.
macro_rules! with_width {
    ($pass:ident::<$S:ty>($matrix:expr; $($arg:expr),*)) => {
        match $matrix.stride() / <$S>::F32_LANES {
            1 => $pass::<$S, 1>($($arg),*),
            2 => $pass::<$S, 2>($($arg),*),
            4 => $pass::<$S, 4>($($arg),*),
            _ => $pass::<$S, 0>($($arg),*),
        }
    };
}
pub(crate) use with_width;

/// The vectors in a row of `matrix`: a constant, if `with_width!` chose one.
#[inline(always)]
pub(crate) fn width<S: Simd, const W: usize>(matrix: &Matrix) -> usize {
    if W == 0 { matrix.stride() / S::F32_LANES } else { W }
}

kernel! {
    /// Fills `likelihoods`, and returns the log of the factor taken out of them.
    fn exponentiate<S>(simd, scores: &Scores<'_>, weight: f32, likelihoods: &mut Matrix) -> f64 {
        with_width!(exponentiate_rows::<S>(likelihoods; simd, scores, weight, likelihoods))
    }
}

#[inline(always)]
fn exponentiate_rows<S: Simd, const W: usize>(
    simd: S,
    scores: &Scores<'_>,
    weight: f32,
    out: &mut Matrix,
) -> f64 {
    let (width, mask) = (width::<S, W>(out), ColumnMask::of(simd, out));
    let mut taken_out = 0.0;
    for (i, rows) in vectors_mut::<S>(out.padded_mut()).chunks_mut(STRETCH * width).enumerate() {
        for (t, out) in (i * STRETCH..).zip(rows.chunks_exact_mut(width)) {
            let row = vectors::<S>(scores.padded_row(t, width * S::F32_LANES));
            taken_out += f64::from(mask.relative_to_max(simd, row, weight, out));
        }
        exp_each(simd, rows);
    }
    taken_out * f64::from(weight)
}

kernel! {
    /// The forward pass. Returns the log of the product of its normalisers.
    fn forward<S>(simd, smoother: &mut Smoother) -> f64 {
        with_width!(forward_rows::<S>(smoother.steps; simd, smoother))
    }
}

#[inline(always)]
fn forward_rows<S: Simd, const W: usize>(simd: S, smoother: &mut Smoother) -> f64 {
    let Memory { posteriors, likelihoods, scales, .. } = &mut smoother.memory;
    let width = width::<S, W>(&smoother.steps);
    let rows = posteriors.padded_mut().chunks_exact_mut(width * S::F32_LANES);
    let likelihoods = vectors::<S>(likelihoods.padded()).chunks_exact(width);
    let (mut log_total, mut total) = (0.0, 1.0f64);
    let (mut previous, mut scale): (Option<&[f32]>, f32) = (None, 1.0);
    for ((row, likelihood), saved_scale) in rows.zip(likelihoods).zip(scales) {
        let alpha = &mut vectors_mut::<S>(row)[..width];
        match previous {
            Some(previous) => row_product::<S, SumProduct>(simd, previous, &smoother.steps, alpha),
            None => alpha.copy_from_slice(vectors::<S>(smoother.initial.padded())),
        }
        // A row is stored unnormalised and its scale is applied to the next, so that the product above does
        // not wait for the division below.
        let mut sum = simd.splat_f32s(0.0);
        for (a, &b) in alpha.iter_mut().zip(likelihood) {
            *a = simd.mul_f32s(*a, simd.mul_f32s(b, simd.splat_f32s(scale)));
            sum = simd.add_f32s(sum, *a);
        }
        scale = 1.0 / simd.reduce_sum_f32s(sum);
        *saved_scale = scale;
        total *= f64::from(scale);
        if total > 1e250 {
            log_total -= std::mem::replace(&mut total, 1.0).ln();
        }
        previous = Some(row);
    }
    log_total - total.ln()
}

kernel! {
    /// The backward pass. Returns how much the probability that the forward pass lost could be magnified.
    fn backward<S>(simd, smoother: &mut Smoother, counts: Option<&mut TransitionCounts>) -> f32 {
        with_width!(backward_rows::<S>(smoother.steps; simd, smoother, counts))
    }
}

#[inline(always)]
fn backward_rows<S: Simd, const W: usize>(
    simd: S,
    smoother: &mut Smoother,
    mut counts: Option<&mut TransitionCounts>,
) -> f32 {
    let Memory { posteriors, likelihoods, scales, backward } = &mut smoother.memory;
    let (n, width) = (smoother.steps.rows(), width::<S, W>(&smoother.steps));
    // For each window of a stretch, `filtered` has the normalised forward row, and `onward` what the next window
    // multiplies it by.
    let [beta, filtered, onward, pairs] = backward;
    for (matrix, rows) in [(&mut *beta, 1), (filtered, STRETCH), (onward, STRETCH), (pairs, n)] {
        matrix.reshape(rows, n);
    }
    let (ones, padding) = beta.padded_mut().split_at_mut(n);
    ones.fill(1.0);
    padding.fill(0.0);
    let beta = &mut vectors_mut::<S>(beta.padded_mut())[..width];
    let mut leverage = simd.splat_f32s(0.0);
    let n_windows = scales.len();
    let likelihoods = vectors::<S>(likelihoods.padded());
    for start in (0..n_windows).step_by(STRETCH).rev() {
        let end = (start + STRETCH).min(n_windows);
        let alphas = vectors_mut::<S>(posteriors.padded_rows_mut(start..end)).chunks_exact_mut(width);
        let filtered_rows = vectors_mut::<S>(filtered.padded_mut()).chunks_exact_mut(width);
        let onward_rows = onward.padded_mut().chunks_exact_mut(width * S::F32_LANES);
        for (((t, alpha), filtered), onward) in
            (start..end).zip(alphas).zip(filtered_rows).zip(onward_rows).rev()
        {
            if t + 1 < n_windows {
                let scale = simd.splat_f32s(scales[t + 1]);
                let next = &likelihoods[(t + 1) * width..][..width];
                for ((u, &b), &beta) in vectors_mut::<S>(onward).iter_mut().zip(next).zip(&*beta) {
                    let b = simd.mul_f32s(simd.add_f32s(b, simd.splat_f32s(LIKELIHOOD_FLOOR)), scale);
                    *u = simd.mul_f32s(b, simd.add_f32s(beta, simd.splat_f32s(BACKWARD_FLOOR)));
                }
                row_product::<S, SumProduct>(simd, onward, &smoother.reversed_steps, beta);
            }
            let exposure = simd.splat_f32s(scales[t] * scales[t.saturating_sub(1)]);
            for ((alpha, filtered), &beta) in alpha.iter_mut().zip(filtered).zip(&*beta) {
                *filtered = simd.mul_f32s(*alpha, simd.splat_f32s(scales[t]));
                *alpha = simd.mul_f32s(*filtered, beta);
                leverage = simd.mul_add_e_f32s(beta, exposure, leverage);
            }
        }
        let drift = simd.splat_f32s(posteriors.row(start).iter().sum());
        for v in beta.iter_mut() {
            *v = simd.div_f32s(*v, drift);
        }
        if let Some(counts) = &mut counts {
            let steps = 0..end.min(n_windows - 1) - start;
            product(filtered.view(steps.clone()).transposed(), onward.padded_rows(steps), pairs.padded_mut());
            for (totals, row) in counts.pairs.chunks_exact_mut(n).zip(pairs.iter()) {
                for (total, &count) in totals.iter_mut().zip(row) {
                    *total += f64::from(count);
                }
            }
        }
    }
    if let Some(counts) = counts {
        counts.initial = posteriors.row(0).iter().map(|&p| p.into()).collect();
        counts.pairs.iter_mut().zip(smoother.steps.iter().flatten()).for_each(|(c, &a)| *c *= f64::from(a));
    }
    simd.reduce_sum_f32s(leverage)
}
