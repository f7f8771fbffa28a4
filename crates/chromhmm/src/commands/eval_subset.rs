//! `EvalSubset`.

use std::io::Write;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use epiloom_eval::Annotation;
use epiloom_hmm_core::State;
use epiloom_io::Staging;

use super::flags::{InputFlags, PictureFlags, file_id, tag};
use crate::console::Console;
use crate::files::labels;
use crate::files::matrices::{MatrixFile, grouped, rows_of};
use crate::files::numbers::four_places;
use crate::files::output::{Output, suffixed};
use crate::files::segmentation::{POSTERIORS, STATES_BY_LINE, Wanted, segments_path};
use crate::hmm::calls::Chain;
use crate::hmm::confusion::{Confusion, other_length};
use crate::parallel::one_a_thread;
use crate::report::{Scale, Table};
use crate::{Error, ModelFile, Result};

#[derive(clap::Args)]
pub struct EvalSubset {
    /// Add to the table's file instead of replacing it
    #[arg(long)]
    append: bool,
    /// The bases in a bin
    #[arg(short = 'b', default_value = "200")]
    binsize: NonZeroU32,
    /// The -i with which the segmentation was made
    #[arg(short = 'i', value_parser = file_id)]
    outfileid: Option<String>,
    /// Compare posteriors, from SEGMENTDIR/POSTERIOR
    #[arg(long, conflicts_with = "readstatesbyline")]
    readposterior: bool,
    /// Take the states from SEGMENTDIR/STATEBYLINE
    #[arg(long, visible_alias = "readstatebyline")]
    readstatesbyline: bool,
    #[command(flatten)]
    input: InputFlags,
    #[command(flatten)]
    pictures: PictureFlags,
    /// A model_N.txt
    inputmodel: PathBuf,
    /// A folder of _binary files
    inputdir: PathBuf,
    /// The folder of their segmentation with all marks
    segmentdir: PathBuf,
    /// The start of the outputs' paths
    outconfusionfileprefix: PathBuf,
    /// For each of the model's marks in order, 1 to use it or 0 to leave it out, such as 10110
    includemarks: String,
}

impl EvalSubset {
    pub fn run(self, console: &mut Console) -> Result<()> {
        let mut model = ModelFile::read(&self.inputmodel)?;
        let included = self.leave_out_marks(&mut model)?;
        let files = self.input.files(&self.inputdir)?;
        files.iter().try_for_each(|file| file.columns_of(&model.marks).map(drop))?;
        let tag = tag(model.n_states(), self.outfileid.as_deref());
        let with_earlier = |file| Ok((file, self.earlier_file(file, &tag)?));
        let pairs = files.iter().map(with_earlier).collect::<Result<Vec<_>>>()?;
        let mut staging = Staging::default();
        staging.sources.extend(self.input.sources(&files).chain([&self.inputmodel]));
        staging.sources.extend(pairs.iter().map(|(_, earlier)| earlier));
        let prefix = staging.prefix(&self.outconfusionfileprefix)?;

        let mut confusion = Confusion::new(model.n_states());
        for cell in grouped(&pairs, |(file, _)| &file.header.cell) {
            let reads_segments = !self.readposterior && !self.readstatesbyline;
            let segments = reads_segments.then(|| console.read_annotation(&cell[0].1)).transpose()?;
            let parts = one_a_thread(&cell, |(file, earlier)| {
                let chain = Chain::read((*file).clone(), &model.marks)?;
                let states = match &segments {
                    Some(segments) => self.states_in_segments(segments, earlier, &chain, model.n_states())?,
                    None if self.readposterior => return Confusion::of_posteriors(&model, &chain, earlier),
                    None => states_by_line(earlier, &chain, model.n_states())?,
                };
                Confusion::of_states(&model, &chain, &states)
            })?;
            parts.iter().for_each(|part| confusion.add(part));
        }

        let table = table(confusion, model.order);
        let mut text = format!("EvalSubset\t{}\t{}\n", self.includemarks, included.join(",")).into_bytes();
        table.write_text(&mut text).map_err(|cause| Error::io(&prefix, cause))?;
        table.draw(&prefix, self.pictures.style(Scale::Unit))?;
        if self.append {
            // One write to the file itself, since runs on other subsets may be adding to it too.
            let path = suffixed(&self.outconfusionfileprefix, ".txt", false);
            staging.sources.protect(&path)?;
            let file = std::fs::File::options().append(true).create(true).open(&path);
            file.and_then(|mut file| file.write_all(&text)).map_err(|cause| Error::io(&path, cause))?;
            console.say(format!("added to {}", path.display()));
        } else {
            Output::whole(suffixed(&prefix, ".txt", false), |out| out.write_all(&text))?;
        }
        console.publish(staging)
    }

    /// Makes the marks that are left out equally likely in every state, and returns the others.
    fn leave_out_marks(&self, model: &mut ModelFile) -> Result<Vec<String>> {
        let digits = self.includemarks.as_bytes();
        if digits.len() != model.marks.len() || digits.iter().any(|digit| !b"01".contains(digit)) {
            let (count, marks) = (model.marks.len(), model.marks.join(" "));
            return Err(Error::file(
                &self.inputmodel,
                format!(
                    "INCLUDEMARKS must be a 1 or a 0 for each of its {count} marks ({marks}), not {}",
                    self.includemarks
                ),
            ));
        }
        for row in &mut model.emissions {
            row.iter_mut().zip(digits).filter(|(_, digit)| **digit == b'0').for_each(|(p, _)| *p = 0.5);
        }
        Ok(model
            .marks
            .iter()
            .zip(digits)
            .filter(|(_, digit)| **digit == b'1')
            .map(|(mark, _)| mark.clone())
            .collect())
    }

    /// The file, plain or compressed, that holds the segmentation of `file` with all marks.
    fn earlier_file(&self, file: &MatrixFile, tag: &str) -> Result<PathBuf> {
        let wanted = Wanted {
            folder: &self.segmentdir,
            tag,
            segments: true,
            posteriors: true,
            states_by_line: true,
            gzip: false,
        };
        let (cell, chromosome) = file.place();
        let (path, flag) = match (self.readposterior, self.readstatesbyline) {
            (true, _) => (wanted.by_bin_path(POSTERIORS, cell, chromosome)?, " -printposterior"),
            (_, true) => (wanted.by_bin_path(STATES_BY_LINE, cell, chromosome)?, " -printstatebyline"),
            _ => (segments_path(wanted, cell)?, ""),
        };
        [false, true]
            .into_iter()
            .map(|gzip| suffixed(&path, "", gzip))
            .find(|path| path.is_file())
            .ok_or_else(|| {
                Error::file(
                    &path,
                    format!(
                        "there is no such file; make it with MakeSegmentation{flag}, and give the same -i"
                    ),
                )
            })
    }

    fn states_in_segments(
        &self,
        all: &Annotation,
        path: &Path,
        chain: &Chain,
        n_states: usize,
    ) -> Result<Vec<Option<State>>> {
        let (name, bin) = (&chain.file.header.contig, u64::from(self.binsize.get()));
        let numbered = |label: &String| {
            let problem = || format!("it has the state {label}, but the model's are 1 to {n_states}");
            state_of(label, n_states)
                .ok_or_else(|| Error::file(path, problem() + "; give the model that made it"))
        };
        let numbers = all.states().iter().map(numbered).collect::<Result<Vec<_>>>()?;
        let mut states = vec![None; chain.windows()];
        let segments = all.genome().find(name).map_or(&[][..], |contig| all.segments(contig));
        if segments.is_empty() && !states.is_empty() {
            let advice = "give the input that made it, without the cuts of -splitrows";
            return Err(Error::file(path, format!("it has no segment on {name}; {advice}")));
        }
        let end = segments.last().map_or(0, |last| last.end);
        if end.div_ceil(bin) != states.len() as u64 {
            let (bins, input) = (states.len(), chain.file.path.display());
            let problem =
                format!("its segments of {name} end at {end}, but {input} has {bins} bins of {bin} bases");
            return Err(Error::file(path, problem + "; give the input and the -b that made it"));
        }
        for segment in segments {
            states[(segment.start / bin) as usize..segment.end.div_ceil(bin) as usize]
                .fill(Some(numbers[segment.state]));
        }
        Ok(states)
    }
}

/// The index of the state that a label such as `E5` or `5` stands for.
fn state_of(label: &str, n_states: usize) -> Option<State> {
    labels::split(label)?.1.checked_sub(1).filter(|&state| state < n_states).map(|state| state as State)
}

fn states_by_line(path: &Path, chain: &Chain, n_states: usize) -> Result<Vec<Option<State>>> {
    let (mut lines, mut states) = (rows_of(path)?, Vec::with_capacity(chain.windows()));
    let expected = format!("a state from 1 to {n_states}");
    while states.len() <= chain.windows()
        && let Some(line) = lines.next_line()?
    {
        let state =
            line.fields().parse(&expected, |field| state_of(str::from_utf8(field).ok()?, n_states))?;
        states.extend(std::iter::repeat_n(Some(state), 1 + lines.skip_repeats()));
    }
    match states.len().cmp(&chain.windows()) {
        std::cmp::Ordering::Less => Err(other_length(path, "fewer", chain)),
        std::cmp::Ordering::Greater => Err(other_length(path, "more", chain)),
        std::cmp::Ordering::Equal => Ok(states),
    }
}

fn table(Confusion(bins): Confusion, letter: char) -> Table {
    let labels: Vec<String> = (1..=bins.len()).map(|number| format!("{letter}{number}")).collect();
    let shares = |row: Vec<f64>| {
        let total: f64 = row.iter().sum();
        row.iter().map(|bins| bins / total).collect()
    };
    Table {
        title: "Share of each state (rows) that the subset of marks gives to each state (columns)".into(),
        corner: String::new(),
        rows: labels.iter().cloned().zip(bins.into_iter().map(shares)).collect(),
        columns: labels,
        format: four_places,
        footer: None,
    }
}
