//! The default recipe: the boot model proposes promoter states, and the network learns promoters from context.

use epiloom_hybrid::{Gate, GateOptions, Rule, Scores, Segmenter, TrainedGate, TrainingRecord, train_gated};

use super::{Context, Trained, recipe, targets, trial};
use crate::Result;

/// The network sees windows of about this many bases, one nucleosome with its linker.
const NETWORK_WINDOW: usize = 200;
/// The mean length to which promoters are calibrated: about 1 kb on each side of the start site.
const PROMOTER_BASES: f64 = 2050.0;
/// Known sites teach the network which flanks hold sites, which makes a little more length pay.
const TAUGHT_PROMOTER_BASES: f64 = 2200.0;
/// A promoter needs this share of a typical one's evidence.
const SELECTIVITY: f32 = 0.34;
/// The selectivities that known sites choose among, the usual one first.
const TAUGHT_SELECTIVITIES: [f32; 5] = [0.27, 0.1, 0.18, 0.4, 0.55];
/// Fragments span neighbouring windows, so these are not independent, and their scores count for less than 1.
const DECODING_WEIGHT: f32 = 0.8;
/// No genome is more promoter than this; a track that says so has failed.
const MOST_PROMOTER: f64 = 0.25;

pub(super) fn hybrid(context: &Context<'_>, record: &mut TrainingRecord) -> Result<Trained> {
    let weight = context.options.overrides.decoding_weight.unwrap_or(DECODING_WEIGHT);
    let Some(segmenter) = gated(context, record)? else {
        let cause = match (&context.sites, context.panel.shows_promoters()) {
            (None, false) => "without a usable H3K4me3 track or known start sites, promoters cannot be told",
            _ => "the training windows show no promoter state apart from the others",
        };
        record
            .notes
            .push(format!("{cause}, so the boot model decodes alone and no state is called a promoter"));
        let segmenter = Segmenter::boot_alone(&context.boot, Rule::Posterior, weight);
        return Ok(Trained { segmenter, promoters: Some(Vec::new()) });
    };
    let Scores::Gated { inside, .. } = &segmenter.scores else {
        unreachable!("it was just made with a gate")
    };
    let promoters = (0..inside.len()).filter(|&state| inside[state]).collect();
    Ok(Trained { segmenter: Segmenter { weight, ..segmenter }, promoters: Some(promoters) })
}

fn gated(context: &Context<'_>, record: &mut TrainingRecord) -> Result<Option<Segmenter>> {
    let weights = targets::state_weights(context)?;
    let proposed: Vec<bool> = weights.iter().map(|&weight| weight > 0.5).collect();
    if !(proposed.contains(&true) && proposed.contains(&false)) {
        return Ok(None);
    }
    let pooling = (NETWORK_WINDOW / context.window).max(1);
    let promoter_bases = if context.sites.is_some() { TAUGHT_PROMOTER_BASES } else { PROMOTER_BASES };
    let options = GateOptions {
        pooling,
        least_threshold: context.settings.least_threshold,
        trimming: context.settings.trimming,
        mean_length: (promoter_bases / context.window as f64).max(1.5),
        network: recipe::network(
            context.options,
            context.data.n_windows().div_ceil(pooling),
            context.data.n_tracks(),
        ),
    };
    let (targets, progress) = (targets::of_windows(context, &weights)?, context.progress);
    progress.stage("Training the network", Some(options.network.training.max_epochs as u64));
    let trained = train_gated(&context.boot, &context.data, &targets, &options, &|| progress.advance(1))?;
    record.network = trained.curves.clone();
    progress.stage("Training the final states", None);
    let gate = choose_gate(context, &trained, record)?;
    let inside = trained.inside(&gate)?;
    if inside.iter().filter(|&&is| is).count() as f64 > MOST_PROMOTER * inside.len() as f64 {
        return Ok(None);
    }
    if context.options.boot.is_some() {
        return Ok(Some(trained.with_boot_states(gate, proposed)?));
    }
    Ok(trained.with_new_states(gate, (context.fit.n_states / 5).clamp(1, 6), &context.fit)?)
}

/// The usual gate, unless the known sites favour another by more than their own noise.
fn choose_gate(
    context: &Context<'_>,
    trained: &TrainedGate<'_>,
    record: &mut TrainingRecord,
) -> Result<Gate> {
    let Some(sites) = &context.sites else { return Ok(trained.calibrate(SELECTIVITY)?) };
    let mut best: Option<(f64, usize, Gate)> = None;
    for (i, selectivity) in TAUGHT_SELECTIVITIES.into_iter().enumerate() {
        let gate = trained.calibrate(selectivity)?;
        let score = context.set.tally(2, &trained.inside(&gate)?, sites).score(&[1]);
        record.trials.push(trial(format!("selectivity {selectivity}"), &score));
        let standard_error = (score.f1() * (1.0 - score.f1()) / score.segments.max(1) as f64).sqrt();
        let merit = score.f1() + if i == 0 { standard_error } else { 0.0 };
        if best.is_none_or(|(best, ..)| merit > best) {
            best = Some((merit, i, gate));
        }
    }
    let (_, chosen, gate) = best.expect("a gate was tried");
    record.trials[chosen].chosen = true;
    Ok(gate)
}
