//! How `LearnModel` starts and trains a model.

use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;

use epiloom_gmm::{Model, Schedule, start};
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::ThreadPool;

use super::flags::fraction;
use crate::console::Console;
use crate::files::matrices::columns_of;
use crate::hmm::calls::Chain;
use crate::hmm::checkpoint::Checkpoint;
use crate::hmm::training::{Pseudocounts, Training};
use crate::{Error, ModelFile, Result};

/// The most work that a killed run loses, but for the iteration in progress.
const SECONDS_BETWEEN_CHECKPOINTS: f64 = 30.0;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Init {
    Information,
    Random,
    Load,
}

#[derive(clap::Args)]
pub struct TrainingFlags {
    /// The most iterations
    #[arg(short = 'r', default_value = "200")]
    maxiterations: NonZeroU64,
    /// Stop at a smaller gain in log-likelihood; if negative, never
    #[arg(short = 'd', default_value_t = 0.001, allow_negative_numbers = true)]
    convergedelta: f64,
    /// Stop after this many seconds; if negative, never
    #[arg(short = 'x', allow_negative_numbers = true)]
    maxseconds: Option<f64>,
    /// Train by batch EM on this many threads (0 for all), instead of incrementally on all
    #[arg(short = 'p', allow_negative_numbers = true)]
    maxprocessors: Option<i32>,
    /// Train each iteration on this many files, drawn at random
    #[arg(short = 'n')]
    numseq: Option<NonZeroUsize>,
    /// The seed of random choices
    #[arg(short = 's', default_value_t = 999, allow_negative_numbers = true)]
    seed: i64,
    /// Where the first parameters come from
    #[arg(long, value_enum, default_value = "information")]
    init: Init,
    /// The weight of uniform parameters in those of -init information
    #[arg(short = 'h', default_value_t = 0.02, value_parser = fraction)]
    informationsmooth: f64,
    /// The model of -init load
    #[arg(short = 'm', required_if_eq("init", "load"))]
    pub modelinitialfile: Option<PathBuf>,
    /// The weight of uniform emissions in those of -init load
    #[arg(short = 'e', default_value_t = 0.02, value_parser = fraction)]
    loadsmoothemission: f64,
    /// The weight of uniform transitions in those of -init load
    #[arg(short = 't', default_value_t = 0.5, value_parser = fraction)]
    loadsmoothtransition: f64,
    /// A transition less likely than 10 to the minus this power becomes impossible
    #[arg(short = 'z', default_value_t = 8)]
    zerotransitionpower: u16,
    /// Add 1 to every count
    #[arg(long)]
    pseudo: bool,
    /// Under -pseudo, add nothing to the last mark's emissions or to the initial probabilities
    #[arg(long)]
    nopseudolast: bool,
}

impl TrainingFlags {
    /// Refuses what clap cannot, and starts the threads that `-p` asks for.
    pub fn thread_pool(&self) -> Result<ThreadPool> {
        if self.modelinitialfile.is_some() && self.init != Init::Load {
            return Err(Error::Usage("-m is used only with -init load; add that, or leave -m out".into()));
        }
        let available = rayon::current_num_threads();
        let threads = self.maxprocessors.filter(|&asked| asked > 0).map_or(available, |asked| asked as usize);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.min(available)).build();
        pool.map_err(|error| Error::Usage(format!("cannot start {threads} threads: {error}")))
    }

    /// The model of `-m`, with its marks in the order of `marks`.
    pub fn load(&self, n_states: usize, marks: &[String]) -> Result<Option<ModelFile>> {
        let Some(path) = &self.modelinitialfile else { return Ok(None) };
        let loaded = ModelFile::read(path)?;
        if loaded.n_states() != n_states {
            return Err(Error::file(
                path,
                format!("expected {n_states} states, found {}", loaded.n_states()),
            ));
        }
        let columns = columns_of(marks, &loaded.marks, path)?;
        Ok(Some(loaded.with_marks(&columns)))
    }

    /// Trains a model whose marks are in the order of the first chain's, going on from `checkpoint` if it can.
    pub fn train(
        &self,
        chains: &[Chain],
        n_states: usize,
        loaded: Option<&ModelFile>,
        checkpoint: &Checkpoint,
        console: &mut Console,
    ) -> Result<ModelFile> {
        let (mut model, done) = match checkpoint.read() {
            Some((saved, is_trained)) => {
                console.say(format!("resuming an interrupted run after its iteration {}", saved.iterations));
                if is_trained {
                    return Ok(saved);
                }
                (saved.to_model()?, saved.iterations)
            }
            None => (self.first_model(chains, n_states, loaded, console)?, 0),
        };
        let as_file = |model: &Model, history: &[f64]| ModelFile {
            marks: chains[0].file.header.marks.clone(),
            transitions: model.transitions.clone(),
            emissions: (0..n_states).map(|state| model.emissions.state_mean(state)).collect(),
            order: 'F',
            log_likelihood: history[history.len() - 1],
            iterations: done + history.len() as u64,
        };
        let training = self.training(chains.len(), done, console);
        console
            .say(format!("{:>10} {:>20} {:>12} {:>10}", "Iteration", "Log-likelihood", "Change", "Seconds"));
        let mut saved_at = 0.0;
        let history = training.run(&mut model, chains, |model, history, seconds| {
            let (count, latest) = (done + history.len() as u64, history[history.len() - 1]);
            let change =
                history.iter().nth_back(1).map_or("-".into(), |previous| format!("{:.3}", latest - previous));
            console.say(format!("{count:>10} {latest:>20.3} {change:>12} {seconds:>10.1}"));
            if seconds - saved_at >= SECONDS_BETWEEN_CHECKPOINTS {
                saved_at = seconds;
                checkpoint.write(&as_file(model, history), false)?;
            }
            Ok(())
        })?;
        let trained = as_file(&model, &history);
        checkpoint.write(&trained, true)?;
        Ok(trained)
    }

    fn training(&self, n_chains: usize, iterations_done: u64, console: &mut Console) -> Training {
        if self.nopseudolast && !self.pseudo {
            console.warn("-nopseudolast acts only with -pseudo, so it has no effect");
        }
        let mut least_gain = Some(self.convergedelta).filter(|&gain| gain >= 0.0);
        let schedule = match (self.numseq, self.maxprocessors) {
            (Some(count), _) if count.get() < n_chains => {
                if least_gain.take().is_some() {
                    console
                        .warn("under -n each iteration scores other files, so only -r and -x stop training");
                }
                Schedule::Sampled { chains: count.get(), seed: self.seed as u64 }
            }
            (None, None) => Schedule::Incremental,
            _ => Schedule::Batch,
        };
        Training {
            schedule,
            max_iterations: self.maxiterations.get().saturating_sub(iterations_done),
            max_seconds: self.maxseconds.filter(|&seconds| seconds >= 0.0),
            least_gain,
            least_transition: 10f64.powi(-i32::from(self.zerotransitionpower)),
            pseudocounts: match (self.pseudo, self.nopseudolast) {
                (false, _) => Pseudocounts::None,
                (true, false) => Pseudocounts::All,
                (true, true) => Pseudocounts::ButLast,
            },
        }
    }

    fn first_model(
        &self,
        chains: &[Chain],
        n_states: usize,
        loaded: Option<&ModelFile>,
        console: &mut Console,
    ) -> Result<Model> {
        let n_marks = chains[0].file.header.marks.len();
        let rng = &mut Xoshiro256PlusPlus::seed_from_u64(self.seed as u64);
        if let Some(ModelFile { transitions, emissions, .. }) = loaded {
            return Ok(start::smoothed(
                transitions,
                emissions.clone(),
                self.loadsmoothtransition,
                self.loadsmoothemission,
            )?);
        }
        if self.init == Init::Random {
            return Ok(start::random(n_states, n_marks, rng)?);
        }
        let calls: Vec<_> = chains.iter().map(|chain| &chain.calls).collect();
        let (model, found) = start::information(&calls, n_states, n_marks, self.informationsmooth, rng)?;
        if found < n_states {
            console.warn(format!(
                "the marks form only {found} patterns that last two bins, so {} of the {n_states} states \
                 start from random emissions; some may end up unused or alike",
                n_states - found
            ));
        }
        Ok(model)
    }
}
