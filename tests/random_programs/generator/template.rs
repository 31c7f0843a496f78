//! Fills the holes of a template.
//!
//! | Hole | Becomes |
//! | --- | --- |
//! | `$real` | code of that kind |
//! | `$%real` | the same, but it changes no outer variable and does not jump out |
//! | `$?real` | like `$%`, for a closure or iterator: what it reads stays borrowed to the end of the template |
//! | `$&vec`, `$!vec` | a place that is borrowed, or mutably borrowed, to the end of the template |
//! | `$=vec`, `$^vec` | a place to assign; a variable to shadow |
//! | `$1` | the first place again |
//! | `$tag` | a fresh number, for an effect to log |
//! | `$quiet` | nothing, and no code in the rest of the template has an effect |
//! | `$loud` | nothing, but the template has an effect |
//! | `@a` | a fresh name, the same throughout the template |
//!
//! These write nothing, and hold until the enclosing bracket closes:
//!
//! | Directive | Effect |
//! | --- | --- |
//! | `$+a:real` | `@a` is in scope; `:~real` if it is `mut`, `:&real` or `:!real` if it is a `&` or `&mut` |
//! | `$loop` | the code is in a loop labelled `'@l` |
//! | `$label` | the code is in a real-valued block or loop labelled `'@l` |
//! | `$returns:option` | the template is dropped unless the function returns this kind |

use std::collections::HashMap;

use super::grammar::Grammar;
use super::random::Random;
use super::scope::{Access, Scope, Variable, paths};

pub struct Filler {
    pub random: Random,
    pub grammar: Grammar,
    pub scope: Scope,
    /// How many more templates may be used before only the simplest are.
    pub fuel: usize,
    /// How many tags have been used.
    pub tags: usize,
    is_quiet: bool,
    names: usize,
    /// Every variable that has been mentioned, in order.
    mentioned: Vec<usize>,
}

/// The state of one template.
#[derive(Default)]
struct Instance {
    names: HashMap<char, String>,
    places: Vec<Place>,
    /// For each open bracket, the number of variables and the exits outside it.
    brackets: Vec<(usize, Vec<String>)>,
}

#[derive(Clone)]
struct Place {
    variable: usize,
    text: String,
    is_reference: bool,
}

impl Place {
    fn before(&self, rest: &str) -> String {
        let star = if self.is_reference && !rest.starts_with(['.', '[']) { "*" } else { "" };
        format!("{star}{}", self.text)
    }
}

impl Filler {
    pub fn new(seed: u64, grammar: Grammar) -> Self {
        Filler {
            random: Random(seed),
            grammar,
            scope: Scope::default(),
            fuel: 0,
            tags: 0,
            is_quiet: false,
            names: 0,
            mentioned: Vec::new(),
        }
    }

    /// Code of some `kind`, from templates nested at most `depth` deep.
    pub fn code(&mut self, kind: &str, depth: usize) -> Option<String> {
        match kind {
            "literal" => return Some(format!("{:?}", (self.random.below(190) + 11) as f64 / 100.0)),
            "tag" | "loud" if self.is_quiet => return None,
            "tag" => {
                self.tags += 1;
                return Some(self.tags.to_string());
            }
            "quiet" | "loud" => {
                self.is_quiet = kind == "quiet";
                return Some(String::new());
            }
            "exit" => {
                let exit = self.random.pick(&self.scope.exits)?.clone();
                let outer = std::mem::take(&mut self.scope.exits);
                let code = self.fill(&exit, depth.min(1));
                self.scope.exits = outer;
                return code;
            }
            _ => {}
        }
        let simple = format!("simple {kind}");
        let has_simple = !self.grammar.templates(&simple).is_empty();
        if has_simple && depth > 0 && self.fuel > 0 && (kind == "statement" || self.random.percent(75)) {
            self.fuel -= 1;
            if let Some(code) = self.any_template(kind, depth - 1) {
                return Some(code);
            }
        }
        if self.random.percent(90)
            && let Some(place) = self.place(kind, Access::Read)
        {
            return Some(match kind {
                "vec" | "body" | "grid" | "points" | "boxed" => format!("{}.clone()", place.text),
                _ => place.before(""),
            });
        }
        if has_simple { self.any_template(&simple, 0) } else { self.any_template(kind, depth) }
    }

    /// A template fails if it needs a place or an exit that is not there, so several are tried.
    fn any_template(&mut self, kind: &str, depth: usize) -> Option<String> {
        (0..20).find_map(|_| {
            let template = self.random.pick(self.grammar.templates(kind))?.clone();
            self.fill(&template, depth)
        })
    }

    /// Fills `template`. Variables that it declares outside any bracket stay in scope.
    pub fn fill(&mut self, template: &str, depth: usize) -> Option<String> {
        let (outer, fuel, is_quiet) = (self.scope.clone(), self.fuel, self.is_quiet);
        let code = self.scan(template, depth);
        self.is_quiet = is_quiet;
        let declared = self.scope.variables.split_off(outer.variables.len());
        self.scope = outer;
        match code {
            Some(_) => self.scope.variables.extend(declared),
            None => self.fuel = fuel,
        }
        code
    }

    fn scan(&mut self, mut rest: &str, depth: usize) -> Option<String> {
        let (mut out, mut instance) = (String::new(), Instance::default());
        while let Some(next) = take_char(&mut rest) {
            match next {
                '$' => out += &self.hole(&mut rest, &out, &mut instance, depth)?,
                '@' if !rest.starts_with(' ') => out += &self.name(take_char(&mut rest)?, &mut instance),
                _ => out.push(next),
            }
            if "([{".contains(next) {
                instance.brackets.push((self.scope.variables.len(), self.scope.exits.clone()));
            } else if ")]}".contains(next) {
                let (variables, exits) = instance.brackets.pop().expect("a template's brackets are balanced");
                self.scope.variables.truncate(variables);
                self.scope.exits = exits;
            }
        }
        Some(out)
    }

    fn name(&mut self, letter: char, instance: &mut Instance) -> String {
        let fresh = || {
            self.names += 1;
            format!("{letter}{}", self.names)
        };
        instance.names.entry(letter).or_insert_with(fresh).clone()
    }

    fn hole(&mut self, rest: &mut &str, before: &str, instance: &mut Instance, depth: usize) -> Option<String> {
        let sigil = if rest.starts_with(char::is_alphabetic) { ' ' } else { take_char(rest)? };
        if let Some(number) = sigil.to_digit(10) {
            return Some(instance.places[number as usize - 1].before(rest));
        }
        let word = take_word(rest);
        let code = match (sigil, word) {
            ('+', _) => {
                take_char(rest);
                let form = if rest.starts_with(char::is_alphabetic) { ' ' } else { take_char(rest)? };
                let (name, kind) = (self.name(word.chars().next()?, instance), take_word(rest).to_owned());
                let access = if "~!".contains(form) { Access::Write } else { Access::Read };
                self.scope.variables.push(Variable { name, kind, access, is_reference: "&!".contains(form) });
                String::new()
            }
            ('&' | '!' | '=' | '^', _) => {
                let place = self.place(word, if sigil == '&' { Access::Read } else { Access::Write })?;
                match sigil {
                    '&' => self.scope.limit(place.variable, Access::Read),
                    '!' => self.scope.limit(place.variable, Access::None),
                    '^' if place.is_reference || place.text == "self" || place.text.contains(['.', '[']) => {
                        return None;
                    }
                    _ => {}
                }
                instance.places.push(place.clone());
                return Some(place.before(rest));
            }
            (' ', "loop" | "label") => {
                let (label, exits) = (self.name('l', instance), &mut self.scope.exits);
                exits.retain(|exit| exit != "break" && exit != "continue");
                match word {
                    "loop" => exits.extend(
                        ["break", "continue"]
                            .into_iter()
                            .flat_map(|jump| [jump.to_owned(), format!("{jump} '{label}")]),
                    ),
                    _ => exits.push(format!("break '{label} $real")),
                }
                String::new()
            }
            (' ', "returns") => {
                take_char(rest);
                self.scope.exits.contains(&format!("return ${}", take_word(rest))).then(String::new)?
            }
            (' ', _) => self.code(word, depth)?,
            _ => self.pure(word, depth, sigil == '?')?,
        };
        let is_expression = !matches!(word, "statement" | "block" | "declaration" | "definition" | "exit");
        Some(if is_expression && needs_parentheses(before, &code, rest) { format!("({code})") } else { code })
    }

    fn pure(&mut self, kind: &str, depth: usize, borrows: bool) -> Option<String> {
        let (inner, start) = (self.scope.pure(), self.mentioned.len());
        let outer = std::mem::replace(&mut self.scope, inner);
        let code = self.code(kind, depth);
        self.scope = outer;
        if borrows {
            self.mentioned[start..].iter().for_each(|&variable| self.scope.limit(variable, Access::Read));
        }
        code
    }

    fn place(&mut self, kind: &str, access: Access) -> Option<Place> {
        let usable = |variable: &Variable| variable.access >= access && !paths(&variable.kind, kind).is_empty();
        let all: Vec<_> = (0..self.scope.variables.len()).filter(|&at| usable(&self.scope.variables[at])).collect();
        // Recent variables are favoured, so that closures use their parameters and loops their items.
        let variable = *self.random.pick(&all)?.max(self.random.pick(&all)?);
        let Variable { name, kind: whole, is_reference, .. } = self.scope.variables[variable].clone();
        let path = self.random.pick(&paths(&whole, kind))?.clone();
        self.mentioned.push(variable);
        // An index must not read the container that it may be about to borrow mutably.
        let access = std::mem::replace(&mut self.scope.variables[variable].access, Access::None);
        let suffix = self.fill(&path, 0);
        self.scope.variables[variable].access = access;
        Some(Place { variable, is_reference: is_reference && path.is_empty(), text: name + &suffix? })
    }
}

fn take_char(rest: &mut &str) -> Option<char> {
    let next = rest.chars().next()?;
    *rest = &rest[next.len_utf8()..];
    Some(next)
}

fn take_word<'a>(rest: &mut &'a str) -> &'a str {
    let word;
    (word, *rest) = rest.split_at(rest.find(|next: char| !next.is_ascii_lowercase()).unwrap_or(rest.len()));
    word
}

/// Parentheses are left out where they can be, since people leave them out.
fn needs_parentheses(before: &str, code: &str, after: &str) -> bool {
    let (before, after) = (before.trim_end(), after.trim_start());
    let opens = before.is_empty() || before.ends_with(['(', '[', '{', ',', ';', '¦']) || before.ends_with(" =");
    let closes = after.is_empty() || after.starts_with([')', ']', '}', ',', ';', '›']);
    let mut depth = 0;
    let is_compound = code.chars().any(|next| {
        depth += i32::from("([".contains(next)) - i32::from(")]".contains(next));
        depth == 0 && " *-!&".contains(next)
    });
    is_compound && !(closes && (opens || before.ends_with("=>") || before.ends_with('|') && !before.ends_with(" ||")))
}
