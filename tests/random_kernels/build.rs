//! Writes the programs that `programs.rs` checks, with the generator of `random_programs` and a grammar of its own.

#![allow(dead_code)]

#[path = "../random_programs/generator/grammar.rs"]
mod grammar;
#[path = "../random_programs/generator/random.rs"]
mod random;
#[path = "../random_programs/generator/scope.rs"]
mod scope;
#[path = "../random_programs/generator/template.rs"]
mod template;

use grammar::Grammar;
use scope::{Access, Scope, Variable};
use template::Filler;

fn setting(name: &str, default: u64) -> u64 {
    println!("cargo::rerun-if-env-changed={name}");
    std::env::var(name).map_or(default, |text| text.parse().unwrap_or_else(|_| panic!("{name} must be a number")))
}

fn program(seed: u64, grammar: &Grammar) -> String {
    let mut filler = Filler::new(seed, grammar.clone());
    let variables = [("w", "slice", Access::Read), ("b", "real", Access::Read), ("a", "real", Access::Write)];
    let variables = variables.map(|(name, kind, access)| Variable {
        name: name.to_owned(),
        kind: kind.to_owned(),
        access,
        is_reference: kind == "slice",
    });
    filler.scope = Scope { variables: variables.to_vec(), exits: vec!["return $real".to_owned()] };
    let mut body = String::new();
    for (template, fuel) in [("$declaration", 2), ("$repetition", 7), ("$statement", 4)] {
        filler.fuel = fuel;
        body += &format!("    {}\n", (0..10).find_map(|_| filler.fill(template, 4)).unwrap_or_default());
    }
    // The result reads every variable, so that no statement is dead.
    let terms = filler
        .scope
        .variables
        .iter()
        .skip(3)
        .map(|variable| grammar.templates(&format!("digest {}", variable.kind))[0].replace('_', &variable.name));
    let (result, simd) =
        (terms.fold("a * b".to_owned(), |sum, term| sum + " + " + &term), ["", "simd"][seed as usize % 2]);
    format!("program!(seed_{seed} [{simd}] |a, b, w| {{\n    let mut a = a;\n{body}    {result}\n}});\n\n")
}

fn main() {
    let (first, grammar) = (setting("RLX_FIRST_SEED", 0), Grammar::of(&[include_str!("grammar.txt")]));
    let programs: String = (first..first + setting("RLX_KERNELS", 10)).map(|seed| program(seed, &grammar)).collect();
    std::fs::write(std::env::var("OUT_DIR").unwrap() + "/programs.rs", programs).unwrap();
}
