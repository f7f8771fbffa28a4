//! `epiloom job`: the steps that the Snakemake workflow runs.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use epiloom_pipeline::jobs;

use crate::arguments::{InputArgs, OutputArgs};
use crate::session::Session;
use crate::stdout::Stdout;

/// Run one step of a large analysis on a cluster; the Snakemake workflow calls this
#[derive(Args)]
#[command(after_help = "Example:
  epiloom job plan samples.tsv -o plan
  epiloom job track --plan plan --sample K562 --track CTCF -o tracks/K562/CTCF
  epiloom job sample tracks/K562/* --plan plan --sample K562 -o binned/K562
  epiloom train binned/* -o model
  epiloom decode binned/K562 --model model -o decoded/K562
  epiloom job gather decoded/* -o out")]
pub struct Job {
    #[command(subcommand)]
    step: Step,
}

#[derive(Subcommand)]
enum Step {
    /// Print the samples, their tracks and each track's files, as JSON
    List(InputArgs),
    /// Check the inputs, and write the plan that the other steps read
    Plan {
        #[command(flatten)]
        output: OutputArgs,
        #[command(flatten)]
        inputs: InputArgs,
    },
    /// Bin one track of one sample
    Track {
        #[command(flatten)]
        of: SampleArgs,
        /// The track's name, as `job list` prints it
        #[arg(long, value_name = "NAME")]
        track: String,
    },
    /// Join a sample's binned tracks into one file, for `train` and `decode`
    Sample {
        /// The folders that `job track` wrote for the sample
        #[arg(required = true, value_name = "TRACK")]
        tracks: Vec<PathBuf>,
        #[command(flatten)]
        of: SampleArgs,
    },
    /// Join decoded samples in one folder
    Gather {
        /// The folders that `decode` wrote
        #[arg(required = true, value_name = "RUN")]
        runs: Vec<PathBuf>,
        #[command(flatten)]
        output: OutputArgs,
    },
}

#[derive(Args)]
struct SampleArgs {
    /// The folder that `job plan` wrote
    #[arg(long, value_name = "DIR")]
    plan: PathBuf,
    /// The sample's name, as `job list` prints it
    #[arg(long, value_name = "NAME")]
    sample: String,
    #[command(flatten)]
    output: OutputArgs,
}

impl Job {
    pub fn run(self, session: &Session<'_>) -> anyhow::Result<()> {
        match self.step {
            Step::List(inputs) => serde_json::to_writer_pretty(Stdout, &jobs::list(&inputs.into())?)?,
            Step::Plan { output, inputs } => {
                jobs::plan(&inputs.into(), &output.with(None, session), session.screen)?
            }
            Step::Track { of, track } => {
                jobs::bin_track(&of.plan, &of.sample, &track, &of.output.with(None, session), session.screen)?
            }
            Step::Sample { tracks, of } => jobs::bin_sample(
                &of.plan,
                &of.sample,
                &tracks,
                &of.output.with(None, session),
                session.screen,
            )?,
            Step::Gather { runs, output } => {
                _ = jobs::gather(&runs, &output.with(None, session), session.screen)?
            }
        }
        Ok(())
    }
}
