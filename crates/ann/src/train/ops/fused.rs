//! The CPU's element-wise kernels: plain loops, which the compiler vectorises for each instruction set.

use epiloom_simd::{Matrix, kernel, softmax};
use rayon::prelude::*;

use crate::train::step::{Dropout, EPSILON, MEAN_DECAY, SQUARE_DECAY, Update};

/// Values in one thread's share of a pass. Less is not worth a hand-over.
const SHARE: usize = 1 << 16;

kernel! {
    pub(super) fn drop<S>(_simd, values: &mut [f32], dropout: Dropout) {
        for (index, x) in values.iter_mut().enumerate() {
            *x *= dropout.factor(index as u32);
        }
    }
}

pub(super) fn activate(sums: &mut [f32], bias: &[f32], dropout: Dropout) {
    let share = SHARE.next_multiple_of(bias.len());
    sums.par_chunks_mut(share)
        .enumerate()
        .for_each(|(i, rows)| activate_rows(rows, bias, dropout, i * share));
}

kernel! {
    fn activate_rows<S>(_simd, sums: &mut [f32], bias: &[f32], dropout: Dropout, first: usize) {
        for (r, row) in sums.chunks_exact_mut(bias.len()).enumerate() {
            let first = (first + r * bias.len()) as u32;
            for (c, (x, b)) in row.iter_mut().zip(bias).enumerate() {
                let factor = if dropout.share > 0.0 { dropout.factor(first.wrapping_add(c as u32)) } else { 1.0 };
                *x = (*x + b).max(0.0) * factor;
            }
        }
    }
}

pub(super) fn gate(error: &mut [f32], activations: &[f32], scale: f32) {
    error
        .par_chunks_mut(SHARE)
        .zip(activations.par_chunks(SHARE))
        .for_each(|(e, a)| gate_values(e, a, scale));
}

kernel! {
    fn gate_values<S>(_simd, error: &mut [f32], activations: &[f32], scale: f32) {
        for (e, &a) in error.iter_mut().zip(activations) {
            *e *= if a > 0.0 { scale } else { 0.0 };
        }
    }
}

kernel! {
    pub(super) fn output_error<S>(_simd, sums: &mut [f32], bias: &[f32], targets: &[f32]) {
        let n = bias.len();
        let mut posteriors = Matrix::zeros(sums.len() / n, n);
        for (row, sums) in posteriors.iter_mut().zip(sums.chunks_exact(n)) {
            for ((logit, sum), b) in row.iter_mut().zip(sums).zip(bias) {
                *logit = sum + b;
            }
        }
        softmax(&mut posteriors);
        for (error, row) in sums.chunks_exact_mut(n).zip(posteriors.iter()) {
            error.copy_from_slice(row);
        }
        let share = 1.0 / posteriors.rows() as f32;
        for (error, target) in sums.iter_mut().zip(targets) {
            *error = unless_vanishing(*error - target) * share;
        }
    }
}

/// Candle's products do not flush subnormals, which a vanishing error would soon produce.
#[inline(always)]
pub(crate) fn unless_vanishing(error: f32) -> f32 {
    if error.abs() < 1e-15 { 0.0 } else { error }
}

kernel! {
    pub(super) fn add_rows<S>(_simd, sums: &mut [f32], rows: &[f32]) {
        for row in rows.chunks_exact(sums.len()) {
            for (sum, x) in sums.iter_mut().zip(row) {
                *sum += x;
            }
        }
    }
}

pub(super) fn update(stacked: &mut [f32], gradient: &[f32], update: Update) {
    let (weights, state) = stacked.split_at_mut(gradient.len());
    let (first, second) = state.split_at_mut(gradient.len());
    let shares = (weights.par_chunks_mut(SHARE), first.par_chunks_mut(SHARE), gradient.par_chunks(SHARE))
        .into_par_iter();
    match update {
        Update::Momentum { rate, momentum } => {
            shares.for_each(|(w, v, g)| momentum_step(w, v, g, rate, momentum))
        }
        Update::Adam { rate } => {
            shares.zip(second.par_chunks_mut(SHARE)).for_each(|((w, m, g), s)| adam_step(w, m, s, g, rate));
        }
    }
}

pub(super) fn add_velocity(stacked: &mut [f32]) {
    let (weights, velocity) = stacked.split_at_mut(stacked.len() / 2);
    weights.par_chunks_mut(SHARE).zip(velocity.par_chunks_mut(SHARE)).for_each(|(w, v)| add_and_flush(w, v));
}

kernel! {
    fn add_and_flush<S>(_simd, weights: &mut [f32], velocity: &mut [f32]) {
        for (w, v) in weights.iter_mut().zip(velocity) {
            *w += *v;
            // The velocity of a unit that is never on would fade through the slow subnormals.
            *v = if v.abs() < 1e-30 { 0.0 } else { *v };
        }
    }
}

kernel! {
    fn momentum_step<S>(_simd, weights: &mut [f32], velocity: &mut [f32], gradient: &[f32], rate: f32, momentum: f32) {
        for ((w, v), g) in weights.iter_mut().zip(velocity).zip(gradient) {
            *v = momentum * *v - rate * g;
            *w += *v;
        }
    }
}

kernel! {
    fn adam_step<S>(_simd, weights: &mut [f32], mean: &mut [f32], square: &mut [f32], gradient: &[f32], rate: f32) {
        for (((w, m), s), g) in weights.iter_mut().zip(mean).zip(square).zip(gradient) {
            *m = MEAN_DECAY * *m + (1.0 - MEAN_DECAY) * g;
            *s = SQUARE_DECAY * *s + (1.0 - SQUARE_DECAY) * g * g;
            *w -= rate * *m / (s.sqrt() + EPSILON);
        }
    }
}
