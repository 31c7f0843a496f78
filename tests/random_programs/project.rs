//! The Cargo project in which a batch of programs is built and run.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use crate::generator::{Text, prelude};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

pub struct Project(PathBuf);

impl Project {
    pub fn create() -> Project {
        let project = Project(Path::new(env!("CARGO_TARGET_TMPDIR")).join("random_programs"));
        fs::create_dir_all(project.0.join("src")).unwrap();
        // Both builds share one profile with fixed settings for macros, so the macro crate is built once.
        let manifest = format!(
            "[workspace]\n\
             [package]\nname = 'programs'\nedition = '2024'\n\
             [lib]\nname = 'support'\npath = '{ROOT}/tests/random_programs/support/lib.rs'\n\
             [dependencies]\nrlx-ad.path = '{ROOT}'\nnum-dual = {{ version = '*', default-features = false }}\n\
             [profile.dev]\ndebug = false\nincremental = false\npanic = 'abort'\ncodegen-units = 1\n\
             [profile.dev.build-override]\ndebug-assertions = true\noverflow-checks = true\n"
        );
        project.write("Cargo.toml", &manifest);
        fs::copy(Path::new(ROOT).join("Cargo.lock"), project.0.join("Cargo.lock")).unwrap();
        project
    }

    fn write(&self, path: &str, text: &str) {
        fs::write(self.0.join(path), text).unwrap();
    }

    /// Builds one executable for all `programs`, or returns the compiler's messages.
    pub fn build(&self, programs: &[(u64, Text)], optimised: bool) -> Result<(), String> {
        fs::remove_dir_all(self.0.join("src")).unwrap();
        fs::create_dir(self.0.join("src")).unwrap();
        let (mut floats, mut duals, mut arms) = (String::new(), String::new(), String::new());
        for (seed, text) in programs {
            self.write(&format!("src/{}", file_name(*seed)), &format!("use super::*;\n{}", on_floats(*seed, text)));
            writeln!(floats, "#[path = {:?}] mod seed_{seed};", file_name(*seed)).unwrap();
            writeln!(duals, "pub mod seed_{seed} {{ use super::*;\n{}}}", text.on_duals()).unwrap();
            let fields = format!(
                "value_and_grad: seed_{seed}::value_and_grad_f, jvp: seed_{seed}::jvp_f, extra: seed_{seed}::EXTRA"
            );
            writeln!(arms, "\"{seed}\" => support::Program {{ {fields}, oracle: oracle::seed_{seed}::f }},").unwrap();
        }
        self.write("src/oracle.rs", &format!("use support::{{Dual, Float, update}};\n{}{duals}", prelude().on_duals()));
        let main = format!(
            "#![allow(warnings)]\nuse rlx_ad::{{Differentiable, differentiate}};\nmod oracle;\n{}{floats}\
             fn main() {{ match &*std::env::args().nth(1).unwrap() {{\n{arms}_ => unreachable!() }}.check() }}\n",
            prelude().on_floats("#[differentiate]")
        );
        self.write("src/main.rs", &main);

        let mut cargo = Command::new(env!("CARGO"));
        cargo.current_dir(&self.0).args([
            "rustc",
            "--bin=programs",
            "--offline",
            "--quiet",
            "--color=never",
            "--target-dir=target",
        ]);
        if optimised {
            let settings = ["opt-level=3", "debug-assertions=false", "overflow-checks=false"];
            cargo.args(settings.map(|setting| format!("--config=profile.dev.{setting}")));
        } else {
            // The programs' loops are too short to be reversed early by themselves.
            cargo.env("RLX_AD_ALWAYS_EARLY", "1");
            // Forced inlining is half the cost of a debug build, and cannot change a result.
            cargo.args(["--", "-Cno-prepopulate-passes"]);
        }
        outcome(cargo.output().unwrap()).map(drop)
    }

    /// Runs a program in a process of its own, so that a crash is blamed on the right seed.
    pub fn run(&self, seed: u64) -> Result<String, String> {
        outcome(Command::new(self.0.join("target/debug/programs")).arg(seed.to_string()).output().unwrap())
    }
}

/// The name by which the compiler's messages point to a program.
pub fn file_name(seed: u64) -> String {
    format!("seed_{seed}.rs")
}

/// The options of `f`, and the operator that is checked beside the first order.
const EXTRAS: [(&str, &str); 5] = [
    ("hessian, chunk = 4", "Hessian(hessian_f)"),
    ("hessian", "Hvp(hvp_f)"),
    ("pullback", "Pullback(|a, b, x| { let back = pullback_f(a, b, x).1; back(3.0); back(1.0) })"),
    ("higher_order", "Curvature(|p, d| directional_grad_f(p[0], p[1], &p[2..], [(d[0], d[1], &d[2..]); 2]))"),
    (
        "",
        "Curvature(|p, d| {
            #[differentiate(wrt(t), higher_order)]
            fn along(t: f64, p: &[f64; 6], d: &[f64; 6]) -> f64 {
                let at: [f64; 6] = std::array::from_fn(|i| p[i] + t * d[i]);
                f(at[0], at[1], &at[2..])
            }
            nth_grad_along(0.0, p, d, rlx_ad::Order::<2>)
        })",
    ),
];

/// The program as it is differentiated. One seed in three uses `simd`.
pub fn on_floats(seed: u64, text: &Text) -> String {
    let (simd, (options, extra)) = (if seed.is_multiple_of(3) { "simd, " } else { "" }, EXTRAS[seed as usize % 5]);
    let program = text
        .on_floats(&format!("#[differentiate({simd})]"))
        .replace(")]\npub fn f(", &format!("{options})]\npub fn f("));
    format!("{program}pub const EXTRA: support::Extra = support::Extra::{extra};\n")
}

fn outcome(output: Output) -> Result<String, String> {
    match output.status.success() {
        true => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
        false => Err(format!("{}\n{}", String::from_utf8_lossy(&output.stderr), output.status)),
    }
}
