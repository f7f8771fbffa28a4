//! Choosing the penalties.
//!
//! Errors are compared person by person. Most of a prediction's error is noise that every model shares, and
//! a standard error that included it would hide all but the largest effects.

use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::chance::lambda_by_chance;
use super::{Penalty, Solution, Solver, Training, lambda_grid};
use crate::maths::stream;
use crate::maths::vector::largest;
use crate::{Problem, Result};

/// The relative duality gaps of the reported path and of the folds, which only predict.
const TOLERANCE: f64 = 1e-9;
const FOLD_TOLERANCE: f64 = 1e-4;
/// A path stops when `lambda` has fallen to this share of its value at the least error.
const PATIENCE: f64 = 0.7;
/// The standard errors by which some model must beat the empty one. The folds share most of their people and
/// the best of a whole path is taken, so chance alone often reaches two.
const EVIDENCE: f64 = 3.0;

/// Which model cross-validation picks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Rule {
    /// The sparsest within one standard error of the best, or the empty one if nothing clearly beats it. Its
    /// penalty is never so small that chance would overcome it.
    #[default]
    Sparse,
    /// The least error: better for prediction, and keeps SNPs that have no effect.
    Best,
}

/// How the penalties are chosen.
#[derive(Clone, Debug, PartialEq)]
pub struct Tuning {
    /// A fixed `lambda`.
    pub lambda: Option<f64>,
    /// A fixed `gamma`.
    pub gamma: Option<f64>,
    /// The values of `gamma / lambda` that are tried otherwise.
    pub ratios: Vec<f64>,
    /// The values of `lambda` from the empty model's down to a hundredth of that.
    pub steps: usize,
    /// Whether the path goes on to its end when the error has clearly turned.
    pub whole_path: bool,
    /// The number of folds, at least two.
    pub folds: usize,
    /// Which model is picked.
    pub rule: Rule,
    /// The seed that deals people into folds.
    pub seed: u64,
}

impl Default for Tuning {
    fn default() -> Self {
        let ratios = vec![0.1, 0.5, 2.0];
        Self {
            lambda: None,
            gamma: None,
            ratios,
            steps: 100,
            whole_path: false,
            folds: 5,
            rule: Rule::Sparse,
            seed: 0,
        }
    }
}

/// One penalty on a path.
#[derive(Clone, Debug, PartialEq)]
pub struct PathPoint {
    /// The penalty.
    pub penalty: Penalty,
    /// The minimum there.
    pub solution: Solution,
    /// The number of coefficients that are not zero; for ridge, the effective degrees of freedom.
    pub size: f64,
    /// The cross-validated squared error as a share of the empty model's; NaN if it was not measured.
    pub error: f64,
    /// The standard error of its difference from the empty model's.
    pub standard_error: f64,
}

/// A path and the point chosen on it.
#[derive(Clone, Debug, PartialEq)]
pub struct Fit {
    /// From the largest penalty down.
    pub path: Vec<PathPoint>,
    /// The index of the chosen point.
    pub chosen: usize,
}

impl Fit {
    /// The chosen point.
    pub fn best(&self) -> &PathPoint {
        &self.path[self.chosen]
    }
}

/// Fits a path with the solver that `make` makes from one training set for each trait.
///
/// Each trait comes with the number of the person in each of its rows, so that a person is held out of all
/// traits at once.
pub fn fit<'a, S: Solver>(
    traits: &[(&'a Problem, &[usize])],
    tuning: &Tuning,
    make: impl Fn(Vec<Training<'a>>) -> S + Sync,
) -> Result<Fit> {
    let mut paths = paths(traits, tuning);
    let (penalties, scores, chosen) = if tuning.lambda.is_some() && paths.len() == 1 {
        let last = paths[0].len() - 1;
        (paths.remove(0), Vec::new(), last)
    } else {
        let folds = Folds::new(traits, tuning);
        let mut tried = Vec::new();
        for path in paths {
            let losses = folds.losses(&path, tuning, &make)?;
            tried.push((path, losses));
        }
        let (path, losses, mut chosen) = folds.choose(tried, tuning);
        let scores: Vec<_> = losses.iter().map(|losses| folds.compare(losses, &folds.empty)).collect();
        if tuning.lambda.is_none() && tuning.rule == Rule::Sparse && chosen > 0 {
            let chance = lambda_by_chance(traits, &path[..scores.len()], tuning.seed, TOLERANCE, &make)?;
            // Chance works on what the model leaves of the trait.
            let is_clear = |&step: &usize| path[step].lambda > chance * (1.0 + scores[step].0).sqrt();
            chosen = (1..=chosen).rfind(is_clear).unwrap_or(0);
        }
        (path, scores, chosen)
    };
    let end = if tuning.whole_path { penalties.len() } else { scores.len().max(chosen + 1) };
    let mut solver = make(traits.iter().map(|member| Training::all(member.0)).collect());
    let mut path = Vec::new();
    for (step, &penalty) in penalties[..end].iter().enumerate() {
        let solution = solver.solve(penalty, TOLERANCE)?;
        let (change, standard_error) = scores.get(step).copied().unwrap_or((f64::NAN, f64::NAN));
        let size = solution.coefficients.iter().map(Vec::len).sum::<usize>() as f64;
        path.push(PathPoint { penalty, solution, size, error: 1.0 + change, standard_error });
    }
    Ok(Fit { path, chosen })
}

/// The paths to try. Unless it is the fixed `lambda`, the first penalty of each gives the empty model.
fn paths(traits: &[(&Problem, &[usize])], tuning: &Tuning) -> Vec<Vec<Penalty>> {
    let people = traits.iter().map(|member| member.0.n_people() as f64).sum::<f64>() / traits.len() as f64;
    let steepest =
        traits.iter().map(|member| largest(&member.0.correlate(member.0.y()))).fold(1e-9, f64::max);
    let grid = lambda_grid(steepest / people, tuning.steps).into_iter();
    let lambdas: Vec<f64> =
        grid.filter(|&lambda| lambda > tuning.lambda.unwrap_or(0.0)).chain(tuning.lambda).collect();
    let path = |ratio: &f64| {
        lambdas
            .iter()
            .map(|&lambda| Penalty { lambda, gamma: tuning.gamma.unwrap_or(ratio * lambda) })
            .collect()
    };
    if tuning.gamma.is_some() { vec![path(&0.0)] } else { tuning.ratios.iter().map(path).collect() }
}

/// Each person's squared error when held out, summed over the traits.
type Losses = Vec<f64>;

struct Folds<'a, 'b> {
    traits: &'b [(&'a Problem, &'b [usize])],
    /// Folds by traits.
    trainings: Vec<Vec<Training<'a>>>,
    /// The losses of the empty model.
    empty: Losses,
    /// The people who have a trait.
    people: f64,
}

impl<'a, 'b> Folds<'a, 'b> {
    fn new(traits: &'b [(&'a Problem, &'b [usize])], tuning: &Tuning) -> Self {
        let mut people: Vec<usize> = traits.iter().flat_map(|member| member.1).copied().collect();
        people.sort_unstable();
        people.dedup();
        let mut empty = vec![0.0; people[people.len() - 1] + 1];
        for (problem, rows) in traits {
            rows.iter().zip(problem.y()).for_each(|(&person, y)| empty[person] += y * y);
        }
        people.shuffle(&mut stream(tuning.seed, 0));
        let count = tuning.folds.min(people.len());
        let mut fold_of = vec![0; empty.len()];
        people.iter().enumerate().for_each(|(place, &person)| fold_of[person] = place % count);
        let trainings = |fold: usize| {
            let held_out =
                |rows: &[usize]| (0..rows.len()).filter(|&row| fold_of[rows[row]] == fold).collect();
            traits
                .iter()
                .map(|&(problem, rows)| Training { held_out: held_out(rows), ..Training::all(problem) })
                .collect()
        };
        Self { traits, trainings: (0..count).map(trainings).collect(), empty, people: people.len() as f64 }
    }

    /// The losses along a path, as far as it is worth following.
    fn losses<S: Solver>(
        &self,
        path: &[Penalty],
        tuning: &Tuning,
        make: &(impl Fn(Vec<Training<'a>>) -> S + Sync),
    ) -> Result<Vec<Losses>> {
        let mut solvers: Vec<S> = self.trainings.par_iter().cloned().map(make).collect();
        let mut along = Vec::new();
        let (mut least, mut best_lambda) = (f64::INFINITY, 0.0);
        for &penalty in path {
            let folds = solvers.par_iter_mut().zip(&self.trainings).map(|(solver, trainings)| {
                let terms = solver.solve(penalty, FOLD_TOLERANCE)?.coefficients.into_iter().zip(trainings);
                Ok(terms.map(|(terms, training)| training.problem.residual(terms)).collect())
            });
            let residuals: Vec<Vec<Vec<f64>>> = match folds.collect::<Vec<Result<_>>>().into_iter().collect()
            {
                Ok(residuals) => residuals,
                // The model has outgrown its memory, which ends a path that has no fixed end.
                Err(_) if tuning.lambda.is_none() && !along.is_empty() => break,
                Err(error) => return Err(error),
            };
            let mut losses = vec![0.0; self.empty.len()];
            for (trainings, residuals) in self.trainings.iter().zip(residuals) {
                for ((training, residual), (_, people)) in trainings.iter().zip(residuals).zip(self.traits) {
                    training.held_out.iter().for_each(|&row| losses[people[row]] += residual[row].powi(2));
                }
            }
            let total: f64 = losses.iter().sum();
            along.push(losses);
            if total <= least {
                (least, best_lambda) = (total, penalty.lambda);
            } else if penalty.lambda < PATIENCE * best_lambda && tuning.lambda.is_none() {
                break;
            }
        }
        Ok(along)
    }

    /// How far `losses` exceed `others`, and the standard error of that, as shares of the empty model's.
    fn compare(&self, losses: &Losses, others: &Losses) -> (f64, f64) {
        let differences = || losses.iter().zip(others).map(|(a, b)| a - b);
        let (sum, squares) =
            (differences().sum::<f64>(), differences().map(|value| value * value).sum::<f64>());
        let empty: f64 = self.empty.iter().sum();
        (sum / empty, (squares - sum * sum / self.people).max(0.0).sqrt() / empty)
    }

    /// The path that has the least error, its losses, and the step that the rule picks on it.
    fn choose(
        &self,
        mut tried: Vec<(Vec<Penalty>, Vec<Losses>)>,
        tuning: &Tuning,
    ) -> (Vec<Penalty>, Vec<Losses>, usize) {
        let mut best = (f64::INFINITY, 0, 0);
        for (index, (_, along)) in tried.iter().enumerate() {
            let first = if tuning.lambda.is_some() { along.len() - 1 } else { 0 };
            for (step, losses) in along.iter().enumerate().skip(first) {
                let total = losses.iter().sum();
                if total < best.0 {
                    best = (total, index, step);
                }
            }
        }
        let ((path, along), step) = (tried.swap_remove(best.1), best.2);
        if tuning.lambda.is_some() || tuning.rule == Rule::Best {
            return (path, along, step);
        }
        let beats_empty = |losses: &Losses| {
            let (change, standard_error) = self.compare(losses, &self.empty);
            -change > EVIDENCE * standard_error
        };
        let is_near_best = |losses: &Losses| {
            let (change, standard_error) = self.compare(losses, &along[step]);
            change <= standard_error
        };
        let chosen = if along.iter().any(beats_empty) { along.iter().position(is_near_best) } else { None };
        (path, along, chosen.unwrap_or(0))
    }
}
