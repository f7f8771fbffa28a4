//! Each command on a megabase, on a genome and on ten genomes: as a program, and as a call in a running one.

use std::ffi::OsString;
use std::path::Path;

use anyhow::Result;
use epiloom_cli::{Cli, Screen};
use epiloom_pipeline::Progress;

use super::inputs;
use super::measure::{Cost, best_time};
use super::rig::Rig;
use crate::table::Table;

/// Each finds what the ones before it wrote. A word with `@` is a path in the work folder, and one with `%` in the data.
const COMMANDS: [&str; 9] = [
    "bin @compendium --regions @regions.bed --force -o @grown/binned",
    "train @grown/binned --force -o @grown/model",
    "decode @grown/binned --model @grown/model --force -o @grown/run",
    "label @grown/binned --labels %labels/GM12878.broad15.hg19.bed.gz --sample E000 --force -o @grown/labelled",
    "report @grown/run --annotation %truth/annotation/cpg-islands.bed.gz",
    "browser @grown/run --genome hg19 --confidence --force",
    "plot @grown/run --region chr1:1-240000000 --force -o @grown/chr1.png",
    "eval @grown/all.bed --tss %tss/K562.cage.hg19.bed.gz",
    "compare @grown/all.bed @grown/all.bed --force -o @grown/compared",
];

struct Blank;

impl Progress for Blank {}

impl Screen for Blank {
    fn say(&self, _: &str) {}
}

pub fn run(rig: &Rig, data: &Path) -> Result<()> {
    let mut table = Table::new(&["Input", "Command", "Time", "Memory", "As a call"]);
    let path = |word: &str| -> OsString {
        let within = |sign, folder: &Path| Some(folder.join(word.strip_prefix(sign)?).into());
        within('@', &rig.work).or_else(|| within('%', data)).unwrap_or_else(|| word.into())
    };
    std::fs::write(path("@regions.bed"), "chr1\t500000\t1500000\n")?;
    for (input, n_samples, is_whole) in [("1 Mb", 1, false), ("A genome", 1, true), ("Ten genomes", 10, true)]
    {
        let (_, folder) = (inputs::genomes(rig, data, n_samples)?, rig.fresh("grown")?);
        for line in COMMANDS {
            let line = if is_whole { &line.replace(" --regions @regions.bed", "") } else { line };
            let words = Vec::from_iter(line.split(' ').map(path));
            let cost = Cost::of(rig.epiloom().args(&words))?;
            let (seconds, result) = best_time(1, || Cli::from_words(&words)?.run(&words, &Blank));
            result?;
            let ([call, _], name) = (Cost { seconds, ..cost }.cells(), words[0].to_string_lossy());
            eprintln!("{input}, {name}: {}; {call} as a call", cost.cells().join(", "));
            table.push([input.to_owned(), format!("`{name}`")].into_iter().chain(cost.cells()).chain([call]));
            if name == "decode" {
                join_annotations(&folder, n_samples)?;
            }
        }
    }
    println!("{table}");
    table.save(&rig.work.join("growth.tsv"))
}

/// Writes every sample's segments as one annotation, in which the chromosomes of all but the first have other names.
fn join_annotations(folder: &Path, n_samples: usize) -> Result<()> {
    let mut all = String::new();
    for sample in 0..n_samples {
        let segments = std::fs::read_to_string(folder.join(format!("run/E{sample:03}.segments.bed")))?;
        let prefix = if sample == 0 { String::new() } else { format!("copy{sample}_") };
        all.extend(segments.lines().flat_map(|line| [&prefix, line, "\n"]));
    }
    Ok(std::fs::write(folder.join("all.bed"), all)?)
}
