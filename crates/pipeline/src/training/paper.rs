//! The paper's two models, and its search of the weights against known sites.

use epiloom_ann::Curves;
use epiloom_hybrid::{Rule, ScaledOptions, Segmenter, TrainingRecord, label_all, train_scaled};

use super::{Context, Trained, recipe, trial};
use crate::{Recipe, Result};

/// The values that Shen (2015) tries for `w_l` and `w_d`.
pub const PAPER_WEIGHTS: [f32; 6] = [0.5, 1.0, 2.0, 3.0, 4.0, 5.0];
/// A boot model finds promoters best with more smoothing than the paper tried.
const LOWER_WEIGHTS: [f32; 3] = [0.1, 0.2, 0.3];
/// The winners in the paper's Table 1.
const BOOT_WEIGHT: f32 = 5.0;
const HYBRID_WEIGHT: f32 = 3.0;

/// The best of the segmenters tried so far.
struct Search<'a> {
    context: &'a Context<'a>,
    record: &'a mut TrainingRecord,
    best: Option<(f64, usize, Trained)>,
}

impl Search<'_> {
    /// The weights to try: the one given, or else the grid if there are sites to judge by, or else `default`.
    fn weights(&self, given: Option<f32>, grid: &[f32], default: f32) -> Vec<f32> {
        if given.is_none() && self.context.sites.is_some() {
            grid.to_vec()
        } else {
            vec![given.unwrap_or(default)]
        }
    }

    fn consider(&mut self, settings: String, segmenter: Segmenter, curves: &Curves) -> Result<()> {
        let Context { options, set, data, sites, .. } = self.context;
        let (mut f1, mut promoters) = (0.0, None);
        if let Some(sites) = sites {
            let tally = set.tally(segmenter.n_states(), &label_all(&segmenter, data, options.device)?, sites);
            let states = match options.recipe {
                Recipe::Paper => tally.best_state().into_iter().collect(),
                Recipe::Default => tally.best_set(),
            };
            self.record.trials.push(trial(settings, &tally.score(&states)));
            (f1, promoters) = (tally.score(&states).f1(), Some(states));
        }
        if self.best.as_ref().is_none_or(|(best, ..)| f1 > *best) {
            self.best = Some((f1, self.record.trials.len(), Trained { segmenter, promoters }));
            self.record.network = curves.clone();
        }
        Ok(())
    }

    fn finish(self) -> Trained {
        let (_, number, trained) = self.best.expect("a weight was tried");
        if let Some(index) = number.checked_sub(1) {
            self.record.trials[index].chosen = true;
        }
        trained
    }
}

pub(super) fn boot_alone(context: &Context<'_>, record: &mut TrainingRecord) -> Result<Trained> {
    let (grid, default, rule) = match (context.options.recipe, &context.sites) {
        (Recipe::Paper, _) => (PAPER_WEIGHTS.to_vec(), BOOT_WEIGHT, Rule::Viterbi),
        (Recipe::Default, Some(_)) => ([&LOWER_WEIGHTS[..], &PAPER_WEIGHTS].concat(), 1.0, Rule::Viterbi),
        (Recipe::Default, None) => (Vec::new(), 1.0, Rule::Posterior),
    };
    let mut search = Search { context, record, best: None };
    for weight in search.weights(context.options.overrides.decoding_weight, &grid, default) {
        let segmenter = Segmenter::boot_alone(&context.boot, rule, weight);
        search.consider(format!("w_d {weight}"), segmenter, &Curves::default())?;
    }
    Ok(search.finish())
}

pub(super) fn hybrid(context: &Context<'_>, record: &mut TrainingRecord) -> Result<Trained> {
    let overrides = &context.options.overrides;
    let mut search = Search { context, record, best: None };
    for target_weight in search.weights(overrides.target_weight, &PAPER_WEIGHTS, HYBRID_WEIGHT) {
        let options = ScaledOptions {
            targets: overrides.targets.unwrap_or(Rule::Viterbi),
            target_weight,
            decoding_weight: HYBRID_WEIGHT,
            rounds: overrides.rounds.unwrap_or(1),
            network: recipe::network(context.options, context.data.n_windows(), context.data.n_tracks()),
        };
        context.progress.stage(&format!("Training the network at w_l {target_weight}"), None);
        let (hybrid, curves) =
            train_scaled(&context.boot, &context.data, &options, &|| context.progress.advance(1))?;
        for weight in search.weights(overrides.decoding_weight, &PAPER_WEIGHTS, HYBRID_WEIGHT) {
            let settings = format!("w_l {target_weight}, w_d {weight}");
            search.consider(settings, Segmenter { weight, ..hybrid.clone() }, &curves)?;
        }
    }
    Ok(search.finish())
}
