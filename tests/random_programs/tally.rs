//! Counts the outcomes of a run, and keeps its failures in files.

use std::fs;
use std::path::PathBuf;
use std::time::Instant;

use crate::batch::Outcome;
use crate::libraries::Build;
use crate::program::Program;

/// The limits that the docs state, and that the grammar cannot always foresee.
const REFUSALS: [&str; 3] = [
    "error: #[differentiate] cannot reverse this iterator",
    "error: #[differentiate] cannot resume this iterator",
    "error: a checkpointed loop or a callee cannot resume `flat_map`",
];

pub struct Tally {
    folder: PathBuf,
    start: Instant,
    programs: usize,
    checked: usize,
    skipped: usize,
    refused: usize,
    failed: Vec<u64>,
}

impl Tally {
    pub fn new(folder: PathBuf) -> Tally {
        fs::create_dir_all(&folder).unwrap();
        Tally { folder, start: Instant::now(), programs: 0, checked: 0, skipped: 0, refused: 0, failed: Vec::new() }
    }

    pub fn add(&mut self, program: &Program, build: Build, outcome: Outcome) {
        let Program { seed, theme, .. } = program;
        let file = self.folder.join(format!("seed_{seed}.rs"));
        self.programs += 1;
        match outcome {
            Ok(output) => {
                self.checked += output.matches("checked").count();
                self.skipped += output.matches("skipped").count();
                _ = fs::remove_file(file);
            }
            Err(message) if REFUSALS.iter().any(|refusal| message.starts_with(refusal)) => {
                println!("seed {seed} was refused");
                self.refused += 1;
                _ = fs::remove_file(file);
            }
            Err(message) => {
                let code = program.on_floats(build != Build::Plain);
                let report = format!("// {theme}, in the build {build:?}\n{code}/*\n{message}\n*/\n");
                println!("==== seed {seed} failed\n{report}");
                fs::write(file, report).unwrap();
                self.failed.push(*seed);
            }
        }
    }

    pub fn show(&self) {
        let Tally { programs, checked, skipped, refused, .. } = self;
        let (seconds, failed) = (self.start.elapsed().as_secs(), self.failed.len());
        println!(
            "{programs} programs in {seconds} s: {failed} failed, {refused} refused, {checked} points checked, {skipped} skipped"
        );
    }

    pub fn conclude(self) {
        assert!(self.failed.is_empty(), "these seeds failed, and are in {}: {:?}", self.folder.display(), self.failed);
        assert!(self.refused <= 2 + self.programs / 100, "too many programs were refused");
        assert!(self.checked > 0, "nothing was checked");
        assert!(self.programs < 50 || self.skipped * 5 <= self.checked, "too many points lie at kinks or blow up");
    }
}
