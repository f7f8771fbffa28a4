//! How predicted labels meet the true ones.

use rayon::prelude::*;

use crate::{Chain, Error, Label, Model};

/// Counts of positions, by true label and then by predicted label.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Confusion(pub Vec<Vec<u64>>);

impl Confusion {
    /// No positions yet.
    pub fn empty(n_labels: usize) -> Self {
        Self(vec![vec![0; n_labels]; n_labels])
    }

    /// How the predictions of `model` meet the known labels of `chains`.
    pub fn of(model: &Model, chains: &[&Chain]) -> Result<Self, Error> {
        let predictions =
            chains.par_iter().map(|chain| model.predict(chain)).collect::<Result<Vec<_>, _>>()?;
        let mut confusion = Self::empty(model.shape().n_labels);
        chains
            .iter()
            .zip(predictions)
            .try_for_each(|(chain, guesses)| confusion.add(chain.labels(), &guesses))?;
        Ok(confusion)
    }

    /// Counts the positions whose label is known.
    pub fn add(&mut self, labels: &[Option<Label>], guesses: &[Label]) -> Result<(), Error> {
        let n = self.0.len();
        for (truth, guess) in labels.iter().zip(guesses).filter_map(|(&truth, &guess)| Some((truth?, guess)))
        {
            let cell = self.0.get_mut(usize::from(truth)).and_then(|row| row.get_mut(usize::from(guess)));
            *cell
                .ok_or_else(|| Error::Data(format!("there is no label {} among {n}", truth.max(guess))))? +=
                1;
        }
        Ok(())
    }

    /// The sum of two tables of the same labels.
    pub fn plus(mut self, other: Self) -> Self {
        self.0.iter_mut().flatten().zip(other.0.iter().flatten()).for_each(|(a, b)| *a += b);
        self
    }

    /// The share of the positions that are right.
    pub fn accuracy(&self) -> f64 {
        let right: u64 = self.0.iter().enumerate().map(|(label, row)| row[label]).sum();
        right as f64 / self.0.iter().flatten().sum::<u64>().max(1) as f64
    }

    /// Cohen's kappa: 1 if all positions are right, and 0 if only as many as chance would get.
    pub fn kappa(&self) -> f64 {
        let total = self.0.iter().flatten().sum::<u64>().max(1) as f64;
        let margins = (0..self.0.len()).map(|label| self.margins(label));
        let chance: f64 =
            margins.map(|(actual, predicted)| actual as f64 * predicted as f64 / total.powi(2)).sum();
        if chance < 1.0 { (self.accuracy() - chance) / (1.0 - chance) } else { 0.0 }
    }

    /// The positions that truly have a label, and those that are predicted to.
    pub fn margins(&self, label: usize) -> (u64, u64) {
        (self.0[label].iter().sum(), self.0.iter().map(|row| row[label]).sum())
    }

    /// The harmonic mean of a label's precision and recall; `None` if no position truly has it.
    pub fn f1(&self, label: usize) -> Option<f64> {
        let (actual, predicted) = self.margins(label);
        (actual > 0).then(|| 2.0 * self.0[label][label] as f64 / (actual + predicted) as f64)
    }

    /// The mean F1 of the labels that occur.
    pub fn mean_f1(&self) -> f64 {
        let scores: Vec<f64> = (0..self.0.len()).filter_map(|label| self.f1(label)).collect();
        scores.iter().sum::<f64>() / scores.len().max(1) as f64
    }
}
