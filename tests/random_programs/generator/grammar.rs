//! Reads `grammar/*.txt`: under each `## kind` heading, one template on each line. `template.rs` explains the holes.

use std::collections::HashMap;

const FILES: [&str; 14] = [
    include_str!("../grammar/bounds.txt"),
    include_str!("../grammar/closures.txt"),
    include_str!("../grammar/data.txt"),
    include_str!("../grammar/drops.txt"),
    include_str!("../grammar/effects.txt"),
    include_str!("../grammar/iterators.txt"),
    include_str!("../grammar/loops.txt"),
    include_str!("../grammar/namesakes.txt"),
    include_str!("../grammar/numerics.txt"),
    include_str!("../grammar/programs.txt"),
    include_str!("../grammar/scalars.txt"),
    include_str!("../grammar/statements.txt"),
    include_str!("../grammar/storing.txt"),
    include_str!("../grammar/threads.txt"),
];

#[derive(Clone)]
pub struct Grammar(HashMap<String, Vec<String>>);

impl Grammar {
    pub fn read() -> Self {
        Self::of(&FILES)
    }

    pub fn of(files: &[&str]) -> Self {
        let (mut grammar, mut kind) = (Grammar(HashMap::new()), "");
        for line in files.iter().flat_map(|file| file.lines()) {
            if let Some(heading) = line.strip_prefix("## ") {
                kind = heading;
            } else if !line.is_empty() && !line.starts_with("//") {
                grammar.add(kind, line.to_owned());
            }
        }
        grammar
    }

    pub fn add(&mut self, kind: &str, template: String) {
        self.0.entry(kind.to_owned()).or_default().push(template);
    }

    pub fn templates(&self, kind: &str) -> &[String] {
        self.0.get(kind).map_or(&[], Vec::as_slice)
    }
}
