//! `cargo xtask bench`: each job beside its fastest peer, on the same input and threads.

mod build;
mod chromhmm_tools;
mod commands;
mod growth;
mod inputs;
mod kernels;
mod measure;
mod reading;
mod rig;
mod scaling;
mod sizes;
pub mod worker;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};

use self::measure::Report;
use self::rig::Rig;
use crate::process::{command, output_of};
use crate::{chromhmm, in_repository};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    /// `segment`, beside ChromHMM's LearnModel and MakeSegmentation; then the enrichments
    Segment,
    /// `segment` on read counts, beside ChromHMM
    Counts,
    /// LearnModel on ChromHMM's sample data
    Learn,
    /// EvalSubset, the enrichments of posteriors, StatePruning and ConvertGeneTable
    Tools,
    /// Binarizing reads, and binning a bigWig
    Files,
    /// One BAM, CRAM or fragments file, beside samtools and bgzip
    OneFile,
    /// Five BAM files, beside samtools and ChromHMM
    FiveFiles,
    /// 31 bigWig files, beside inflating them
    BigWigs,
    /// EM, forward-backward and Viterbi
    Chains,
    /// Training and inference of the paper's network
    Network,
    /// `segment` on larger and smaller inputs, and on one thread
    Scaling,
    /// `segment` on many whole genomes
    Compendium,
    /// The other commands on a megabase, a genome and ten genomes
    Growth,
    /// A cold build and a cold test, beside the first release
    Build,
}

#[derive(Args)]
pub struct Bench {
    /// The data folder, laid out as docs/accuracy.md says. The parts that run `segment` on real data need it
    data: Option<PathBuf>,
    /// Run only these parts
    #[arg(long, value_delimiter = ',')]
    only: Vec<Part>,
    /// The genomes in the compendium. Roadmap has 127
    #[arg(long, default_value_t = 127)]
    samples: usize,
    /// Test the GPU against the CPU, and run the network on it beside PyTorch
    #[arg(long, conflicts_with = "only")]
    gpu: bool,
    /// The `epiloom` to time, in place of one built from the checkout
    #[arg(long)]
    epiloom: Option<PathBuf>,
    /// A Python that has the peers, in place of the one that is otherwise installed with micromamba
    #[arg(long)]
    python: Option<PathBuf>,
    /// The folder for generated inputs, which are kept, and for results
    #[arg(short, long, default_value = "target/bench")]
    output: PathBuf,
}

impl Bench {
    pub fn run(self) -> Result<()> {
        if self.gpu && !cfg!(feature = "cuda") {
            return rerun_with_cuda();
        }
        let wants = |part| {
            if self.gpu { part == Part::Network } else { self.only.is_empty() || self.only.contains(&part) }
        };
        let data = self.data.as_deref();
        ensure!(
            data.is_some()
                || ![Part::Segment, Part::Counts, Part::Tools, Part::Scaling, Part::Compendium, Part::Growth]
                    .into_iter()
                    .any(wants),
            "these parts need the data folder"
        );
        let has_peers = chromhmm::is_installed()
            && ["samtools", "bgzip"].iter().all(|tool| output_of(command!(tool, "--version")).is_ok());
        if !self.gpu && !has_peers {
            output_of(command!(
                "apt-get",
                "install",
                "-y",
                "chromhmm",
                "chromhmm-example",
                "samtools",
                "tabix",
                "time"
            ))?;
        }
        std::fs::create_dir_all(&self.output)?;
        if self.epiloom.is_none() && !self.gpu {
            output_of(cargo(&["build", "--release", "--package", "epiloom-cli"]))?;
        }
        let epiloom = self.epiloom.clone().unwrap_or(std::env::current_exe()?.with_file_name("epiloom"));
        let python = self.python.clone().map_or_else(|| install_python_peers(&self.output, self.gpu), Ok)?;
        let mut rig = Rig { work: self.output.clone(), epiloom, python, report: Report::new() };
        if wants(Part::Chains) {
            kernels::chains(&mut rig)?;
        }
        if wants(Part::Network) {
            kernels::network(&mut rig, self.gpu)?;
        }
        if wants(Part::Files) {
            commands::files(&mut rig)?;
        }
        if let Some(data) = data.filter(|_| wants(Part::Segment)) {
            commands::segment(&mut rig, data)?;
        }
        if wants(Part::Learn) {
            commands::learn(&mut rig)?;
        }
        if let Some(data) = data.filter(|_| wants(Part::Counts)) {
            commands::counts(&mut rig, data)?;
        }
        if let Some(data) = data.filter(|_| wants(Part::Tools)) {
            chromhmm_tools::run(&mut rig, data)?;
        }
        if wants(Part::OneFile) {
            reading::one_file(&mut rig)?;
        }
        if wants(Part::FiveFiles) {
            reading::five_files(&mut rig)?;
        }
        if wants(Part::BigWigs) {
            reading::big_wigs(&mut rig)?;
        }
        rig.report.finish(&self.output)?;
        if let Some(data) = data.filter(|_| wants(Part::Compendium)) {
            scaling::compendium(&rig, data, self.samples)?;
        }
        if let Some(data) = data.filter(|_| wants(Part::Growth)) {
            growth::run(&rig, data)?;
        }
        if wants(Part::Build) {
            build::run(&rig)?;
        }
        data.filter(|_| wants(Part::Scaling)).map_or(Ok(()), |data| scaling::run(&rig, data))
    }
}

fn cargo(words: &[&str]) -> Command {
    let mut cargo = command!(env!("CARGO"));
    cargo.args(words).current_dir(in_repository(""));
    cargo
}

fn rerun_with_cuda() -> Result<()> {
    let tests = cargo(&["test", "--release", "-p", "epiloom-ann", "--features", "cuda"]).status()?;
    ensure!(tests.success(), "the GPU's tests failed");
    let mut bench = cargo(&["run", "--release", "-p", "xtask", "--features", "cuda", "--"]);
    ensure!(bench.args(std::env::args_os().skip(1)).status()?.success(), "the GPU's benchmark failed");
    Ok(())
}

fn install_python_peers(work: &Path, gpu: bool) -> Result<PathBuf> {
    let torch = if gpu { "pytorch-gpu" } else { "pytorch-cpu" };
    let prefix = std::path::absolute(work.join(torch))?;
    let (python, done) = (prefix.join("bin/python"), prefix.join("installed"));
    if !done.exists() {
        eprintln!("Installing the Python peers in {}", prefix.display());
        output_of(command!(
            "micromamba",
            "create",
            "-y",
            "-p",
            &prefix,
            "-c",
            "conda-forge",
            "python=3.12",
            "pip",
            torch
        ))?;
        output_of(command!(&python, "-m", "pip", "install", "hmmlearn", "dynamax", "pyBigWig"))?;
        std::fs::write(done, "")?;
    }
    Ok(python)
}
