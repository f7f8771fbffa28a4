//! The fused lasso along each chromosome (Tibshirani et al. 2005).
//!
//! The penalty does not separate by SNP, so coordinate descent can stall. FISTA, with the penalty's exact
//! proximal step, solves a working set, which grows until the whole genome's duality gap closes.

use std::ops::Range;

use super::gradient::Residual;
use super::total_variation::{self, Stretch};
use super::{Certificate, Penalty, Solution, Solver, Training, strongest};
use crate::Result;
use crate::maths::vector::{add_scaled, dot};

const MOST_ROUNDS: usize = 200;
const MOST_STEPS: usize = 20_000;
/// The steps between looks at the working set's gap.
const CHECK_EVERY: usize = 10;

/// The fused lasso's solver.
#[derive(Clone, Debug)]
pub struct Fused<'a> {
    training: Training<'a>,
    chromosomes: Vec<Stretch>,
    /// The working set, in the order of the genome.
    snps: Vec<usize>,
    gram: Vec<Vec<f64>>,
    coefficients: Vec<f64>,
    residual: Residual,
    /// The reciprocal of the step size.
    curvature: f64,
}

impl<'a> Fused<'a> {
    /// Starts from zero. `chromosomes` are the runs of SNPs that are neighbours, and cover all SNPs in order.
    pub fn new(training: Training<'a>, chromosomes: &[Range<usize>]) -> Self {
        let residual = training.scan(&training.residual(&[], &[]));
        let whole = |range: &Range<usize>| Stretch { range: range.clone(), anchored: [false; 2] };
        let (chromosomes, curvature) = (chromosomes.iter().map(whole).collect(), training.people());
        let (snps, gram, coefficients) = Default::default();
        Self { training, chromosomes, snps, gram, coefficients, residual, curvature }
    }

    /// The working set's runs of neighbours.
    fn stretches(&self) -> Vec<Stretch> {
        let starts = |snp: usize| self.chromosomes.binary_search_by_key(&snp, |run| run.range.start).is_ok();
        let ends = |snp: usize| starts(snp + 1) || snp + 1 == self.residual.gradient.len();
        let mut end = 0;
        let stretch = |run: &[usize]| {
            end += run.len();
            Stretch { range: end - run.len()..end, anchored: [!starts(run[0]), !ends(run[run.len() - 1])] }
        };
        self.snps.chunk_by(|&a, &b| a + 1 == b && !starts(b)).map(stretch).collect()
    }

    /// Adds the SNPs that one proximal step over the whole genome would move.
    fn grow(&mut self, penalty: Penalty) -> Result<()> {
        let mut moved = self.residual.gradient.clone();
        self.snps
            .iter()
            .zip(&self.coefficients)
            .for_each(|(&snp, value)| moved[snp] += self.curvature * value);
        total_variation::shrink(&self.chromosomes, penalty, &mut moved);
        self.snps.iter().for_each(|&snp| moved[snp] = 0.0);
        let wanted = moved.iter().map(|value| value.abs()).enumerate().filter(|snp| snp.1 > 0.0);
        let newcomers = strongest(wanted.collect(), self.snps.len().max(100));
        if newcomers.is_empty() {
            return Ok(());
        }
        let snps = [&self.snps[..], &newcomers].concat();
        self.training.extend_gram(&mut self.gram, &snps, 2)?;
        let mut order: Vec<usize> = (0..snps.len()).collect();
        order.sort_by_key(|&i| snps[i]);
        self.gram = order.iter().map(|&r| order.iter().map(|&c| self.gram[r][c]).collect()).collect();
        self.coefficients = order.iter().map(|&i| self.coefficients.get(i).copied().unwrap_or(0.0)).collect();
        self.snps = order.iter().map(|&i| snps[i]).collect();
        Ok(())
    }

    /// FISTA on the working set, with backtracking and with O'Donoghue and Candès's restarts.
    fn descend(&mut self, penalty: Penalty, tolerance: f64) {
        let (stretches, size) = (self.stretches(), self.snps.len());
        let mut gradient: Vec<f64> = self.snps.iter().map(|&snp| self.residual.gradient[snp]).collect();
        let xy: Vec<f64> = (0..size).map(|i| gradient[i] + dot(&self.gram[i], &self.coefficients)).collect();
        let yy = self.residual.ry + dot(&xy, &self.coefficients);
        // The point ahead and its gradient, which is linear in it.
        let (mut ahead, mut slope, mut momentum) = (self.coefficients.clone(), gradient.clone(), 1.0f64);
        for step in 1..=MOST_STEPS {
            let (next, next_gradient) = self.proximal_step(&stretches, penalty, &xy, &ahead, &slope);
            let turned: f64 =
                (0..size).map(|i| (ahead[i] - next[i]) * (next[i] - self.coefficients[i])).sum();
            let previous = if turned > 0.0 { 1.0 } else { momentum };
            momentum = (1.0 + (1.0 + 4.0 * previous * previous).sqrt()) / 2.0;
            let carry = (previous - 1.0) / momentum;
            for i in 0..size {
                ahead[i] = next[i] + carry * (next[i] - self.coefficients[i]);
                slope[i] = next_gradient[i] + carry * (next_gradient[i] - gradient[i]);
            }
            (self.coefficients, gradient) = (next, next_gradient);
            if step % CHECK_EVERY == 0 {
                let ry = yy - dot(&xy, &self.coefficients);
                let certificate = Certificate {
                    rr: ry - dot(&gradient, &self.coefficients),
                    ry,
                    penalty: total_variation::value(&stretches, penalty, &self.coefficients),
                    excess: total_variation::excess(&stretches, penalty, &gradient),
                };
                if certificate.meets(tolerance) {
                    return;
                }
            }
        }
    }

    /// The next point and its gradient, from the point `from` and its gradient `slope`.
    fn proximal_step(
        &mut self,
        stretches: &[Stretch],
        penalty: Penalty,
        xy: &[f64],
        from: &[f64],
        slope: &[f64],
    ) -> (Vec<f64>, Vec<f64>) {
        loop {
            let mut next: Vec<f64> =
                from.iter().zip(slope).map(|(value, slope)| self.curvature * value + slope).collect();
            total_variation::shrink(stretches, penalty, &mut next);
            let mut gradient = xy.to_vec();
            for (value, row) in next.iter_mut().zip(&self.gram).filter(|term| *term.0 != 0.0) {
                *value /= self.curvature;
                add_scaled(-*value, row, &mut gradient);
            }
            let (mut length, mut bend) = (0.0, 0.0);
            for i in 0..next.len() {
                length += (next[i] - from[i]).powi(2);
                bend += (next[i] - from[i]) * (slope[i] - gradient[i]);
            }
            // Over a step this short the measured bend is rounding error.
            if bend <= self.curvature * length || length < 1e-26 {
                return (next, gradient);
            }
            self.curvature *= 1.5;
        }
    }
}

impl Solver for Fused<'_> {
    fn solve(&mut self, penalty: Penalty, tolerance: f64) -> Result<Solution> {
        let people = self.training.people();
        let penalty = Penalty { lambda: penalty.lambda * people, gamma: penalty.gamma * people };
        let mut round = 0;
        loop {
            let certificate = Certificate {
                rr: self.residual.rr,
                ry: self.residual.ry,
                penalty: total_variation::value(&self.stretches(), penalty, &self.coefficients),
                excess: total_variation::excess(&self.chromosomes, penalty, &self.residual.gradient),
            };
            if certificate.meets(tolerance) || round == MOST_ROUNDS {
                let terms = self.snps.iter().copied().zip(self.coefficients.iter().copied()).collect();
                return Ok(certificate.solution(people, vec![terms]));
            }
            round += 1;
            self.grow(penalty)?;
            // While SNPs are still missing from the working set, an exact solution of it would be wasted.
            self.descend(penalty, (0.01 * certificate.gap() / certificate.objective()).max(tolerance / 2.0));
            self.residual = self.training.scan(&self.training.residual(&self.snps, &self.coefficients));
        }
    }
}
