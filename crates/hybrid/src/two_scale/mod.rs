//! The default method, which decodes at two scales: classes with durations, from a network's scaled likelihoods,
//! and within each class states, from their emissions.

mod agreement;
mod classifier;
mod promoters;
mod proposal;
mod roles;
mod states;
mod stretches;
mod targets;
pub mod train;

use std::ops::Range;

use epiloom_ann::{Predictor, Shape};
use epiloom_gmm::{Model as Boot, Scorer};
use epiloom_hmm_core::{Decoder, Matrix, State, most_probable};
use serde::{Deserialize, Serialize};

use self::agreement::Agreement;
use self::classifier::{ClassChain, ClassWorker};
use self::roles::Roles;
use self::states::ClassStates;
use crate::Error;

/// What the default method has learnt, beside its network and its states' emissions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TwoScale {
    roles: Roles,
    chain: ClassChain,
    classes: Vec<ClassStates>,
    agreement: Agreement,
}

impl TwoScale {
    pub(crate) fn n_tracks(&self) -> usize {
        self.roles.n_tracks()
    }

    pub(crate) fn reach(&self) -> usize {
        self.chain.rings.reach()
    }

    pub(crate) fn stride(&self) -> usize {
        self.chain.rings.stride
    }

    pub(crate) fn fits(&self, network: &Shape, states: &Boot) -> bool {
        let (ClassChain { rings, log_priors, durations }, n) = (&self.chain, self.classes.len());
        let in_order = self.classes.iter().try_fold(0, |next, ClassStates { states, .. }| {
            (states.start == next && states.end > next).then_some(states.end)
        });
        self.roles.is_valid()
            && rings.is_valid()
            && (network.n_inputs, network.radius) == (rings.n_inputs(self.roles.len()), 0)
            && [network.n_classes, log_priors.len(), self.agreement.n_classes()] == [n; 3]
            && durations.classes().len() == durations.chain().n_states()
            && durations.classes().iter().all(|&class| usize::from(class) < n)
            && in_order == Some(states.emissions.n_states())
            && states.emissions.n_tracks() == self.n_tracks() + 1
    }
}

/// A [`TwoScale`] prepared for work.
pub(crate) struct TwoScaleLabeller<'a> {
    model: &'a TwoScale,
    /// Each class's states as an HMM of their own.
    within: Vec<(Boot, Scorer)>,
}

/// A thread's working memory.
pub(crate) struct TwoScaleWorker {
    classes: ClassWorker,
    decoders: Vec<Decoder>,
    emissions: epiloom_gmm::Scratch,
    view: Vec<f32>,
    scores: Matrix,
    /// Windows by states, given the decoded classes. Only the rows that were wanted are filled.
    pub posteriors: Matrix,
    /// The chance that a replicate would agree on each window's class.
    pub agreement: Vec<f32>,
}

impl<'a> TwoScaleLabeller<'a> {
    pub fn new(model: &'a TwoScale, states: &Boot) -> Result<Self, Error> {
        let within = |own: &ClassStates| {
            let hmm = states.select(&own.states.clone().collect::<Vec<_>>())?;
            let scorer = Scorer::new(&hmm.emissions);
            Ok((hmm, scorer))
        };
        Ok(Self { model, within: model.classes.iter().map(within).collect::<Result<_, Error>>()? })
    }

    pub fn worker(&self) -> TwoScaleWorker {
        TwoScaleWorker {
            classes: self.model.chain.worker(),
            decoders: self.within.iter().map(|(hmm, _)| Decoder::new(&hmm.transitions)).collect(),
            emissions: Default::default(),
            view: Vec::new(),
            scores: Matrix::default(),
            posteriors: Matrix::default(),
            agreement: Vec::new(),
        }
    }

    /// The states of a chain of row-major `activities`. `network` comes with the weight of its scores.
    pub fn label(
        &self,
        network: (&Predictor, f32),
        activities: &[f32],
        wanted: &[Range<usize>],
        worker: &mut TwoScaleWorker,
    ) -> Result<Vec<State>, Error> {
        let (TwoScale { roles, chain, classes, agreement }, d) = (self.model, self.model.n_tracks());
        let marks = roles.pool(activities);
        let mut path = chain.decode(network, &classifier::inputs(&marks), &mut worker.classes)?;
        worker.agreement = agreement.of(&worker.classes.logits, &path);
        worker.posteriors.reshape(path.len(), classes.last().map_or(0, |own| own.states.end));
        let prominence = marks.prominence();
        for (class, windows) in stretches::runs(&path).collect::<Vec<_>>() {
            let (class, own) = (usize::from(class), &activities[windows.start * d..windows.end * d]);
            let ClassStates { states, weight, .. } = &classes[class];
            let mut posteriors = None;
            if states.len() == 1 {
                path[windows.clone()].fill(states.start as State);
            } else {
                states::view(
                    classes[class].class,
                    (own, &roles.floors),
                    &prominence[windows.clone()],
                    &mut worker.view,
                );
                self.within[class].1.score(&worker.view, &mut worker.emissions, &mut worker.scores);
                let found =
                    worker.decoders[class].forward_backward(&worker.scores, *weight, None)?.probabilities;
                for (state, own) in path[windows.clone()].iter_mut().zip(most_probable(found)) {
                    *state = states.start as State + own;
                }
                posteriors = Some(found);
            }
            for t in wanted.iter().flat_map(|rows| rows.start.max(windows.start)..rows.end.min(windows.end)) {
                let row = worker.posteriors.row_mut(t);
                row.fill(0.0);
                row[states.clone()]
                    .copy_from_slice(posteriors.map_or(&[1.0], |found| found.row(t - windows.start)));
            }
        }
        Ok(path)
    }
}
