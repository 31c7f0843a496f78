//! Builds what the programs link to, with Cargo. Runs that work side by side share these builds.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::settings::Settings;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// How the runtime and the programs are compiled.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Build {
    /// Without derivatives, which checks the generator and the oracle.
    Plain,
    Debug,
    /// A debug build that reverses every sum early.
    AlwaysEarly,
    Optimised,
}

fn write_if_changed(path: PathBuf, text: &str) {
    if fs::read_to_string(&path).ok().as_deref() != Some(text) {
        fs::write(path, text).unwrap();
    }
}

fn host() -> String {
    let version = String::from_utf8(Command::new("rustc").arg("-vV").output().unwrap().stdout).unwrap();
    version.lines().find_map(|line| line.strip_prefix("host: ")).expect("rustc names its host").to_owned()
}

/// Builds the libraries, and returns the arguments with which rustc compiles programs against them.
pub fn prepare(settings: &Settings, build: Build) -> Vec<String> {
    // `RUSTC_BOOTSTRAP` makes Cargo rebuild the macro in place, which would break a run beside this one.
    let folder = settings.folder.join(if settings.sanitizes { "sanitized_libraries" } else { "libraries" });
    fs::create_dir_all(&folder).unwrap();
    let manifest = format!(
        "[workspace]\n\
         [package]\nname = 'support'\nedition = '2024'\n\
         [lib]\npath = '{ROOT}/tests/random_programs/support/lib.rs'\n\
         [dependencies]\nrlx-ad = {{ path = '{}', features = ['rayon'] }}\nrayon = '*'\n\
         num-dual = {{ version = '*', default-features = false }}\n\
         [profile.dev]\ndebug = false\nincremental = false\npanic = 'abort'\n\
         [profile.dev.build-override]\ndebug-assertions = true\noverflow-checks = true\n",
        settings.checkout.display()
    );
    write_if_changed(folder.join("Cargo.toml"), &manifest);
    if !folder.join("Cargo.lock").exists() {
        fs::copy(Path::new(ROOT).join("Cargo.lock"), folder.join("Cargo.lock")).unwrap();
    }

    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(&folder).args(["build", "--offline", "--quiet", "--target-dir=target"]);
    cargo.arg("--message-format=json-render-diagnostics");
    let mut profile = vec!["package.support.opt-level=1", "package.rlx-ad-runtime.opt-level=1"];
    let mut arguments = vec!["--edition=2024".to_owned(), "-Cpanic=abort".into(), "-Ccodegen-units=1".into()];
    arguments.push("--cap-lints=allow".into());
    if settings.is_long() {
        profile.push("build-override.opt-level=2");
    }
    if build == Build::Optimised {
        profile
            .extend(["package.rlx-ad-runtime.debug-assertions=false", "package.rlx-ad-runtime.overflow-checks=false"]);
        arguments.push("-Copt-level=3".into());
    } else if !settings.sanitizes {
        // Forced inlining is half the cost of a debug build, and cannot change a result.
        arguments.push("-Cno-prepopulate-passes".into());
    }
    if build == Build::AlwaysEarly {
        // Cargo keeps two builds apart by their profiles, but not by their variables.
        profile.push("package.rlx-ad-runtime.codegen-units=15");
        cargo.env("RLX_AD_ALWAYS_EARLY", "1");
    }
    let mut target = folder.join("target");
    if settings.sanitizes {
        let (host, flag) = (host(), "-Zsanitizer=address");
        cargo.arg(format!("--target={host}"));
        cargo.envs([("RUSTC_BOOTSTRAP", "1"), ("RUSTFLAGS", flag), ("RLX_AD_SEPARATE_BLOCKS", "1")]);
        arguments.extend([flag.into(), format!("-Ldependency={}", target.join("debug/deps").display())]);
        target.push(host);
    }
    cargo.args(profile.iter().map(|setting| format!("--config=profile.dev.{setting}")));
    let output = cargo.output().unwrap();
    assert!(output.status.success(), "the libraries do not build:\n{}", String::from_utf8_lossy(&output.stderr));

    let report = String::from_utf8_lossy(&output.stdout);
    for name in ["rlx_ad", "support"] {
        let is_metadata = |word: &&str| word.contains(&format!("lib{name}-")) && word.ends_with(".rmeta");
        let metadata = report.split('"').find(is_metadata).expect("Cargo lists what it builds");
        arguments.push(format!("--extern={name}={}", Path::new(metadata).with_extension("rlib").display()));
    }
    arguments.push(format!("-Ldependency={}", target.join("debug/deps").display()));
    arguments
}
