//! The score: the chance that a replicate would agree on a window's class.

use epiloom_hmm_core::{Matrix, State};
use epiloom_simd::{kernel, vectors};
use serde::{Deserialize, Serialize};

/// A class's lead over the next, in whole nats, is counted from this much behind.
const MOST_BEHIND: f32 = 3.0;
const N_LEADS: usize = 16;
/// The windows for which the network's own probability counts, where replicates give few or none.
const PRIOR_WINDOWS: f64 = 10.0;

/// For each class and each lead in the network's scores, the share of such windows that a replicate agrees on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Agreement(Vec<[f32; N_LEADS]>);

/// The windows that agreed, and all, by class and lead.
pub struct Tally(Vec<[(u32, u32); N_LEADS]>);

kernel! {
    /// The step of each window's lead.
    pub fn leads<S>(simd, logits: &Matrix, classes: &[State]) -> Vec<u8> {
        let (n, mut leads) = (logits.cols(), Vec::with_capacity(classes.len()));
        let rivals = Matrix::from_fn(n, n, |own, other| f32::from(own != other));
        for (row, &class) in logits.padded().chunks_exact(logits.stride()).zip(classes) {
            let (own, mut next) = (usize::from(class), simd.splat_f32s(f32::NEG_INFINITY));
            for (&logit, &is_rival) in vectors::<S>(row).iter().zip(vectors::<S>(rivals.padded_rows(own..own + 1))) {
                let is_rival = simd.greater_than_f32s(is_rival, simd.splat_f32s(0.0));
                next = simd.select_f32s(is_rival, simd.max_f32s(logit, next), next);
            }
            leads.push(((row[own] - simd.reduce_max_f32s(next) + MOST_BEHIND) as u8).min(N_LEADS as u8 - 1));
        }
        leads
    }
}

impl Tally {
    pub fn new(n_classes: usize) -> Self {
        Self(vec![[(0, 0); N_LEADS]; n_classes])
    }

    /// Counts one replicate's classes and leads against the `other`'s classes.
    pub fn add(&mut self, (classes, leads): &(Vec<State>, Vec<u8>), other: &[State]) {
        for ((class, &lead), other) in classes.iter().zip(leads).zip(other) {
            let (agreed, all) = &mut self.0[usize::from(*class)][usize::from(lead)];
            (*agreed, *all) = (*agreed + u32::from(class == other), *all + 1);
        }
    }

    pub fn finish(self) -> Agreement {
        let of_class = |counts: [(u32, u32); N_LEADS]| {
            std::array::from_fn(|step| {
                let own = 1.0 / (1.0 + (f64::from(MOST_BEHIND) - step as f64 - 0.5).exp());
                let (agreed, all) = counts[step];
                ((f64::from(agreed) + PRIOR_WINDOWS * own) / (f64::from(all) + PRIOR_WINDOWS)) as f32
            })
        };
        Agreement(self.0.into_iter().map(of_class).collect())
    }
}

impl Agreement {
    pub fn n_classes(&self) -> usize {
        self.0.len()
    }

    /// Each window's chance.
    pub fn of(&self, logits: &Matrix, classes: &[State]) -> Vec<f32> {
        let both = classes.iter().zip(leads(logits, classes));
        both.map(|(&class, lead)| self.0[usize::from(class)][usize::from(lead)]).collect()
    }
}
