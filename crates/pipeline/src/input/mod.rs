//! From the user's files to the rows that a model sees.

mod dataset;
mod quality;
mod reader;
mod smoothing;
mod source;
mod training_set;

pub use dataset::Dataset;
pub(crate) use dataset::match_tracks;
pub use quality::TrackQuality;
pub use reader::SampleReader;
pub use source::Inputs;
pub(crate) use source::Source;
pub use training_set::TrainingSet;
pub(crate) use training_set::overlaps;

use std::ops::Range;

/// Equal parts of `windows`, of at most `length` each.
pub(crate) fn cut(windows: Range<usize>, length: usize) -> impl Iterator<Item = Range<usize>> {
    let step = windows.len().div_ceil(windows.len().div_ceil(length).max(1)).max(1);
    windows.clone().step_by(step).map(move |start| start..(start + step).min(windows.end))
}

/// Evenly spread blocks that hold about `wanted` windows; all of them if they hold no more.
pub(crate) fn spread<T>(blocks: Vec<T>, len: impl Fn(&T) -> usize, wanted: usize) -> Vec<T> {
    let total: usize = blocks.iter().map(&len).sum();
    let (mut seen, mut taken) = (0u128, 0u128);
    let is_due = |block: &T| {
        seen += len(block) as u128;
        let is_due = taken * (total as u128) < seen * wanted as u128;
        taken += if is_due { len(block) as u128 } else { 0 };
        is_due
    };
    blocks.into_iter().filter(is_due).collect()
}
