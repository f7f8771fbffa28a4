//! `LearnModel`.

use std::ffi::OsString;
use std::path::PathBuf;

use epiloom_hmm_core::MAX_STATES;
use epiloom_io::Staging;

use super::flags::{PictureFlags, tag};
use super::make_segmentation::SegmentationFlags;
use super::model_report::{Describer, ReportFlags};
use super::model_training::TrainingFlags;
use crate::console::Console;
use crate::files::matrices::grouped;
use crate::files::output::Output;
use crate::hmm::calls::Chain;
use crate::hmm::checkpoint::Checkpoint;
use crate::hmm::decoding::segment;
use crate::hmm::ordering::{self, StateOrdering};
use crate::report::parameters::{self, Headings};
use crate::report::{Scale, page};
use crate::{Error, ModelFile, Result};

#[derive(clap::Args)]
pub struct LearnModel {
    #[command(flatten)]
    training: TrainingFlags,
    /// How the states are numbered
    #[arg(long, value_enum, default_value = "emission")]
    stateordering: StateOrdering,
    /// Keep the states in the order of the first parameters, whatever -stateordering says
    #[arg(long)]
    holdroworder: bool,
    /// Keep the marks in the order of the input
    #[arg(long)]
    holdcolumnorder: bool,
    #[command(flatten)]
    segmentation: SegmentationFlags,
    #[command(flatten)]
    report: ReportFlags,
    #[command(flatten)]
    pictures: PictureFlags,
    /// A folder of _binary files
    inputdir: PathBuf,
    /// The folder to write to
    outputdir: PathBuf,
    /// The number of states
    #[arg(value_parser = clap::value_parser!(u16).range(1..=MAX_STATES as i64))]
    numstates: u16,
    /// The assembly, such as hg38, for its annotations and chromosome lengths
    assembly: String,
}

impl LearnModel {
    pub fn run(self, args: &[OsString], console: &mut Console) -> Result<()> {
        self.training.thread_pool()?.install(|| self.learn(args, console))
    }

    fn learn(&self, args: &[OsString], console: &mut Console) -> Result<()> {
        let mut staging = Staging::default();
        let (folder, n_states) = (&staging.folder(&self.outputdir)?, usize::from(self.numstates));
        let tag = tag(n_states, self.segmentation.outfileid.as_deref());
        let mut coordinates = self.segmentation.coordinates()?;
        let wanted = self.segmentation.wanted(folder, &tag);
        let segments = wanted.filter(|wanted| wanted.segments);
        if segments.is_some() && coordinates.lengths.is_none() {
            coordinates.lengths = self.report.lengths_of(&self.assembly)?;
            if coordinates.lengths.is_none() {
                console.warn(format!(
                    "the chromosome lengths of {} are not known, so the bin size is not checked and the segments \
                     are not clipped; give them with -l",
                    self.assembly
                ));
            }
        }
        let describer =
            segments.map(|wanted| self.report.prepare(wanted, &self.assembly, console)).transpose()?;
        let files = self.segmentation.input.files(&self.inputdir)?;
        staging.sources.extend(self.segmentation.sources(&files).chain(&self.training.modelinitialfile));
        staging.sources.extend(describer.iter().flat_map(Describer::sources));
        // The one input that is likely to be in the way is better found before training than after.
        staging.sources.protect(&self.outputdir.join(format!("model_{tag}.txt")))?;
        let marks = files[0].header.marks.clone();
        let loaded = self.training.load(n_states, &marks)?;
        let chains = Chain::read_all(files, &marks)?;
        if chains.iter().all(|chain| chain.windows() == 0) {
            return Err(Error::file(&self.inputdir, "its files hold no bin"));
        }
        let cells = grouped(&chains, |chain| &chain.file.header.cell);
        cells.iter().try_for_each(|cell| coordinates.place(cell).map(drop))?;
        coordinates.warning_on_names(&chains).into_iter().for_each(|warning| console.warn(warning));

        let checkpoint = Checkpoint::new(&self.outputdir, args, &chains, loaded.as_ref());
        let trained = self.training.train(&chains, n_states, loaded.as_ref(), &checkpoint, console)?;
        let (model, headings) = self.ordered(trained, loaded.as_ref());
        let written = parameters::write(&model, &headings, (folder, &tag), self.pictures.style(Scale::Unit))?;
        let mut sections = vec![("Parameters".to_owned(), written)];
        for (cell, wanted) in cells.iter().filter_map(|cell| Some((cell, wanted?))) {
            let (name, bin) = (&cell[0].file.header.cell, coordinates.window);
            let mut written = segment(&model, cell, &coordinates, wanted)?;
            if let Some(describer) = &describer {
                written.extend(describer.describe(name, &model, bin, &self.pictures, console)?);
            }
            sections.push((name.clone(), written));
        }
        let facts = [
            ("Command", args.iter().map(|arg| arg.to_string_lossy()).collect::<Vec<_>>().join(" ")),
            ("States", model.n_states().to_string()),
            ("Assembly", self.assembly.clone()),
            ("Log-likelihood", format!("{:.3} after {} iterations", model.log_likelihood, model.iterations)),
        ];
        let path = folder.join(format!("webpage_{tag}.html"));
        Output::whole(path, |out| page::write(out, folder, &facts, &sections))?;
        console.publish(staging)?;
        checkpoint.remove();
        Ok(())
    }

    fn ordered(&self, trained: ModelFile, loaded: Option<&ModelFile>) -> (ModelFile, Headings) {
        let model = if self.holdroworder { trained } else { self.stateordering.apply(trained) };
        let marks =
            if self.holdcolumnorder { (0..model.marks.len()).collect() } else { ordering::of_marks(&model) };
        let states = (1..=model.n_states()).map(|state| state.to_string()).collect();
        let headings = Headings { order: model.order, states, marks };
        // As in ChromHMM, the labels keep a loaded model's letter however the states are then ordered.
        (ModelFile { order: loaded.map_or(model.order, |loaded| loaded.order), ..model }, headings)
    }
}
