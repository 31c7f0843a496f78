//! The options that those benchmarks take.

use std::error::Error;
use std::time::Duration;

use pico_args::Arguments;

/// What to time, and for how long.
pub struct Options {
    /// The rows to run, or none for all that are built.
    names: Vec<String>,
    /// `--only exact,jvp`: the labels of the jobs to time, for a profile without the others.
    only: Option<String>,
    /// `--seconds 10`: how long the jobs of one row take turns.
    pub duration: Duration,
}

impl Options {
    /// Takes all remaining arguments. `built` holds the rows that this build has, by name.
    pub fn parse<R>(mut arguments: Arguments, built: &[(&str, R)]) -> Result<Self, Box<dyn Error>> {
        // Cargo adds this one.
        arguments.contains("--bench");
        let only = arguments.opt_value_from_str("--only")?;
        let duration = Duration::try_from_secs_f64(arguments.opt_value_from_str("--seconds")?.unwrap_or(2.0))?;
        let names: Vec<String> = arguments.finish().iter().map(|name| name.display().to_string()).collect();
        if let Some(unknown) = names.iter().find(|name| built.iter().all(|(row, _)| row != name)) {
            return Err(format!("`{unknown}` is neither an option nor a feature of this build").into());
        }
        if built.is_empty() {
            eprintln!("Nothing to time: choose the rows with `--features`, from benches/Cargo.toml.");
        }
        Ok(Self { names, only, duration })
    }

    /// Whether to run this workload or algorithm.
    pub fn wants_row(&self, name: &str) -> bool {
        self.names.is_empty() || self.names.iter().any(|wanted| wanted == name)
    }

    /// Whether to time the job with this label.
    pub fn wants_job(&self, label: &str) -> bool {
        self.only.as_ref().is_none_or(|only| only.split(',').any(|wanted| wanted == label))
    }
}
