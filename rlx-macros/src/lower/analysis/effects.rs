//! Whether lowered statements do anything but compute.

use proc_macro2::{Delimiter, TokenStream, TokenTree};

use super::names;
use crate::ir::{Callee, Op, Stmt};
use crate::tokens::is_punct;

#[derive(Clone, Copy, PartialEq)]
pub(in crate::lower) enum Scrutiny {
    /// Whatever is not known to compute with numbers is an effect.
    Strict,
    /// Operators, and methods with the names of a number's, are taken to compute on any type.
    Lenient,
}

impl Scrutiny {
    /// Whether leaving out `stmts`, or running them at another time, could be noticed. `older` variables come before them.
    pub(in crate::lower) fn finds_effects(self, stmts: &[Stmt], older: usize) -> bool {
        stmts.iter().any(|stmt| {
            let acts = match stmt {
                Stmt::Let { op: Op::Constant { pure: false }, code: Some(code), .. } => self.finds_calls(code.clone()),
                Stmt::Let { var, op: Op::Read(_) | Op::Bind(_) | Op::Build { .. }, .. } => {
                    self == Scrutiny::Strict && var.may_drop()
                }
                Stmt::Store { place, .. } | Stmt::Accumulate { place, .. } => {
                    place.root.id < older || !place.steps.is_empty()
                }
                Stmt::Call(call) => {
                    self == Scrutiny::Strict
                        || match &call.callee {
                            Callee::Operator(_) => call.args.iter().any(|(arg, _)| arg.ty().is_mutable_reference()),
                            Callee::Method { name, .. } => !names::is_conventionally_shared(&name.to_string()),
                            _ => true,
                        }
                }
                // Any but a pattern's `let` is there for its effect, if only on a counter of the chain's own.
                Stmt::Run(code) if code.to_string().starts_with("if false") => false,
                Stmt::Run(code) => {
                    let is_let = code.clone().into_iter().next().is_some_and(|first| first.to_string() == "let");
                    self.finds_calls(code.clone()) || !is_let && (self == Scrutiny::Strict || names_older(code, older))
                }
                Stmt::Branch { scrutinee, .. } => self.finds_calls(scrutinee.clone()),
                _ => false,
            };
            acts || stmt.blocks().into_iter().any(|block| self.finds_effects(&block.stmts, older))
        })
    }

    /// Whether `code` has a block or a macro, or calls something other than the runtime.
    fn finds_calls(self, code: TokenStream) -> bool {
        let tokens: Vec<TokenTree> = code.into_iter().collect();
        let is_ours = tokens.first().is_some_and(|first| first.to_string() == "__rt") && self == Scrutiny::Lenient;
        tokens.iter().enumerate().any(|(position, token)| {
            let TokenTree::Group(group) = token else { return false };
            let is_called = match &tokens[..position] {
                [.., TokenTree::Ident(name)] if group.delimiter() == Delimiter::Parenthesis => {
                    let is_quiet = name == "sequence"
                        || name == "into_iter"
                        || name == "shares_state"
                        || names::is_conventionally_shared(&name.to_string());
                    !is_ours && (self == Scrutiny::Strict || !is_quiet)
                }
                [.., TokenTree::Ident(_), bang] if is_punct(Some(bang), '!') => true,
                [.., TokenTree::Group(_)] => group.delimiter() == Delimiter::Parenthesis,
                // It may follow a turbofish.
                before => is_punct(before.last(), '>'),
            };
            is_called || group.delimiter() == Delimiter::Brace || self.finds_calls(group.stream())
        })
    }
}

/// Whether `code` names a variable that comes before the `older`th.
fn names_older(code: &TokenStream, older: usize) -> bool {
    crate::tokens::mentions(code, |name| {
        let name = name.to_string();
        name.rsplit_once("__v")
            .and_then(|(_, id)| id.trim_end_matches('n').parse().ok())
            .is_some_and(|id: usize| id < older)
    })
}
