//! `epiloom label`: learning an annotation from labels, with a max-margin chain model.
//!
//! The trained chain is stored as an HMM, corrected by a network with no hidden layer, so decoding and every output are those of
//! [`segment`](crate::segment).

mod examples;
mod labels;
mod naming;
mod options;
mod profiles;
mod start;
mod training;

pub use options::{LabelMethod, LabelOptions};

use self::labels::Labels;
use crate::commands::{result_files, trained_model, write_results};
use crate::input::Source;
use crate::output::{RunFolder, fingerprint};
use crate::{Dataset, Error, Inputs, Output, Progress, Result, STORE_FILE, Summary, TrainOptions};

/// Bins the tracks, learns the labels of one sample, and gives every window of every sample one of them.
pub fn label(
    inputs: &Inputs,
    options: &LabelOptions,
    output: &Output,
    progress: &dyn Progress,
) -> Result<Summary> {
    options.check()?;
    let labels = Labels::read(&options.labels)?;
    let source = Source::open(inputs)?;
    let sample = labelled_sample(&source.sample_names(), options.sample.as_deref())?;
    let settings = format!("label {} {} {options:?}", output.posteriors, source.fingerprint());
    let fingerprint =
        fingerprint(&settings, [&*options.labels].into_iter().chain(options.train_regions.as_deref()))?;
    let folder = RunFolder { output, fingerprint, files: result_files(&source, output, true) };
    folder.run(progress, |work| {
        let dataset = Dataset::new(source.into_store(&work.join(STORE_FILE), progress)?)?;
        let model = trained_model(work, || training::train((&dataset, sample), &labels, options, progress))?;
        let train_regions = Some(options.train_regions.as_ref().unwrap_or(&options.labels).clone());
        let training = TrainOptions { train_regions, ..TrainOptions::default() };
        write_results(&dataset, (&model, Some(&training)), options.device, (&folder, work), progress)
    })?;
    Summary::read(&output.folder)
}

fn labelled_sample(names: &[String], wanted: Option<&str>) -> Result<usize> {
    let listed = names.join(", ");
    match wanted {
        None if names.len() == 1 => Ok(0),
        None => Err(Error::invalid(format!(
            "there are several samples ({listed}); say which one the labels describe with --sample"
        ))),
        Some(wanted) => names
            .iter()
            .position(|name| name == wanted)
            .ok_or_else(|| Error::invalid(format!("there is no sample {wanted}, only {listed}"))),
    }
}
