//! Writes a well-typed program for each seed: the function `f` that is differentiated, and the items that it needs.

mod grammar;
mod helpers;
mod random;
mod scope;
mod template;
mod text;

pub use grammar::Grammar;
use helpers::{helper, variable};
use scope::{Scope, Variable};
use template::Filler;
pub use text::Text;

/// Later variables are used more often, so the constant comes first.
const VARIABLES: [&str; 4] = ["w: &[f64]", "mut a: f64", "b: f64", "x: &[f64]"];

/// The shared items that `code` needs.
pub fn prelude(code: &str) -> Text {
    let mut needed = String::new();
    // An item uses only those above it.
    for section in include_str!("../grammar/prelude.txt").split("\n## ").skip(1).collect::<Vec<_>>().into_iter().rev() {
        let (word, items) = section.split_once('\n').expect("a heading has items");
        if code.contains(word) || needed.contains(word) {
            needed.insert_str(0, items);
        }
    }
    Text(needed)
}

/// The program of `seed`, and its theme.
pub fn program(seed: u64, grammar: &Grammar) -> (Text, String) {
    let mut filler = Filler::new(seed, grammar.clone());
    let (theme, (items, mut body)) = match filler.random.below(100) {
        0..5 => ("helper".to_owned(), with_helpers(&mut filler, seed)),
        chance => {
            let is_statement = chance < 25;
            let theme = any(&mut filler, if is_statement { "statement theme" } else { "real theme" });
            (theme.clone(), with_focus(&mut filler, &theme, is_statement))
        }
    };
    if filler.random.percent(6) {
        filler.fuel = 2;
        body += &line(&mut filler, "$statement");
    }
    let (result, signature) = (digest(&mut filler), "pub fn f(mut a: f64, b: f64, x: &[f64], w: &[f64]) -> f64");
    (Text(format!("{items}#[differentiate]\n{signature} {{\n    begin();\n{body}    {result}\n}}\n")), theme)
}

fn any(filler: &mut Filler, kind: &str) -> String {
    filler.random.pick(filler.grammar.templates(kind)).expect("the grammar has this kind").clone()
}

fn enter_function(filler: &mut Filler) {
    filler.scope = Scope { variables: VARIABLES.map(variable).to_vec(), exits: vec!["return $real".to_owned()] };
    // An adapted iterator over constants has no known length, so `w` cannot stand for any slice.
    filler.scope.variables[0].kind = "data".to_owned();
    filler.fuel = filler.random.below(2);
}

/// The items and the statements of a program that calls helpers.
fn with_helpers(filler: &mut Filler, seed: u64) -> (String, String) {
    // Methods of the shared types need names that no other program in the batch has.
    let count = 1 + filler.random.below(8) / 7;
    let (items, calls): (String, Vec<_>) = (0..count).map(|at| helper(filler, &format!("helper_{seed}_{at}"))).unzip();
    enter_function(filler);
    let mut body = String::new();
    for call in &calls {
        body += &line(filler, &declarations(call));
        let repeated = filler.random.percent(30).then(|| format!("for @i in 0..2usize {{$+i:int {call} }}"));
        body += &line(filler, repeated.as_ref().unwrap_or(call));
    }
    (items, body)
}

/// Likewise around one template. Left to chance, one that needs a rare kind of variable would hardly ever be used.
fn with_focus(filler: &mut Filler, theme: &str, is_statement: bool) -> (String, String) {
    let mut template = any(filler, theme);
    for placeholder in ["METHOD", "FUNCTION", "MODULE"] {
        template = template.replace(placeholder, &any(filler, placeholder));
    }
    let (focus, items) = template.split_once(" where ").unwrap_or((&template, ""));
    let items = line(filler, items).trim_start().to_owned();
    enter_function(filler);
    let needed = declarations(focus);
    let mut body = line(filler, if needed.is_empty() && is_statement { "$declaration" } else { &needed });
    // The compiler's time grows with a program, so most are small.
    filler.fuel = [0, 0, 0, 0, 1, 1, 1, 2][filler.random.below(8)] + usize::from(is_statement);
    filler.grammar.add("focus", focus.to_owned());
    let setting = if is_statement { focus.to_owned() } else { any(filler, "setting") };
    body += &line(filler, &setting);
    (items, body)
}

/// A template that declares a variable for each place that `template` needs and that `f` lacks at its start.
fn declarations(template: &str) -> String {
    let (mut out, mut reals) = (String::new(), 0);
    for (letter, hole) in ('a'..).zip(template.split('$').filter(|hole| hole.starts_with(['!', '=', '&', '^']))) {
        let kind = hole[1..].split(|next: char| !next.is_ascii_lowercase()).next().unwrap_or_default();
        reals += usize::from(kind == "real");
        let kind = match kind {
            "real" if reals == 1 => continue,
            "slice" if hole.starts_with('&') => continue,
            "slice" => ["vec", "array"][template.len() % 2],
            other => other,
        };
        out += &format!("let mut @{letter} = ${kind};$+{letter}:~{kind} ");
    }
    out
}

fn line(filler: &mut Filler, template: &str) -> String {
    let line = (0..10).find_map(|_| filler.fill(template, 3)).filter(|line| !line.is_empty());
    line.map(|line| format!("    {line}\n")).unwrap_or_default()
}

/// An expression that reads every variable, so that no statement before it is dead.
fn digest(filler: &mut Filler) -> String {
    let variables = std::mem::take(&mut filler.scope.variables);
    filler.fuel = 0;
    let read = |variable: &Variable| {
        filler.scope.variables = vec![variable.clone()];
        filler.code(&format!("digest {}", variable.kind), 0)
    };
    let terms: Vec<_> = variables.iter().skip(VARIABLES.len()).filter_map(read).collect();
    terms.iter().fold("a * b".to_owned(), |sum, term| format!("{sum} + {term}"))
}
