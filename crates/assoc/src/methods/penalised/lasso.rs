//! The lasso, by an active-set method (Osborne, Presnell and Turlach 2000).
//!
//! With the signs of the active SNPs fixed the problem is a linear system, so each solution is exact. Linked
//! SNPs, which make coordinate descent crawl, cost nothing more. The strong rule (Tibshirani et al. 2012)
//! screens the SNPs that are watched between scans of the whole genome.

use super::cholesky::Cholesky;
use super::gradient::Residual;
use super::{Certificate, Penalty, Solution, Solver, Training, strongest};
use crate::Result;
use crate::maths::dense::column;
use crate::maths::vector::{dot, largest};

/// The SNPs that may enter at once.
const MOST_NEWCOMERS: usize = 24;
/// A SNP enters when its gradient exceeds the penalty by this share.
const SLACK: f64 = 1e-9;
/// A SNP lies in the span of the active ones when they leave less than this share of its variance.
const LEAST_PIVOT: f64 = 1e-10;
/// A SNP is not watched while its gradient is below this share of the penalty.
const WATCHED: f64 = 0.9;
/// A guard against cycling on rounding errors.
const MOST_ROUNDS: usize = 10_000;

/// The lasso's solver. It ignores [`Penalty::gamma`].
#[derive(Clone, Debug)]
pub struct Lasso<'a> {
    training: Training<'a>,
    active: Vec<usize>,
    signs: Vec<f64>,
    coefficients: Vec<f64>,
    /// Of the active SNPs' Gram matrix.
    factor: Cholesky,
    residual: Residual,
    /// The size from which the gradient is exact.
    level: f64,
}

impl<'a> Lasso<'a> {
    /// Starts from zero.
    pub fn new(training: Training<'a>) -> Self {
        let residual = training.scan(&training.residual(&[], &[]));
        let (active, signs, coefficients) = Default::default();
        Self { training, active, signs, coefficients, factor: Cholesky::default(), residual, level: 0.0 }
    }

    /// Moves to the minimum over the active SNPs, dropping each whose coefficient reaches zero on the way.
    fn descend(&mut self, threshold: f64) {
        let slopes = self.active.iter().zip(&self.signs);
        let mut sides = [slopes.map(|(&snp, sign)| self.residual.gradient[snp] - threshold * sign).collect()];
        self.factor.forward(&mut sides);
        let [mut solved] = sides;
        loop {
            let mut step = solved.clone();
            self.factor.backward(&mut step);
            let shrinking = (0..step.len()).filter(|&i| step[i] * self.signs[i] < 0.0);
            let crossings: Vec<(usize, f64)> =
                shrinking.map(|i| (i, -self.coefficients[i] / step[i])).collect();
            let length = crossings.iter().map(|crossing| crossing.1).fold(1.0, f64::min).max(0.0);
            self.coefficients.iter_mut().zip(&step).for_each(|(value, step)| *value += length * step);
            solved.iter_mut().for_each(|value| *value *= 1.0 - length);
            for &(i, _) in crossings.iter().rev().filter(|crossing| crossing.1 <= length) {
                self.factor.remove(i, &mut solved);
                self.active.remove(i);
                self.signs.remove(i);
                self.coefficients.remove(i);
            }
            if length >= 1.0 {
                return;
            }
        }
    }

    /// Makes SNPs active, at zero.
    fn admit(&mut self, newcomers: &[usize]) {
        let old = self.active.len();
        let mut products = self.training.products(newcomers, &[&self.active, newcomers].concat());
        self.factor.forward(&mut products);
        let (mut admitted, mut rows) = (Vec::<usize>::new(), Vec::<Vec<f64>>::new());
        for (i, mut row) in products.into_iter().enumerate() {
            let with_newcomers = row.split_off(old);
            for (&other, earlier) in admitted.iter().zip(&rows) {
                row.push((with_newcomers[other] - dot(&row, earlier)) / earlier[row.len()]);
            }
            let (pivot, floor) = (with_newcomers[i] - dot(&row, &row), LEAST_PIVOT * with_newcomers[i]);
            // A copy of another newcomer will not need to enter once that one has. A SNP that must enter though
            // it lies in the span comes alone: its long step then pushes another SNP out.
            if pivot > floor || rows.is_empty() {
                row.push(pivot.max(floor).sqrt());
                rows.push(row);
                admitted.push(i);
                if pivot <= floor {
                    break;
                }
            }
        }
        self.factor.extend(&rows);
        for snp in admitted.into_iter().map(|i| newcomers[i]) {
            self.active.push(snp);
            self.signs.push(self.residual.gradient[snp].signum());
            self.coefficients.push(0.0);
        }
    }

    /// The inactive SNPs, of `snps`, that most want to enter.
    fn violators(&self, snps: &[usize], threshold: f64) -> Vec<usize> {
        let scored = snps.iter().map(|&snp| (snp, self.residual.gradient[snp].abs()));
        let violating =
            scored.filter(|(snp, size)| *size > threshold * (1.0 + SLACK) && !self.active.contains(snp));
        strongest(violating.collect(), MOST_NEWCOMERS)
    }

    /// The SNPs whose gradient is at least `level`, and the active ones.
    fn watch(&self, level: f64) -> Vec<usize> {
        let gradient = &self.residual.gradient;
        let mut watched: Vec<usize> =
            (0..gradient.len()).filter(|&snp| gradient[snp].abs() >= level).collect();
        watched.extend(self.active.iter().filter(|&&snp| gradient[snp].abs() < level));
        watched
    }

    fn rescan(&mut self, residual: &[f64], threshold: f64) {
        self.level = WATCHED * threshold;
        self.active.iter().for_each(|&snp| self.residual.set(snp, 0.0));
        self.residual.update(&self.training, residual, self.level);
    }

    fn certificate(&self, threshold: f64) -> Certificate {
        let Residual { ref gradient, rr, ry, .. } = self.residual;
        let penalty = threshold * self.coefficients.iter().map(|value| value.abs()).sum::<f64>();
        Certificate { rr, ry, penalty, excess: largest(gradient) / threshold }
    }
}

impl Solver for Lasso<'_> {
    fn solve(&mut self, penalty: Penalty, tolerance: f64) -> Result<Solution> {
        let threshold = penalty.lambda * self.training.people();
        if threshold < self.level {
            self.rescan(&self.training.residual(&self.active, &self.coefficients), threshold);
        }
        let mut rounds = 0;
        let mut last_gap = f64::INFINITY;
        loop {
            let certificate = self.certificate(threshold);
            let stalled = certificate.excess <= 1.0 + SLACK && certificate.gap() >= last_gap;
            if certificate.meets(tolerance) || stalled || rounds >= MOST_ROUNDS {
                let terms = self.active.iter().copied().zip(self.coefficients.iter().copied()).collect();
                return Ok(certificate.solution(self.training.people(), vec![terms]));
            }
            last_gap = certificate.gap();
            let watched = self.watch(threshold * (2.0 - certificate.excess).clamp(WATCHED, 1.0));
            let residual = loop {
                rounds += 1;
                self.descend(threshold);
                let residual = self.training.residual(&self.active, &self.coefficients);
                let gradient = self.training.problem.correlate_some(&watched, column(&residual)).remove(0);
                watched.iter().zip(gradient).for_each(|(&snp, value)| self.residual.set(snp, value));
                let newcomers = self.violators(&watched, threshold);
                if newcomers.is_empty() || rounds >= MOST_ROUNDS {
                    break residual;
                }
                self.admit(&newcomers);
            };
            self.rescan(&residual, threshold);
        }
    }
}
