//! The variables that `main.rs` lists.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;
use std::path::{Path, PathBuf};

pub struct Settings {
    pub debug: Range<u64>,
    pub optimised: Range<u64>,
    pub plain: Range<u64>,
    pub sanitizes: bool,
    themes: Option<String>,
    /// The rlx-ad that is tested.
    pub checkout: PathBuf,
    /// Where all files for that checkout go.
    pub folder: PathBuf,
}

fn number(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|text| text.parse().unwrap_or_else(|_| panic!("{name} must be a number")))
}

impl Settings {
    pub fn read() -> Settings {
        let counts = ["RLX_DEBUG_PROGRAMS", "RLX_OPTIMISED_PROGRAMS", "RLX_PLAIN_PROGRAMS"].map(number);
        let counts = if counts == [None; 3] { [100, 3, 0] } else { counts.map(Option::unwrap_or_default) };
        let mut next = number("RLX_FIRST_SEED").unwrap_or(0);
        let [debug, optimised, plain] = counts.map(|count| {
            next += count;
            next - count..next
        });
        let themes = std::env::var("RLX_THEMES").ok();
        let other = std::env::var_os("RLX_CHECKOUT").map(|path| Path::new(&path).canonicalize().expect("RLX_CHECKOUT"));
        let mut name = "random_programs".to_owned();
        if let Some(other) = &other {
            let mut hasher = DefaultHasher::new();
            other.hash(&mut hasher);
            name += &format!("_{:04x}", hasher.finish() as u16);
        }
        let (checkout, folder) =
            (other.unwrap_or(env!("CARGO_MANIFEST_DIR").into()), Path::new(env!("CARGO_TARGET_TMPDIR")).join(name));
        Settings { debug, optimised, plain, sanitizes: number("RLX_SANITIZE") == Some(1), themes, checkout, folder }
    }

    pub fn wants(&self, theme: &str) -> bool {
        self.themes.as_ref().is_none_or(|themes| themes.split(',').any(|wanted| wanted == theme))
    }

    /// Whether it pays to optimise the macro first.
    pub fn is_long(&self) -> bool {
        number("RLX_OPTIMISED_MACRO").map_or(self.optimised.end - self.debug.start >= 1000, |choice| choice == 1)
    }
}
