//! Applying a segmenter to a block of windows.

use std::ops::Range;

use epiloom_ann::{Device, Predictor};
use epiloom_gmm::Scorer;
use epiloom_hmm_core::{Decoder, Matrix, State, TransitionCounts, most_probable};
use epiloom_simd::{kernel, vectors};

use crate::gate::pool;
use crate::scaled_likelihood::{add_to_rows, divide_by_priors};
use crate::two_scale::{TwoScaleLabeller, TwoScaleWorker};
use crate::{Error, Gate, Rule, Scores, Segmenter};

/// A [`Segmenter`] prepared for work. Threads share it, each with its own [`Worker`].
pub struct Labeller<'a> {
    segmenter: &'a Segmenter,
    boot: Scorer,
    /// Each boot state's mean, track by track.
    boot_means: Vec<Vec<f32>>,
    /// The scorer of the decoded states, if they have emissions of their own.
    emissions: Option<Scorer>,
    predictor: Option<Predictor>,
    /// The two rows that, added to the scores, rule out the states inside and outside a gate.
    offsets: Matrix,
    two_scale: Option<TwoScaleLabeller<'a>>,
    device: Device,
}

/// A thread's working memory.
pub struct Worker {
    decoder: Decoder,
    boot_decoder: Decoder,
    gate_decoder: Decoder,
    emissions: epiloom_gmm::Scratch,
    network: epiloom_ann::Scratch,
    completed: Vec<f32>,
    pooled: Vec<f32>,
    outputs: Matrix,
    scores: Matrix,
    /// The stretches inside the gate, each with its certainty.
    inside: Vec<(Range<usize>, f32)>,
    two_scale: Option<TwoScaleWorker>,
}

/// The states of a block.
pub struct Labelled<'a> {
    /// A state a window.
    pub states: Vec<State>,
    /// Windows by states. They are conditional on the decoded classes, or on a gate's decision.
    pub posteriors: &'a Matrix,
    inside: &'a [(Range<usize>, f32)],
    agreement: Option<&'a [f32]>,
}

impl Labelled<'_> {
    /// How sure each window's class is. The default method gives the chance that a replicate would agree.
    ///
    /// The others give the probability of the states that row `state` of `kin` marks with ones.
    pub fn confidence(&self, kin: &Matrix) -> Vec<f32> {
        if let Some(agreement) = self.agreement {
            return agreement.to_vec();
        }
        let mut confidence = share_of_kin(self.posteriors, &self.states, kin);
        for (windows, certainty) in self.inside {
            confidence[windows.clone()].iter_mut().for_each(|p| *p *= certainty);
        }
        confidence
    }
}

impl<'a> Labeller<'a> {
    /// Prepares `segmenter`, with its network on `device`.
    pub fn new(segmenter: &'a Segmenter, device: Device) -> Result<Self, Error> {
        segmenter.check()?;
        let (boot, n) = (&segmenter.boot.emissions, segmenter.n_states());
        let (emissions, offsets) = match &segmenter.scores {
            Scores::Gated { inside, emissions, .. } => {
                let bar = |side: usize, j: usize| {
                    if usize::from(inside[j]) == side { 0.0 } else { f32::NEG_INFINITY }
                };
                (Some(Scorer::new(emissions)), Matrix::from_fn(2, n, bar))
            }
            _ => (None, Matrix::default()),
        };
        let two_scale = match &segmenter.scores {
            Scores::TwoScale(model) => Some(TwoScaleLabeller::new(model, &segmenter.boot)?),
            _ => None,
        };
        let means: Vec<Vec<f64>> = (0..boot.n_states()).map(|state| boot.state_mean(state)).collect();
        Ok(Self {
            segmenter,
            boot: Scorer::new(boot),
            boot_means: (0..boot.n_tracks())
                .map(|d| means.iter().map(|mean| mean[d] as f32).collect())
                .collect(),
            emissions,
            predictor: segmenter
                .network
                .as_ref()
                .map(|network| Predictor::new(network, device))
                .transpose()?,
            offsets,
            two_scale,
            device,
        })
    }

    /// Where its network runs.
    pub fn device(&self) -> Device {
        self.device
    }

    /// Working memory for one thread.
    pub fn worker(&self) -> Worker {
        Worker {
            decoder: Decoder::new(&self.segmenter.transitions),
            boot_decoder: Decoder::new(&self.segmenter.boot.transitions),
            gate_decoder: Decoder::new(&self.segmenter.boot.transitions),
            emissions: Default::default(),
            network: Default::default(),
            completed: Vec::new(),
            pooled: Vec::new(),
            outputs: Matrix::default(),
            scores: Matrix::default(),
            inside: Vec::new(),
            two_scale: None,
        }
    }

    /// Decodes the row-major `rows`, in which NaN is missing, as one chain.
    ///
    /// `first_window` numbers the first row, so that overlapping blocks pool their windows alike.
    /// The expected transitions are added to `counts`, if given, unless there are two scales.
    pub fn label<'w>(
        &self,
        worker: &'w mut Worker,
        rows: &[f32],
        first_window: usize,
        counts: Option<&mut TransitionCounts>,
    ) -> Result<Labelled<'w>, Error> {
        self.label_for(worker, (rows, first_window), std::slice::from_ref(&(0..usize::MAX)), counts)
    }

    /// As [`label`](Self::label), for a caller who reads only the `wanted` rows of the posteriors. The others may hold
    /// anything.
    pub fn label_for<'w>(
        &self,
        worker: &'w mut Worker,
        (rows, first_window): (&[f32], usize),
        wanted: &[Range<usize>],
        counts: Option<&mut TransitionCounts>,
    ) -> Result<Labelled<'w>, Error> {
        if let (Some(labeller), Some(predictor)) = (&self.two_scale, &self.predictor) {
            let worker = worker.two_scale.get_or_insert_with(|| labeller.worker());
            let states = labeller.label((predictor, self.segmenter.weight), rows, wanted, worker)?;
            let TwoScaleWorker { posteriors, agreement, .. } = worker;
            return Ok(Labelled { states, posteriors, inside: &[], agreement: Some(agreement) });
        }
        self.score(worker, rows, first_window)?;
        let Worker { decoder, scores, inside, .. } = worker;
        let Segmenter { rule, weight, .. } = *self.segmenter;
        let path = if rule == Rule::Viterbi { Some(decoder.viterbi(scores, weight)?.states) } else { None };
        let posteriors = decoder.forward_backward(scores, weight, counts)?.probabilities;
        Ok(Labelled {
            states: path.unwrap_or_else(|| most_probable(posteriors)),
            posteriors,
            inside,
            agreement: None,
        })
    }

    /// The log scores that [`label`](Self::label) decodes, if it does so at one scale.
    pub fn score<'w>(
        &self,
        worker: &'w mut Worker,
        rows: &[f32],
        first_window: usize,
    ) -> Result<&'w Matrix, Error> {
        worker.inside.clear();
        match (&self.segmenter.scores, &self.emissions) {
            (Scores::Corrected, _) => {
                self.predict(worker, rows, 1, 0)?;
                // A correction fits only the values that it was given.
                let rows = if any_missing(rows) { &worker.completed } else { rows };
                self.boot.score(rows, &mut worker.emissions, &mut worker.scores);
                add_to_rows(worker.scores.padded_mut(), worker.outputs.padded());
            }
            (Scores::TwoScale(_), _) => return Err(Error::Invalid("it has scores at two scales")),
            (Scores::Scaled { log_priors }, _) => {
                self.predict(worker, rows, 1, 0)?;
                std::mem::swap(&mut worker.scores, &mut worker.outputs);
                divide_by_priors(&mut worker.scores, log_priors);
            }
            (Scores::Gated { gate, .. }, Some(emissions)) => {
                self.find_inside(worker, gate, rows, first_window % gate.pooling)?;
                emissions.score(rows, &mut worker.emissions, &mut worker.scores);
                let (n, mut done) = (worker.scores.rows(), 0);
                for windows in worker.inside.iter().map(|(windows, _)| windows).chain([&(n..n)]) {
                    add_to_rows(
                        worker.scores.padded_rows_mut(done..windows.start),
                        self.offsets.padded_rows(0..1),
                    );
                    add_to_rows(
                        worker.scores.padded_rows_mut(windows.clone()),
                        self.offsets.padded_rows(1..2),
                    );
                    done = windows.end;
                }
            }
            _ => self.boot.score(rows, &mut worker.emissions, &mut worker.scores),
        }
        Ok(&worker.scores)
    }

    /// `rows` with each missing value replaced by what the boot model expects there, given the whole chain.
    ///
    /// A network has no way to leave an input out, and a zero would tell it that the mark is absent.
    pub fn complete<'w>(&self, worker: &'w mut Worker, rows: &'w [f32]) -> Result<&'w [f32], Error> {
        Ok(if self.fill_in(worker, rows)? { &worker.completed } else { rows })
    }

    /// Writes `worker.completed` and returns true, if any value is missing.
    fn fill_in(&self, worker: &mut Worker, rows: &[f32]) -> Result<bool, Error> {
        if !any_missing(rows) {
            return Ok(false);
        }
        self.boot.score(rows, &mut worker.emissions, &mut worker.scores);
        let posteriors = worker.boot_decoder.forward_backward(&worker.scores, 1.0, None)?.probabilities;
        rows.clone_into(&mut worker.completed);
        for (row, posterior) in
            worker.completed.chunks_exact_mut(self.boot_means.len()).zip(posteriors.iter())
        {
            for (x, means) in row.iter_mut().zip(&self.boot_means).filter(|(x, _)| x.is_nan()) {
                *x = posterior.iter().zip(means).map(|(p, mean)| p * mean).sum();
            }
        }
        Ok(true)
    }

    /// Fills `worker.outputs` with the network's logits. A constant for each window changes no decoding.
    fn predict(&self, worker: &mut Worker, rows: &[f32], pooling: usize, phase: usize) -> Result<(), Error> {
        let mut inputs = if self.fill_in(worker, rows)? { &worker.completed } else { rows };
        if pooling > 1 {
            pool(inputs, self.boot_means.len(), pooling, phase, &mut worker.pooled);
            inputs = &worker.pooled;
        }
        let predictor = self.predictor.as_ref().ok_or(Error::Invalid("it has no network"))?;
        Ok(predictor.logits(inputs, &mut worker.network, &mut worker.outputs)?)
    }

    fn find_inside(&self, worker: &mut Worker, gate: &Gate, rows: &[f32], phase: usize) -> Result<(), Error> {
        self.predict(worker, rows, gate.pooling, phase)?;
        let log_odds: Vec<f32> = worker.outputs.iter().map(|row| row[1] - row[0]).collect();
        let window = |group: usize| {
            (group * gate.pooling).saturating_sub(phase).min(rows.len() / self.boot_means.len())
        };
        for (groups, evidence) in gate.stretches(&log_odds, &mut worker.gate_decoder, &mut worker.outputs)? {
            worker.inside.push((window(groups.start)..window(groups.end), gate.certainty(evidence)));
        }
        Ok(())
    }
}

kernel! {
    pub(crate) fn any_missing<S>(_simd, values: &[f32]) -> bool {
        let mut any = false;
        for x in values {
            any |= x.is_nan();
        }
        any
    }
}

kernel! {
    fn share_of_kin<S>(simd, posteriors: &Matrix, states: &[State], kin: &Matrix) -> Vec<f32> {
        let width = posteriors.stride() / S::F32_LANES;
        let (kin, zero) = (vectors::<S>(kin.padded()), simd.splat_f32s(0.0));
        let mut shares = Vec::with_capacity(states.len());
        for (row, &state) in vectors::<S>(posteriors.padded()).chunks_exact(width).zip(states) {
            let mut sum = zero;
            for (&p, &is_kin) in row.iter().zip(&kin[usize::from(state) * width..]) {
                sum = simd.add_f32s(sum, simd.select_f32s(simd.greater_than_f32s(is_kin, zero), p, zero));
            }
            shares.push(simd.reduce_sum_f32s(sum));
        }
        shares
    }
}
