//! `epiloom eval`.

use std::num::NonZeroU64;
use std::path::PathBuf;

use clap::Args;
use epiloom_eval::{DEFAULT_MIN_COUNT, DEFAULT_MIN_STRENGTH, Options, Selection, Truth, evaluate, scorecard};

use crate::session::Session;
use crate::stdout::Stdout;

/// Score any tool's annotation against known transcription start sites, peaks and expression
#[derive(Args)]
#[command(
    after_help = "Example:\n  epiloom eval out/K562.segments.bed --tss cage.bed --exclude training.bed --peaks DNase.narrowPeak\n  epiloom eval out/K562.segments.bed --scorecard --distal-peaks DNase.narrowPeak --genes genes.gtf"
)]
pub struct Eval {
    /// A BED file with the state in column 4
    annotation: PathBuf,
    /// Known transcription start sites (BED, GTF, GFF3 or .ctss)
    #[arg(long, value_name = "F", required_unless_present = "scorecard")]
    tss: Option<PathBuf>,
    /// Score only these regions
    #[arg(long, value_name = "BED")]
    regions: Option<PathBuf>,
    /// Leave these regions out, such as those that the model was trained on
    #[arg(long, value_name = "BED")]
    exclude: Option<PathBuf>,
    /// The states that count as promoters [default: those that a states.tsv beside the annotation calls so, or else the best-scoring ones]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    states: Vec<String>,
    /// Choose the promoter states on these regions, and score the rest
    #[arg(long, value_name = "BED", conflicts_with = "states")]
    train_regions: Option<PathBuf>,
    /// Peaks that the model never saw, such as DNase sites, to score how well the states locate them; may be repeated
    #[arg(long, value_name = "BED")]
    peaks: Vec<PathBuf>,
    /// The width of the windows in which peaks are scored, in bases
    #[arg(long, value_name = "BP", default_value = "200")]
    window: NonZeroU64,
    /// The fewest counts that make a start site, in a .ctss file
    #[arg(long, value_name = "N", default_value_t = DEFAULT_MIN_COUNT)]
    min_count: f64,
    /// Print a row for each measure, and add the segments per Mb and each class's share of the genome
    #[arg(long, help_heading = "Scorecard")]
    scorecard: bool,
    /// Like --peaks, but scored only over 2 kb from the start sites of --genes; may be repeated
    #[arg(long, value_name = "BED", requires_all = ["scorecard", "genes"], help_heading = "Scorecard")]
    distal_peaks: Vec<PathBuf>,
    /// The start sites of all genes, in any format of --tss
    #[arg(long, value_name = "F", requires = "distal_peaks", help_heading = "Scorecard")]
    genes: Option<PathBuf>,
    /// A table of gene expression with a header: chromosome, start and end, then `strand` and the levels
    #[arg(long, value_name = "TSV", requires = "scorecard", help_heading = "Scorecard")]
    expression: Option<PathBuf>,
    /// The column of --expression to use [default: the only column after `strand`]
    #[arg(long, value_name = "NAME", requires = "expression", help_heading = "Scorecard")]
    expression_column: Option<String>,
    /// Another cell type's start sites, to score the strong sites of --tss that it lacks
    #[arg(long, value_name = "F", requires_all = ["scorecard", "tss"], help_heading = "Scorecard")]
    other_tss: Option<PathBuf>,
    /// A site of --tss is strong if its column 7, or else its column 5, is at least this
    #[arg(long, value_name = "N", default_value_t = DEFAULT_MIN_STRENGTH, requires = "other_tss", help_heading = "Scorecard")]
    min_strength: f64,
}

impl Eval {
    pub fn run(self, session: &Session<'_>) -> anyhow::Result<()> {
        let Self { annotation, regions, exclude, states, peaks, window, min_count, .. } = self;
        let selection = match self.train_regions {
            Some(path) => Selection::ChosenOn(path),
            None if states.is_empty() => Selection::Automatic,
            None => Selection::Named(states),
        };
        let options = Options { regions, exclude, selection, peaks, window, min_count };
        if let Some(tss) = self.tss.as_ref().filter(|_| !self.scorecard) {
            let evaluation = evaluate(&annotation, tss, &options)?;
            evaluation.notes.iter().for_each(|note| session.screen.note(note));
            return Ok(evaluation.write_table(&mut Stdout)?);
        }
        let truth = Truth {
            tss: self.tss,
            other_tss: self.other_tss.map(|path| (path, self.min_strength)),
            distal: self.genes.map(|path| (path, self.distal_peaks)),
            expression: self.expression.map(|path| (path, self.expression_column)),
        };
        let card = scorecard(&annotation, &truth, &options)?;
        card.notes.iter().for_each(|note| session.screen.note(note));
        Ok(card.write_table(&mut Stdout)?)
    }
}
