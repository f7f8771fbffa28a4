//! Large inputs, generated once and kept.

use std::fs::File;
use std::io::{BufWriter, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use epiloom_pipeline::genome::Genome;
use epiloom_pipeline::io::{AtomicFile, open_text};
use flate2::Compression;
use flate2::write::GzEncoder;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::rig::Rig;
use crate::process::{command, output_of};

const READS: f64 = 20e6;
const LIBRARY_READS: f64 = 7.4e6;
const READ_BASES: usize = 50;
/// Distinct dense tracks. The rest are copies of these, which cost as much to read.
const DENSE_MARKS: [&str; 4] = ["H3K4me3", "H3K4me1", "H3K36me3", "H3K27me3"];

/// The path of `name`, made by `make` unless it is there.
fn kept(rig: &Rig, name: &str, make: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let (path, partial) = (rig.work.join("inputs").join(name), rig.work.join("inputs/partial"));
    if !path.exists() {
        eprintln!("Generating {name}");
        std::fs::create_dir_all(rig.work.join("inputs"))?;
        make(&partial)?;
        std::fs::rename(partial, &path)?;
    }
    Ok(path)
}

fn hg19() -> Result<Genome> {
    Genome::assembly("hg19").context("hg19 is a known assembly")
}

pub fn sizes(rig: &Rig) -> Result<PathBuf> {
    let text: String =
        hg19()?.contigs().iter().map(|contig| format!("{}\t{}\n", contig.name, contig.length)).collect();
    kept(rig, "hg19.sizes", |path| Ok(std::fs::write(path, text)?))
}

/// Visits about `n` sorted reads, a fifth of them in peaks: each one's contig, start, and whether it is reversed.
fn for_each_read(n: f64, mut visit: impl FnMut(&str, u64, bool) -> std::io::Result<()>) -> Result<()> {
    let (genome, mut rng) = (hg19()?, Xoshiro256PlusPlus::seed_from_u64(0));
    let bases: u64 = genome.contigs().iter().map(|contig| contig.length).sum();
    for contig in genome.contigs() {
        let place = |_| match rng.random_range(0..contig.length - 2000) {
            at if rng.random_bool(0.2) => at / 100_000 * 100_000 + at % 1000,
            at => at,
        };
        let mut starts: Vec<u64> = (0..(n * contig.length as f64 / bases as f64) as u64).map(place).collect();
        starts.sort_unstable();
        starts.into_iter().try_for_each(|start| visit(&contig.name, start, rng.random()))?;
    }
    Ok(())
}

/// Runs `program` on what `write` gives it, with its output in `path`.
fn pipe(mut program: Command, path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let mut child = program.stdin(Stdio::piped()).stdout(File::create(path)?).spawn()?;
    let mut input = BufWriter::new(child.stdin.take().context("it has no input")?);
    write(&mut input)?;
    drop(input.into_inner()?);
    ensure!(child.wait()?.success(), "{program:?} failed");
    Ok(())
}

/// One library as a sequencer and an aligner leave it: a BAM file with names, bases and qualities.
pub fn library(rig: &Rig) -> Result<PathBuf> {
    let write = |sam: &mut dyn Write| {
        for contig in hg19()?.contigs() {
            writeln!(sam, "@SQ\tSN:{}\tLN:{}", contig.name, contig.length)?;
        }
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        for_each_read(LIBRARY_READS, |contig, start, is_reversed| {
            let (name, flags) = (rng.random::<u32>(), 16 * u8::from(is_reversed));
            write!(sam, "run1:{name}\t{flags}\t{contig}\t{}\t42\t{READ_BASES}M\t*\t0\t0", start + 1)?;
            for letters in [b"ACGTACGT", b"IIIIIHF?"] {
                sam.write_all(b"\t")?;
                sam.write_all(&rng.random::<[u8; READ_BASES]>().map(|byte| letters[usize::from(byte % 8)]))?;
            }
            writeln!(sam, "\tNM:i:0")
        })
    };
    kept(rig, "library.bam", |path| pipe(command!("samtools", "view", "-b", "-@2", "-"), path, write))
}

/// The same reads as CRAM, which carries their bases since they come from no reference.
pub fn library_as_cram(rig: &Rig) -> Result<PathBuf> {
    let bam = library(rig)?;
    kept(rig, "library.cram", |path| {
        output_of(command!("samtools", "view", "-@2", "-O", "cram,no_ref=1", "-o", path, bam)).map(drop)
    })
}

/// As many fragments of single cells.
pub fn library_as_fragments(rig: &Rig) -> Result<PathBuf> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(2);
    let barcode = |_| (0..16).map(|_| ['A', 'C', 'G', 'T'][rng.random_range(0..4)]).collect();
    let barcodes: Vec<String> = (0..5000).map(barcode).collect();
    let write = |rows: &mut dyn Write| {
        for_each_read(LIBRARY_READS, |contig, start, _| {
            let (end, cell) = (start + rng.random_range(50..500), rng.random_range(0..barcodes.len()));
            writeln!(rows, "{contig}\t{start}\t{end}\t{}-1\t1", barcodes[cell])
        })
    };
    kept(rig, "fragments.tsv.gz", |path| pipe(command!("bgzip", "-@2"), path, write))
}

/// Twenty million reads as BED.
pub fn reads(rig: &Rig) -> Result<PathBuf> {
    kept(rig, "reads.bed", |path| {
        let (mut file, mut number) = (AtomicFile::create(path)?, 0);
        for_each_read(READS, |contig, start, is_reversed| {
            number += 1;
            let (end, strand) = (start + READ_BASES as u64, if is_reversed { '-' } else { '+' });
            writeln!(file, "{contig}\t{start}\t{end}\tr{number}\t30\t{strand}")
        })?;
        Ok(file.commit()?)
    })
}

/// A whole-genome bigWig with a value everywhere. Each seed gives another track over the same hidden states.
pub fn dense_track(rig: &Rig, seed: usize) -> Result<PathBuf> {
    let sizes = sizes(rig)?;
    kept(rig, &format!("dense{seed}.bw"), |path| {
        let mut maker = rig.peer("make-bigwig");
        maker.args([&sizes, path]).arg(seed.to_string());
        output_of(maker).map(drop)
    })
}

/// A folder of 31 dense tracks, and its files.
pub fn dense_tracks(rig: &Rig) -> Result<(PathBuf, Vec<PathBuf>)> {
    let folder = rig.fresh("dense")?;
    let link = |i: usize| {
        let path =
            folder.join(DENSE_MARKS.get(i).map_or(format!("track{i}.bw"), |mark| format!("{mark}.bw")));
        std::fs::hard_link(dense_track(rig, i % DENSE_MARKS.len())?, &path)?;
        Ok(path)
    };
    let files = (0..31).map(link).collect::<Result<_>>()?;
    Ok((folder, files))
}

/// A folder of copies of the binarized K562, each under a name of its own: E000, E001 and so on.
pub fn genomes(rig: &Rig, data: &Path, n_samples: usize) -> Result<PathBuf> {
    let gzip = |text: &[u8]| {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
        encoder.write_all(text).and_then(|()| encoder.finish())
    };
    let folder = rig.fresh("compendium")?;
    for entry in data.join("binarized/K562").read_dir()? {
        let mut text = String::new();
        open_text(&entry?.path())?.read_to_string(&mut text)?;
        let (title, rows) = text.split_once('\n').context("a binarized file has a title")?;
        let (contig, rows) =
            (title.split_whitespace().last().context("and a contig")?, gzip(rows.as_bytes())?);
        for cell in (0..n_samples).map(|sample| format!("E{sample:03}")) {
            // Members of a gzip file follow one another.
            let bytes = [&gzip(format!("{cell}\t{contig}\n").as_bytes())?[..], &rows].concat();
            std::fs::write(folder.join(format!("{cell}_{contig}_binary.txt.gz")), bytes)?;
        }
    }
    Ok(folder)
}
