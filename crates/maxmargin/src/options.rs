//! The settings of training.

use epiloom_hmm_core::{MAX_STATES, Transitions};

use crate::{Error, Prior};

/// The model to train, and when to stop. The weight of the loss is an argument of [`fit`](crate::Trainer::fit).
#[derive(Clone, Debug, PartialEq)]
pub struct Options {
    /// The loss of getting one position wrong, by its true label. Its length is the number of labels.
    pub costs: Vec<f32>,
    /// The rows of inputs seen on each side of a position.
    pub radius: usize,
    /// The prior of each weight.
    pub prior: Prior,
    /// Centres the steps' prior on a multiple of the log probabilities of a Markov chain of the labels, and not on
    /// zero. With emissions as the [base scores](crate::Chain::with_base_scores), training starts from an HMM.
    pub base_steps: Option<(Transitions, f64)>,
    /// Multiplies the prior variance of the biases and of the steps that stay in a label.
    ///
    /// In long runs of one label these features dwarf the rest. A value below 1 then speeds the solver and costs
    /// little, since they are also the best determined.
    pub run_variance: f32,
    /// The hidden states under each label. More than one makes the model a PoMEN.
    pub substates: usize,
    /// The weight, against the loss, of the divergence of the sub-states' posterior from a uniform prior.
    pub temperature: f64,
    /// The most times that the sub-states' posterior is revised.
    pub max_rounds: usize,
    /// The duality gap at which the solver stops, as a share of the objective.
    pub tolerance: f64,
    /// The gap at which it stops in cross-validation. Models rank alike long before they are optimal.
    pub search_tolerance: f64,
    /// The most passes over the chains in one run of the solver.
    pub max_passes: usize,
    /// How much held-out merit a larger weight of the loss, or decoding by the best path, must add to be chosen.
    pub least_gain: f64,
    /// Decides the order of the chains and the first sub-states.
    pub seed: u64,
}

impl Options {
    /// An M3N with the Hamming loss, which sees one row at a time.
    pub fn new(n_labels: usize) -> Self {
        Self {
            costs: vec![1.0; n_labels],
            radius: 0,
            prior: Prior::Gaussian,
            base_steps: None,
            run_variance: 1.0,
            substates: 1,
            temperature: 0.05,
            max_rounds: 5,
            tolerance: 0.01,
            search_tolerance: 0.15,
            max_passes: 1000,
            least_gain: 0.0,
            seed: 0,
        }
    }

    /// Costs that weigh rare labels up: each label's count to the power `-strength`, scaled to a mean of 1 over
    /// the positions. A strength of 0 is the Hamming loss, and 1 gives every label the same total.
    pub fn balanced_costs(counts: &[u64], strength: f64) -> Vec<f32> {
        let counts = || counts.iter().map(|&count| count.max(1) as f64);
        let mean = counts().map(|count| count.powf(1.0 - strength)).sum::<f64>() / counts().sum::<f64>();
        counts().map(|count| (count.powf(-strength) / mean) as f32).collect()
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let n_states = self.costs.len().saturating_mul(self.substates);
        let rate = if let Prior::Laplace { lambda } = self.prior { lambda } else { 1.0 };
        let numbers =
            [rate, self.run_variance.into(), self.temperature, self.tolerance, self.search_tolerance];
        let mut numbers = self
            .costs
            .iter()
            .map(|&cost| f64::from(cost))
            .chain(numbers)
            .chain(self.base_steps.iter().map(|base| base.1));
        let is_over_labels = |chain: &Transitions| {
            let n = self.costs.len();
            chain.n_states() == n && (0..n).all(|from| !chain.row(from).contains(&0.0))
        };
        let problem = if self.costs.len() < 2 {
            "a model needs at least two labels".to_owned()
        } else if !(1..=MAX_STATES).contains(&n_states) {
            format!("a model has 1 to {MAX_STATES} states over all its labels, not {n_states}")
        } else if !numbers.all(|x| x > 0.0 && x.is_finite()) || self.max_passes == 0 {
            "the costs, the numbers of the prior, the temperature, tolerance and passes must be positive"
                .to_owned()
        } else if self.base_steps.as_ref().is_some_and(|(chain, _)| !is_over_labels(chain)) {
            "the base steps must allow every step between the labels".to_owned()
        } else {
            return Ok(());
        };
        Err(Error::Options(problem))
    }
}
