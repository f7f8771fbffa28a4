//! The graph-guided fused lasso (Kim and Xing 2009), by block coordinate descent.
//!
//! The penalty separates by SNP, so a block is one SNP's coefficients. Its step fuses them and then thresholds
//! them. Each trait has its own people and whitening, and so its own curvature; the largest bounds them all.
//!
//! A SNP acts on few traits, so each trait has its own working set, outside which its coefficients are held at
//! zero. The sets grow until the duality gap of the whole problem closes.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::flows::{Link, fuse};
use super::gradient::Residual;
use super::{Certificate, EdgeWeight, Penalty, Solution, Solver, Training, TraitGraph, strongest};
use crate::Result;
use crate::maths::soft_threshold;
use crate::maths::vector::{add_scaled, dot, largest};

const MOST_ROUNDS: usize = 200;
const MOST_SWEEPS: usize = 5000;
/// The sweeps between looks at the working sets' gap.
const CHECK_EVERY: usize = 5;
/// The passes over the edges in one step, which the next step continues, and in a look at the whole problem.
const WARM_PASSES: usize = 10;
const COLD_PASSES: usize = 200;
/// A SNP that must enter does so for each trait where its fused gradient reaches this share of `lambda`.
const NEAR: f64 = 0.9;

/// One trait. Its working set is numbered by slot.
struct Part<'a> {
    training: Training<'a>,
    snps: Vec<usize>,
    gram: Vec<Vec<f64>>,
    coefficients: Vec<f64>,
    gradient: Vec<f64>,
    /// As of the last scan, and whether a coefficient has moved since.
    residual: Residual,
    moved: bool,
}

impl Part<'_> {
    fn scan(&mut self) {
        if std::mem::take(&mut self.moved) {
            self.residual = self.training.scan(&self.training.residual(&self.snps, &self.coefficients));
        }
    }

    /// Takes in the SNPs that have been added to `snps`, as one of `traits` traits.
    fn prepare(&mut self, traits: usize) -> Result<()> {
        if self.gram.len() < self.snps.len() {
            self.training.extend_gram(&mut self.gram, &self.snps, traits)?;
        }
        self.coefficients.resize(self.snps.len(), 0.0);
        self.gradient = self.snps.iter().map(|&snp| self.residual.gradient[snp]).collect();
        Ok(())
    }

    fn set(&mut self, slot: usize, value: f64) {
        let change = value - std::mem::replace(&mut self.coefficients[slot], value);
        if change != 0.0 {
            add_scaled(-change, &self.gram[slot], &mut self.gradient);
            self.moved = true;
        }
    }
}

/// A SNP that is in some working set.
struct Block {
    /// Each trait whose set has it, and its slot there.
    members: Vec<(usize, usize)>,
    /// The graph among those members, and the whole graph.
    near: Vec<Link>,
    whole: Vec<Link>,
}

impl Block {
    fn new(links: &[Link]) -> Self {
        Self { members: Vec::new(), near: Vec::new(), whole: links.to_vec() }
    }

    fn curvature(&self, parts: &[Part]) -> f64 {
        self.members.iter().map(|&(k, slot)| parts[k].gram[slot][slot]).fold(f64::MIN_POSITIVE, f64::max)
    }

    fn place(&self, k: usize) -> Option<usize> {
        self.members.iter().position(|member| member.0 == k)
    }

    fn penalty(&self, parts: &[Part], penalty: Penalty) -> f64 {
        let values: Vec<f64> = self.members.iter().map(|&(k, slot)| parts[k].coefficients[slot]).collect();
        penalty.lambda * values.iter().map(|value| value.abs()).sum::<f64>()
            + penalty.gamma * self.near.iter().map(|link| link.cost(&values)).sum::<f64>()
    }
}

/// A SNP that some working sets lack.
struct Violator {
    snp: usize,
    size: f64,
    traits: Vec<usize>,
}

/// The solver of the graph-guided fused lasso. Its `n` is the mean of the traits' numbers of people.
pub struct GraphFused<'a> {
    parts: Vec<Part<'a>>,
    links: Vec<Link>,
    /// By SNP.
    blocks: BTreeMap<usize, Block>,
}

impl<'a> GraphFused<'a> {
    /// Starts from zero, with one training set for each of the graph's traits.
    pub fn new(trainings: Vec<Training<'a>>, graph: &TraitGraph, weight: EdgeWeight) -> Self {
        let links = graph.edges.iter().map(|edge| Link {
            ends: edge.traits,
            sign: edge.correlation.signum(),
            weight: weight.of(edge.correlation),
            flow: 0.0,
        });
        let part = |training: Training<'a>| {
            let residual = training.scan(&training.residual(&[], &[]));
            let (snps, gram, coefficients, gradient) = Default::default();
            Part { training, snps, gram, coefficients, gradient, residual, moved: false }
        };
        Self {
            parts: trainings.into_par_iter().map(part).collect(),
            links: links.collect(),
            blocks: BTreeMap::new(),
        }
    }

    /// The certificate of the whole problem, and the coefficients that cannot stay at zero.
    fn survey(&mut self, penalty: Penalty) -> (Certificate, Vec<Violator>) {
        self.parts.par_iter_mut().for_each(Part::scan);
        let (parts, mut certificate) = (&self.parts, Certificate::default());
        let mut suspect = vec![false; parts[0].residual.gradient.len()];
        for Residual { gradient, rr, ry, .. } in parts.iter().map(|part| &part.residual) {
            suspect.iter_mut().zip(gradient).for_each(|(is, value)| *is |= value.abs() > penalty.lambda);
            (certificate.rr, certificate.ry) = (certificate.rr + rr, certificate.ry + ry);
        }
        self.blocks.keys().for_each(|&snp| suspect[snp] = true);
        let mut violators = Vec::new();
        for snp in (0..suspect.len()).filter(|&snp| suspect[snp]) {
            let mut unseen = Block::new(&self.links);
            let block = self.blocks.get_mut(&snp).unwrap_or(&mut unseen);
            let curvature = block.curvature(parts);
            let pull = |sign: f64, members: &[(usize, usize)], row: &mut [f64]| {
                members
                    .iter()
                    .for_each(|&(k, slot)| row[k] += sign * curvature * parts[k].coefficients[slot]);
            };
            // The flows of a step with no coefficient held are a point of the dual problem.
            let mut row: Vec<f64> = parts.iter().map(|part| part.residual.gradient[snp]).collect();
            pull(1.0, &block.members, &mut row);
            fuse(&mut block.whole, penalty, COLD_PASSES, &mut row);
            pull(-1.0, &block.members, &mut row);
            certificate.excess = certificate.excess.max(largest(&row) / penalty.lambda);
            certificate.penalty += block.penalty(parts, penalty);
            block.members.iter().for_each(|&(k, _)| row[k] = 0.0);
            if largest(&row) > penalty.lambda {
                let traits = (0..row.len()).filter(|&k| row[k].abs() > NEAR * penalty.lambda).collect();
                violators.push(Violator { snp, size: largest(&row), traits });
            }
        }
        (certificate, violators)
    }

    fn grow(&mut self, violators: &[Violator]) -> Result<()> {
        let sizes = violators.iter().map(|violator| violator.size).enumerate().collect();
        for index in strongest(sizes, (self.blocks.len() / 2).max(50)) {
            let Violator { snp, ref traits, .. } = violators[index];
            let block = self.blocks.entry(snp).or_insert_with(|| Block::new(&self.links));
            for &k in traits {
                block.members.push((k, self.parts[k].snps.len()));
                self.parts[k].snps.push(snp);
            }
            block.near = block.whole.iter().filter_map(|link| link.among(|k| block.place(k))).collect();
        }
        let traits = self.parts.len();
        self.parts.par_iter_mut().try_for_each(|part| part.prepare(traits))
    }

    /// Solves the working sets.
    fn descend(&mut self, penalty: Penalty, tolerance: f64) {
        let xy = |part: &Part| -> Vec<f64> {
            part.gram
                .iter()
                .zip(&part.gradient)
                .map(|(row, slope)| slope + dot(row, &part.coefficients))
                .collect()
        };
        let xy: Vec<Vec<f64>> = self.parts.iter().map(xy).collect();
        let explained = |parts: &[Part]| -> f64 {
            parts.iter().zip(&xy).map(|(part, xy)| dot(xy, &part.coefficients)).sum()
        };
        let yy = self.parts.iter().map(|part| part.residual.ry).sum::<f64>() + explained(&self.parts);
        for _ in 0..MOST_SWEEPS / CHECK_EVERY {
            (0..CHECK_EVERY).for_each(|_| self.sweep(penalty));
            let ry = yy - explained(&self.parts);
            let rr = ry - self.parts.iter().map(|part| dot(&part.gradient, &part.coefficients)).sum::<f64>();
            let (mut certificate, mut row) = (Certificate { rr, ry, ..Certificate::default() }, Vec::new());
            for block in self.blocks.values_mut() {
                row.clear();
                row.extend(block.members.iter().map(|&(k, slot)| self.parts[k].gradient[slot]));
                fuse(&mut block.near, penalty, 0, &mut row);
                certificate.excess = certificate.excess.max(largest(&row) / penalty.lambda);
                certificate.penalty += block.penalty(&self.parts, penalty);
            }
            if certificate.meets(tolerance) {
                return;
            }
        }
    }

    fn sweep(&mut self, penalty: Penalty) {
        let (parts, mut row) = (&mut self.parts, Vec::new());
        for block in self.blocks.values_mut() {
            let curvature = block.curvature(parts);
            let pulled = |&(k, slot): &(usize, usize)| {
                parts[k].gradient[slot] + curvature * parts[k].coefficients[slot]
            };
            row.clear();
            row.extend(block.members.iter().map(pulled));
            fuse(&mut block.near, penalty, WARM_PASSES, &mut row);
            for (&(k, slot), &value) in block.members.iter().zip(&row) {
                parts[k].set(slot, soft_threshold(value, penalty.lambda) / curvature);
            }
        }
    }
}

impl Solver for GraphFused<'_> {
    fn solve(&mut self, penalty: Penalty, tolerance: f64) -> Result<Solution> {
        let people =
            self.parts.iter().map(|part| part.training.people()).sum::<f64>() / self.parts.len() as f64;
        let penalty = Penalty { lambda: penalty.lambda * people, gamma: penalty.gamma * people };
        let mut round = 0;
        loop {
            let (certificate, violators) = self.survey(penalty);
            if certificate.meets(tolerance) || round == MOST_ROUNDS {
                let terms =
                    |part: &Part| part.snps.iter().copied().zip(part.coefficients.iter().copied()).collect();
                return Ok(certificate.solution(people, self.parts.iter().map(terms).collect()));
            }
            round += 1;
            // While SNPs are still missing from the working sets, an exact solution of them would be wasted.
            let rough =
                if violators.is_empty() { 0.0 } else { 0.01 * certificate.gap() / certificate.objective() };
            self.grow(&violators)?;
            self.descend(penalty, rough.max(tolerance / 2.0));
        }
    }
}
