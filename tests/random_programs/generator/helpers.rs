//! Functions and methods with random signatures, for `f` to call.

use super::line;
use super::scope::{Access, Scope, Variable};
use super::template::Filler;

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

/// A function's text, and the template of a statement that calls it.
pub fn helper(filler: &mut Filler, name: &str) -> (String, String) {
    let (random, tags) = (&mut filler.random, filler.tags);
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

    let function = format!("pub fn {name}({}) -> {ty} {{\n{body}    ({result})\n}}\n", declared.join(", "));
    let definition = match receiver {
        Some((ty, ..)) => format!("#[differentiate]\nimpl {ty} {{\n{function}}}\n"),
        None => format!("#[differentiate]\n{function}"),
    };
    if filler.tags > tags {
        call.insert_str(0, "$loud");
    }
    (0..4).for_each(|_| filler.grammar.add(kind, call.clone()));
    (definition, format!("let @v = {call};$+v:{kind} ‹a¦+=¦$%real›;"))
}

/// The variable that a parameter's declaration makes.
pub fn variable(declaration: &str) -> Variable {
    let (name, ty) = declaration.split_once(": ").expect("a parameter has a type");
    let bare = ty.trim_start_matches('&').trim_start_matches("mut ");
    let (_, kind) = TYPES.iter().find(|(known, _)| *known == bare).expect("a parameter's type is listed");
    Variable {
        name: name.trim_start_matches("mut ").to_owned(),
        kind: (*kind).to_owned(),
        access: if declaration.contains("mut ") { Access::Write } else { Access::Read },
        is_reference: ty.starts_with('&'),
    }
}
