//! The gated hybrid: the network learns where one group of states lies.

use std::borrow::Cow;
use std::ops::Range;

use epiloom_ann::{Curves, Network, Predictor, Targets};
use epiloom_gmm::{Emissions, FitOptions, Model as Boot, Observations, expectation, fit, refit};
use epiloom_hmm_core::{Decoder, Matrix, TransitionCounts, Transitions};
use rayon::prelude::*;

use super::{completed, re_estimate};
use crate::gate::pool;
use crate::{Error, Gate, NetworkOptions, Rule, Scores, Segmenter};

/// Raising the threshold trims a peak, but deletes a plateau such as a broad peak call. If the wanted length takes
/// fewer than this share of the stretches that there are at the prior odds, they are plateaus and are left whole.
const LEAST_KEPT: f64 = 0.4;
/// The highest threshold, as log odds above those of the prior.
const MOST_THRESHOLD: f32 = 10.0;
/// The rise in selectivity for each unit that the threshold lies below the prior odds.
const PADDING: f32 = 0.45;
/// Log odds, about one to three, that the least threshold always lets in.
const SURELY_INSIDE: f32 = -1.1;
const BISECTIONS: usize = 11;
/// Starts for the states inside, whose few windows make a start cheap and its luck matter.
const INSIDE_STARTS: usize = 8;
/// Iterations for the states outside, which start from the boot model's.
const OUTSIDE_ITERATIONS: usize = 15;

/// The settings of the gated hybrid.
#[derive(Clone, Debug, PartialEq)]
pub struct GateOptions {
    /// See [`Gate::pooling`]. The network's radius counts pooled windows.
    pub pooling: usize,
    /// The mean length, in windows, to which the stretches inside are calibrated.
    pub mean_length: f64,
    /// The fall in selectivity for each unit that the threshold lies above the prior odds. Where peaks differ in
    /// height, trimming them takes most from the weakest.
    pub trimming: f32,
    /// The lowest threshold, as log odds above those of the prior. The stretches stay short if they need a lower.
    pub least_threshold: f32,
    /// The network.
    pub network: NetworkOptions,
}

/// A network that has learnt the gate's targets, and what it says about its training data.
pub struct TrainedGate<'a> {
    boot: &'a Boot,
    data: &'a Observations,
    options: &'a GateOptions,
    network: Network,
    /// The log odds of each chain's pooled windows.
    log_odds: Vec<Vec<f32>>,
    /// The log odds of the targets' mean.
    prior_log_odds: f32,
    /// How the network's training went.
    pub curves: Curves,
}

/// Trains a network on `targets`, each window's probability of being inside, calling `tick` after each epoch.
///
/// The result is then [calibrated](TrainedGate::calibrate) and [finished](TrainedGate::with_new_states).
pub fn train_gated<'a>(
    boot: &'a Boot,
    data: &'a Observations,
    targets: &[f32],
    options: &'a GateOptions,
    tick: &dyn Fn(),
) -> Result<TrainedGate<'a>, Error> {
    if targets.len() != data.n_windows() || options.pooling == 0 {
        return Err(Error::Invalid("a gate needs a target for each window, and a pooling of at least 1"));
    }
    let (mut inputs, mut pooled_targets) = (completed(boot, data)?, Cow::Borrowed(targets));
    if options.pooling > 1 {
        let chains = data.chains();
        pooled_targets = pooled_chains(targets, 1, chains, options.pooling).values().to_vec().into();
        inputs = Cow::Owned(pooled_chains(inputs.values(), data.n_tracks(), chains, options.pooling));
    }
    let both_sides =
        Targets::Soft(pooled_targets.iter().flat_map(|&inside| [1.0 - inside, inside]).collect());
    let (network, curves) = options.network.train(&inputs, &both_sides, 2, tick)?;
    let predictor = Predictor::new(&network, options.network.device)?;
    let predict = |(scratch, out): &mut (_, Matrix), chain: &Range<usize>| {
        predictor.logits(inputs.rows(chain.clone()), scratch, out)?;
        Ok(out.iter().map(|row| row[1] - row[0]).collect())
    };
    let log_odds =
        inputs.chains().par_iter().map_init(Default::default, predict).collect::<Result<_, Error>>()?;
    let prior = (pooled_targets.iter().sum::<f32>() / pooled_targets.len() as f32).clamp(1e-6, 0.5);
    Ok(TrainedGate {
        boot,
        data,
        options,
        network,
        log_odds,
        prior_log_odds: (prior / (1.0 - prior)).ln(),
        curves,
    })
}

fn pooled_chains(rows: &[f32], cols: usize, chains: &[Range<usize>], pooling: usize) -> Observations {
    let (mut all, mut pooled) = (Observations::new(cols), Vec::new());
    for chain in chains {
        pool(&rows[chain.start * cols..chain.end * cols], cols, pooling, 0, &mut pooled);
        all.push_chain(&pooled);
    }
    all
}

impl TrainedGate<'_> {
    /// The gate that asks a stretch for `selectivity` times the evidence of a typical one, and whose stretches
    /// have the wanted mean length. Neither needs a label, and neither depends on how bold the network is.
    pub fn calibrate(&self, selectivity: f32) -> Result<Gate, Error> {
        // An undertrained network can give the background the odds of the prior, which would put all of it inside.
        let mut all = self.log_odds.concat();
        let middle = all.len() / 2;
        let floor = *all.select_nth_unstable_by(middle, f32::total_cmp).1 + 1.0;
        let gate_at = |above_prior: f32| {
            let threshold = (self.prior_log_odds + above_prior).max(floor);
            // Below the prior odds a stretch is padded out with context, which lends the weakest as much evidence as the
            // strongest. More is asked, to make up for it.
            let selectivity = selectivity * (1.0 + PADDING * (-above_prior).max(0.0));
            let selectivity = selectivity / (1.0 + self.options.trimming * above_prior.max(0.0));
            let switch_cost = (selectivity * self.typical_evidence(threshold) / 2.0).min(500.0);
            Gate { pooling: self.options.pooling, threshold, switch_cost }
        };
        let count_and_length = |above_prior: f32| -> Result<(f64, f64), Error> {
            let stretches = self.stretches(&gate_at(above_prior))?.concat();
            let groups: usize = stretches.iter().map(Range::len).sum();
            Ok((stretches.len() as f64, (groups * self.options.pooling) as f64))
        };
        // Where the prior is high, the least threshold must not reach the odds of the targets themselves.
        let least = self.options.least_threshold.min(SURELY_INSIDE - self.prior_log_odds);
        let untrimmed = least.max(0.0);
        let least_count = LEAST_KEPT * count_and_length(untrimmed)?.0;
        let mut range = least..MOST_THRESHOLD;
        for _ in 0..BISECTIONS {
            let middle = range.start.midpoint(range.end);
            let (count, length) = count_and_length(middle)?;
            if length > self.options.mean_length * count && (count >= least_count || middle < 0.0) {
                range.start = middle;
            } else {
                range.end = middle;
            }
        }
        Ok(gate_at(if range.end > 0.0 && count_and_length(range.end)?.0 < least_count {
            untrimmed
        } else {
            range.start
        }))
    }

    /// Whether `gate` puts each training window inside.
    pub fn inside(&self, gate: &Gate) -> Result<Vec<bool>, Error> {
        let mut inside = vec![false; self.data.n_windows()];
        for (stretches, chain) in self.stretches(gate)?.into_iter().zip(self.data.chains()) {
            let window = |group: usize| (chain.start + group * gate.pooling).min(chain.end);
            stretches
                .into_iter()
                .for_each(|groups| inside[window(groups.start)..window(groups.end)].fill(true));
        }
        Ok(inside)
    }

    /// The hybrid with states trained for each side of `gate`: `n_inside` new ones inside, and the boot model's,
    /// merged to make `options.n_states` in all, outside. `None` if either side has no windows.
    pub fn with_new_states(
        &self,
        gate: Gate,
        n_inside: usize,
        options: &FitOptions,
    ) -> Result<Option<Segmenter>, Error> {
        let mask = self.inside(&gate)?;
        if !(mask.contains(&true) && mask.contains(&false)) {
            return Ok(None);
        }
        let inside_options = FitOptions { n_states: n_inside, starts: INSIDE_STARTS, ..*options };
        let (inner, _) = fit(&self.data.filtered(|t| mask[t]), &inside_options, &|| ())?;
        let rest = self.data.filtered(|t| !mask[t]);
        let room = options.n_states.saturating_sub(inner.emissions.n_states());
        let outer = self.boot.merged(&expectation(self.boot, &rest)?.counts.occupancy(), room)?;
        let em = epiloom_gmm::EmOptions { max_iterations: OUTSIDE_ITERATIONS, ..options.em };
        let (outer, _) = refit(outer, &rest, &em, &|| ())?;

        let k = inner.emissions.n_states();
        let sides =
            || (0..k).map(|j| (&inner, j, 0)).chain((0..outer.emissions.n_states()).map(|j| (&outer, j, k)));
        let n = sides().count();
        let mut counts = TransitionCounts::new(n);
        for (row, (side, state, first)) in counts.pairs.chunks_mut(n).zip(sides()) {
            row[first..][..side.emissions.n_states()].copy_from_slice(side.transitions.row(state));
        }
        let states = sides().map(|(side, state, _)| side.emissions.components(state).to_vec()).collect();
        let emissions = Emissions::new(options.family, states)?;
        self.finish(gate, (0..n).map(|j| j < k).collect(), emissions, counts.estimate(1e-3)?).map(Some)
    }

    /// The hybrid that keeps the boot model's states, of which `inside` marks those inside `gate`.
    pub fn with_boot_states(&self, gate: Gate, inside: Vec<bool>) -> Result<Segmenter, Error> {
        // A published model forbids some transitions, which the gate may now need.
        let n = self.boot.emissions.n_states();
        let pairs = (0..n).flat_map(|i| self.boot.transitions.row(i)).copied().collect();
        let transitions = TransitionCounts { initial: vec![0.0; n], pairs }.estimate(1e-6)?;
        self.finish(gate, inside, self.boot.emissions.clone(), transitions)
    }

    fn finish(
        &self,
        gate: Gate,
        inside: Vec<bool>,
        emissions: Emissions,
        transitions: Transitions,
    ) -> Result<Segmenter, Error> {
        let mut segmenter = Segmenter {
            network: Some(self.network.clone()),
            scores: Scores::Gated { gate, inside, emissions },
            transitions,
            ..Segmenter::boot_alone(self.boot, Rule::Posterior, 1.0)
        };
        re_estimate(&mut segmenter, self.data, self.options.network.device)?;
        Ok(segmenter)
    }

    /// Each chain's stretches inside `gate`, in pooled windows.
    fn stretches(&self, gate: &Gate) -> Result<Vec<Vec<Range<usize>>>, Error> {
        let worker = (Decoder::new(&gate.transitions()?), Matrix::default());
        let decode = |(decoder, scores): &mut (Decoder, Matrix), odds: &Vec<f32>| {
            Ok(gate.stretches(odds, decoder, scores)?.into_iter().map(|(windows, _)| windows).collect())
        };
        self.log_odds.par_iter().map_with(worker, decode).collect()
    }

    /// The evidence of the run above `threshold` in which a typical unit of evidence lies. Weighing the runs by
    /// their evidence keeps the many specks of noise from counting.
    fn typical_evidence(&self, threshold: f32) -> f32 {
        let runs = self.log_odds.par_iter().flat_map_iter(|odds| odds.split(|&x| x <= threshold));
        let mut sums: Vec<f32> =
            runs.filter(|run| !run.is_empty()).map(|run| run.iter().map(|x| x - threshold).sum()).collect();
        sums.sort_by(f32::total_cmp);
        let mut rest = sums.iter().sum::<f32>() / 2.0;
        let is_middle = |sum: &f32| {
            rest -= sum;
            rest <= 0.0
        };
        sums.into_iter().find(is_middle).unwrap_or(0.0)
    }
}
