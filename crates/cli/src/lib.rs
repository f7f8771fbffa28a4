//! The `epiloom` command line. It is a library so that the man pages and the Python package can be made from it;
//! other programs should use `epiloom-pipeline`.

mod arguments;
mod commands;
mod session;
mod stdout;
mod terminal;

use std::ffi::OsString;
use std::io::Write;
use std::num::NonZeroUsize;

use clap::{Parser, Subcommand};

pub use crate::session::Screen;
use crate::session::Session;
use crate::terminal::Terminal;

const EXAMPLE: &str = "To start, put one sample's tracks in a folder and run:\n  epiloom segment tracks/ -o out\nThen open out/report.html. `epiloom COMMAND --help` lists a command's options.";

/// Annotate promoters, enhancers and other chromatin states from ChIP-seq, CUT&RUN or CUT&Tag data
#[derive(Parser)]
#[command(name = "epiloom", version, after_help = EXAMPLE)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
    /// The number of threads [default: every core]
    #[arg(long, global = true, value_name = "T", help_heading = "Running")]
    threads: Option<NonZeroUsize>,
    /// Print only errors
    #[arg(short, long, global = true, help_heading = "Running")]
    quiet: bool,
}

#[derive(Subcommand)]
enum Command {
    Segment(commands::segment::Segment),
    Bin(commands::segment::Bin),
    Train(commands::segment::Train),
    Decode(commands::segment::Decode),
    Diff(commands::diff::Diff),
    Plot(commands::plot::Plot),
    Report(commands::review::Report),
    Browser(commands::review::Browser),
    Compare(commands::review::Compare),
    Job(commands::job::Job),
    Label(commands::label::Label),
    Eval(commands::eval::Eval),
    Assoc(commands::assoc::Assoc),
    Chromhmm(commands::chromhmm::Chromhmm),
}

/// Runs the command that follows `epiloom`, on the terminal. Returns its exit status.
pub fn main(words: Vec<OsString>) -> u8 {
    let status = match Cli::from_words(&words) {
        Ok(cli) => {
            let quiet = cli.quiet;
            let result = cli.run(&words, &Terminal::new(quiet));
            result.inspect_err(|error| _ = writeln!(std::io::stderr(), "error: {error}")).is_err().into()
        }
        Err(usage) => {
            let _ = usage.print();
            usage.exit_code() as u8
        }
    };
    // Inside Python, nothing else would.
    let _ = std::io::stdout().flush();
    status
}

impl Cli {
    /// Parses what follows `epiloom`.
    pub fn from_words(words: &[OsString]) -> Result<Self, clap::Error> {
        Self::try_parse_from([&OsString::from("epiloom")].into_iter().chain(words))
    }

    /// Runs the command that was parsed from `words`.
    pub fn run(self, words: &[OsString], screen: &dyn Screen) -> anyhow::Result<()> {
        let threads = self.threads.map_or(0, NonZeroUsize::get);
        anyhow::ensure!(threads <= 4096, "--threads is at most 4096; leave it out to use every core");
        let session = &Session::new(words, screen);
        // Inside the pool, each of training's many small parallel steps starts without waking a thread.
        rayon::ThreadPoolBuilder::new().num_threads(threads).build()?.install(|| match self.command {
            Command::Segment(command) => command.run(session),
            Command::Bin(command) => command.run(session),
            Command::Train(command) => command.run(session),
            Command::Decode(command) => command.run(session),
            Command::Diff(command) => command.run(session),
            Command::Plot(command) => command.run(session),
            Command::Report(command) => command.run(session),
            Command::Browser(command) => command.run(session),
            Command::Compare(command) => command.run(session),
            Command::Job(command) => command.run(session),
            Command::Label(command) => command.run(session),
            Command::Eval(command) => command.run(session),
            Command::Assoc(command) => command.run(session),
            Command::Chromhmm(command) => command.run(),
        })
    }
}
