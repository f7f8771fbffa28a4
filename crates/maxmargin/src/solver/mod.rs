//! The one solver: block-coordinate Frank-Wolfe on the dual (Lacoste-Julien et al. 2013), stopped by its gap.
//!
//! It minimises `penalty(w) + c (Σ max over paths (loss + w·f) - w·truth)`, where `truth` is the sum of the true
//! features, or of their expectation if there are hidden states. Base scores count as loss: a rival's, less the truth's.

mod dual;
mod flow;
mod problem;

use epiloom_hmm_core::{Matrix, State};
use rand::seq::SliceRandom;
use rand_xoshiro::Xoshiro256PlusPlus;

use self::dual::Dual;
pub(crate) use self::problem::Problem;
use crate::Error;

/// Measuring the gap costs about a pass, so it is done after this many, and less often in a long run.
const LEAST_PASSES_BETWEEN_CHECKS: usize = 5;

pub(crate) struct Solver {
    dual: Dual,
    truth: Vec<f64>,
    rng: Xoshiro256PlusPlus,
}

pub(crate) struct Solution {
    pub weights: Matrix,
    pub objective: f64,
    /// The objective is at most this far above its minimum.
    pub gap: f64,
    pub passes: usize,
}

impl Solver {
    /// A solver whose truth is a path through each example.
    pub fn new(problem: &Problem<'_>, paths: &[Vec<State>], rng: Xoshiro256PlusPlus) -> Result<Self, Error> {
        Ok(Self { dual: Dual::new(problem, paths)?, truth: problem.features_of(paths), rng })
    }

    pub fn set_truth(&mut self, truth: Vec<f64>) {
        self.dual.move_truth(truth.iter().zip(&self.truth).map(|(new, old)| new - old));
        self.truth = truth;
    }

    /// Solves the problem, starting from the flows that the last call left.
    pub fn solve(&mut self, problem: &Problem<'_>, c: f64) -> Result<Solution, Error> {
        self.dual.set_c(problem, c);
        let options = &problem.options;
        let mut order: Vec<usize> = (0..problem.examples.len()).collect();
        let mut average = Average { weights: self.dual.weights.clone(), count: 0.0 };
        let mut best =
            Solution { weights: problem.shape.zeros(), objective: f64::INFINITY, gap: 0.0, passes: 0 };
        let (mut bound, mut next_check) = (0.0f64, LEAST_PASSES_BETWEEN_CHECKS);
        let (mut unaveraged, mut worst_path) = (0, Vec::new());
        for pass in 1..=options.max_passes {
            self.dual.begin_pass(problem)?;
            order.shuffle(&mut self.rng);
            for &index in &order {
                self.dual.improve(problem, index, &mut worst_path)?;
                // As often as it can be done for a small share of the work.
                unaveraged += problem.examples[index].labels.len();
                if unaveraged >= problem.shape.n_rows() {
                    average.add(&self.dual.weights);
                    unaveraged = 0;
                }
            }
            if pass == next_check.min(options.max_passes) {
                next_check += LEAST_PASSES_BETWEEN_CHECKS.max(pass / 5);
                // The average is the better point early on, and the iterate close to the optimum.
                for weights in [&average.weights, &self.dual.weights] {
                    let objective = self.objective(problem, weights)?;
                    if objective < best.objective {
                        (best.weights, best.objective) = (weights.clone(), objective);
                    }
                }
                bound = bound.max(self.dual.value(problem));
                (best.gap, best.passes) = ((best.objective - bound).max(0.0), pass);
                if best.gap <= options.tolerance * best.objective {
                    break;
                }
            }
        }
        Ok(best)
    }

    fn objective(&self, problem: &Problem<'_>, weights: &Matrix) -> Result<f64, Error> {
        let truth: f64 = weights.padded().iter().zip(&self.truth).map(|(&w, f)| f64::from(w) * f).sum();
        Ok(problem.penalty(weights)
            + self.dual.c * (problem.best_rivals(weights)? - truth - problem.true_base))
    }
}

/// A running mean in which the weight of an iterate grows as the square of its number.
struct Average {
    weights: Matrix,
    count: f32,
}

impl Average {
    fn add(&mut self, weights: &Matrix) {
        let share = 3.0 / (self.count + 3.0);
        let pairs = self.weights.padded_mut().iter_mut().zip(weights.padded());
        pairs.for_each(|(mean, w)| *mean += share * (w - *mean));
        self.count += 1.0;
    }
}
