//! One EM loop for every family.

use epiloom_hmm_core::{Decoder, Matrix, TransitionCounts, Transitions, sum_in_order};
use serde::{Deserialize, Serialize};

use crate::{Emissions, Error, Floors, Observations, Scorer, Scratch, Statistics};

/// Short chains are grouped into jobs of about this many windows.
const JOB_WINDOWS: usize = 2048;

/// A hidden Markov model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Model {
    /// How states follow each other.
    pub transitions: Transitions,
    /// What each state emits.
    pub emissions: Emissions,
}

impl Model {
    /// Some of the states, in the order given. Transitions to the others are shared out among them.
    pub fn select(&self, states: &[usize]) -> Result<Self, Error> {
        let kept = |row: &[f64]| states.iter().map(|&j| row[j]).collect::<Vec<_>>();
        let pairs = states.iter().flat_map(|&i| kept(self.transitions.row(i))).collect();
        let transitions =
            TransitionCounts { initial: kept(self.transitions.initial()), pairs }.estimate(0.0)?;
        Ok(Self { transitions, emissions: self.emissions.select(states) })
    }
}

/// When EM stops, and what it may estimate.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EmOptions {
    /// The most iterations.
    pub max_iterations: usize,
    /// EM has converged when an iteration gains less log-likelihood than this for each window.
    pub tolerance: f64,
    /// Added to each transition count, so that what the training data lacks stays possible.
    pub pseudocount: f64,
    /// Limits on the emissions.
    pub floors: Floors,
}

impl Default for EmOptions {
    fn default() -> Self {
        Self { max_iterations: 200, tolerance: 1e-5, pseudocount: 1e-3, floors: Floors::default() }
    }
}

/// How EM went.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct History {
    /// The log-likelihood before each iteration, and last that of the final model.
    pub log_likelihoods: Vec<f64>,
    /// Whether the gain fell below the tolerance, rather than the iterations running out.
    pub converged: bool,
    /// The expected number of windows in each state of the final model.
    pub occupancy: Vec<f64>,
}

impl History {
    /// The log-likelihood of the final model.
    pub fn log_likelihood(&self) -> f64 {
        self.log_likelihoods.last().copied().unwrap_or(f64::NEG_INFINITY)
    }
}

/// The result of an E step.
pub struct Expectation {
    /// The log-likelihood of the data under the model.
    pub log_likelihood: f64,
    /// The expected starts and steps.
    pub counts: TransitionCounts,
    statistics: Statistics,
    scorer: Scorer,
    floor_factors: Vec<f64>,
}

impl Expectation {
    /// The M step.
    pub fn maximise(&self, options: &EmOptions) -> Result<Model, Error> {
        let transitions = self.counts.estimate(options.pseudocount)?;
        let mut emissions = self.scorer.update(&self.statistics, options.floors);
        for (track, factor) in self.floor_factors.iter().enumerate().filter(|(_, factor)| **factor > 1.0) {
            emissions.raise_variances(track, factor * options.floors.variance);
        }
        Ok(Model { transitions, emissions })
    }
}

/// One E step, with the chains in parallel.
pub fn expectation(model: &Model, data: &Observations) -> Result<Expectation, Error> {
    expect(model, data, &mut Vec::new())
}

/// Improves `model` by the Baum-Welch algorithm, calling `tick` after each iteration.
pub fn baum_welch(
    model: &mut Model,
    data: &Observations,
    options: &EmOptions,
    tick: &dyn Fn(),
) -> Result<History, Error> {
    let (mut history, mut workers) = (History::default(), Vec::new());
    loop {
        let expected = expect(model, data, &mut workers)?;
        let gain = history.log_likelihoods.last().map(|previous| expected.log_likelihood - previous);
        history.log_likelihoods.push(expected.log_likelihood);
        history.converged = gain.is_some_and(|gain| gain < options.tolerance * data.n_windows() as f64);
        if history.converged || history.log_likelihoods.len() > options.max_iterations {
            return Ok(History { occupancy: expected.counts.occupancy(), ..history });
        }
        *model = expected.maximise(options)?;
        tick();
    }
}

type Worker = (Decoder, Scratch, Matrix);

fn expect(model: &Model, data: &Observations, workers: &mut Vec<Worker>) -> Result<Expectation, Error> {
    if data.n_tracks() != model.emissions.n_tracks() {
        let tracks = (data.n_tracks(), model.emissions.n_tracks());
        return Err(Error::Data(format!("the data has {} tracks and the model {}", tracks.0, tracks.1)));
    }
    let scorer = Scorer::new(&model.emissions);
    let nothing = || (0.0, TransitionCounts::new(model.transitions.n_states()), scorer.statistics());
    let jobs: Vec<_> =
        data.chains().chunk_by(|a, b| a.start / JOB_WINDOWS == b.start / JOB_WINDOWS).collect();
    let (mut log_likelihood, mut counts, mut statistics) = nothing();
    sum_in_order(
        &jobs,
        workers,
        || (Decoder::new(&model.transitions), Scratch::default(), Matrix::default()),
        |(decoder, scratch, scores), chains| -> Result<_, Error> {
            decoder.set_chain(&model.transitions);
            let (mut log_likelihood, mut counts, mut statistics) = nothing();
            for rows in chains.iter().map(|chain| data.rows(chain.clone())) {
                scorer.score(rows, scratch, scores);
                let posteriors = decoder.forward_backward(scores, 1.0, Some(&mut counts))?;
                scorer.accumulate(rows, posteriors.probabilities, scratch, &mut statistics);
                log_likelihood += posteriors.log_likelihood;
            }
            Ok((log_likelihood, counts, statistics))
        },
        |part| {
            log_likelihood += part.0;
            counts.add(&part.1);
            statistics.add(&part.2);
        },
    )?;
    Ok(Expectation {
        log_likelihood,
        counts,
        statistics,
        scorer,
        floor_factors: data.floor_factors().to_vec(),
    })
}
