//! The numbers of the two recipes. `docs/method.md` gives their reasons.

use epiloom_ann::{Optimiser, TrainOptions as Descent};
use epiloom_gmm::{EmOptions, Family, FitOptions, Floors};
use epiloom_hmm_core::MAX_STATES;
use epiloom_hybrid::{ModelTrack, NetworkOptions};

use crate::{Error, Method, Overrides, Recipe, Result, TrainOptions};

const MAX_COMPONENTS: usize = 64;
/// The windows that the default network sees in all its epochs together.
const EXAMPLES_SEEN: usize = 600_000;
/// A network with many inputs needs more passes to tell promoters from enhancers: one for each so many tracks, as
/// long as it then sees no more windows than this.
const TRACKS_AN_EPOCH: usize = 6;
const MOST_EXAMPLES_SEEN: usize = 1_500_000;

/// The default recipe's settings that depend on the kind of data.
pub(super) struct DataSettings {
    variance_floor: f64,
    /// How many times higher the floor of a broad mark is.
    pub domain_floor_factor: f64,
    /// A window's marks are graded against this share of the best nearby, if that is above a typical promoter's.
    pub summit_share: f32,
    /// See [`epiloom_hybrid::GateOptions::trimming`].
    pub trimming: f32,
    /// See [`epiloom_hybrid::GateOptions::least_threshold`].
    pub least_threshold: f32,
}

/// For binarized marks and peaks, which have no slopes to grade or trim.
pub(super) const CALLS: DataSettings = DataSettings {
    variance_floor: 0.005,
    // One call gives hundreds of windows its height, and states would be spent on telling such heights apart.
    domain_floor_factor: 4.0,
    summit_share: 0.0,
    trimming: 0.0,
    least_threshold: -2.0,
};

/// For data in which any track is coverage or reads.
pub(super) const SIGNAL: DataSettings = DataSettings {
    // A lower floor spends the states on the ripples of the background.
    variance_floor: 0.025,
    domain_floor_factor: 1.0,
    // A strong promoter's slopes are higher than a weak one's summit. Grading each against its own summit makes
    // them equally narrow, so that one threshold fits both.
    summit_share: 0.85,
    trimming: 0.06,
    // Every enhancer has faint odds, which a lower threshold would let in.
    least_threshold: 3.0,
};

/// Refuses settings that are out of range, or that the method would ignore.
pub(super) fn check(options: &TrainOptions) -> Result<()> {
    let o = &options.overrides;
    let is_positive = |x: f64| x > 0.0 && x.is_finite();
    let weights = [o.target_weight, o.decoding_weight].into_iter().flatten().map(f64::from);
    let of_boot =
        o.components.is_some() || o.full_covariance || o.variance_floor.is_some() || o.iterations.is_some();
    let of_paper = o.targets.is_some() || o.rounds.is_some();
    let of_network = o.radius.or(o.epochs).is_some() || o.hidden.is_some() || o.optimiser.is_some();
    let problem = if options.states.is_some_and(|states| !(1..=MAX_STATES).contains(&states)) {
        format!("a model has 1 to {MAX_STATES} states")
    } else if o.components.is_some_and(|components| !(1..=MAX_COMPONENTS).contains(&components)) {
        format!("a state has 1 to {MAX_COMPONENTS} components")
    } else if !weights.chain(o.variance_floor).all(is_positive) || o.rounds == Some(0) {
        "the weights, the variance floor and the rounds must be positive".to_owned()
    } else if options.boot.is_some() && options.auto_states {
        "a given boot model keeps its states, so their number cannot be chosen".to_owned()
    } else if options.boot.is_some() && of_boot {
        "a given boot model is not trained, so its components, covariance and iterations cannot be set"
            .to_owned()
    } else if options.method == Method::Hmm && (of_network || of_paper || o.target_weight.is_some()) {
        "the method `hmm` has no network, so it takes no network or target settings".to_owned()
    } else if options.recipe == Recipe::Default && of_paper {
        "the kind of targets and the rounds belong to the recipe `paper`".to_owned()
    } else {
        let network = network(options, 1, 1);
        network.shape(1, 1).check()?;
        return Ok(network.training.check()?);
    };
    Err(Error::invalid(problem))
}

/// Three states a track up to 25, as in Roadmap's models, and beyond that one for every two tracks.
fn default_states(n_tracks: usize) -> usize {
    (3 * n_tracks).min(25).max(n_tracks / 2).min(100)
}

pub(super) fn fit_options(
    options: &TrainOptions,
    tracks: &[ModelTrack],
    settings: &DataSettings,
) -> Result<FitOptions> {
    let Overrides { components, full_covariance, variance_floor, iterations, .. } = options.overrides;
    let family = match (tracks.iter().all(|track| track.binarized), full_covariance) {
        (true, false) => Family::Bernoulli,
        (false, false) => Family::Diagonal,
        (_, true) if tracks.len() <= 200 => Family::Full,
        (_, true) => return Err(Error::invalid("full covariance takes at most 200 tracks")),
    };
    let (floor, max_iterations) = match options.recipe {
        Recipe::Paper => (0.1, 200),
        Recipe::Default => (settings.variance_floor, 25),
    };
    let floors = Floors { variance: variance_floor.unwrap_or(floor), ..Floors::default() };
    Ok(FitOptions {
        n_components: components.unwrap_or(1),
        seed: options.seed,
        em: EmOptions {
            max_iterations: iterations.unwrap_or(max_iterations),
            floors,
            ..EmOptions::default()
        },
        ..FitOptions::new(family, options.states.unwrap_or(default_states(tracks.len())))
    })
}

/// The network for a training set of `n_windows`.
pub(super) fn network(options: &TrainOptions, n_windows: usize, n_tracks: usize) -> NetworkOptions {
    let o = &options.overrides;
    let (radius, hidden, validation, recipe) = match options.recipe {
        Recipe::Paper => (5, 3000, 20_000.0 / 149_781.0, Descent::PAPER),
        Recipe::Default => {
            let for_width = (n_tracks / TRACKS_AN_EPOCH).min(MOST_EXAMPLES_SEEN.div_ceil(n_windows));
            let descent = Descent {
                optimiser: Optimiser::Adam,
                rate: 0.005,
                batch: 256,
                input_dropout: 0.25,
                hidden_dropout: 0.2,
                max_epochs: EXAMPLES_SEEN.div_ceil(n_windows).max(for_width).clamp(2, 200),
                // So few promoters are held out that their loss would pick an epoch at random.
                patience: None,
            };
            (7, 32, 0.05, descent)
        }
    };
    let (optimiser, rate) = match o.optimiser {
        Some(Optimiser::Adam) if options.recipe == Recipe::Paper => (Optimiser::Adam, 0.001),
        chosen => (chosen.unwrap_or(recipe.optimiser), recipe.rate),
    };
    NetworkOptions {
        radius: o.radius.unwrap_or(radius),
        hidden: o.hidden.clone().unwrap_or(vec![hidden]),
        training: Descent { optimiser, rate, max_epochs: o.epochs.unwrap_or(recipe.max_epochs), ..recipe },
        validation,
        seed: options.seed,
        device: options.device,
    }
}
