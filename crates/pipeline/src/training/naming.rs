//! Describing the trained states, so that `epiloom-chromatin` can name them.

use epiloom_chromatin::{Panel, Profile};
use epiloom_gmm::Observations;
use epiloom_hybrid::{ModelState, ModelTrack, label_all};

use super::{Context, Trained};
use crate::Result;

/// A state with less evidence than this is no promoter, even if it has the most.
const LEAST_EVIDENCE: f32 = 0.04;
/// Evidence up to this many times the median window's is noise, but no more than this share of the best state's.
const NOISE_MARGIN: f32 = 4.0;
const MOST_NOISE: f32 = 0.5;
/// A window is beside a promoter within this many bases of one.
const BESIDE_BASES: usize = 1000;

pub(crate) fn panel(tracks: &[ModelTrack]) -> Panel {
    let mut panel = Panel::new(&tracks.iter().map(|track| track.name.clone()).collect::<Vec<_>>());
    (0..tracks.len()).filter(|&i| !tracks[i].trusted).for_each(|i| panel.distrust(i));
    panel
}

/// How far each state is a promoter, from 0 to 1, by its evidence against that of the best states.
///
/// "The best" is the top fifth of the evidence summed over windows, so that a rare state cannot set the bar.
/// The step is soft, so that a state near it changes the result little whichever side a seed puts it on.
pub(crate) fn promoter_weights(evidence: &[f32], occupancy: &[f64]) -> Vec<f32> {
    // Counting noise gives every state a little evidence, and the background has the windows to outweigh the rest.
    let noise = (NOISE_MARGIN * reached_by(0.5, evidence, occupancy))
        .min(MOST_NOISE * reached_by(0.0, evidence, occupancy));
    let masses: Vec<f64> = evidence
        .iter()
        .zip(occupancy)
        .map(|(&e, size)| if e > noise { f64::from(e) * size } else { 0.0 })
        .collect();
    let bar = reached_by(0.2, evidence, &masses).max(LEAST_EVIDENCE);
    evidence.iter().map(|evidence| 1.0 / (1.0 + ((0.65 - evidence / bar) / 0.05).exp())).collect()
}

/// The highest of `values` that this share of the `weights` reach.
fn reached_by(share: f64, values: &[f32], weights: &[f64]) -> f32 {
    let mut ranked: Vec<(f32, f64)> = values.iter().copied().zip(weights.iter().copied()).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut rest = share * weights.iter().sum::<f64>();
    let is_last = |(_, weight): &(f32, f64)| {
        rest -= weight;
        rest <= 0.0
    };
    ranked.into_iter().find(is_last).map_or(0.0, |(value, _)| value)
}

/// Names each state from the `activities` of the training windows that it gets.
pub(super) fn name_states(
    context: &Context<'_>,
    trained: &Trained,
    activities: &Observations,
) -> Result<Vec<ModelState>> {
    let labels = label_all(&trained.segmenter, &context.data, context.options.device)?;
    let (n, d) = (trained.segmenter.n_states(), activities.n_tracks());
    let (mut sizes, mut sums) = (vec![0.0; n], vec![(0.0f64, 0.0f64); n * d]);
    for (row, &state) in activities.values().chunks_exact(d).zip(&labels) {
        sizes[usize::from(state)] += 1.0;
        for ((sum, count), &x) in
            sums[usize::from(state) * d..].iter_mut().zip(row).filter(|(_, x)| !x.is_nan())
        {
            (*sum, *count) = (*sum + f64::from(x), *count + 1.0);
        }
    }
    let mut means: Vec<Vec<f32>> =
        sums.chunks(d).map(|row| row.iter().map(|(sum, count)| (sum / count) as f32).collect()).collect();
    if context.options.boot.is_some() {
        // A published state means what its authors' emissions say, however rare it is here.
        means = (0..n)
            .map(|state| context.boot.emissions.state_mean(state).iter().map(|&p| p as f32).collect())
            .collect();
    }
    let is_promoter: Vec<bool> = match &trained.promoters {
        Some(states) => (0..n).map(|state| states.contains(&state)).collect(),
        None => {
            let evidence: Vec<f32> = means.iter().map(|mean| context.panel.promoter_evidence(mean)).collect();
            promoter_weights(&evidence, &sizes).into_iter().map(|weight| weight > 0.5).collect()
        }
    };

    let reach = BESIDE_BASES.div_ceil(context.window);
    let mut beside = vec![0.0; n];
    for chain in activities.chains().iter().map(|chain| &labels[chain.clone()]) {
        let mut counted = 0;
        for t in (0..chain.len()).filter(|&t| is_promoter[usize::from(chain[t])]) {
            let near = counted.max(t.saturating_sub(reach))..(t + reach + 1).min(chain.len());
            counted = near.end;
            chain[near].iter().for_each(|&state| beside[usize::from(state)] += 1.0);
        }
    }
    let profile = |state: usize| Profile {
        activities: means[state].clone(),
        is_promoter: is_promoter[state],
        beside_promoter: (beside[state] / sizes[state].max(1.0)) as f32,
    };
    let names = context.panel.name_states(&(0..n).map(profile).collect::<Vec<_>>());
    let state = |((label, size), mean): ((_, f64), Vec<f32>)| ModelState {
        label,
        windows: size as u64,
        activities: mean.into_iter().map(|x| (!x.is_nan()).then_some(x)).collect(),
    };
    Ok(names.into_iter().zip(sizes).zip(means).map(state).collect())
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_noisy_background_does_not_set_the_bar() {
        let weights = super::promoter_weights(&[0.04, 0.06, 0.12, 0.9], &[60.0, 30.0, 9.0, 0.7]);
        assert_eq!(Vec::from_iter(weights.into_iter().map(f32::round)), [0.0, 0.0, 0.0, 1.0]);
    }
}
