//! Training: one run of the solver, or for PoMEN an alternation between it and the sub-states' posterior.

use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::solver::{Problem, Solution, Solver};
use crate::{Chain, Error, Model, Options, hidden};

/// Trains models on one set of chains. Each fit starts where the last ended, so a rising series of `c` is cheap.
pub struct Trainer<'a> {
    problem: Problem<'a>,
    solver: Solver,
}

/// A trained model, and how training went.
#[derive(Clone)]
pub struct Fit {
    /// The model.
    pub model: Model,
    /// The objective after each round, of which only PoMEN has several. The last is the model's.
    pub objectives: Vec<f64>,
    /// The duality gap of the last round, as a share of its objective.
    pub gap: f64,
    /// Whether that gap is within the tolerance. If not, the solver ran out of passes.
    pub converged: bool,
    /// The passes over the chains, in all rounds.
    pub passes: usize,
}

impl<'a> Trainer<'a> {
    /// Checks the chains and the options.
    pub fn new(chains: &[&'a Chain], options: &Options) -> Result<Self, Error> {
        let problem = Problem::new(chains, options)?;
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(options.seed);
        let paths = hidden::first_paths(&problem, &mut rng);
        let solver = Solver::new(&problem, &paths, rng)?;
        Ok(Self { problem, solver })
    }

    /// Minimises the posterior's divergence from the prior, plus `c` times the sum of the chains' hinge losses.
    pub fn fit(&mut self, c: f64) -> Result<Fit, Error> {
        if !(1e-9..=1e9).contains(&c) {
            return Err(Error::Options(format!("the weight of the loss is from 1e-9 to 1e9, not {c}")));
        }
        let mut solution = self.solver.solve(&self.problem, c)?;
        let objectives = if self.problem.shape.substates > 1 {
            self.alternate(c, &mut solution)?
        } else {
            vec![solution.objective]
        };
        let gap = if solution.gap > 0.0 { solution.gap / solution.objective } else { 0.0 };
        let model = Model::new(self.problem.shape, solution.weights)?;
        Ok(Fit {
            model,
            objectives,
            gap,
            converged: gap <= self.problem.options.tolerance,
            passes: solution.passes,
        })
    }

    /// Revises the sub-states and the weights in turn, and returns the objective after each round.
    ///
    /// A rival labelling takes its own best sub-states, as it does in prediction. If it had to share the
    /// truth's, their posterior could carry the label, and the margin would vanish on new chains.
    fn alternate(&mut self, c: f64, solution: &mut Solution) -> Result<Vec<f64>, Error> {
        let problem = &self.problem;
        let assess = |solution: &Solution| {
            let expected = hidden::expect(problem, &solution.weights)?;
            let hinge = problem.best_rivals(&solution.weights)? - expected.score;
            Ok::<_, Error>((problem.penalty(&solution.weights) + c * hinge, expected.features))
        };
        let (mut objective, mut truth) = assess(solution)?;
        let mut objectives = vec![objective];
        for _ in 0..problem.options.max_rounds {
            self.solver.set_truth(truth);
            let next = self.solver.solve(problem, c)?;
            let previous = objective;
            solution.passes += next.passes;
            (objective, truth) = assess(&next)?;
            // An exact round cannot do worse; one that does has reached the solver's tolerance.
            if objective >= previous {
                break;
            }
            *solution = Solution { passes: solution.passes, ..next };
            objectives.push(objective);
        }
        Ok(objectives)
    }
}
