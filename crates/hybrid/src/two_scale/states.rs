//! The states within each class: a small HMM on every track's activity, which keeps what the classes smooth over.

use std::ops::Range;

use epiloom_chromatin::Class;
use epiloom_gmm::{Emissions, FitOptions, History, Model as Boot, Observations, fit};
use epiloom_hmm_core::{State, TransitionCounts};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::stretches::runs;
use crate::Error;
use crate::constants::{MEASUREMENTS_A_STRETCH, PROMINENCE_WEIGHT, STATE_SHARES};

/// The windows that a class's states are fitted on, at most.
const FITTED_WINDOWS: usize = 30_000;
/// Above this an activity is an artefact's.
const MOST_ACTIVITY: f32 = 2.0;

/// One class of a model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClassStates {
    pub class: Class,
    /// Its states among the model's.
    pub states: Range<usize>,
    /// The weight of their emissions against their transitions.
    pub weight: f32,
}

/// Replaces `view` with what a class's states emit in some windows: the activities, and then the prominence.
pub fn view(class: Class, (activities, floors): (&[f32], &[f32]), prominence: &[f32], view: &mut Vec<f32>) {
    let is_open = [Class::Enhancer, Class::Insulator].contains(&class);
    let (d, weight) = (floors.len(), if is_open { PROMINENCE_WEIGHT } else { 1.0 });
    view.resize(activities.len() + prominence.len(), 0.0);
    for ((out, row), prominence) in
        view.chunks_exact_mut(d + 1).zip(activities.chunks_exact(d)).zip(prominence)
    {
        for ((out, &x), &floor) in out.iter_mut().zip(row).zip(floors) {
            // `clamp` would check its limits each time.
            let x = if x < floor { floor } else { x };
            *out = if x > MOST_ACTIVITY { MOST_ACTIVITY } else { x };
        }
        out[d] = weight * prominence;
    }
}

/// Gives each class a state, and the rest in proportion to [`STATE_SHARES`].
fn apportion(classes: &[Class], n_states: usize) -> Vec<usize> {
    let share =
        |i: usize| STATE_SHARES.iter().find(|share| share.0 == classes[i]).map_or(1.0, |share| share.1);
    let mut counts = vec![1; classes.len()];
    for _ in classes.len()..n_states {
        let claim = |&i: &usize| share(i) / (counts[i] as f32 + 0.5);
        let next = (0..classes.len()).rev().max_by(|a, b| claim(a).total_cmp(&claim(b))).unwrap_or(0);
        counts[next] += 1;
    }
    counts
}

/// Fits each class's states on the windows that `targets` gives it. Returns them as one model, with no step from
/// one class to another.
pub fn fit_states(
    (activities, floors, prominence): (&Observations, &[f32], &[f32]),
    (classes, targets): (&[Class], &[State]),
    options: &FitOptions,
) -> Result<(Vec<ClassStates>, Boot, History), Error> {
    let mut stretches = vec![Vec::new(); classes.len()];
    for chain in activities.chains() {
        for (class, run) in runs(&targets[chain.clone()]) {
            stretches[usize::from(class)].push(chain.start + run.start..chain.start + run.end);
        }
    }
    let fit_class = |((stretches, &class), n_states): ((&Vec<Range<usize>>, &Class), usize)| {
        let n_windows: usize = stretches.iter().map(Range::len).sum();
        let step = n_windows.div_ceil(FITTED_WINDOWS.max(300 * n_states)).max(1);
        let (mut data, mut rows) = (Observations::new(activities.n_tracks() + 1), Vec::new());
        for windows in stretches.iter().step_by(step) {
            view(class, (activities.rows(windows.clone()), floors), &prominence[windows.clone()], &mut rows);
            data.push_chain(&rows);
        }
        // A class always has a state, even if the training windows never show it.
        if data.n_windows() == 0 {
            data.push_chain(&vec![0.0; data.n_tracks()]);
        }
        let weight =
            (MEASUREMENTS_A_STRETCH * stretches.len().max(1) as f32 / n_windows.max(1) as f32).min(1.0);
        Ok((fit(&data, &FitOptions { n_states, ..*options }, &|| ())?, weight))
    };
    let jobs = stretches.par_iter().zip(classes).zip(apportion(classes, options.n_states));
    let fitted = jobs.with_max_len(1).map(fit_class).collect::<Result<Vec<_>, Error>>()?;

    let n = fitted.iter().map(|((model, _), _)| model.emissions.n_states()).sum();
    let (mut all, mut components, mut steps) = (Vec::new(), Vec::new(), TransitionCounts::new(n));
    for (((model, _), weight), &class) in fitted.iter().zip(classes) {
        let states = components.len()..components.len() + model.emissions.n_states();
        steps.initial[states.clone()].copy_from_slice(model.transitions.initial());
        for (own, state) in states.clone().enumerate() {
            components.push(model.emissions.components(own).to_vec());
            steps.pairs[state * n..][states.clone()].copy_from_slice(model.transitions.row(own));
        }
        all.push(ClassStates { class, states, weight: *weight });
    }
    let model =
        Boot { transitions: steps.estimate(0.0)?, emissions: Emissions::new(options.family, components)? };
    Ok((all, model, summed(&fitted.iter().map(|((_, history), _)| history).collect::<Vec<_>>())))
}

/// The history of several fits as that of one.
fn summed(histories: &[&History]) -> History {
    let longest = histories.iter().map(|history| history.log_likelihoods.len()).max().unwrap_or(0);
    let at = |history: &History, i: usize| {
        history.log_likelihoods.get(i).copied().unwrap_or(history.log_likelihood())
    };
    History {
        log_likelihoods: (0..longest).map(|i| histories.iter().map(|history| at(history, i)).sum()).collect(),
        converged: histories.iter().all(|history| history.converged),
        occupancy: histories.iter().flat_map(|history| history.occupancy.clone()).collect(),
    }
}
