//! Writes a well-typed program for each seed: a few helpers, and the function `f` that is differentiated.

mod grammar;
mod random;
mod scope;
mod template;
mod text;

pub use grammar::Grammar;
use scope::{Scope, Variable};
use template::Filler;
pub use text::Text;

/// The types that every program may use.
pub fn prelude() -> Text {
    Text(include_str!("../grammar/prelude.txt").to_owned())
}

/// Each kind of parameter, as (declaration, argument). A declaration names its parameter `@p`.
const PARAMETERS: &[(&str, &str)] = &[
    ("@p: f64", "$real"),
    ("mut @p: f64", "$real"),
    ("@p: f64", "«$literal»"),
    ("@p: &f64", "&$&real"),
    ("@p: &mut f64", "&mut $!real"),
    ("@p: usize", "$int"),
    ("@p: (f64, f64)", "$pair"),
    ("mut @p: [f64; 3]", "$array"),
    ("@p: &mut [f64; 3]", "&mut $!array"),
    ("@p: &[f64]", "&$&slice"),
    ("@p: &[f64]", "&[«$literal», «$literal», «$literal»]"),
    ("@p: &mut [f64]", "&mut $!slice"),
    ("@p: &mut [f64]", "&mut [«$literal», «$literal», «$literal»]"),
    ("mut @p: Vec<f64>", "$vec"),
    ("@p: &mut Vec<f64>", "&mut $!vec"),
    ("@p: Option<f64>", "$option"),
    ("@p: Point", "$point"),
    ("@p: &mut Point", "&mut $!point"),
    ("@p: &Shape", "&$&shape"),
    ("@p: &Body", "&$&body"),
    ("@p: &mut Body", "&mut $!body"),
    ("mut @p: Body", "$body"),
];

/// The same for receivers, with the type first.
const RECEIVERS: &[(&str, &str, &str)] = &[
    ("Point", "self", "$point"),
    ("Point", "&self", "$&point"),
    ("Point", "&mut self", "$!point"),
    ("Body", "&self", "$&body"),
    ("Body", "&mut self", "$!body"),
    ("Shape", "&self", "$&shape"),
];

/// Types with their kinds in the grammar. A function may return any but the last two.
const TYPES: &[(&str, &str)] = &[
    ("f64", "real"),
    ("(f64, f64)", "pair"),
    ("[f64; 3]", "array"),
    ("Vec<f64>", "vec"),
    ("Option<f64>", "option"),
    ("Result<f64, usize>", "result"),
    ("Point", "point"),
    ("Body", "body"),
    ("Shape", "shape"),
    ("usize", "int"),
    ("[f64]", "slice"),
];

pub fn program(seed: u64, grammar: &Grammar) -> Text {
    let mut filler = Filler::new(seed, grammar.clone());
    let (mut out, mut calls) = (String::new(), Vec::new());
    let helpers = if filler.random.percent(35) { 1 + filler.random.below(6) / 5 } else { 0 };
    for number in 0..helpers {
        // Methods of the shared types need names that no other program in the batch has.
        let (definition, call) = helper(&mut filler, &format!("helper_{seed}_{number}"));
        out += &definition;
        calls.push(call);
    }
    let parameters = ["mut a: f64", "b: f64", "x: &[f64]"];
    filler.scope = Scope { variables: parameters.map(variable).to_vec(), exits: vec!["return $real".to_owned()] };
    filler.fuel = 1;
    let mut body = String::new();
    if calls.is_empty() {
        // Left to chance, a template that needs a rare kind of variable would hardly ever be used.
        let kind = ["assignment", "branch", "repetition", "borrow", "container", "choice", "access", "option"];
        let kind = kind[filler.random.below(kind.len())];
        let template = filler.random.pick(grammar.templates(kind)).expect("the grammar has this kind");
        let focus = match kind {
            "choice" | "access" => format!("let mut @v = {template};$+v:~real"),
            "option" => format!("let mut @v = {template};$+v:~option"),
            _ => template.clone(),
        };
        let needed = declarations(template);
        body += &line(&mut filler, if needed.is_empty() { "$declaration" } else { &needed });
        filler.fuel = 4;
        body += &line(&mut filler, &focus);
    }
    for call in &calls {
        body += &line(&mut filler, &declarations(call));
        let repeated = filler.random.percent(30).then(|| format!("for @i in 0..2usize {{$+i:int {call} }}"));
        body += &line(&mut filler, repeated.as_ref().unwrap_or(call));
    }
    filler.fuel += 2;
    body += &line(&mut filler, "$statement");
    let result = digest(&mut filler);
    Text(format!("{out}#[differentiate]\npub fn f({}) -> f64 {{\n{body}    {result}\n}}\n", parameters.join(", ")))
}

/// A function's text, and the template of a statement that calls it.
fn helper(filler: &mut Filler, name: &str) -> (String, String) {
    let random = &mut filler.random;
    let receiver = random.percent(30).then(|| RECEIVERS[random.below(RECEIVERS.len())]);
    let chosen = [PARAMETERS[random.below(2)], PARAMETERS[random.below(PARAMETERS.len())]];
    let extra = random.percent(40).then(|| PARAMETERS[random.below(PARAMETERS.len())]);
    let (ty, kind) = TYPES[if random.percent(30) { 0 } else { random.below(TYPES.len() - 2) }];
    let is_recursive = receiver.is_none() && random.percent(20);

    let (mut declared, mut arguments) = (Vec::new(), Vec::new());
    for (position, (declaration, argument)) in chosen.into_iter().chain(extra).enumerate() {
        declared.push(declaration.replace("@p", &format!("p_{position}")));
        arguments.push(argument);
    }
    let mut variables: Vec<_> = declared.iter().map(|declaration| variable(declaration)).collect();
    let mut call = format!("{name}({})", arguments.join(", "));
    if let Some((ty, form, place)) = receiver {
        variables.push(variable(&format!("self: {}{ty}", form.trim_end_matches("self"))));
        declared.insert(0, form.to_owned());
        call = format!("{place}.{call}");
    }
    filler.scope = Scope { variables, exits: vec![format!("return ${kind}")] };
    filler.fuel = 2;
    let mut body = String::new();
    if is_recursive {
        declared.push("depth: usize".to_owned());
        let deeper = call[..call.len() - 1].to_owned();
        body += &line(filler, &format!("if depth == 0 {{ return ${kind}; }}"));
        body += &line(filler, &format!("let @v = {deeper}, depth - 1);$+v:{kind}"));
        call = format!("{deeper}, 2)");
    }
    body += &line(filler, "$statement");
    filler.fuel += 1;
    let result = filler.code(kind, 2).expect("every kind has a template that needs nothing");

    let function = format!("pub fn {name}({}) -> {ty} {{\n{body}    {result}\n}}\n", declared.join(", "));
    let definition = match receiver {
        Some((ty, ..)) => format!("#[differentiate]\nimpl {ty} {{\n{function}}}\n"),
        None => format!("#[differentiate]\n{function}"),
    };
    (0..4).for_each(|_| filler.grammar.add(kind, call.clone()));
    (definition, format!("let @v = {call};$+v:{kind} ‹a¦+=¦$%real›;"))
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

/// The variable that a parameter's declaration makes.
fn variable(declaration: &str) -> Variable {
    let (name, ty) = declaration.split_once(": ").expect("a parameter has a type");
    let bare = ty.trim_start_matches('&').trim_start_matches("mut ");
    let (_, kind) = TYPES.iter().find(|(known, _)| *known == bare).expect("a parameter's type is listed");
    Variable {
        name: name.trim_start_matches("mut ").to_owned(),
        kind: (*kind).to_owned(),
        access: if declaration.contains("mut ") { scope::Access::Write } else { scope::Access::Read },
        is_reference: ty.starts_with('&'),
    }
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
    let terms: Vec<_> = variables.iter().skip(3).filter_map(read).collect();
    terms.iter().fold("a * b".to_owned(), |sum, term| format!("{sum} + {term}"))
}
