//! Training on examples that are made afresh for each round, under the caller's own loss.

use candle_core::Tensor;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

use super::backprop::Parameters;
use super::ops::fastest_on;
use super::options::TrainOptions;
use crate::{Device, Error, Network, Shape};

/// Parts that are shuffled together, so that each batch draws on many places.
const PARTS_A_ROUND: usize = 32;

/// Some examples, row-major.
#[derive(Default)]
pub struct Part {
    /// The network's inputs.
    pub inputs: Vec<f32>,
    /// Whatever the loss needs to know about each example.
    pub targets: Vec<f32>,
}

/// An endless supply of examples, and the loss to minimise on them.
pub trait Lesson: Sync {
    /// The part with this number, which alone decides it.
    fn part(&self, number: usize) -> Part;

    /// Replaces a batch's row-major `outputs` by the derivatives of each example's loss.
    fn differentiate(&self, outputs: &mut [f32], targets: &[f32]);
}

/// Trains a network of radius 0 on the first `n_parts` of `lesson`, without dropout or stopping early.
///
/// The next round is made while this one is learnt. On one device, the same seed gives the same weights.
pub fn train_on_lesson(
    shape: &Shape,
    (lesson, n_parts): (&impl Lesson, usize),
    options: &TrainOptions,
    (seed, device): (u64, Device),
) -> Result<Network, Error> {
    options.check()?;
    let (mut rng, device) = (Xoshiro256PlusPlus::seed_from_u64(seed), device.open()?);
    let mut layers = Network::random(shape.clone(), &mut rng)?.layers().to_vec();
    // Outputs that start near zero make the first gradients small, whatever the loss.
    layers.last_mut().into_iter().flat_map(|layer| &mut layer.weights).for_each(|weight| *weight *= 0.1);
    let start = Network::new(shape.clone(), layers)?;
    let parameters = Parameters::new(&start, Some(options.optimiser), &device, fastest_on(&device))?;

    let (n_rounds, n_inputs) = (n_parts.div_ceil(PARTS_A_ROUND), shape.n_inputs);
    let mut make = |round: usize| {
        let numbers = round * PARTS_A_ROUND..(round + 1).min(n_rounds) * PARTS_A_ROUND;
        let parts: Vec<Part> = numbers.into_par_iter().map(|number| lesson.part(number)).collect();
        shuffled_batches(&parts, n_inputs, options.batch, &mut rng)
    };
    let mut step = 0;
    let mut learn = |round: usize, batches: Vec<Part>| -> Result<(), Error> {
        let n_batches = batches.len();
        for (i, Part { inputs, targets }) in batches.into_iter().enumerate() {
            let inputs = Tensor::from_vec(inputs, ((), n_inputs), &device)?;
            let errors = parameters.errors_by(inputs, |outputs| lesson.differentiate(outputs, &targets))?;
            let done = (round as f64 + i as f64 / n_batches as f64) / n_rounds as f64;
            parameters.step(&errors, options.update(round, step, done))?;
            step += 1;
        }
        Ok(())
    };
    let mut batches = make(0);
    for round in 0..n_rounds {
        let (learnt, next) = rayon::join(|| learn(round, batches), || make(round + 1));
        learnt?;
        batches = next;
    }
    Network::new(shape.clone(), parameters.layers()?).map_err(|_| Error::Diverged(1))
}

/// The examples of `parts` in a random order, `size` at a time.
fn shuffled_batches(parts: &[Part], n_inputs: usize, size: usize, rng: &mut Xoshiro256PlusPlus) -> Vec<Part> {
    let mut order = Vec::new();
    for Part { inputs, targets } in parts.iter().filter(|part| !part.inputs.is_empty()) {
        let n_targets = targets.len() / (inputs.len() / n_inputs);
        order.extend(inputs.chunks_exact(n_inputs).zip(targets.chunks_exact(n_targets)));
    }
    order.shuffle(rng);
    let join = |examples: &[(&[f32], &[f32])]| {
        let (inputs, targets): (Vec<_>, Vec<_>) = examples.iter().copied().unzip();
        Part { inputs: inputs.concat(), targets: targets.concat() }
    };
    order.par_chunks(size).map(join).collect()
}
