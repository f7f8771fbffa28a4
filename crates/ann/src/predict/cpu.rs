//! Prediction on the CPU.
//!
//! The first layer is a convolution, so contexts are read where they lie, and a long one is done the fast way.
//! Hidden units are made a panel at a time and spent at once, so they never leave the cache. Where the input is
//! mostly zeros, as peaks and binarized marks are, only the other values are visited, and every empty context
//! shares one answer.

use std::ops::Range;

use epiloom_simd::{Matrix, Simd, View, add_product, kernel, vectors, vectors_mut};

use super::toom::{self, Blocks, Filters};
use crate::{Contexts, Network, Shape};

/// Units in a panel: what one register tile of the product covers.
const PANEL: usize = 64;
/// Windows predicted together: whole blocks of the fast convolution, in whole register tiles.
pub(super) const TILE: usize = 192;
/// Below this share of non-zero inputs, visiting them is faster than a dense product.
const SPARSE_BELOW: f64 = 0.3;

/// A thread's working memory for any predictor.
#[derive(Default)]
pub struct Scratch {
    /// The input with a radius of zero rows at each end.
    pub(super) rows: Vec<f32>,
    /// Where `rows` is not zero, and how many such places come before each row.
    nonzero: Vec<u32>,
    nonzero_before: Vec<u32>,
    blocks: Blocks,
    pub(super) contexts: Contexts,
    pub(super) activations: Activations,
}

#[derive(Default)]
pub(super) struct Activations {
    /// The first hidden layer by panel, if a second one follows.
    below: Vec<Matrix>,
    panel: Matrix,
    pub logits: Matrix,
    work: Matrix,
}

struct Panel {
    weights: Matrix,
    bias: Matrix,
    /// The weights for the fast convolution, in a first layer where that pays.
    filters: Option<Filters>,
}

pub(super) struct Panels {
    hidden: Vec<Vec<Panel>>,
    output: Panel,
}

/// What a layer reads, for each window of a tile.
#[derive(Clone, Copy)]
enum Input<'a> {
    Dense(View<'a>),
    /// The transformed sequence, the first window and the number of windows.
    Transformed(&'a Blocks, usize, usize),
    /// The values, the places of the non-zero ones, and each context's start with its range of those places.
    Sparse(&'a [f32], &'a [u32], &'a [(usize, Range<usize>)]),
    Hidden(&'a [Matrix]),
}

impl Panels {
    pub fn new(network: &Network) -> Self {
        let shape = network.shape();
        let panel = |layer: &crate::Layer, units: Range<usize>| {
            let n = layer.bias.len();
            let weights = Matrix::from_fn(layer.weights.len() / n, units.len(), |i, j| {
                layer.weights[i * n + units.start + j]
            });
            let is_first = std::ptr::eq(layer, &network.layers()[0]);
            let filters =
                (is_first && toom::pays(shape.context())).then(|| Filters::new(&weights, shape.n_inputs));
            Panel { weights, bias: Matrix::from_rows(&layer.bias[units.clone()], units.len()), filters }
        };
        let panels = |layer: &crate::Layer| {
            let n = layer.bias.len();
            (0..n).step_by(PANEL).map(|start| panel(layer, start..n.min(start + PANEL))).collect()
        };
        let (output, hidden) = network.layers().split_last().expect("a network has a layer");
        Self { hidden: hidden.iter().map(panels).collect(), output: panel(output, 0..output.bias.len()) }
    }

    pub fn predict(&self, shape: &Shape, scratch: &mut Scratch, out: &mut Matrix) {
        let Scratch { rows, nonzero, nonzero_before, blocks, activations, .. } = scratch;
        let (d, n) = (shape.n_inputs, out.rows());
        let n_nonzero = count_nonzero(rows);
        if n_nonzero as f64 >= SPARSE_BELOW * rows.len() as f64 || u32::try_from(rows.len()).is_err() {
            let is_transformed = toom::pays(shape.context());
            if is_transformed {
                blocks.fill(rows, d);
            }
            for start in (0..n).step_by(TILE) {
                let len = TILE.min(n - start);
                let contexts = View::new(&rows[start * d..], len, shape.context() * d, d);
                let input = if is_transformed {
                    Input::Transformed(blocks, start, len)
                } else {
                    Input::Dense(contexts)
                };
                let logs = self.tile(input, activations);
                out.padded_rows_mut(start..start + len).copy_from_slice(logs.padded());
            }
            return;
        }
        // Writing every place and keeping only the non-zero ones needs no branch.
        nonzero.resize(n_nonzero + 1, 0);
        nonzero_before.clear();
        let mut found = 0;
        for (t, row) in rows.chunks_exact(d).enumerate() {
            nonzero_before.push(found as u32);
            if row.iter().fold(0, |bits, x| bits | x.to_bits()) != 0 {
                for (i, &x) in row.iter().enumerate() {
                    nonzero[found] = (t * d + i) as u32;
                    found += usize::from(x != 0.0);
                }
            }
        }
        nonzero_before.push(found as u32);
        fill_rows(out, n, self.tile(Input::Sparse(rows, nonzero, &[(0, 0..0)]), activations));
        let mut contexts = Vec::with_capacity(TILE);
        for t in 0..n {
            let places = nonzero_before[t] as usize..nonzero_before[t + shape.context()] as usize;
            if !places.is_empty() {
                contexts.push((t * d, places));
            }
            if contexts.len() == TILE || t + 1 == n {
                let logs = self.tile(Input::Sparse(rows, nonzero, &contexts), activations);
                let mut done = 0;
                for run in contexts.chunk_by(|a, b| a.0 + d == b.0) {
                    let first = run[0].0 / d;
                    out.padded_rows_mut(first..first + run.len())
                        .copy_from_slice(logs.padded_rows(done..done + run.len()));
                    done += run.len();
                }
                contexts.clear();
            }
        }
    }

    /// The outputs of a network of radius 0, for a tile of row-major `inputs`.
    pub fn outputs<'a>(
        &self,
        inputs: &[f32],
        n_inputs: usize,
        activations: &'a mut Activations,
    ) -> &'a mut Matrix {
        let n = inputs.len() / n_inputs;
        self.tile(Input::Dense(View::new(inputs, n, n_inputs, n_inputs)), activations)
    }

    /// The logits of a tile's windows.
    fn tile<'a>(&self, input: Input<'_>, activations: &'a mut Activations) -> &'a mut Matrix {
        let Activations { below, panel, logits, work } = activations;
        let input = match &self.hidden[..] {
            [first, _] => {
                below.resize_with(first.len(), Matrix::default);
                first.iter().zip(below.iter_mut()).for_each(|(units, out)| units.activate(input, work, out));
                Input::Hidden(below)
            }
            _ => input,
        };
        if let Some(last) = self.hidden.last() {
            fill_rows(logits, input.len(), &self.output.bias);
            for (i, units) in last.iter().enumerate() {
                units.activate(input, work, panel);
                self.output.add_panel(i, panel, logits);
            }
        } else {
            self.output.sum(input, work, logits);
        }
        logits
    }
}

impl Input<'_> {
    fn len(&self) -> usize {
        match self {
            Self::Dense(contexts) => contexts.rows(),
            Self::Transformed(.., len) => *len,
            Self::Sparse(.., contexts) => contexts.len(),
            Self::Hidden(panels) => panels[0].rows(),
        }
    }
}

impl Panel {
    fn sum(&self, input: Input<'_>, work: &mut Matrix, out: &mut Matrix) {
        if !matches!(input, Input::Transformed(..)) {
            fill_rows(out, input.len(), &self.bias);
        }
        match input {
            Input::Transformed(blocks, start, len) => {
                let filters = self.filters.as_ref().expect("only a first layer reads blocks");
                filters.apply(blocks, start..start + len, &self.bias, work, out);
            }
            Input::Dense(contexts) => add_product(contexts, self.weights.padded(), out.padded_mut()),
            Input::Sparse(values, places, contexts) => {
                add_sparse(values, places, contexts, &self.weights, out)
            }
            Input::Hidden(panels) => {
                panels.iter().enumerate().for_each(|(i, panel)| self.add_panel(i, panel, out))
            }
        }
    }

    fn activate(&self, input: Input<'_>, work: &mut Matrix, out: &mut Matrix) {
        self.sum(input, work, out);
        relu(out.padded_mut());
    }

    /// Adds what panel number `i` of the layer below contributes.
    fn add_panel(&self, i: usize, below: &Matrix, out: &mut Matrix) {
        let weights = self.weights.padded_rows(i * PANEL..i * PANEL + below.cols());
        add_product(below.view(0..below.rows()), weights, out.padded_mut());
    }
}

kernel! {
    fn count_nonzero<S>(_simd, values: &[f32]) -> usize {
        let mut count = 0;
        for &x in values {
            count += usize::from(x != 0.0);
        }
        count
    }
}

kernel! {
    fn fill_rows<S>(simd, out: &mut Matrix, n: usize, row: &Matrix) {
        out.reshape(n, row.cols());
        let row = vectors::<S>(row.padded());
        for out in vectors_mut::<S>(out.padded_mut()).chunks_exact_mut(row.len()) {
            for (out, &v) in out.iter_mut().zip(row) {
                // A plain copy would become a call to `memcpy` for each short row.
                *out = simd.add_f32s(v, simd.splat_f32s(0.0));
            }
        }
    }
}

kernel! {
    fn relu<S>(simd, padded: &mut [f32]) {
        for v in vectors_mut::<S>(padded) {
            *v = simd.max_f32s(*v, simd.splat_f32s(0.0));
        }
    }
}

kernel! {
    fn add_sparse<S>(simd, values: &[f32], places: &[u32], contexts: &[(usize, Range<usize>)], weights: &Matrix, out: &mut Matrix) {
        let (width, weights) = (weights.stride() / S::F32_LANES, vectors::<S>(weights.padded()));
        for (row, (start, range)) in vectors_mut::<S>(out.padded_mut()).chunks_exact_mut(width).zip(contexts) {
            let context = Context { values, places: &places[range.clone()], start: *start };
            let (tiles, rest) = row.as_chunks_mut::<4>();
            for (i, sums) in tiles.iter_mut().enumerate() {
                context.add(simd, &weights[4 * i..], width, sums);
            }
            for (i, sum) in rest.iter_mut().enumerate() {
                context.add(simd, &weights[4 * tiles.len() + i..], width, std::array::from_mut(sum));
            }
        }
    }
}

struct Context<'a> {
    values: &'a [f32],
    places: &'a [u32],
    start: usize,
}

impl Context<'_> {
    #[inline(always)]
    fn add<S: Simd, const V: usize>(
        &self,
        simd: S,
        weights: &[S::f32s],
        width: usize,
        out: &mut [S::f32s; V],
    ) {
        let mut sums = *out;
        for &place in self.places {
            let value = simd.splat_f32s(self.values[place as usize]);
            let line = &weights[(place as usize - self.start) * width..][..V];
            for v in 0..V {
                sums[v] = simd.mul_add_e_f32s(value, line[v], sums[v]);
            }
        }
        *out = sums;
    }
}
