//! What the code at some point may use. Programs pass the borrow checker because borrowed variables lose access.

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Access {
    None,
    Read,
    Write,
}

#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub kind: String,
    pub access: Access,
    pub is_reference: bool,
}

#[derive(Clone, Default)]
pub struct Scope {
    pub variables: Vec<Variable>,
    /// Templates of the `break`, `continue` and `return` expressions that are legal here.
    pub exits: Vec<String>,
}

/// The parts of each kind of value, as (whole, suffix, part). Every sequence has at least three items.
const PARTS: &[(&str, &str, &str)] = &[
    ("pair", ".0", "real"),
    ("pair", ".1", "real"),
    ("array", "", "slice"),
    ("vec", "", "slice"),
    ("vec", "[..3]", "slice"),
    ("slice", "[$index]", "real"),
    ("data", "[$index]", "real"),
    ("point", ".x", "real"),
    ("point", ".y", "real"),
    ("body", ".at", "point"),
    ("body", ".trail", "vec"),
    ("body", ".mass", "real"),
    ("body", ".charge", "option"),
    ("body", ".steps", "int"),
    ("grid", "[$index]", "vec"),
    ("matrix", "[$index]", "array"),
    ("points", "[$index]", "point"),
    ("nested", ".0", "pair"),
    ("nested", ".1", "int"),
    ("nested", ".2", "array"),
];

/// The suffixes that lead from a `whole` to each of its parts of the kind `wanted`.
pub fn paths(whole: &str, wanted: &str) -> Vec<String> {
    if whole == wanted {
        return vec![String::new()];
    }
    let parts = PARTS.iter().filter(|(from, ..)| *from == whole);
    parts.flat_map(|(_, step, part)| paths(part, wanted).into_iter().map(move |rest| format!("{step}{rest}"))).collect()
}

impl Scope {
    pub fn limit(&mut self, variable: usize, access: Access) {
        if let Some(variable) = self.variables.get_mut(variable).filter(|variable| variable.access > access) {
            variable.access = access;
        }
    }

    /// The scope of code that changes nothing outside itself and does not jump out.
    pub fn pure(&self) -> Scope {
        let mut scope = Scope { variables: self.variables.clone(), exits: Vec::new() };
        (0..scope.variables.len()).for_each(|variable| scope.limit(variable, Access::Read));
        scope
    }
}
