//! Penalised least squares: ridge, the lasso, the fused lasso and the graph-guided fused lasso.
//!
//! The sparse methods minimise `RSS / 2n + lambda |b|_1 + gamma * fusion(b)`, the scale that glmnet uses. Each
//! solution carries a duality gap, which bounds how far its objective is from the least possible.

mod chance;
mod cholesky;
mod cross_validation;
mod flows;
mod fused;
mod gflasso;
mod gradient;
mod groups;
mod lasso;
mod ridge;
mod total_variation;
mod training;
mod trait_graph;

pub use cross_validation::{Fit, PathPoint, Rule, Tuning, fit};
pub use fused::Fused;
pub use gflasso::GraphFused;
pub use groups::{fit_graph, fit_lasso};
pub use lasso::Lasso;
pub use ridge::Ridge;
pub use training::Training;
pub use trait_graph::{Edge, EdgeWeight, TraitGraph};

use crate::Result;

/// A coefficient below this is what rounding leaves on a copy of another SNP.
const ROUNDING: f64 = 1e-12;

/// The weights of the penalties, per person.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Penalty {
    /// The weight on the coefficients' sizes; positive.
    pub lambda: f64,
    /// The weight on their differences.
    pub gamma: f64,
}

/// The minimum at one penalty.
#[derive(Clone, Debug, PartialEq)]
pub struct Solution {
    /// For each trait, the SNPs whose coefficient is not zero, in order, with that coefficient.
    pub coefficients: Vec<Vec<(usize, f64)>>,
    /// The objective.
    pub objective: f64,
    /// The objective is at most this far above its minimum.
    pub gap: f64,
}

/// A method that starts each penalty from its solution at the last.
pub trait Solver: Send {
    /// Minimises until the gap is at most `tolerance` times the objective, or no progress is left to make.
    fn solve(&mut self, penalty: Penalty, tolerance: f64) -> Result<Solution>;
}

/// `steps` penalties that fall by equal factors from `largest` to a hundredth of it.
pub fn lambda_grid(largest: f64, steps: usize) -> Vec<f64> {
    (0..steps).map(|step| largest * 0.01f64.powf(step as f64 / (steps - 1).max(1) as f64)).collect()
}

/// The sums from which the objective and its duality gap follow, for residuals `r`.
#[derive(Clone, Copy, Debug, Default)]
struct Certificate {
    rr: f64,
    ry: f64,
    penalty: f64,
    /// The factor by which `X'r` exceeds the penalty's subgradients at zero.
    excess: f64,
}

impl Certificate {
    fn objective(&self) -> f64 {
        self.rr / 2.0 + self.penalty
    }

    /// The residuals, shrunk until they are feasible, are a point of the dual problem.
    fn gap(&self) -> f64 {
        let shrink = 1.0 / self.excess.max(1.0);
        (self.objective() - shrink * self.ry + shrink * shrink * self.rr / 2.0).max(0.0)
    }

    fn meets(&self, tolerance: f64) -> bool {
        self.gap() <= tolerance * self.objective()
    }

    fn solution(&self, people: f64, mut coefficients: Vec<Vec<(usize, f64)>>) -> Solution {
        for terms in &mut coefficients {
            terms.retain(|term| term.1.abs() > ROUNDING);
            terms.sort_by_key(|term| term.0);
        }
        Solution { coefficients, objective: self.objective() / people, gap: self.gap() / people }
    }
}

/// The `most` SNPs with the highest scores, best first; ties go to the earlier SNP.
pub(crate) fn strongest(mut scored: Vec<(usize, f64)>, most: usize) -> Vec<usize> {
    let order = |a: &(usize, f64), b: &(usize, f64)| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0));
    if scored.len() > most {
        scored.select_nth_unstable_by(most, order);
        scored.truncate(most);
    }
    scored.sort_unstable_by(order);
    scored.into_iter().map(|(snp, _)| snp).collect()
}
