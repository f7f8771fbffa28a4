//! The training problem: its examples, its loss and the terms of its objective.

use epiloom_hmm_core::{Matrix, State};
use epiloom_simd::{kernel, vectors, vectors_mut};
use rayon::prelude::*;

use crate::chain::Stretch;
use crate::features::{FeatureSum, score};
use crate::{Chain, Error, Label, Options, Shape};

/// The most weights in a model.
const MOST_WEIGHTS: usize = 1 << 28;

pub(crate) struct Problem<'a> {
    pub shape: Shape,
    pub options: Options,
    pub examples: Vec<Stretch<'a>>,
    /// The sum of the true labels' base scores.
    pub true_base: f64,
    /// True labels by states.
    pub losses: Matrix,
    /// Each weight's prior mean.
    pub centres: Matrix,
    /// Each weight's prior variance, relative to that of `options.prior`.
    pub spreads: Matrix,
}

impl<'a> Problem<'a> {
    pub fn new(chains: &[&'a Chain], options: &Options) -> Result<Self, Error> {
        options.check()?;
        let examples: Vec<_> = chains.iter().flat_map(|chain| chain.labelled_stretches()).collect();
        let first = examples.first().ok_or_else(|| Error::Data("no position has a label".into()))?;
        let (n_inputs, n_labels) = (first.chain.n_inputs(), options.costs.len());
        if let Some(label) = examples.iter().flat_map(|e| &e.labels).find(|&&l| usize::from(l) >= n_labels) {
            return Err(Error::Data(format!("there is no label {label} among {n_labels}")));
        }
        let shape = Shape { n_inputs, radius: options.radius, n_labels, substates: options.substates };
        if (2.0 * shape.radius as f64 + 1.0) * n_inputs as f64 * shape.n_states() as f64 > MOST_WEIGHTS as f64
        {
            return Err(Error::Options(format!("a model has at most {MOST_WEIGHTS} weights")));
        }
        chains.iter().try_for_each(|chain| chain.check_fits(&shape))?;
        let true_base = examples.iter().flat_map(|example| {
            example.labels.iter().enumerate().map(|(t, &label)| f64::from(example.base_score(t, label)))
        });
        let true_base = true_base.sum();
        let label = |state: usize| usize::from(shape.label_of(state as State));
        let loss = |truth, state| if label(state) == truth { 0.0 } else { options.costs[truth] };
        let mut spreads = shape.zeros();
        spreads.padded_mut().fill(1.0);
        spreads.row_mut(shape.bias_row()).fill(options.run_variance);
        for state in 0..shape.n_states() {
            let (row, column) = shape.step_place(state, state);
            spreads.row_mut(row)[column] = options.run_variance;
        }
        let mut centres = shape.zeros();
        if let Some((chain, scale)) = &options.base_steps {
            for (from, to) in
                (0..shape.n_states()).flat_map(|from| (0..shape.n_states()).map(move |to| (from, to)))
            {
                // Sub-states share their label's probability evenly.
                let p = chain.row(label(from))[label(to)] / shape.substates as f64;
                let (row, column) = shape.step_place(from, to);
                centres.row_mut(row)[column] = (scale * p.ln()) as f32;
            }
        }
        let losses = Matrix::from_fn(n_labels, shape.n_states(), loss);
        Ok(Self { shape, options: options.clone(), examples, true_base, losses, centres, spreads })
    }

    /// Fills `scores` with each state's score plus its loss.
    pub fn score_with_loss(&self, weights: &Matrix, example: &Stretch<'_>, scores: &mut Matrix) {
        score(&self.shape, weights, example.chain, example.positions.clone(), scores);
        add_losses(scores, &self.losses, &example.labels);
    }

    /// The sum over the examples of the best score plus loss: the hinge, before the truth's score is taken off.
    pub fn best_rivals(&self, weights: &Matrix) -> Result<f64, Error> {
        let decoder = self.shape.decoder(weights)?;
        let totals = self.examples.par_iter().map_init(
            || (decoder.clone(), Matrix::default()),
            |(decoder, scores), example| {
                self.score_with_loss(weights, example, scores);
                Ok(decoder.viterbi(scores)?.log_probability)
            },
        );
        // Summed in order, so that the threads cannot change the result.
        Ok(totals.collect::<Result<Vec<f64>, Error>>()?.iter().sum())
    }

    /// The divergence from the prior of the posterior with mean `weights`.
    pub fn penalty(&self, weights: &Matrix) -> f64 {
        let shifts = weights.padded().iter().zip(self.centres.padded()).map(|(w, centre)| w - centre);
        shifts
            .zip(self.spreads.padded())
            .map(|(w, &spread)| self.options.prior.penalty(f64::from(w) / f64::from(spread).sqrt()))
            .sum()
    }

    /// The summed features of a path through each example, laid out as the padded weights are.
    pub fn features_of(&self, paths: &[Vec<State>]) -> Vec<f64> {
        let mut totals = vec![0.0; self.spreads.padded().len()];
        let (mut sum, mut shares) = (FeatureSum::new(&self.shape), Matrix::default());
        for (example, path) in self.examples.iter().zip(paths) {
            shares.reshape(path.len(), self.shape.n_states());
            shares.padded_mut().fill(0.0);
            shares.iter_mut().zip(path).for_each(|(row, &state)| row[usize::from(state)] = 1.0);
            sum.add_positions(example.chain, example.positions.start, &shares);
            path.windows(2).for_each(|step| sum.add_step(step[0], step[1], 1.0));
            sum.move_to(&mut totals);
        }
        totals
    }
}

kernel! {
    fn add_losses<S>(simd, scores: &mut Matrix, losses: &Matrix, labels: &[Label]) {
        let (width, losses) = (losses.stride() / S::F32_LANES, vectors::<S>(losses.padded()));
        for (row, &label) in vectors_mut::<S>(scores.padded_mut()).chunks_exact_mut(width).zip(labels) {
            for (score, &loss) in row.iter_mut().zip(&losses[usize::from(label) * width..]) {
                *score = simd.add_f32s(*score, loss);
            }
        }
    }
}
