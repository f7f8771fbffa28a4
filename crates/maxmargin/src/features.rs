//! The two products with a chain's inputs: weights to scores, and shares of the states to feature sums.
//!
//! Contexts are never copied. Dense rows are multiplied where they lie, one offset at a time, and the non-zero
//! inputs of a sparse context are adjacent in their list.

use std::ops::Range;

use epiloom_hmm_core::State;
use epiloom_simd::{Matrix, View, add_product, kernel, vectors, vectors_mut};

use crate::chain::Inputs;
use crate::{Chain, Shape};

/// Fills `scores` with the score of each state at each of the `positions`.
pub(crate) fn score(
    shape: &Shape,
    weights: &Matrix,
    chain: &Chain,
    positions: Range<usize>,
    scores: &mut Matrix,
) {
    scores.reshape(positions.len(), shape.n_states());
    score_sparse(shape, weights, chain, positions.start, scores);
    if let Some(base) = &chain.base {
        add_base(scores, base, positions.start, shape.substates);
    }
    if let Inputs::Dense(values) = &chain.inputs {
        for (inputs, rows, features) in by_offset(shape, values, positions) {
            add_product(inputs, weights.padded_rows(features), scores.padded_rows_mut(rows));
        }
    }
}

/// For each offset: the inputs there, the `positions` that have them (counted from the first), and their rows of
/// the weights.
fn by_offset<'a>(
    shape: &Shape,
    values: &'a [f32],
    positions: Range<usize>,
) -> impl Iterator<Item = (View<'a>, Range<usize>, Range<usize>)> + use<'a> {
    let (d, radius) = (shape.n_inputs, shape.radius);
    (0..=2 * radius).filter_map(move |slot| {
        let first = positions.start.max(radius.saturating_sub(slot));
        let last = positions.end.min((values.len() / d + radius).saturating_sub(slot));
        (first < last).then(|| {
            let inputs = View::new(&values[(first + slot - radius) * d..], last - first, d, d);
            (inputs, first - positions.start..last - positions.start, slot * d..(slot + 1) * d)
        })
    })
}

/// The non-zero inputs around a position of a sparse chain, each with its row of the weights.
#[inline(always)]
fn sparse_context<'a>(
    shape: &Shape,
    chain: &'a Chain,
    t: usize,
) -> impl Iterator<Item = (usize, f32)> + use<'a> {
    let (d, radius) = (shape.n_inputs, shape.radius);
    let entries = match &chain.inputs {
        Inputs::Dense(_) => &[],
        Inputs::Sparse { entries, before } => {
            &entries[before[t.saturating_sub(radius)]..before[(t + radius + 1).min(chain.len())]]
        }
    };
    entries.iter().map(move |&(place, x)| (place + radius * d - t * d, x))
}

kernel! {
    /// Writes the bias, plus the inputs' part if they are sparse.
    fn score_sparse<S>(simd, shape: &Shape, weights: &Matrix, chain: &Chain, first: usize, scores: &mut Matrix) {
        let width = weights.stride() / S::F32_LANES;
        let weights = vectors::<S>(weights.padded());
        for (t, row) in vectors_mut::<S>(scores.padded_mut()).chunks_exact_mut(width).enumerate() {
            for (column, score) in row.iter_mut().enumerate() {
                let mut sum = weights[shape.bias_row() * width + column];
                for (feature, x) in sparse_context(shape, chain, first + t) {
                    sum = simd.mul_add_e_f32s(simd.splat_f32s(x), weights[feature * width + column], sum);
                }
                *score = sum;
            }
        }
    }
}

kernel! {
    fn add_base<S>(_simd, scores: &mut Matrix, base: &Matrix, first: usize, substates: usize) {
        if substates == 1 {
            for (score, added) in scores.padded_mut().iter_mut().zip(&base.padded()[first * base.stride()..]) {
                *score += added;
            }
            return;
        }
        for t in 0..scores.rows() {
            let (row, base) = (scores.row_mut(t), base.row(first + t));
            for substate in 0..substates {
                for (label, added) in base.iter().enumerate() {
                    row[label * substates + substate] += added;
                }
            }
        }
    }
}

/// A sum of feature vectors, laid out as the weights are. It lists its rows in use, so that the work of a step
/// does not grow with the number of sparse features.
pub(crate) struct FeatureSum {
    shape: Shape,
    pub values: Matrix,
    pub rows: Vec<usize>,
    is_listed: Vec<bool>,
}

impl FeatureSum {
    pub fn new(shape: &Shape) -> Self {
        let (values, is_listed) = (shape.zeros(), vec![false; shape.n_rows()]);
        Self { shape: *shape, values, rows: Vec::new(), is_listed }
    }

    /// Adds the inputs and bias of the positions from `first` on, each state's by its share in a row of `shares`.
    /// The padding of `shares` must be zero.
    pub fn add_positions(&mut self, chain: &Chain, first: usize, shares: &Matrix) {
        add_sparse(self, chain, first, shares);
        if let Inputs::Dense(values) = &chain.inputs {
            for (inputs, rows, features) in by_offset(&self.shape, values, first..first + shares.rows()) {
                features.clone().for_each(|row| self.list(row));
                add_product(
                    inputs.transposed(),
                    shares.padded_rows(rows),
                    self.values.padded_rows_mut(features),
                );
            }
        }
    }

    #[inline]
    pub fn add_step(&mut self, from: State, to: State, count: f32) {
        let (row, column) = self.shape.step_place(from.into(), to.into());
        self.list(row);
        self.values.row_mut(row)[column] += count;
    }

    /// Adds the sum to `totals`, which is laid out as the padded weights are, and clears it.
    pub fn move_to(&mut self, totals: &mut [f64]) {
        for &row in &self.rows {
            let totals = totals[row * self.values.stride()..].iter_mut();
            totals.zip(self.values.row(row)).for_each(|(total, &x)| *total += f64::from(x));
        }
        self.clear();
    }

    pub fn clear(&mut self) {
        clear_rows(self);
    }

    #[inline(always)]
    fn list(&mut self, row: usize) {
        if !std::mem::replace(&mut self.is_listed[row], true) {
            self.rows.push(row);
        }
    }
}

kernel! {
    fn add_sparse<S>(simd, sum: &mut FeatureSum, chain: &Chain, first: usize, shares: &Matrix) {
        let (shape, width) = (sum.shape, shares.stride() / S::F32_LANES);
        for (t, shares) in vectors::<S>(shares.padded()).chunks_exact(width).enumerate() {
            for (row, x) in sparse_context(&shape, chain, first + t).chain([(shape.bias_row(), 1.0)]) {
                sum.list(row);
                for (total, &share) in vectors_mut::<S>(sum.values.padded_mut())[row * width..].iter_mut().zip(shares) {
                    *total = simd.mul_add_e_f32s(simd.splat_f32s(x), share, *total);
                }
            }
        }
    }
}

kernel! {
    fn clear_rows<S>(_simd, sum: &mut FeatureSum) {
        let stride = sum.values.stride();
        let values = sum.values.padded_mut();
        for row in sum.rows.drain(..) {
            sum.is_listed[row] = false;
            // One line at a time, which compiles to a store where a whole row would call `memset`.
            let (line, rest) = values[row * stride..][..stride].split_at_mut(16);
            line.fill(0.0);
            if !rest.is_empty() {
                rest.fill(0.0);
            }
        }
    }
}
