//! Writes the programs that `programs.rs` and `sums.rs` check, with the generator of `random_programs` and grammars of
//! their own.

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

/// Statements on `a`, `b` and `w` that may leave by `exit`, and a result.
fn body(seed: u64, grammar: &Grammar, exit: &str) -> (String, String) {
    let mut filler = Filler::new(seed, grammar.clone());
    let variables = [("w", "slice", Access::Read), ("b", "real", Access::Read), ("a", "real", Access::Write)];
    let variables = variables.map(|(name, kind, access)| Variable {
        name: name.to_owned(),
        kind: kind.to_owned(),
        access,
        is_reference: kind == "slice",
    });
    filler.scope = Scope { variables: variables.to_vec(), exits: vec![exit.to_owned()] };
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
    (body, terms.fold("a * b".to_owned(), |sum, term| sum + " + " + &term))
}

fn kernel(seed: u64, grammar: &Grammar) -> String {
    let ((body, result), simd) = (body(seed, grammar, "return $real"), ["", "simd"][seed as usize % 2]);
    format!("program!(seed_{seed} [{simd}] |a, b, w| {{\n    let mut a = a;\n{body}    {result}\n}});\n\n")
}

/// The ways to add up `TERM` for each `ITEM` of `ITEMS`.
const SPELLINGS: [&str; 8] = [
    "let mut total = 0.0; for ITEM in ITEMS { total += TERM; } total",
    "ITEMS.fold(0.0, |total, ITEM| total - TERM + b)",
    "ITEMS.map(move |ITEM| (TERM, k)).filter(|pair| pair.1 != 4).map(|(value, _)| value.sin()).sum()",
    "ITEMS.filter(|(item, _)| item.2 != 3).map(|ITEM| TERM).sum()",
    "let mut total = 0.0; ITEMS.for_each(|ITEM| total += TERM); total",
    "let (mut total, mut count) = (0.0, 0); for ITEM in ITEMS { count += k; total += TERM; } assert!(count < 11 * items.len()); total",
    "let of = |x: f64, b: f64, k: usize, p: Point| TERM; ITEMS.map(|ITEM| of(x, b, k, p)).sum()",
    "let terms = items[0..].iter().zip(&points[..items.len()]).map(|ITEM| TERM); terms.map(f64::tanh).sum()",
];

/// Its term is written in the loop, or is a function.
fn sum(seed: u64, grammar: &Grammar) -> String {
    let code = if seed.is_multiple_of(2) {
        let (body, result) = body(seed, grammar, "continue 'items");
        let header = "let mut total = 0.0; 'items: for ITEM in ITEMS";
        format!("{{ {header} {{\n    let mut a = scale * x;\n{body}    total += {result};\n}} total }}")
    } else {
        let (body, result) = body(seed, grammar, "return $real");
        let signature = "fn term(mut a: f64, b: f64, k: usize, w: &[f64], m: &Model, p: Point) -> f64";
        let spelling = SPELLINGS[seed as usize / 2 % SPELLINGS.len()].replace("TERM", "term(scale * x, b, k, w, m, p)");
        format!("{{ {spelling} }} {signature} {{\n{body}    {result}\n}}")
    };
    let code = code.replace("ITEMS", "items.iter().zip(points)").replace("ITEM", "(&(x, b, k), &p)");
    format!("sum!(seed_{seed} |scale, w, m, items, points| {code});\n\n")
}

fn write(file: &str, count: u64, grammar: &'static str, program: fn(u64, &Grammar) -> String) {
    let (first, grammar) = (setting("RLX_FIRST_SEED", 0), Grammar::of(&[grammar]));
    let programs: String = (first..first + count).map(|seed| program(seed, &grammar)).collect();
    std::fs::write(std::env::var("OUT_DIR").unwrap() + "/" + file, programs).unwrap();
}

fn main() {
    write("programs.rs", setting("RLX_KERNELS", 10), include_str!("grammar.txt"), kernel);
    write("sums.rs", setting("RLX_SUMS", 10), include_str!("sums.txt"), sum);
}
