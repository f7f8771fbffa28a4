//! The groups of options that several commands share.

use std::io::Write;
use std::path::PathBuf;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use epiloom_pipeline::ann::{Device, Optimiser};
use epiloom_pipeline::hybrid::Rule;
use epiloom_pipeline::windowing::{Duplicates, GapPolicy, ReadFilter};
use epiloom_pipeline::{Inputs, Method, Output, Overrides, Recipe, TrainOptions};

use crate::session::Session;
use crate::stdout::Stdout;

/// A parser of one of the named values.
pub fn one_of<T: Copy + Send + Sync + 'static>(
    choices: &'static [(&'static str, T)],
) -> impl TypedValueParser<Value = T> {
    let value =
        move |name: String| choices.iter().find(|choice| choice.0 == name).expect("clap checked it").1;
    PossibleValuesParser::new(choices.iter().map(|choice| choice.0)).map(value)
}

#[derive(Args)]
pub struct OutputArgs {
    /// The folder for the results
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Replace the results of another run in that folder
    #[arg(long)]
    force: bool,
}

impl OutputArgs {
    pub fn with(&self, extras: Option<&ExtraOutputArgs>, session: &Session<'_>) -> Output {
        let posteriors = extras.is_some_and(|extras| extras.posteriors);
        let genes = extras.and_then(|extras| extras.genes.clone());
        Output {
            folder: self.output.clone(),
            force: self.force,
            posteriors,
            genes,
            command: session.command.clone(),
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "More output")]
pub struct ExtraOutputArgs {
    /// Also write the probability of each state in each window, as SAMPLE.posteriors.tsv.gz
    #[arg(long)]
    posteriors: bool,
    /// A gene annotation (GTF, GFF3 or BED); also write the chromatin state of each gene's promoter and body, as genes.tsv
    #[arg(long, value_name = "F")]
    genes: Option<PathBuf>,
}

#[derive(Args)]
pub struct InputArgs {
    /// Track files (BAM, bigWig, bedGraph, peaks, or ChromHMM's binarized files), a folder of them, a sample sheet, or folders that `bin` wrote
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// A file of chromosome sizes, a FASTA file or its index, or an assembly such as hg38 [default: from the tracks]
    #[arg(long, value_name = "F", help_heading = "Input")]
    chrom_sizes: Option<PathBuf>,
    /// Annotate only these regions
    #[arg(long, value_name = "BED", help_heading = "Input")]
    regions: Option<PathBuf>,
    /// Leave these regions out, such as a blacklist
    #[arg(long, value_name = "BED", help_heading = "Input")]
    exclude: Option<PathBuf>,
    /// The width of a window (ChromHMM's bin size), in bases [default: 200, or that of the model]
    #[arg(long, value_name = "BP", help_heading = "Input")]
    window: Option<u32>,
    /// How to read the bases that a bigWig or bedGraph leaves out; `auto` takes them as zero, unless every track has the same long gap
    #[arg(long, default_value = "auto", help_heading = "Input",
        value_parser = one_of(&[("auto", GapPolicy::Auto), ("zero", GapPolicy::Zero), ("missing", GapPolicy::Missing)]))]
    gaps: GapPolicy,
    /// The genome that CRAM files were aligned to
    #[arg(long, value_name = "FASTA", help_heading = "Input")]
    reference: Option<PathBuf>,
    /// Drop alignments whose mapping quality is lower than this
    #[arg(long, value_name = "Q", default_value_t = ReadFilter::default().min_mapping_quality, help_heading = "Reads")]
    min_mapq: u8,
    /// Whether duplicate reads count; `auto` drops them, unless the file shows that PCR did not make them, as in deep CUT&Tag
    #[arg(long, default_value = "auto", help_heading = "Reads",
        value_parser = one_of(&[("auto", Duplicates::Auto), ("keep", Duplicates::Keep), ("drop", Duplicates::Drop)]))]
    duplicates: Duplicates,
    /// Also count read pairs that are not flagged as proper, or whose mates lie far apart
    #[arg(long, help_heading = "Reads")]
    keep_improper_pairs: bool,
    /// A table of cell barcodes and their clusters; each cluster becomes one pseudobulk sample
    #[arg(long, value_name = "TSV", help_heading = "Reads")]
    groups: Option<PathBuf>,
}

impl From<InputArgs> for Inputs {
    fn from(args: InputArgs) -> Self {
        let InputArgs { min_mapq, duplicates, keep_improper_pairs, .. } = args;
        let reads = ReadFilter { min_mapping_quality: min_mapq, duplicates, keep_improper_pairs };
        let InputArgs { inputs, chrom_sizes, regions, exclude, window, gaps, reference, groups, .. } = args;
        Self { paths: inputs, window, chrom_sizes, regions, exclude, gaps, reference, reads, groups }
    }
}

// It must be flattened after `OutputArgs`, whose folder it makes optional.
#[derive(Args)]
#[command(mut_arg("output", |output| {
    output.required(false).required_unless_present("dry_run").default_value_if("dry_run", "true", ".")
}))]
pub struct DryRunArgs {
    /// Only print the sample, mark and control that each file is taken for
    #[arg(long, help_heading = "Input")]
    dry_run: bool,
    /// With --dry-run, also write that table as a sample sheet, which you can correct and give as INPUT
    #[arg(long, value_name = "TSV", requires = "dry_run", help_heading = "Input")]
    write_sheet: Option<PathBuf>,
}

impl DryRunArgs {
    /// The inputs to go on with, or `None` after a dry run.
    pub fn check(
        &self,
        inputs: impl Into<Inputs>,
        output: &OutputArgs,
        session: &Session<'_>,
    ) -> anyhow::Result<Option<Inputs>> {
        let inputs: Inputs = inputs.into();
        if self.dry_run {
            let table = inputs.dry_run(self.write_sheet.as_deref(), output.force, session.screen)?;
            writeln!(Stdout, "{table}")?;
        }
        Ok((!self.dry_run).then_some(inputs))
    }
}

#[derive(Args)]
pub struct DeviceArg {
    /// Where the neural network runs; `cuda` needs an NVIDIA GPU and a build with `--features cuda`
    #[arg(long, default_value = "cpu", help_heading = "Running",
        value_parser = one_of(&[("cpu", Device::Cpu), ("cuda", Device::Cuda)]))]
    pub device: Device,
}

/// A number of states; `None` is `auto`.
#[derive(Clone, Copy)]
struct States(Option<usize>);

fn states(word: &str) -> Result<States, &'static str> {
    let number = (word != "auto").then(|| word.parse().map_err(|_| "expected a number, or `auto`"));
    number.transpose().map(States)
}

#[derive(Args)]
#[command(next_help_heading = "Training")]
pub struct TrainArgs {
    /// The largest number of states, or `auto` to let the data choose [default: 3 for each track, up to 25]
    #[arg(long, value_name = "N|auto", value_parser = states)]
    states: Option<States>,
    /// Train on these regions [default: a sample of the genome]
    #[arg(long, value_name = "BED")]
    train_regions: Option<PathBuf>,
    /// Known transcription start sites (BED, GTF, GFF3 or .ctss); those in the training regions are used to tune the promoter calls
    #[arg(long, value_name = "F")]
    tss: Option<PathBuf>,
    /// Start from a ChromHMM model (model_N.txt), and keep its states
    #[arg(long, value_name = "MODEL_TXT")]
    boot: Option<PathBuf>,
    /// `hybrid` joins a hidden Markov model to a neural network; `hmm` is the hidden Markov model alone
    #[arg(long, default_value = "hybrid", value_parser = one_of(&[("hybrid", Method::Hybrid), ("hmm", Method::Hmm)]))]
    method: Method,
    /// The settings to start from; `paper` follows Shen (2015) exactly, and takes hours unless you lower --epochs
    #[arg(long, default_value = "default", value_parser = one_of(&[("default", Recipe::Default), ("paper", Recipe::Paper)]))]
    recipe: Recipe,
    /// The random seed; the same seed gives the same files
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    device: DeviceArg,
    #[command(flatten)]
    overrides: OverrideArgs,
}

#[derive(Args)]
#[command(next_help_heading = "Advanced training settings (they replace those of --recipe)")]
struct OverrideArgs {
    /// The number of mixture components in each state of the HMM
    #[arg(long, value_name = "M", hide_short_help = true)]
    components: Option<usize>,
    /// The kind of covariance matrix of the HMM's Gaussians
    #[arg(long, hide_short_help = true, value_parser = one_of(&[("diagonal", false), ("full", true)]))]
    covariance: Option<bool>,
    /// The smallest variance of a Gaussian
    #[arg(long, value_name = "V", hide_short_help = true)]
    variance_floor: Option<f64>,
    /// The largest number of Baum-Welch iterations
    #[arg(long, value_name = "N", hide_short_help = true)]
    iterations: Option<usize>,
    /// How many neighbouring windows the network sees on each side
    #[arg(long, value_name = "R", hide_short_help = true)]
    radius: Option<usize>,
    /// The units in each hidden layer, such as 3000 or 500,500; 0 for none
    #[arg(long, value_name = "UNITS", value_delimiter = ',', hide_short_help = true)]
    hidden: Option<Vec<usize>>,
    /// The network's optimiser
    #[arg(long, hide_short_help = true,
        value_parser = one_of(&[("adam", Optimiser::Adam), ("momentum", Optimiser::Momentum)]))]
    optimiser: Option<Optimiser>,
    /// The largest number of passes over the training data
    #[arg(long, value_name = "N", hide_short_help = true)]
    epochs: Option<usize>,
    /// With --recipe paper: train the network on the HMM's best path, or on its state probabilities
    #[arg(long, hide_short_help = true,
        value_parser = one_of(&[("viterbi", Rule::Viterbi), ("forward-backward", Rule::Posterior)]))]
    targets: Option<Rule>,
    /// With --recipe paper: how many times to label the training data and train the network
    #[arg(long, value_name = "N", hide_short_help = true)]
    rounds: Option<usize>,
    /// The weight of the data against the transitions when the training data is labelled (the paper's w_l)
    #[arg(long, value_name = "W", hide_short_help = true)]
    target_weight: Option<f32>,
    /// The weight of the data against the transitions in the final annotation (the paper's w_d); less gives longer segments
    #[arg(long, value_name = "W", hide_short_help = true)]
    decoding_weight: Option<f32>,
}

impl From<TrainArgs> for TrainOptions {
    fn from(args: TrainArgs) -> Self {
        let TrainArgs { states, train_regions, tss, boot, method, recipe, seed, device, overrides: o } = args;
        let overrides = Overrides {
            components: o.components,
            full_covariance: o.covariance.unwrap_or(false),
            variance_floor: o.variance_floor,
            iterations: o.iterations,
            radius: o.radius,
            hidden: o.hidden.map(|layers| if layers == [0] { Vec::new() } else { layers }),
            optimiser: o.optimiser,
            epochs: o.epochs,
            targets: o.targets,
            rounds: o.rounds,
            target_weight: o.target_weight,
            decoding_weight: o.decoding_weight,
        };
        let (auto_states, states) =
            (matches!(states, Some(States(None))), states.and_then(|states| states.0));
        Self {
            states,
            auto_states,
            method,
            recipe,
            train_regions,
            tss,
            boot,
            seed,
            device: device.device,
            overrides,
        }
    }
}
