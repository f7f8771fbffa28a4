//! How `segment` grows with its input, and with its threads.

use std::ffi::OsStr;
use std::path::Path;

use anyhow::Result;

use super::inputs;
use super::measure::Cost;
use super::rig::Rig;
use crate::in_repository;
use crate::table::Table;

pub fn run(rig: &Rig, data: &Path) -> Result<()> {
    let (k562, peaks) = (data.join("binarized/K562"), data.join("peaks31/K562"));
    let (dense, _) = inputs::dense_tracks(rig)?;
    let sheet = rig.work.join("ten-samples.tsv");
    let mut rows = String::new();
    for entry in std::path::absolute(&peaks)?.read_dir()? {
        let (name, path) = entry.map(|entry| (entry.file_name(), entry.path()))?;
        let mark = name.to_string_lossy().split('.').next().unwrap_or_default().to_owned();
        rows.extend((0..10).map(|sample| format!("sample{sample}\t{mark}\t{}\n", path.display())));
    }
    std::fs::write(&sheet, rows)?;
    let tiny = rig.work.join("tiny.bed");
    std::fs::write(&tiny, "chr11\t0\t1000000\n")?;

    let out = rig.fresh("scaled")?;
    let segment = |input: &Path, flags: &[&OsStr]| {
        Cost::best_of(rig.epiloom().args(["segment", "--force", "-o"]).args([&out, input]).args(flags))
    };
    let hg19 = ["--chrom-sizes", "hg19"].map(OsStr::new);
    let mut table = Table::new(&["Default `segment`", "Million windows", "Time", "Memory"]);
    let mut add = |name: &str, windows: f64, cost: Cost| {
        eprintln!("{name}: {}", cost.cells().join(", "));
        table.push([name.to_owned(), windows.to_string()].into_iter().chain(cost.cells()));
    };
    add(
        "1 Mb of chr11",
        0.005,
        segment(&in_repository("fixtures/chr11/K562"), &["--regions".as_ref(), tiny.as_ref()])?,
    );
    let (threaded, serial) = (segment(&k562, &[])?, segment(&k562, &["--threads", "1"].map(OsStr::new))?);
    add("binarized/K562", 15.2, threaded);
    add("binarized/K562, one thread", 15.2, serial);
    add("peaks31/K562", 15.5, segment(&peaks, &hg19)?);
    add(
        "peaks31/K562, windows of 25 bp",
        123.8,
        segment(&peaks, &[hg19, ["--window", "25"].map(OsStr::new)].concat())?,
    );
    add("peaks31/K562, as ten samples", 154.8, segment(&sheet, &hg19)?);
    add("31 dense bigWig tracks", 15.5, segment(&dense, &[])?);
    let (speedup, threads) = (serial.seconds / threaded.seconds, rayon::current_num_threads() as f64);
    let share = (threads / speedup - 1.0) / (threads - 1.0);
    println!(
        "{table}\n{threads} threads give {speedup:.2}x one: a serial share of {:.0}% by Amdahl's law.",
        100.0 * share
    );
    table.save(&rig.work.join("scaling.tsv"))
}

/// `segment` on many whole genomes.
pub fn compendium(rig: &Rig, data: &Path, n_samples: usize) -> Result<()> {
    let (folder, out) = (inputs::genomes(rig, data, n_samples)?, rig.fresh("scaled")?);
    let cost = Cost::of(rig.epiloom().args(["segment", "--force", "-o"]).args([&out, &folder]))?;
    let each = cost.seconds / n_samples as f64;
    println!("{n_samples} binarized genomes: {}, or {each:.1} s a sample.", cost.cells().join(", "));
    Ok(())
}
