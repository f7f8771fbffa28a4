//! `epiloom report`, `epiloom browser` and `epiloom compare`.

use std::io::Write;
use std::path::PathBuf;

use clap::Args;
use epiloom_pipeline::Output;
use epiloom_pipeline::browser::HubOptions;
use epiloom_pipeline::compare::CompareOptions;
use epiloom_pipeline::review::{self, ReportOptions};

use crate::session::Session;
use crate::stdout::Stdout;

/// Write a run's report.html again, adding the states' enrichment in your features or at known start sites
#[derive(Args)]
#[command(
    after_help = "Example:\n  epiloom report out --annotation genes.gtf --annotation CpG.bed --tss cage.bed"
)]
pub struct Report {
    /// The folder that `segment` or `decode` wrote
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Features to show the states' enrichment in (BED, GTF or GFF3); may be repeated
    #[arg(long, value_name = "F")]
    annotation: Vec<PathBuf>,
    /// Known transcription start sites to score the promoters against (BED, GTF, GFF3 or .ctss)
    #[arg(long, value_name = "F")]
    tss: Option<PathBuf>,
    /// Also replace a page or a figure that epiloom did not write, or that was changed since
    #[arg(long)]
    force: bool,
}

impl Report {
    pub fn run(self, session: &Session<'_>) -> anyhow::Result<()> {
        let options = ReportOptions { annotations: self.annotation, tss: self.tss, force: self.force };
        session.say(&format!("Wrote {}", review::report(&self.folder, &options, session.screen)?.display()));
        Ok(())
    }
}

/// Write a bigBed file for each sample of a run, and a UCSC track hub of them all
#[derive(Args)]
#[command(after_help = "Example:\n  epiloom browser out --genome hg38 --confidence --email me@example.org")]
pub struct Browser {
    /// The folder that `segment` or `decode` wrote; the files go in DIR/hub
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// UCSC's name for the assembly, such as hg38 [default: recognised from the chromosomes' lengths]
    #[arg(long, value_name = "NAME")]
    genome: Option<String>,
    /// Also write each segment's confidence, as bigWig
    #[arg(long)]
    confidence: bool,
    /// The hub's name in the browser
    #[arg(long, value_name = "TEXT", default_value_t = HubOptions::default().name)]
    name: String,
    /// The contact address that the hub shows
    #[arg(long, value_name = "ADDRESS")]
    email: Option<String>,
    /// Chromosome sizes, for an assembly that epiloom does not know [default: as far as the segments reach]
    #[arg(long, value_name = "F")]
    chrom_sizes: Option<PathBuf>,
    /// Replace an earlier hub
    #[arg(long)]
    force: bool,
}

impl Browser {
    pub fn run(self, session: &Session<'_>) -> anyhow::Result<()> {
        let Self { folder, genome, confidence, name, email, chrom_sizes, force } = self;
        let options = HubOptions { name, genome, chrom_sizes, email, confidence };
        let path = review::browser(&options, &Output { force, ..Output::new(folder) }, session.screen)?;
        session.say(&format!("Wrote {}", path.display()));
        session.say("IGV opens the .bb files beside it. For UCSC, serve that folder and give hub.txt's URL.");
        Ok(())
    }
}

/// Compare two annotations, from any tools or of two samples
#[derive(Args)]
#[command(
    after_help = "Example:\n  epiloom compare out/K562.segments.bed out/GM12878.segments.bed -o changes"
)]
pub struct Compare {
    /// A BED file with the state in column 4, or the folder of a run with one sample
    #[arg(value_name = "A")]
    first: PathBuf,
    /// The annotation to compare it with, in either form
    #[arg(value_name = "B")]
    second: PathBuf,
    /// A folder for the matched states, the changed regions and a report [default: only print the agreement]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Transcription start sites measured in sample A, to test the promoters that only one annotation has
    #[arg(long, value_name = "F", requires = "tss_b")]
    tss_a: Option<PathBuf>,
    /// Transcription start sites measured in sample B
    #[arg(long, value_name = "F", requires = "tss_a")]
    tss_b: Option<PathBuf>,
    /// Replace an earlier comparison in that folder
    #[arg(long, requires = "output")]
    force: bool,
}

impl Compare {
    pub fn run(self, session: &Session<'_>) -> anyhow::Result<()> {
        let options = CompareOptions { tss: self.tss_a.zip(self.tss_b).map(Into::into) };
        let output = self.output.map(|folder| Output {
            force: self.force,
            command: session.command.clone(),
            ..Output::new(folder)
        });
        let comparison =
            review::compare([&self.first, &self.second], &options, output.as_ref(), session.screen)?;
        Stdout.write_all(&comparison.class_table().to_tsv())?;
        comparison.headlines().iter().for_each(|line| session.say(line));
        if let Some(output) = output {
            session.say(&format!(
                "The results are in {}; open report.html there first",
                output.folder.display()
            ));
        }
        Ok(())
    }
}
