//! Code that the IR does not take apart. It is read once, for the variables that it names and for what it may do.

use std::rc::Rc;

use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};

use super::{Effect, Expr, Ty, Var, Vars};
use crate::names::{is_conventionally_shared, is_integer_method, real_operands};
use crate::tokens::is_punct;

#[derive(Clone)]
pub(crate) struct Opaque {
    pub(crate) code: TokenStream,
    /// Each variable that `code` names, and the one that stands in its place by now.
    pub(crate) operands: Vec<(Var, Var)>,
    /// What its calls may do, if all its variables are of std's types.
    calls: Effect,
    /// Whether it is a `let` statement.
    pub(crate) binds: bool,
    /// Whether it has an assignment.
    pub(crate) assigns: bool,
    /// Whether it may have a closure, whose type would be another in a copy.
    pub(crate) has_closure: bool,
    /// Whether rustc only checks it.
    pub(crate) never_runs: bool,
    /// What it computes, should its variables and their fields be numbers.
    pub(crate) arithmetic: Option<Rc<Expr>>,
    is_constant: bool,
}

impl Opaque {
    pub(crate) fn new(code: TokenStream, vars: &Vars) -> Self {
        let (operands, calls) = (Vec::new(), Effect::Computes);
        let binds = matches!(code.clone().into_iter().next(), Some(TokenTree::Ident(word)) if word == "let");
        let (assigns, has_closure, never_runs, arithmetic, is_constant) = Default::default();
        let mut opaque =
            Self { code, operands, calls, binds, assigns, has_closure, never_runs, arithmetic, is_constant };
        opaque.scan(opaque.code.clone(), vars, binds);
        opaque
    }

    /// The name of a constant, which means the same throughout the function.
    pub(crate) fn constant(path: TokenStream, vars: &Vars) -> Self {
        Self { is_constant: true, ..Self::new(path, vars) }
    }

    /// Code that rustc checks and that never runs.
    pub(crate) fn unreachable(code: TokenStream, vars: &Vars) -> Self {
        Self { calls: Effect::Computes, assigns: false, never_runs: true, ..Self::new(code, vars) }
    }

    pub(crate) fn is_constant(&self) -> bool {
        self.is_constant
    }

    pub(crate) fn reads(&self) -> impl Iterator<Item = &Var> {
        self.operands.iter().map(|(_, var)| var)
    }

    pub(crate) fn rename(&mut self, rename: &dyn Fn(&mut Var)) {
        self.operands.iter_mut().for_each(|(_, var)| rename(var));
        self.arithmetic = None;
    }

    pub(crate) fn effect(&self) -> Effect {
        let are_known = self.reads().all(|var| var.ty.borrow().is_known());
        self.calls.max(if are_known { Effect::Computes } else { Effect::Unlikely })
    }

    /// If `code` `binds`, its first `=` is no assignment.
    fn scan(&mut self, code: TokenStream, vars: &Vars, mut binds: bool) {
        let tokens: Vec<TokenTree> = code.into_iter().collect();
        for (position, token) in tokens.iter().enumerate() {
            let before = &tokens[..position];
            match token {
                TokenTree::Ident(word) => {
                    let word = word.to_string();
                    if let Some(var) = vars.named(&word) {
                        self.operands.push((var.clone(), var.clone()));
                    } else if matches!(&*word, "loop" | "while" | "for" | "match" | "unsafe" | "async") {
                        self.calls = Effect::Any;
                    }
                }
                TokenTree::Punct(mark) if mark.as_char() == '|' => self.has_closure = true,
                TokenTree::Punct(mark)
                    if mark.as_char() == '=' && !is_in_comparison(mark, before, &tokens[position + 1..]) =>
                {
                    self.assigns |= !std::mem::take(&mut binds);
                }
                TokenTree::Group(group) => {
                    if !is_method_of_integer(before, vars) {
                        self.calls = self.calls.max(effect_of_call(before, group.delimiter()));
                    }
                    self.scan(group.stream(), vars, false);
                }
                _ => {}
            }
        }
    }
}

/// Whether an `=` between these tokens belongs to `==`, `!=`, `<=`, `>=`, `=>` or `..=`.
fn is_in_comparison(mark: &proc_macro2::Punct, before: &[TokenTree], after: &[TokenTree]) -> bool {
    let joined = |back: usize| match before.len().checked_sub(back).map(|at| &before[at]) {
        Some(TokenTree::Punct(it)) if it.spacing() == Spacing::Joint => it.as_char(),
        _ => ' ',
    };
    let is_shift = matches!((joined(2), joined(1)), ('<', '<') | ('>', '>'));
    mark.spacing() == Spacing::Joint && (is_punct(after.first(), '=') || is_punct(after.first(), '>'))
        || "=!<>.".contains(joined(1)) && !is_shift
}

/// Whether a method that follows `path` is called on something of the runtime's.
fn is_generated(path: &[TokenTree]) -> bool {
    matches!(path.first(), Some(TokenTree::Ident(first)) if first == "__rt")
}

/// Whether the tokens `before` a group call one of std's methods on a variable that is an integer.
fn is_method_of_integer(before: &[TokenTree], vars: &Vars) -> bool {
    let [.., TokenTree::Ident(receiver), dot, TokenTree::Ident(name)] = before else { return false };
    let is_integer = vars.named(&receiver.to_string()).is_some_and(|var| var.ty() == Ty::Discrete);
    is_integer && is_punct(Some(dot), '.') && is_integer_method(&name.to_string())
}

/// What a group may do, given the tokens `before` it: it may be the arguments of a call, or the fields of a literal.
fn effect_of_call(before: &[TokenTree], delimiter: Delimiter) -> Effect {
    let (path, name) = match (before, delimiter) {
        ([.., TokenTree::Ident(name), bang], _) if is_punct(Some(bang), '!') => {
            return if name == "if" || name == "vec" { Effect::Computes } else { Effect::Any };
        }
        ([path @ .., TokenTree::Ident(name)], Delimiter::Parenthesis | Delimiter::Brace) => (path, name.to_string()),
        ([.., TokenTree::Group(_)], Delimiter::Parenthesis) => return Effect::Any,
        // It may follow a turbofish.
        (_, Delimiter::Parenthesis) if is_punct(before.last(), '>') => return Effect::Any,
        _ => return Effect::Computes,
    };
    let root = path.rchunks(3).map_while(|segment| match segment {
        [TokenTree::Ident(word), colon, _] if is_punct(Some(colon), ':') => Some(word),
        _ => None,
    });
    let is_ours = root.last().is_some_and(|root| root == "__rt" || root == "core");
    match &*name {
        _ if delimiter == Delimiter::Brace => {
            let is_type = name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase);
            if is_type { Effect::Any } else { Effect::Computes }
        }
        "if" | "in" | "let" | "mut" => Effect::Computes,
        _ if !is_punct(path.last(), '.') => {
            if is_ours && name != "next" {
                Effect::Computes
            } else {
                Effect::Any
            }
        }
        "len" | "iter" | "sequence" | "shares_state" => Effect::Computes,
        "strip" | "sizing" if is_generated(path) => Effect::Computes,
        _ if real_operands(&name).is_some() => Effect::Computes,
        _ if name == "into_iter" || is_conventionally_shared(&name) => Effect::Unlikely,
        _ => Effect::Any,
    }
}
