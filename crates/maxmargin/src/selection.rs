//! Choices that are made on chains held out of training.

use rayon::prelude::*;

use crate::{Chain, Confusion, Error, Label, Model, Options, Toll, Trainer};

/// A candidate this far below the best merit ends the search. A smaller dip may be noise.
const DECLINE: f64 = 0.005;

/// One split of the chains.
pub struct Fold<'a> {
    /// The chains that are trained on.
    pub training: Vec<&'a Chain>,
    /// Those that are predicted.
    pub held_out: Vec<&'a Chain>,
}

impl<'a> Fold<'a> {
    /// The split that holds out the chains at some indices.
    pub fn new(chains: impl IntoIterator<Item = &'a Chain>, is_held_out: impl Fn(usize) -> bool) -> Self {
        let mut fold = Self { training: Vec::new(), held_out: Vec::new() };
        for (index, chain) in chains.into_iter().enumerate() {
            if is_held_out(index) { &mut fold.held_out } else { &mut fold.training }.push(chain);
        }
        fold
    }

    /// `count` folds, to which the chains are dealt in turn.
    pub fn deal(chains: &[&'a Chain], count: usize) -> Vec<Self> {
        (0..count).map(|fold| Self::new(chains.iter().copied(), |index| index % count == fold)).collect()
    }
}

/// The best weight of the loss, with the models that each fold was held out of.
pub struct Selection<'a> {
    /// The best weight.
    pub c: f64,
    /// Each weight that was tried, with its merit.
    pub tried: Vec<(f64, f64)>,
    folds: &'a [Fold<'a>],
    models: Vec<Model>,
    least_gain: f64,
}

/// Trains on each of the `folds`, on its own thread, and judges the pooled held-out predictions by `merit`.
///
/// `candidates` should rise, and `merit` should lie between 0 and 1. The search stops once it clearly falls.
pub fn cross_validate<'a>(
    folds: &'a [Fold<'a>],
    options: &Options,
    candidates: &[f64],
    merit: impl Fn(&Confusion) -> f64,
) -> Result<Selection<'a>, Error> {
    if folds.len() < 2 || candidates.is_empty() {
        return Err(Error::Options("cross-validation needs two folds and a candidate".into()));
    }
    let options = Options { tolerance: options.search_tolerance, ..options.clone() };
    let trainers = folds.par_iter().map(|fold| Trainer::new(&fold.training, &options));
    let mut trainers = trainers.collect::<Result<Vec<_>, _>>()?;
    let (least_gain, mut top) = (options.least_gain, 0.0);
    let mut best = Selection { c: 0.0, tried: Vec::new(), folds, models: Vec::new(), least_gain };
    for &c in candidates {
        let models = trainers.par_iter_mut().map(|trainer| Ok(trainer.fit(c)?.model));
        let models = models.collect::<Result<Vec<_>, Error>>()?;
        let merit = merit(&pooled(&models, folds)?);
        best.tried.push((c, merit));
        if best.models.is_empty() || merit > top + least_gain {
            (best.c, best.models, top) = (c, models, merit);
        } else if merit < top - DECLINE {
            break;
        }
    }
    Ok(best)
}

impl Selection<'_> {
    /// How the predictions meet the held-out labels, over all folds.
    pub fn confusion(&self) -> Result<Confusion, Error> {
        pooled(&self.models, self.folds)
    }

    /// The multiplier of the weights under which the held-out labels have the highest posterior.
    pub fn scale(&self) -> Result<f64, Error> {
        let (mut best, mut top) = (1.0, f64::NEG_INFINITY);
        for scale in ladder(-6, 3) {
            let parts = self
                .models
                .par_iter()
                .zip(self.folds)
                .map(|(model, fold)| model.log_posterior(&fold.held_out, scale));
            let total: f64 = parts.collect::<Result<Vec<_>, _>>()?.iter().sum();
            if total <= top {
                break;
            }
            (best, top) = (scale, total);
        }
        Ok(best)
    }

    /// Makes the folds' models decode [by posterior](Model::posterior_scale) at `scale`, unless the best path has
    /// more `merit` by the [least gain](Options::least_gain). Returns whether they do.
    pub fn try_posteriors(&mut self, scale: f64, merit: impl Fn(&Confusion) -> f64) -> Result<bool, Error> {
        let mut models = self.models.clone();
        models.iter_mut().for_each(|model| model.posterior_scale = Some(scale));
        let is_better = merit(&pooled(&models, self.folds)?) + self.least_gain > merit(&self.confusion()?);
        if is_better {
            self.models = models;
        }
        Ok(is_better)
    }

    /// Finds the largest [toll](Model::charge_runs), with an entry of up to `most`, that takes at most the share
    /// `spent` off the label's held-out F1, and applies it to the folds' models.
    ///
    /// A run of four times the label's mean length gets its entry back, so that long runs do not shrink.
    pub fn charge_runs(&mut self, label: Label, most: f32, spent: f64) -> Result<Toll, Error> {
        let runs = self
            .folds
            .iter()
            .flat_map(|fold| &fold.held_out)
            .flat_map(|chain| chain.labels().chunk_by(|a, b| a == b));
        let lengths: Vec<usize> = runs.filter(|run| run[0] == Some(label)).map(<[_]>::len).collect();
        if lengths.is_empty() {
            return Err(Error::Data(format!("no position has the label {label}")));
        }
        let mean_length = lengths.iter().sum::<usize>() as f32 / lengths.len() as f32;
        let f1 =
            |models: &[Model]| Ok::<_, Error>(pooled(models, self.folds)?.f1(label.into()).unwrap_or(0.0));
        let floor = (1.0 - spent) * f1(&self.models)?;
        for entry in ladder(-4, 0).rev().map(|share| most * share as f32) {
            let (toll, mut models) =
                (Toll { entry, refund: entry / (4.0 * mean_length) }, self.models.clone());
            models.iter_mut().try_for_each(|model| model.charge_runs(label, toll))?;
            if f1(&models)? > floor {
                self.models = models;
                return Ok(toll);
            }
        }
        Ok(Toll::default())
    }
}

fn pooled(models: &[Model], folds: &[Fold<'_>]) -> Result<Confusion, Error> {
    let tables = models.iter().zip(folds).map(|(model, fold)| Confusion::of(model, &fold.held_out));
    Ok(tables.collect::<Result<Vec<_>, _>>()?.into_iter().reduce(Confusion::plus).expect("there are folds"))
}

/// From one power of two to another, in steps of √2.
fn ladder(lowest: i32, highest: i32) -> impl DoubleEndedIterator<Item = f64> {
    (2 * lowest..=2 * highest).map(|step| (f64::from(step) / 2.0).exp2())
}
