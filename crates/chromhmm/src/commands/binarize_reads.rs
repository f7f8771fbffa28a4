//! `BinarizeBam` and `BinarizeBed`.

use std::collections::{BTreeMap, BTreeSet};
use std::num::{NonZeroU32, NonZeroUsize};
use std::path::PathBuf;

use epiloom_genome::Genome;
use epiloom_io::Staging;
use epiloom_windowing::MAX_WINDOWS;

use super::flags::LayoutFlags;
use crate::binarize::design::{CellFiles, Design, Entry, marks_and_cells};
use crate::binarize::reads::{Binning, Counted, Format, Pairing, Placing};
use crate::binarize::{Cell, Chromosome, Mark, Rule, Shelf, Track};
use crate::console::Console;
use crate::files::intervals::{Columns, Offsets};
use crate::files::matrices::Layout;
use crate::parallel::one_a_thread;
use crate::{Error, Result};

/// Cells are counted together until they have this many files: enough for many threads, in little disk.
const FILES_AT_ONCE: usize = 64;

/// Each file's counts.
type Counts<'a> = BTreeMap<&'a PathBuf, Counted<'a>>;

#[derive(clap::Args)]
pub struct BinarizeBam {
    /// Count each proper pair once, at the middle of its fragment
    #[arg(long, conflicts_with_all = ["mixed", "center", "peaks", "shift"])]
    paired: bool,
    /// As -paired for reads that are flagged as paired
    #[arg(long, conflicts_with = "peaks")]
    mixed: bool,
    #[command(flatten)]
    common: Common,
}

#[derive(clap::Args)]
pub struct BinarizeBed {
    /// The columns to read, counted from 0
    #[arg(long, value_name = "CHROMOSOME,START,END[,STRAND]", value_parser = Columns::parse::<3>)]
    colfields: Option<Columns>,
    #[command(flatten)]
    common: Common,
}

#[derive(clap::Args)]
struct Common {
    /// Taken from a read's start, counted from 0
    #[arg(short = 's', default_value_t = 0, allow_negative_numbers = true)]
    offsetstart: i32,
    /// Taken from a read's end to give its last base, counted from 0
    #[arg(short = 'e', default_value_t = 1, allow_negative_numbers = true)]
    offsetend: i32,
    /// The bases in a bin
    #[arg(short = 'b', default_value = "200")]
    binsize: NonZeroU32,
    /// How far a read's 5' end is moved downstream
    #[arg(short = 'n', default_value_t = 100, allow_negative_numbers = true)]
    shift: i32,
    /// Count each read at its middle instead
    #[arg(long)]
    center: bool,
    /// The files hold peaks: every bin that one touches is present
    #[arg(long)]
    peaks: bool,
    /// The folder of the controls, if not INPUTDIR
    #[arg(short = 'c')]
    controldir: Option<PathBuf>,
    /// Also write the counts, to this folder
    #[arg(short = 't')]
    outputsignaldir: Option<PathBuf>,
    /// Also write the controls' counts, to this folder
    #[arg(short = 'o')]
    outputcontroldir: Option<PathBuf>,
    /// Make each cell's marks columns of one cell, named genome
    #[arg(long)]
    stacked: bool,
    /// Cut the table into sets of marks, and write them to SET1, SET2, ... for MergeBinary
    #[arg(long)]
    splitcols: bool,
    /// The marks in each such set
    #[arg(short = 'm', default_value = "10", requires = "splitcols")]
    numsplitcols: NonZeroUsize,
    /// Write only this set, counted from 0
    #[arg(short = 'k', requires = "splitcols")]
    splitcolindex: Option<usize>,
    /// Write only this one of each chromosome's -splitrows files, counted from 0
    #[arg(short = 'i', requires = "peaks")]
    splitrowindex: Option<usize>,
    #[command(flatten)]
    rule: Rule,
    #[command(flatten)]
    layout: LayoutFlags,
    /// A table of chromosomes and their lengths
    chromosomelengthfile: PathBuf,
    /// The folder of the files that the table names
    inputdir: PathBuf,
    /// A table of cell, mark, file and optional control
    cellmarkfiletable: PathBuf,
    /// The folder to write to
    outputbinarydir: PathBuf,
}

impl BinarizeBam {
    pub fn run(self, console: &mut Console) -> Result<()> {
        let pairing = match (self.paired, self.mixed) {
            (true, _) => Pairing::All,
            (_, true) => Pairing::AsFlagged,
            _ => Pairing::None,
        };
        self.common.run(Format::Bam(pairing), console)
    }
}

impl BinarizeBed {
    pub fn run(self, console: &mut Console) -> Result<()> {
        self.common.run(Format::Bed(self.colfields), console)
    }
}

impl Common {
    fn run(mut self, format: Format, console: &mut Console) -> Result<()> {
        let genome = Genome::read(&self.chromosomelengthfile)?;
        let control_folder = self.controldir.as_ref().unwrap_or(&self.inputdir);
        let design = Design::read(&self.cellmarkfiletable, &self.inputdir, control_folder, self.stacked)?;
        let placing = match (self.peaks, self.center) {
            (true, _) => Placing::EveryBin,
            (_, true) => Placing::Centre,
            _ => Placing::Shifted(self.shift),
        };
        let offsets = Offsets { start: self.offsetstart, end: self.offsetend };
        let binning = Binning { genome: &genome, bin_size: self.binsize.get(), format, offsets, placing };
        let bins: usize = genome.contigs().iter().map(|contig| binning.bins(contig)).sum();
        if bins > MAX_WINDOWS {
            let problem = format!("it makes {bins} bins, and the limit is {MAX_WINDOWS}; raise -b");
            return Err(Error::file(&self.chromosomelengthfile, problem));
        }
        let has_controls = design.entries.iter().any(|entry| !entry.controls.is_empty());
        if !has_controls && (self.controldir.is_some() || self.outputcontroldir.is_some()) {
            console.warn("the table names no control, so -c and -o have nothing to act on");
        }
        if genome.contigs().iter().all(|contig| self.layout().rows_of(binning.bins(contig)).is_none()) {
            console.warn("every chromosome ends before the file that -i asks for, so none is written");
        }
        design.warnings.iter().for_each(|warning| console.warn(warning));
        let sets = self.sets(&design.entries)?;
        let mut staging = Staging::default();
        let tables = [&self.chromosomelengthfile, &self.cellmarkfiletable];
        staging.sources.extend(design.entries.iter().flat_map(Entry::files).chain(tables));
        for folder in [&mut self.outputbinarydir]
            .into_iter()
            .chain(&mut self.outputsignaldir)
            .chain(&mut self.outputcontroldir)
        {
            *folder = staging.folder(folder)?;
        }
        sets.iter()
            .try_for_each(|(subfolder, entries)| self.binarize(entries, subfolder, &binning, console))?;
        console.publish(staging)
    }

    fn layout(&self) -> Layout {
        self.splitrowindex.map_or(self.layout.layout(), |part| self.layout.layout_of_part(part))
    }

    /// The parts of the table to binarize apart, each with its subfolder.
    fn sets<'a>(&self, entries: &'a [Entry]) -> Result<Vec<(String, &'a [Entry])>> {
        if !self.splitcols {
            return Ok(vec![(String::new(), entries)]);
        }
        let sets = entries
            .chunks(self.numsplitcols.get())
            .zip(1..)
            .map(|(set, number)| (format!("SET{number}"), set));
        let mut sets: Vec<_> = sets.collect();
        match self.splitcolindex {
            None => Ok(sets),
            Some(index) if index < sets.len() => Ok(vec![sets.swap_remove(index)]),
            Some(index) => Err(Error::file(
                &self.cellmarkfiletable,
                format!(
                    "it makes {} sets, so -k must be from 0 to {}, not {index}",
                    sets.len(),
                    sets.len() - 1
                ),
            )),
        }
    }

    fn binarize(
        &self,
        entries: &[Entry],
        subfolder: &str,
        binning: &Binning,
        console: &mut Console,
    ) -> Result<()> {
        let (names, cells) = marks_and_cells(entries);
        let mut cells = cells.iter().peekable();
        while cells.peek().is_some() {
            let (mut batch, mut paths) = (Vec::new(), BTreeSet::new());
            while let Some(cell) = cells.next_if(|_| paths.len() < FILES_AT_ONCE) {
                paths.extend(cell.files());
                batch.push(cell);
            }
            // The largest go first, so that the threads finish together.
            let mut paths = Vec::from_iter(paths);
            paths.sort_by_cached_key(|path| std::cmp::Reverse(path.metadata().map_or(0, |data| data.len())));
            let shelf = Shelf::new(&self.outputbinarydir)?;
            let counted = one_a_thread(&paths, |path| binning.count(path, &shelf))?;
            let counts: Counts = paths.into_iter().zip(counted).collect();
            counts.values().flat_map(|file| &file.warnings).for_each(|warning| console.warn(warning));
            for files in batch {
                let marks = names.iter().map(|name| mark_of(name, files, &counts, console));
                let marks = marks.collect::<Result<Vec<_>>>()?;
                self.write(&self.cell_of(files.name, &marks, binning)?, &marks, files, subfolder)?;
            }
        }
        Ok(())
    }

    fn cell_of<'a>(&self, name: &'a str, marks: &[Mark], binning: &Binning<'a>) -> Result<Cell<'a>> {
        let contigs = binning.genome.contigs().iter().enumerate();
        let all = contigs.map(|(index, contig)| Chromosome {
            name: &contig.name,
            index,
            bins: binning.bins(contig),
        });
        let has_reads = |chromosome: &Chromosome| {
            marks.iter().flat_map(|mark| &mark.signal).any(|signal| signal.total(chromosome) > 0.0)
        };
        // As in ChromHMM, -i writes its part of every chromosome.
        let mut chromosomes: Vec<_> =
            all.clone().filter(|chromosome| self.splitrowindex.is_some() || has_reads(chromosome)).collect();
        if chromosomes.is_empty() && self.splitcols {
            // MergeBinary needs a file of every set, and fills in the other chromosomes.
            chromosomes.extend(all.max_by_key(|chromosome| chromosome.bins));
        }
        if chromosomes.is_empty() {
            let problem = format!("{name} has no read in any bin; check its files, or leave it out");
            return Err(Error::file(&self.cellmarkfiletable, problem));
        }
        Ok(Cell { name, chromosomes })
    }

    fn write(&self, cell: &Cell, marks: &[Mark], files: &CellFiles, subfolder: &str) -> Result<()> {
        let layout = self.layout();
        if let Some(folder) = &self.outputsignaldir {
            let signals: Vec<_> = marks.iter().map(|mark| (mark.name, mark.signal.as_ref())).collect();
            cell.write_counts(&signals, -1, (&folder.join(subfolder), "signal"), layout)?;
        }
        if let Some(folder) = self.outputcontroldir.as_deref().filter(|_| files.has_controls()) {
            let controls: Vec<_> = match files.shares_one_control() {
                true => vec![("Control", marks.iter().find_map(|mark| mark.control.as_ref()))],
                false => marks.iter().map(|mark| (mark.name, mark.control.as_ref())).collect(),
            };
            cell.write_counts(&controls, 0, (&folder.join(subfolder), "controlsignal"), layout)?;
        }
        cell.write_calls(marks, &self.rule, &self.outputbinarydir.join(subfolder), layout)
    }
}

fn mark_of<'a>(
    name: &'a str,
    cell: &CellFiles,
    counts: &'a Counts,
    console: &mut Console,
) -> Result<Mark<'a>> {
    let Some(entry) = cell.marks.get(name) else {
        console.warn(format!("{} has no file for {name}, which is written as missing", cell.name));
        return Ok(Mark { name, signal: None, control: None, is_peaks: false });
    };
    let has_controls = cell.has_controls();
    if has_controls && entry.controls.is_empty() {
        console.warn(format!("{} has no control for {name}, so its background is even", cell.name));
    }
    let (signal, is_peaks) = pooled(&entry.reads, counts)?;
    let control = has_controls.then(|| pooled(&entry.controls, counts)).transpose()?;
    Ok(Mark { name, signal: Some(signal), control: control.map(|(track, _)| track), is_peaks })
}

/// The sum of some files, and whether they are peaks.
fn pooled<'a>(paths: &[PathBuf], counts: &'a Counts) -> Result<(Track<'a>, bool)> {
    let of_kind = |is_peaks: bool| paths.iter().find(|path| counts[path].is_peaks == Some(is_peaks));
    if let (Some(peaks), Some(reads)) = (of_kind(true), of_kind(false)) {
        let problem = format!("it cannot be pooled with {}: only one is peaks", reads.display());
        return Err(Error::file(peaks, problem + "; give them different marks"));
    }
    Ok((Track(paths.iter().map(|path| &counts[path].columns[..]).collect()), of_kind(true).is_some()))
}
