//! The network that learns the noise: it predicts the hidden part of each track from what is left of all of them.

use std::ops::Range;

use epiloom_ann::{Contexts, Device, Lesson, Network, Part, Predictor, Rings, Shape, train_on_lesson};
use epiloom_gmm::Observations;
use epiloom_simd::{Matrix, copy_rows, kernel};
use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::levels::Levels;
use super::noise::{Noise, Share, TrackFamily};
use crate::Error;
use crate::constants::{
    DENOISER_RINGS, DESCENT, FLANK, HIDDEN, TRACK_DROPOUT, n_examples, rings, windows_in,
};
use crate::sampling::{Blocks, PART_EXAMPLES, draw_examples, generator};

/// The most tracks in one network, whose hidden layers must carry them all.
pub const MOST_TRACKS: usize = 16;
/// The input for a missing value: no measurement is negative.
const MISSING: f32 = -0.5;
/// The shares of the reads that training keeps.
const KEPT: Range<u8> = 32..116;

/// What a mark is known to cover.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Breadth {
    /// Single sites, as a bound factor does. Context may weaken a call of one, but cannot add one beside it.
    Sites,
    /// Several nucleosomes, or it is not known what.
    Elements,
    /// Many kilobases.
    Domains,
}

/// A network for some of a model's tracks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Denoiser {
    pub(super) tracks: Vec<usize>,
    pub(super) rings: Rings,
    /// The logarithms of the depths that it has learnt. Its last input is measured from their end.
    depths: Range<f32>,
    /// A file holds it as tensors.
    #[serde(skip)]
    pub(crate) network: Option<Network>,
}

/// A denoiser at one sample's depth.
pub struct SampleDenoiser {
    tracks: Vec<usize>,
    rings: Rings,
    predictor: Predictor,
    /// Whether it replaces each track's values.
    is_denoised: Vec<bool>,
    levels: Levels,
    /// For each track, the input that stays as it is: 0 for calls of single sites, else NaN. It is repeated for enough
    /// rows to fill whole vectors.
    lasting: Vec<f32>,
}

/// A thread's working memory.
#[derive(Default)]
pub struct Scratch {
    inputs: Vec<f32>,
    network: epiloom_ann::Scratch,
    outputs: Matrix,
    levels: Vec<f32>,
}

/// Training windows in multiples of their means, with the noise of each chain's tracks.
#[derive(Clone, Copy)]
pub struct Noisy<'a> {
    pub relative: &'a Observations,
    pub noise: &'a [&'a [Option<Noise>]],
}

/// The mean log depth of the tracks that are counts.
fn log_depth(tracks: &[usize], noise: &[Option<Noise>]) -> Option<f32> {
    let counts = tracks.iter().filter_map(|&track| noise[track]).filter(|n| n.family == TrackFamily::Counts);
    let logs: Vec<f32> = counts.map(|noise| noise.depth().ln()).collect();
    (!logs.is_empty()).then(|| logs.iter().sum::<f32>() / logs.len() as f32)
}

impl Denoiser {
    pub fn train(tracks: &[usize], data: Noisy<'_>, window: u32, run: (u64, Device)) -> Result<Self, Error> {
        let depths = || data.noise.iter().filter_map(|noise| log_depth(tracks, noise));
        let [least, most] = [f32::min, f32::max].map(|pick| depths().reduce(pick).unwrap_or(0.0));
        let denoiser = Self {
            tracks: tracks.to_vec(),
            rings: rings(&DENOISER_RINGS, window, true),
            depths: least + Share(KEPT.start).value().ln()..most,
            network: None,
        };
        let worth = |_, windows| interest(data.relative.rows(windows), data.relative.n_tracks()).iter().sum();
        let lesson = Denoising {
            denoiser: &denoiser,
            data,
            blocks: Blocks::new(data.relative, worth),
            neighbours: windows_in(FLANK, window).ceil() as usize,
            seed: run.0,
        };
        let n_inputs = denoiser.rings.n_inputs(tracks.len()) + 1;
        let shape = Shape { n_inputs, radius: 0, hidden: HIDDEN.into(), n_classes: tracks.len() };
        let n_parts = n_examples(data.relative.n_windows()) / PART_EXAMPLES;
        let network = Some(train_on_lesson(&shape, (&lesson, n_parts), &DESCENT, run)?);
        Ok(Self { network, ..denoiser })
    }

    pub fn is_valid(&self, n_tracks: usize) -> bool {
        let fits = |shape: &Shape| {
            (shape.n_inputs, shape.radius, shape.n_classes)
                == (self.rings.n_inputs(self.tracks.len()) + 1, 0, self.tracks.len())
        };
        self.rings.is_valid()
            && self.tracks.len() <= MOST_TRACKS
            && self.depths.start <= self.depths.end
            && self.tracks.iter().all(|&track| track < n_tracks)
            && self.network.as_ref().is_some_and(|network| fits(network.shape()))
    }

    /// The denoiser for a sample with this `noise`, of whose reads the share `kept` is left.
    pub fn at_depth(
        &self,
        (noise, breadths): (&[Option<Noise>], &[Breadth]),
        kept: f32,
        device: Device,
    ) -> Result<SampleDenoiser, Error> {
        let network = self.network.as_ref().ok_or(Error::Invalid("it has no network"))?;
        let depth = self.depth_input(noise, kept);
        // The depth is the same in every window, so it joins the first layer's bias.
        let mut layers = network.layers().to_vec();
        let (first, n_inputs) = (&mut layers[0], network.shape().n_inputs - 1);
        let weights = first.weights.split_off(n_inputs * first.bias.len());
        first.bias.iter_mut().zip(weights).for_each(|(bias, weight)| *bias += weight * depth);
        let network = Network::new(Shape { n_inputs, ..network.shape().clone() }, layers)?;
        let own: Vec<Option<Noise>> = self.tracks.iter().map(|&track| noise[track]).collect();
        let lasting = |&track: &usize| match (breadths[track], noise[track].map(|noise| noise.family)) {
            (Breadth::Sites, Some(TrackFamily::Calls)) => 0.0,
            _ => f32::NAN,
        };
        Ok(SampleDenoiser {
            tracks: self.tracks.clone(),
            rings: self.rings.clone(),
            predictor: Predictor::new(&network, device)?,
            is_denoised: own.iter().map(|noise| noise.is_some_and(|n| n.family.is_learnt())).collect(),
            lasting: Vec::from_iter(self.tracks.iter().map(lasting)).repeat(64),
            levels: Levels::new(self.tracks.iter().map(|&track| (noise[track], breadths[track])), kept),
        })
    }

    fn depth_input(&self, noise: &[Option<Noise>], kept: f32) -> f32 {
        let Range { start, end } = self.depths;
        log_depth(&self.tracks, noise).map_or(0.0, |depth| (depth + kept.ln()).clamp(start, end) - end)
    }
}

impl SampleDenoiser {
    /// Replaces its tracks' values in the row-major `rows` by their levels. What is missing stays so.
    pub fn apply(&self, rows: &mut [f32], n_tracks: usize, scratch: &mut Scratch) -> Result<(), Error> {
        let (Scratch { inputs, network, outputs, levels }, d) = (scratch, self.tracks.len());
        let denoised = || self.tracks.iter().enumerate().filter(|(i, _)| self.is_denoised[*i]);
        let is_every_track = denoised().count() == n_tracks;
        // `max` turns NaN into the input for what is missing.
        inputs.clear();
        if is_every_track {
            inputs.extend(rows.iter().map(|x| x.max(MISSING)));
        } else {
            inputs.resize(rows.len() / n_tracks * d, MISSING);
            for (input, row) in inputs.chunks_exact_mut(d).zip(rows.chunks_exact(n_tracks)) {
                denoised().for_each(|(i, &track)| input[i] = row[track].max(MISSING));
            }
        }
        self.predictor.outputs_in_rings((&self.rings, &self.levels), inputs, network, outputs)?;
        if is_every_track {
            write_levels(outputs, inputs, &self.lasting, rows);
        } else {
            levels.resize(inputs.len(), 0.0);
            write_levels(outputs, inputs, &self.lasting, levels);
            for (row, levels) in rows.chunks_exact_mut(n_tracks).zip(levels.chunks_exact(d)) {
                denoised().for_each(|(i, &track)| row[track] = levels[i]);
            }
        }
        Ok(())
    }
}

kernel! {
    /// Fills the row-major `levels` with the `outputs`, except where an input is missing or lasts.
    fn write_levels<S>(_simd, outputs: &Matrix, inputs: &[f32], lasting: &[f32], levels: &mut [f32]) {
        let (d, stride) = (outputs.cols(), outputs.stride());
        let tiles = levels.chunks_mut(lasting.len()).zip(inputs.chunks(lasting.len()));
        for ((levels, inputs), outputs) in tiles.zip(outputs.padded().chunks(lasting.len() / d * stride)) {
            copy_rows((outputs, stride), (levels, d), d);
            for ((level, &input), &lasting) in levels.iter_mut().zip(inputs).zip(lasting) {
                let known = if input == lasting { input } else { *level };
                *level = if input == MISSING { f32::NAN } else { known };
            }
        }
    }
}

/// Enriched windows are rare and varied, so they get more of the examples.
fn interest(rows: &[f32], n_tracks: usize) -> Vec<f32> {
    let of_row = |row: &[f32]| {
        row.iter().map(|x| if *x > 0.0 { x.min(20.0) } else { 0.0 }).sum::<f32>() / n_tracks as f32
    };
    let means: Vec<f32> = rows.chunks_exact(n_tracks).map(|row| 0.125 + of_row(row)).collect();
    crate::sampling::moving_average(&means, FLANK as usize)
}

struct Denoising<'a> {
    denoiser: &'a Denoiser,
    data: Noisy<'a>,
    blocks: Blocks,
    neighbours: usize,
    seed: u64,
}

/// What an example holds for each track: the hidden value, its expectation at level 1, the saturation and the
/// dispersion.
const TARGETS: usize = 4;

impl Lesson for Denoising<'_> {
    fn part(&self, number: usize) -> Part {
        let (Denoiser { tracks, rings, .. }, mut rng) = (self.denoiser, generator(self.seed, number));
        let ((chain, own), all) = (self.blocks.of_part(number), self.data.relative);
        let (whole, noise, d) = (&all.chains()[chain], self.data.noise[chain], tracks.len());
        let seen =
            own.start.saturating_sub(rings.reach()).max(whole.start)..whole.end.min(own.end + rings.reach());
        let own = own.start - seen.start..own.end - seen.start;
        let kept = Share(rng.random_range(KEPT));
        let dropped = (d > 1 && rng.random_bool(TRACK_DROPOUT)).then(|| rng.random_range(0..d));

        let (mut shown, mut hidden) = (vec![MISSING; seen.len() * d], Vec::new());
        for (i, &track) in tracks.iter().enumerate() {
            let Some(noise) = noise[track].filter(|_| dropped != Some(i)) else { continue };
            let column = all.rows(seen.clone()).iter().skip(track).step_by(all.n_tracks());
            let split = noise.hide(&column.copied().collect::<Vec<_>>(), kept, self.neighbours, &mut rng);
            shown[i..].iter_mut().step_by(d).zip(split.shown).for_each(|(input, x)| *input = x.max(MISSING));
            hidden.push((i, split.targets, noise));
        }
        let (mut contexts, mut part) = (Contexts::default(), Part::default());
        contexts.fill(rings, &shown, d, own.clone());
        // Examples are chosen by what is shown alone, or the hidden values would be a biased sample.
        let examples = draw_examples(&interest(&shown[own.start * d..own.end * d], d), &mut rng);
        let depth = self.denoiser.depth_input(noise, kept.value());
        let (mut means, n) = (Vec::new(), rings.n_inputs(d));
        contexts.gather(&examples, &mut means);
        part.inputs.reserve(means.len() + examples.len());
        for means in means.chunks_exact(n) {
            part.inputs.extend_from_slice(means);
            part.inputs.push(depth);
        }
        part.targets.resize(examples.len() * d * TARGETS, 0.0);
        for ((t, _), targets) in examples.into_iter().zip(part.targets.chunks_exact_mut(d * TARGETS)) {
            for (i, values, noise) in &hidden {
                let (found, expected) = values[own.start + t];
                let target = [found, expected, noise.mean / noise.cap, noise.family.dispersion()];
                targets[i * TARGETS..][..TARGETS].copy_from_slice(&target);
            }
        }
        part
    }

    fn differentiate(&self, outputs: &mut [f32], targets: &[f32]) {
        for (output, &[found, at_one, saturation, dispersion]) in
            outputs.iter_mut().zip(targets.as_chunks().0)
        {
            let expected = at_one / ((-output.clamp(-30.0, 30.0)).exp() + saturation);
            let slope = (expected - found) / (1.0 + dispersion * expected);
            // The negative binomial bounds the pull of a low outlier; a high one gets the same bound.
            *output = slope.max(-1.0 / dispersion);
        }
    }
}
