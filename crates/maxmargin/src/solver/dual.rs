//! The dual point, and the Frank-Wolfe step that improves one example's block of it.

use std::ops::Range;

use epiloom_hmm_core::{Matrix, State, WeightDecoder};
use epiloom_simd::{kernel, vectors, vectors_mut};

use super::Problem;
use super::flow::{Flow, WHOLE};
use crate::features::FeatureSum;
use crate::{Error, Prior};

/// Flows for all examples, with the weights that they imply.
///
/// With `η = c (true features - features expected under the flows)`, the weights are `centres + variances * η`.
pub(super) struct Dual {
    pub c: f64,
    pub weights: Matrix,
    variances: Matrix,
    flows: Vec<Flow>,
    /// The loss expected under the flows.
    loss: f64,
    /// Holds the steps of `weights`.
    decoder: WeightDecoder,
    scores: Matrix,
    signs: Matrix,
    direction: FeatureSum,
}

impl Dual {
    /// The point with all the mass on the true `paths`, whose weights are the prior mean.
    pub fn new(problem: &Problem<'_>, paths: &[Vec<State>]) -> Result<Self, Error> {
        let (weights, mut variances) = (problem.centres.clone(), problem.spreads.clone());
        variances
            .padded_mut()
            .iter_mut()
            .for_each(|v| *v *= problem.options.prior.bounding_variance(0.0) as f32);
        Ok(Self {
            c: 1.0,
            decoder: problem.shape.decoder(&weights)?,
            weights,
            variances,
            flows: paths.iter().map(|path| Flow::on(path)).collect(),
            loss: 0.0,
            scores: Matrix::default(),
            signs: Matrix::default(),
            direction: FeatureSum::new(&problem.shape),
        })
    }

    /// Keeps the flows, under another weight of the loss.
    pub fn set_c(&mut self, problem: &Problem<'_>, c: f64) {
        let ratio = (c / std::mem::replace(&mut self.c, c)) as f32;
        let pairs = self.weights.padded_mut().iter_mut().zip(problem.centres.padded());
        pairs.for_each(|(w, centre)| *w = centre + ratio * (*w - centre));
    }

    /// Keeps the flows, when the true features change by `change`.
    pub fn move_truth(&mut self, change: impl Iterator<Item = f64>) {
        for ((w, &variance), change) in
            self.weights.padded_mut().iter_mut().zip(self.variances.padded()).zip(change)
        {
            *w += (self.c * change) as f32 * variance;
        }
    }

    /// Readies a pass. A Laplace penalty is bounded anew at the present weights, which is a step of
    /// majorise-minimise on the exact problem.
    pub fn begin_pass(&mut self, problem: &Problem<'_>) -> Result<(), Error> {
        let prior = problem.options.prior;
        if prior != Prior::Gaussian {
            let pairs = self.weights.padded_mut().iter_mut().zip(self.variances.padded_mut());
            for ((w, variance), (&spread, &centre)) in
                pairs.zip(problem.spreads.padded().iter().zip(problem.centres.padded()))
            {
                let bound = spread * prior.bounding_variance(f64::from((*w - centre) / spread.sqrt())) as f32;
                (*w, *variance) = (centre + (*w - centre) * (bound / *variance), bound);
            }
        }
        self.decoder = problem.shape.decoder(&self.weights)?;
        Ok(())
    }

    /// A lower bound on the objective.
    pub fn value(&self, problem: &Problem<'_>) -> f64 {
        let prior = problem.options.prior;
        let centres = problem.centres.padded();
        let terms = self.weights.padded().iter().zip(centres).zip(self.variances.padded());
        let etas = terms.map(|((&w, &centre), &variance)| f64::from(w - centre) / f64::from(variance));
        let at_centre: f64 = etas.clone().zip(centres).map(|(eta, &centre)| eta * f64::from(centre)).sum();
        let etas = etas.zip(problem.spreads.padded()).map(|(eta, &spread)| eta * f64::from(spread).sqrt());
        // Where η is out of the prior's reach, giving some mass back to the truth brings it in.
        let largest = etas.clone().fold(0.0, |largest, eta| eta.abs().max(largest));
        let kept = (0.99999 * prior.reach() / largest).min(1.0);
        kept * (self.c * self.loss - at_centre) - etas.map(|eta| prior.log_partition(kept * eta)).sum::<f64>()
    }

    /// Moves mass from the example's worst path to its best.
    ///
    /// This is the pairwise step that needs no list of past paths (Garber and Meshi 2016). Wherever the two paths
    /// meet, the flow can change over, so each stretch between meetings gets a step size of its own.
    pub fn improve(
        &mut self,
        problem: &Problem<'_>,
        index: usize,
        worst: &mut Vec<State>,
    ) -> Result<(), Error> {
        problem.score_with_loss(&self.weights, &problem.examples[index], &mut self.scores);
        let best = self.decoder.viterbi(&self.scores)?.states;
        self.flows[index].worst_path(&mut self.scores, self.decoder.steps(), worst);
        let mut end = 0;
        while let Some(start) = (end..best.len()).find(|&t| best[t] != worst[t]) {
            end = (start..best.len()).find(|&t| best[t] == worst[t]).unwrap_or(best.len());
            self.step(problem, index, (worst, &best), start..end);
        }
        Ok(())
    }

    /// Moves the best amount of mass between two paths that differ at all of `positions`, and meet beside them.
    fn step(
        &mut self,
        problem: &Problem<'_>,
        index: usize,
        (source, target): (&[State], &[State]),
        positions: Range<usize>,
    ) {
        let (example, edges) =
            (&problem.examples[index], positions.start..(positions.end + 1).min(source.len()));
        self.signs.reshape(positions.len(), problem.shape.n_states());
        self.signs.padded_mut().fill(0.0);
        let mut added_loss = 0.0;
        for (row, t) in self.signs.iter_mut().zip(positions.clone()) {
            let (old, new) = (usize::from(source[t]), usize::from(target[t]));
            (row[old], row[new]) = (-1.0, 1.0);
            let losses = problem.losses.row(example.labels[t].into());
            let base = |state| example.base_score(t, problem.shape.label_of(state));
            added_loss += f64::from(losses[new] - losses[old] + (base(target[t]) - base(source[t])));
        }
        self.direction.add_positions(example.chain, example.positions.start + positions.start, &self.signs);
        for t in edges.start.max(1)..edges.end {
            self.direction.add_step(source[t - 1], source[t], -1.0);
            self.direction.add_step(target[t - 1], target[t], 1.0);
        }

        let (added_score, curvature) = measure(&self.direction, &self.weights, &self.variances);
        let best_share = (added_loss + f64::from(added_score)) / (self.c * f64::from(curvature));
        // The cast saturates: no curvature takes all there is, and a loss or NaN takes nothing.
        let wanted = (best_share * f64::from(WHOLE)) as u32;
        if wanted > 0 {
            let mass = wanted.min(self.flows[index].capacity(source, edges.clone()));
            let share = f64::from(mass) / f64::from(WHOLE);
            self.flows[index].shift(source, target, edges, mass);
            self.loss += share * added_loss;
            descend(&mut self.weights, &self.direction, &self.variances, (self.c * share) as f32);
            self.update_decoder(problem);
        }
        self.direction.clear();
    }

    /// Copies the steps that the last move may have changed.
    fn update_decoder(&mut self, problem: &Problem<'_>) {
        let shape = &problem.shape;
        for &row in self.direction.rows.iter().filter(|&&row| row > shape.bias_row()) {
            let state = row - shape.bias_row() - 1;
            let changed =
                self.direction.values.row(row).iter().enumerate().filter(|(_, count)| **count != 0.0);
            for (to, _) in changed {
                let weight = self.weights.row(row)[to];
                let [left, entered] =
                    [state, to].map(|state| shape.states_of(shape.label_of(state as State)));
                if left == entered {
                    self.decoder.set_step(state, to, weight);
                } else {
                    left.for_each(|from| {
                        entered.clone().for_each(|to| self.decoder.set_step(from, to, weight))
                    });
                }
            }
        }
    }
}

kernel! {
    /// The product of `direction` with `weights`, and its squared norm under `variances`.
    fn measure<S>(simd, direction: &FeatureSum, weights: &Matrix, variances: &Matrix) -> (f32, f32) {
        let width = weights.stride() / S::F32_LANES;
        let (values, weights) = (vectors::<S>(direction.values.padded()), vectors::<S>(weights.padded()));
        let variances = vectors::<S>(variances.padded());
        let (mut product, mut norm) = (simd.splat_f32s(0.0), simd.splat_f32s(0.0));
        for &row in &direction.rows {
            for i in row * width..(row + 1) * width {
                product = simd.mul_add_e_f32s(values[i], weights[i], product);
                norm = simd.mul_add_e_f32s(simd.mul_f32s(values[i], variances[i]), values[i], norm);
            }
        }
        (simd.reduce_sum_f32s(product), simd.reduce_sum_f32s(norm))
    }
}

kernel! {
    fn descend<S>(simd, weights: &mut Matrix, direction: &FeatureSum, variances: &Matrix, size: f32) {
        let (width, size) = (weights.stride() / S::F32_LANES, simd.splat_f32s(-size));
        let (values, variances) = (vectors::<S>(direction.values.padded()), vectors::<S>(variances.padded()));
        let weights = vectors_mut::<S>(weights.padded_mut());
        for &row in &direction.rows {
            for i in row * width..(row + 1) * width {
                weights[i] = simd.mul_add_e_f32s(simd.mul_f32s(values[i], variances[i]), size, weights[i]);
            }
        }
    }
}
