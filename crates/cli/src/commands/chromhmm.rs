//! `epiloom chromhmm`.

use std::ffi::OsString;

use clap::Args;

use crate::stdout::Stdout;

/// Run one of ChromHMM's commands, with its flags and files
#[derive(Args)]
#[command(disable_help_flag = true)]
pub struct Chromhmm {
    /// What follows `java -jar ChromHMM.jar`
    #[arg(value_name = "COMMAND", trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<OsString>,
}

impl Chromhmm {
    pub fn run(self) -> anyhow::Result<()> {
        Ok(epiloom_chromhmm::run(&self.arguments, &mut Stdout)?)
    }
}
