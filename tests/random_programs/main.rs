//! Compares the values and the first and second derivatives of random programs with those of the same text on num-dual's numbers.
//!
//! | Variable | Meaning | Default |
//! | --- | --- | --- |
//! | `RLX_FIRST_SEED` | the first program's seed; the others follow it | 0 |
//! | `RLX_DEBUG_PROGRAMS` | how many programs are built without optimisation | 24 |
//! | `RLX_OPTIMISED_PROGRAMS` | how many more are built with it | 6 |

mod generator;
mod project;
// Generated programs link to this as a library. It is a module here only to be formatted and linted.
#[allow(dead_code, unused_imports)]
#[path = "support/lib.rs"]
mod support;

use generator::{Grammar, Text};
use project::Project;

/// Programs for each compiler run: enough to hide its start-up time.
const BATCH: usize = 100;

#[derive(Default)]
struct Tally {
    programs: u64,
    checked: usize,
    skipped: usize,
    failed: Vec<u64>,
}

impl Tally {
    fn fail(&mut self, seed: u64, text: &Text, message: &str) {
        println!("==== seed {seed} failed\n{}\n{message}", project::on_floats(seed, text));
        self.failed.push(seed);
    }

    fn run_batch(&mut self, project: &Project, mut programs: Vec<(u64, Text)>, optimised: bool) {
        self.programs += programs.len() as u64;
        // Programs that do not compile are reported and dropped, so that the others still run.
        while let Err(messages) = project.build(&programs, optimised) {
            let before = programs.len();
            programs.retain(|(seed, text)| {
                let own = messages.split("\n\n").find(|message| message.contains(&project::file_name(*seed)));
                own.inspect(|message| self.fail(*seed, text, message)).is_none()
            });
            assert!(programs.len() < before, "the batch does not build:\n{messages}");
        }
        for (seed, text) in &programs {
            match project.run(*seed) {
                Ok(output) => {
                    self.checked += output.matches("checked").count();
                    self.skipped += output.matches("skipped").count();
                }
                Err(message) => self.fail(*seed, text, &message),
            }
        }
    }
}

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().unwrap_or_else(|_| panic!("{name} must be a number")))
}

#[test]
fn derivatives_match_the_oracle() {
    let first = setting("RLX_FIRST_SEED", 0);
    let middle = first + setting("RLX_DEBUG_PROGRAMS", 24);
    let end = middle + setting("RLX_OPTIMISED_PROGRAMS", 6);
    let (project, grammar, mut tally) = (Project::create(), Grammar::read(), Tally::default());
    for (seeds, optimised) in [(first..middle, false), (middle..end, true)] {
        for batch in seeds.collect::<Vec<_>>().chunks(BATCH) {
            let programs = batch.iter().map(|&seed| (seed, generator::program(seed, &grammar))).collect();
            tally.run_batch(&project, programs, optimised);
        }
    }

    let Tally { programs, checked, skipped, failed } = tally;
    println!("{programs} programs: {checked} points checked, {skipped} skipped, {} programs failed", failed.len());
    assert!(failed.is_empty(), "these seeds failed: {failed:?}");
    assert!(checked > 0 && skipped * 10 <= checked, "too many points lie at kinks or blow up");
}
