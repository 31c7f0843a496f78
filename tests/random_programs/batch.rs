//! Compiles many programs into one executable, and runs them.

use std::fmt::Write;
use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use crate::generator::prelude;
use crate::libraries::Build;
use crate::program::Program;

/// What a program printed, or why it failed.
pub type Outcome = Result<String, String>;

pub struct Compiler {
    /// No other run may use it.
    pub folder: PathBuf,
    pub build: Build,
    pub arguments: Vec<String>,
}

fn outcome(output: Output) -> Outcome {
    match output.status.success() {
        true => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
        false => Err(format!("{}\n{}", String::from_utf8_lossy(&output.stderr), output.status)),
    }
}

impl Compiler {
    /// Reports the outcome of each program. Those that do not compile are dropped, so that the others still run.
    ///
    /// Returns whether all compiled at the first try.
    pub fn check(&self, programs: &[&Program], report: &mut dyn FnMut(&Program, Outcome)) -> bool {
        if programs.is_empty() {
            return true;
        }
        let Err(messages) = self.compile(programs) else {
            programs.iter().for_each(|program| report(program, self.run(program.seed)));
            return true;
        };
        let mut others = Vec::new();
        for program in programs {
            let file = format!("_{}.rs", program.seed);
            match messages.split("\n\n").find(|message| message.contains(&file)) {
                Some(message) => report(program, Err(message.to_owned())),
                None => others.push(*program),
            }
        }
        match others[..] {
            _ if others.len() < programs.len() => _ = self.check(&others, report),
            [only] => report(only, Err(messages)),
            // The messages name no program, so the culprit is found by halves.
            _ => others.chunks(others.len().div_ceil(2)).for_each(|half| _ = self.check(half, report)),
        }
        false
    }

    fn compile(&self, programs: &[&Program]) -> Outcome {
        _ = fs::remove_dir_all(&self.folder);
        fs::create_dir_all(&self.folder).unwrap();
        let write = |name: String, text: String| fs::write(self.folder.join(name), text).unwrap();
        let (mut all, mut floats, mut duals, mut arms) = (String::new(), String::new(), String::new(), String::new());
        for program @ Program { seed, text, .. } in programs {
            let code = program.on_floats(self.build != Build::Plain);
            all += &code;
            write(format!("seed_{seed}.rs"), code);
            write(format!("oracle_{seed}.rs"), format!("use super::*;\n{}", text.on_duals()));
            writeln!(floats, "mod seed_{seed};").unwrap();
            writeln!(duals, "#[path = \"oracle_{seed}.rs\"] pub mod seed_{seed};").unwrap();
            writeln!(arms, "    ({seed}, seed_{seed}::PROGRAM),").unwrap();
        }
        let prelude = prelude(&all);
        write("oracle.rs".into(), format!("use support::*;\n{}{duals}", prelude.on_duals()));
        let main = format!(
            "use rlx_ad::{{Differentiable, differentiate}};\nuse support::{{*, rayon::prelude::*}};\nmod oracle;\n{}{floats}\
             const PROGRAMS: &[(u64, Program)] = &[\n{arms}];\n\
             fn main() {{\n    let seed = std::env::args().nth(1).unwrap().parse::<u64>().unwrap();\n    \
             PROGRAMS.iter().find(|program| program.0 == seed).unwrap().1.check()\n}}\n",
            prelude.on_floats(if self.build == Build::Plain { "" } else { "#[differentiate]" })
        );
        write("main.rs".into(), main);

        let mut rustc = Command::new("rustc");
        rustc.current_dir(&self.folder).args(["main.rs", "--color=never"]).args(&self.arguments);
        if self.arguments.iter().any(|argument| argument.starts_with("-Z")) {
            rustc.env("RUSTC_BOOTSTRAP", "1");
        }
        outcome(rustc.output().unwrap())
    }

    /// Runs a program in a process of its own, so that a crash is blamed on the right seed.
    fn run(&self, seed: u64) -> Outcome {
        let mut program = Command::new(self.folder.join("main"));
        program.env("RUST_BACKTRACE", "0").env("RAYON_NUM_THREADS", (2 + seed % 4).to_string());
        outcome(program.arg(seed.to_string()).output().unwrap())
    }
}
