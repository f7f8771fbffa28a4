//! Reading alignments, fragments and bigWig files, beside the least that reading them can take.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use epiloom_pipeline::STORE_FILE;
use epiloom_pipeline::windowing::{Store, Track};
use libdeflater::Decompressor;
use rayon::prelude::*;

use super::commands::{PEER, both_tools, same_files};
use super::inputs;
use super::measure::{Cost, Floor, Row, best_time};
use super::rig::Rig;
use crate::process::{command, output_of};

const MARKS: [&str; 5] = ["H3K4me3", "H3K4me1", "H3K27ac", "H3K36me3", "H3K27me3"];

fn add(rig: &mut Rig, work: &str, peer: &str, costs: [Cost; 2], agreement: (bool, String)) {
    rig.report.add(Row { work, peer, costs, floor: Floor::Seconds(costs[1].seconds), agreement });
}

/// Times `command` on `input`. Returns the output folder too.
fn ours(rig: &Rig, command: &str, input: &Path) -> Result<(Cost, PathBuf)> {
    let out = rig.fresh("read")?;
    let mut line = rig.epiloom();
    line.args([command, "--force", "--chrom-sizes", "hg19", "-o"]).args([&out, input]);
    Ok((Cost::best_of(&line)?, out))
}

/// Whether the store in `folder` counted as many reads in each file as samtools does in `bam`.
fn same_reads(folder: &Path, bam: &Path) -> Result<(bool, String)> {
    let expected: u64 = output_of(command!("samtools", "view", "-c", bam))?.trim().parse()?;
    let store = Store::open(&folder.join(STORE_FILE))?;
    let totals: Vec<u64> =
        store.libraries().iter().filter_map(|library| Some(library.reads?.total)).collect();
    Ok((
        !totals.is_empty() && totals.iter().all(|&total| total == expected),
        format!("{expected} reads a file"),
    ))
}

pub fn one_file(rig: &mut Rig) -> Result<()> {
    let (threads, bam) = (format!("-@{}", rayon::current_num_threads()), inputs::library(rig)?);
    let (cram, fragments) = (inputs::library_as_cram(rig)?, inputs::library_as_fragments(rig)?);
    for (format, file, peer, line) in [
        ("BAM", &bam, "samtools view -c", command!("samtools", "view", "-c", &threads, &bam)),
        ("CRAM", &cram, "samtools view -c", command!("samtools", "view", "-c", &threads, &cram)),
        ("bgzipped fragments", &fragments, "bgzip -t", command!("bgzip", "-t", &threads, &fragments)),
    ] {
        let (cost, out) = ours(rig, "bin", file)?;
        let (costs, agreement) = ([cost, Cost::best_of(&line)?], same_reads(&out, &bam)?);
        add(rig, &format!("`bin`, 7.4 million reads as {format}"), peer, costs, agreement);
    }
    Ok(())
}

pub fn five_files(rig: &mut Rig) -> Result<()> {
    let (bam, folder) = (inputs::library(rig)?, rig.fresh("five")?);
    let files = MARKS.map(|mark| folder.join(format!("{mark}.bam")));
    files.iter().try_for_each(|file| std::fs::hard_link(&bam, file))?;
    let count = |file: &PathBuf| output_of(command!("samtools", "view", "-c", file)).map(drop);
    let (seconds, counted) = best_time(2, || files.par_iter().with_max_len(1).try_for_each(count));
    counted?;
    let samtools = Cost { seconds, ..Cost::default() };
    let (binning, out) = ours(rig, "bin", &folder)?;
    add(rig, "`bin`, five BAM files", "samtools view -c", [binning, samtools], same_reads(&out, &bam)?);
    let in_steps = rig.fresh("in-steps")?;
    Cost::of(rig.epiloom().args(["segment", "-o"]).args([&in_steps, &out]))?;
    let (whole, out) = ours(rig, "segment", &folder)?;
    let [direct, stepwise] = [out, in_steps].map(|out| std::fs::read(out.join("five.segments.bed")));
    let agreement = (direct? == stepwise?, "the same segments as from those counts".to_owned());
    add(rig, "`segment`, five BAM files", "samtools view -c", [whole, samtools], agreement);

    let (sizes, table) = (inputs::sizes(rig)?, rig.work.join("five-marks.txt"));
    std::fs::write(&table, MARKS.map(|mark| format!("cell\t{mark}\t{mark}.bam\n")).concat())?;
    let (costs, folders) = both_tools(rig, |mut tool, out| {
        tool.arg("BinarizeBam").args([&sizes, &folder, &table, out]);
        tool
    })?;
    let (work, floor) = ("`BinarizeBam`, five BAM files", Floor::Seconds(seconds));
    rig.report.add(Row { work, peer: PEER, costs, floor, agreement: same_files(&folders)? });
    Ok(())
}

pub fn big_wigs(rig: &mut Rig) -> Result<()> {
    let (folder, files) = inputs::dense_tracks(rig)?;
    let (seconds, inflated) = best_time(1, || files.par_iter().try_for_each(|file| inflate_blocks(file)));
    inflated?;
    let (cost, out) = ours(rig, "bin", &folder)?;
    let (costs, agreement) = ([cost, Cost { seconds, ..Cost::default() }], same_sums(&out, &files)?);
    add(rig, "`bin`, 31 dense bigWig files", "Inflating their blocks", costs, agreement);
    Ok(())
}

/// Whether each track of the store in `folder` adds up to the sum that the header of its bigWig file states.
fn same_sums(folder: &Path, files: &[PathBuf]) -> Result<(bool, String)> {
    let (store, mut rows) = (Store::open(&folder.join(STORE_FILE))?, Vec::new());
    let (layout, mut sums) = (store.layout(), vec![0.0; store.tracks().len()]);
    for start in (0..layout.n_windows()).step_by(1 << 16) {
        let windows = start..layout.n_windows().min(start + (1 << 16));
        store.read(0, windows.clone(), &mut rows)?;
        for (window, row) in windows.zip(rows.chunks_exact(sums.len())) {
            let bases = layout.region_of(window..window + 1).len() as f64;
            sums.iter_mut().zip(row).for_each(|(sum, value)| *sum += bases * f64::from(value.max(0.0)));
        }
    }
    let mut worst = 0.0f64;
    for path in files {
        let is_own = |track: &Track| path.file_stem().is_some_and(|stem| *stem == *track.name);
        let (file, track) =
            (File::open(path)?, store.tracks().iter().position(is_own).context("a track is lost")?);
        let stated = f64::from_bits(number_at(&file, number_at(&file, 44, 8)? + 24, 8)?);
        worst = worst.max((sums[track] / stated - 1.0).abs());
    }
    Ok((worst < 1e-4, format!("sums within {worst:.0e} of the headers'")))
}

fn number_at(file: &File, at: u64, bytes: usize) -> std::io::Result<u64> {
    let mut word = [0; 8];
    file.read_exact_at(&mut word[..bytes], at).map(|()| u64::from_le_bytes(word))
}

/// Inflates the data blocks of a little-endian bigWig file, which its index lists (Kent et al. 2010, supplement).
fn inflate_blocks(path: &Path) -> Result<()> {
    let file = File::open(path)?;
    let number = |at, bytes| number_at(&file, at, bytes);
    let (mut nodes, mut content) = (vec![number(24, 8)? + 48], vec![0; number(52, 4)? as usize]);
    let (mut decompressor, mut block) = (Decompressor::new(), Vec::new());
    while let Some(node) = nodes.pop() {
        let is_leaf = number(node, 1)? == 1;
        for item in 0..number(node + 2, 2)? {
            let at = node + 4 + item * if is_leaf { 32 } else { 24 } + 16;
            if is_leaf {
                block.resize(number(at + 8, 8)? as usize, 0);
                file.read_exact_at(&mut block, number(at, 8)?)?;
                decompressor.zlib_decompress(&block, &mut content).context("a block does not inflate")?;
            } else {
                nodes.push(number(at, 8)?);
            }
        }
    }
    Ok(())
}
