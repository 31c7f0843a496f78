//! Compares the values and side effects of random programs' derivatives with those of the plain functions, and the
//! first and second derivatives with those of the same text on an oracle's numbers.
//!
//! | Variable | Meaning |
//! | --- | --- |
//! | `RLX_FIRST_SEED` | The first program's seed, or else 0. The others follow it |
//! | `RLX_DEBUG_PROGRAMS` | How many programs are built without optimisation |
//! | `RLX_OPTIMISED_PROGRAMS` | How many more are built with it |
//! | `RLX_PLAIN_PROGRAMS` | How many more are built without derivatives, which quickly checks a change to the grammar |
//! | `RLX_THEMES` | Keeps only the programs of some themes of `grammar/programs.txt`, such as `tie,looping` |
//! | `RLX_SANITIZE` | 1 builds them under AddressSanitizer |
//! | `RLX_OPTIMISED_MACRO` | 1 or 0: whether the macro is optimised. Without it, it is from 1000 programs on |
//! | `RLX_CHECKOUT` | Another checkout of rlx-ad to test |
//!
//! Without any count, a short mixture runs. Runs with different first seeds can work side by side. Each failure is
//! printed, and kept in `target/tmp/random_programs/failures` until its seed passes. This runs the seed 7 alone:
//!
//! ```sh
//! RLX_FIRST_SEED=7 RLX_DEBUG_PROGRAMS=1 cargo test --test random_programs -- --nocapture
//! ```

mod batch;
mod generator;
mod libraries;
mod program;
mod settings;
// Generated programs link to this as a library. It is a module here only to be formatted and linted.
#[allow(dead_code, unused_imports)]
#[path = "support/lib.rs"]
mod support;
mod tally;

use std::ops::Range;

use batch::Compiler;
use generator::Grammar;
use libraries::Build;
use program::Program;
use settings::Settings;
use tally::Tally;

/// The programs of a batch share the compiler's work on the prelude and on the runtime's generic functions.
const LARGE_BATCH: usize = 400;

/// Optimised programs share little, and take much more memory to compile.
const SMALL_BATCH: usize = 60;

fn check(settings: &Settings, seeds: Range<u64>, builds: &[Build], tally: &mut Tally) {
    if seeds.is_empty() {
        return;
    }
    let (grammar, folder) = (Grammar::read(), settings.folder.join(format!("from_{}", settings.debug.start)));
    let compiler = |&build| Compiler { folder: folder.clone(), build, arguments: libraries::prepare(settings, build) };
    let mut queues: Vec<_> = builds.iter().map(|build| (compiler(build), Vec::new())).collect();
    let largest = if builds == [Build::Optimised] { SMALL_BATCH } else { LARGE_BATCH };
    let mut size = largest.min(2 * SMALL_BATCH);
    for seed in seeds.clone() {
        let program = Program::new(seed, &grammar);
        let suits = |compiler: &Compiler| program.is_always_early() == (compiler.build == Build::AlwaysEarly);
        let position = queues.iter().position(|queue| suits(&queue.0)).unwrap_or(0);
        if settings.wants(&program.theme) {
            queues[position].1.push(program);
        }
        for (compiler, waiting) in &mut queues {
            if waiting.len() >= size || seed + 1 == seeds.end && !waiting.is_empty() {
                let batch: Vec<_> = waiting.iter().collect();
                let is_clean =
                    compiler.check(&batch, &mut |program, outcome| tally.add(program, compiler.build, outcome));
                // A compile error costs a second build of its batch, so batches shrink while those are common.
                size = if is_clean { size * 5 / 4 } else { size * 2 / 3 }.clamp(SMALL_BATCH, largest);
                waiting.clear();
                tally.show();
            }
        }
    }
}

#[test]
fn derivatives_match_the_oracle() {
    let settings = Settings::read();
    let mut tally = Tally::new(settings.folder.join("failures"));
    check(&settings, settings.debug.clone(), &[Build::Debug, Build::AlwaysEarly], &mut tally);
    check(&settings, settings.optimised.clone(), &[Build::Optimised], &mut tally);
    check(&settings, settings.plain.clone(), &[Build::Plain], &mut tally);
    tally.conclude();
}
