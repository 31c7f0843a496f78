//! Statements and blocks.

use std::collections::HashSet;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

use super::conditions::{conditional, guarded};
use crate::ir::{Add, Arm, Block, Carrier, Expr, Frame, Linear, Place, Stmt, Summed, Ty, Var};
use crate::names::quote_at;

/// Each `let` nests a scope, and a few thousand of those overflow the stack of rustc's back end. So a block with more
/// statements than this declares its variables in groups.
const LONG_BLOCK: usize = 128;
const GROUP: usize = 24;

impl ToTokens for Block {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(statements(&self.stmts));
    }
}

impl ToTokens for Carrier {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let (list, position) = match *self {
            Carrier::Part(position) => (0, position),
            Carrier::Rest(position) => (1, position),
        };
        let path = [vec![list], vec![1; position], vec![0]].concat().into_iter().map(syn::Index::from);
        tokens.extend(quote!(__carried #(.#path)*));
    }
}

fn statements(mut stmts: &[Stmt]) -> TokenStream {
    let mut all: Vec<&Stmt> = Vec::new();
    // What follows an exit is in the same scope.
    let mut after = Vec::new();
    while let Some(at) = stmts.iter().position(|stmt| matches!(stmt, Stmt::Rest(_))) {
        all.extend(&stmts[..at]);
        after.push(&stmts[at + 1..]);
        stmts = &stmts[at].blocks()[0].stmts;
    }
    all.extend(stmts.iter().chain(after.into_iter().rev().flatten()));
    if all.len() > LONG_BLOCK {
        declared_together(&all)
    } else {
        all.iter().map(|stmt| statement(stmt, false)).collect()
    }
}

fn declared_together(stmts: &[&Stmt]) -> TokenStream {
    let (mut out, mut run, mut code, mut declared) =
        (TokenStream::new(), Vec::new(), TokenStream::new(), HashSet::new());
    for (position, stmt) in stmts.iter().enumerate() {
        // Values that may hold a guard or a temporary keep their `let`.
        let can_wait = |var: &&Var| match stmt {
            _ if var.is_value && declared.contains(&var.slot) => false,
            Stmt::Define(_) | Stmt::Restore { .. } => {
                !var.is_value || matches!(var.ty(), Ty::Real | Ty::Discrete) || var.is_active()
            }
            other => matches!(other, Stmt::Linear(..) | Stmt::Declare(_)),
        };
        let defined = stmt.brings_into_scope();
        let is_declared = defined.iter().all(can_wait);
        run.extend(defined.iter().copied().filter(|var| declared.insert(var.slot) && is_declared));
        code.extend(statement(stmt, is_declared));
        // Values are dropped in the reverse order of their declarations, so no later one may come before these.
        let ends_run = !is_declared && defined.iter().any(|var| var.is_value && var.may_drop());
        if ends_run || run.len() >= GROUP || position + 1 == stmts.len() {
            let (vars, code) = (std::mem::take(&mut run), std::mem::take(&mut code));
            let types = vars.iter().map(|var| annotation(var, quote!(_)));
            out.extend(quote!(let (#(mut #vars,)*): (#(#types,)*); #code));
        }
    }
    out
}

/// If its variables are `declared` already, it only assigns them.
fn statement(stmt: &Stmt, declared: bool) -> TokenStream {
    let define = |value: TokenStream| definition(&stmt.defines(), value, declared);
    let mut code = match stmt {
        Stmt::Declare(var) if !declared => {
            let binding = binding(var);
            quote!(let #binding;)
        }
        Stmt::Define(it) => {
            [define(guarded(it.when.clone(), it.value.to_token_stream())), traced(&it.var)].into_iter().collect()
        }
        Stmt::Let { var, .. } => traced(var),
        Stmt::Store { place: Place { root, .. }, value } if root.is_filled_in_order.get() => {
            quote_at!(value.span()=> __rt::push_reserved(&mut #root, #value);)
        }
        Stmt::Store { place, value } => {
            let target = assigned(place);
            quote_at!(value.span()=> #target = #value;)
        }
        Stmt::Accumulate { place, value, negate } => {
            let (target, sum) = (assigned(place), Expr::binary(if *negate { "-" } else { "+" }, place.clone(), value));
            quote!(#target = #sum;)
        }
        Stmt::Verbatim(code) => code.to_token_stream(),
        Stmt::Item(item) => item.to_token_stream(),
        Stmt::Do(when, expr) => conditional(*when, quote!(#expr;)),
        Stmt::Linear(when, linear @ (Linear::Assign { .. } | Linear::Sum { .. } | Linear::Cell { .. })) => {
            super::linear::code(*when, linear)
        }
        Stmt::Linear(when, linear) => define(super::linear::code(*when, linear)),
        Stmt::Add(add) => sum(add),
        Stmt::Send { when, link, adjoint, is_unwatched } => {
            let is_unwatched = is_unwatched.flag();
            conditional(*when, quote!(__rt::send::<#is_unwatched, _, _>(__tape, #link, #adjoint);))
        }

        Stmt::Branch { scrutinee, arms } => {
            let arms = arms.iter().map(|Arm { pattern, body }| match pattern {
                Some(pattern) => quote!(#pattern => { #body }),
                None => quote!(_ => { #body }),
            });
            quote!(match (#scrutinee) { #(#arms)* };)
        }
        Stmt::Loop(looped) => looped.to_token_stream(),
        Stmt::Rounds(rounds) => rounds.to_token_stream(),
        Stmt::Rewind(rewind) => rewind.to_token_stream(),
        Stmt::Scope { label, end, body } => {
            let (label, end) = (label.iter(), end.iter());
            quote!(#(let #end =)* #(#label:)* { #body };)
        }
        Stmt::NonEmpty { count, body } => quote!(if #count != 0 { #body };),
        Stmt::Rest(body) => quote!(#body),
        Stmt::Dropping { exports, body } => drop_scope(exports, body),
        Stmt::Exit(label) => quote!(break #label;),

        Stmt::Open(Frame { var, witness, .. }) => quote!(let mut #var = __rt::Witness::frame(#witness);),
        Stmt::Save { frame, slot, value } => {
            let slot = syn::Index::from(*slot);
            quote!(__rt::Slot::set(&mut #frame.#slot, #value);)
        }
        Stmt::Push(frame @ Frame { var, witness, row: Some((rows, counter)), .. }) if frame.has_few_rows() => {
            quote!(__rt::Witness::write_among(#witness, &mut #rows, __tape, #counter, #var);)
        }
        Stmt::Pop(frame @ Frame { var, witness, row: Some((rows, counter)), .. }) if frame.has_few_rows() => {
            quote!(let #var = __rt::Witness::read_among(#witness, &#rows, #counter);)
        }
        Stmt::Push(Frame { var, witness, row: Some((rows, counter)), .. }) => {
            quote!(__rt::Witness::write(#witness, #rows, __tape, #counter, #var);)
        }
        Stmt::Push(Frame { var, carrier: Some(room), .. }) => quote!(__rt::Carried::put(&mut #room, __tape, #var);),
        Stmt::Pop(Frame { var, witness, carrier: Some(room), .. }) => {
            quote!(let #var = __rt::Carried::get(&#room, __tape, #witness);)
        }
        Stmt::Push(Frame { var, .. }) => quote!(__rt::Tape::push(__tape, #var);),
        Stmt::Pop(Frame { var, witness, row: Some((rows, counter)), .. }) => {
            quote!(let #var = __rt::Witness::read(#witness, #rows, #counter);)
        }
        Stmt::Pop(Frame { var, witness, .. }) => quote!(let #var = __rt::Witness::pop(#witness, __tape);),
        Stmt::Restore { frame, slot, .. } => {
            let slot = syn::Index::from(*slot);
            define(quote!(__rt::Slot::get(#frame.#slot)))
        }
        Stmt::Unpack { group, members } => {
            let types = members.iter().map(|member| annotation(member, quote!(__rt::Witness<_>)));
            quote!(let (#(#members,)*): (#(#types,)*) = #group;)
        }

        // The passes have replaced these, or left them only to mark where a variable starts.
        Stmt::Declare(_)
        | Stmt::Call(_)
        | Stmt::Cut
        | Stmt::Enter
        | Stmt::Leave(_)
        | Stmt::Locate { .. }
        | Stmt::Mark { .. } => TokenStream::new(),
    };
    code.extend(stmt.defines().into_iter().map(witnessed));
    code
}

/// The code that is assigned to.
fn assigned(place: &Place) -> TokenStream {
    let lent = Expr::Borrow { mutable: true, of: Box::new(place.clone().into()), span: place.span };
    if place.is_located() { quote!(*#lent) } else { quote!(#place) }
}

/// A block that hands out `exports`. Temporaries last as long as the `match` whose scrutinee makes them.
fn drop_scope(exports: &[Var], body: &Block) -> TokenStream {
    let (mut code, mut after) = (quote!((#(#exports,)*)), &body.stmts[..]);
    let has_temporaries = |stmt: &Stmt| matches!(stmt, Stmt::Define(define) if define.var.has_temporaries.get());
    while let Some((before, [Stmt::Define(define), rest @ ..])) =
        after.iter().rposition(has_temporaries).map(|at| after.split_at(at))
    {
        let (made, binding, shown, rest) =
            (&define.value, binding(&define.var), witnessed(&define.var), statements(rest));
        let traced = traced(&define.var);
        (code, after) =
            (quote!(match (#made) { __held => { let #binding = __held; #traced #shown #rest #code } }), before);
    }
    let after = statements(after);
    quote!(let (#(mut #exports,)*) = { #after #code };)
}

/// Lets a later run confirm a constant that has just been defined, if it may come from hidden state.
fn traced(var: &Var) -> TokenStream {
    if var.is_traced.get() { quote!(__rt::value(__tape, &#var).trace();) } else { TokenStream::new() }
}

/// Shows a variable that has just been defined to its witness, if it has one, and to the checks of its methods.
pub(super) fn witnessed(var: &Var) -> TokenStream {
    let (witness, methods) = (var.witness.borrow(), var.methods.borrow());
    let (witness, checks) =
        (witness.iter(), methods.iter().map(|method| super::rivals::check(&quote!(#var), method, None)));
    quote!(#(__rt::Witness::sees(#witness, #var);)* #(#checks)*)
}

/// Defines one variable, or several from a tuple.
fn definition(vars: &[&Var], value: TokenStream, declared: bool) -> TokenStream {
    match vars {
        [var] if declared => quote!(#var = #value;),
        [var] => {
            let binding = binding(var);
            quote!(let #binding = #value;)
        }
        _ if declared => quote!((#(#vars),*) = #value;),
        _ => {
            let types = vars.iter().map(|var| annotation(var, quote!(_)));
            quote!(let (#(mut #vars),*): (#(#types),*) = #value;)
        }
    }
}

/// The type of `var` if that has to be spelled out, or else `otherwise`.
pub(super) fn annotation(var: &Var, otherwise: TokenStream) -> TokenStream {
    var.annotation.borrow().as_ref().map_or(otherwise, ToTokens::to_token_stream)
}

/// `mut name: Type`. Every variable is `mut`, since any temporary may be borrowed mutably.
pub(super) fn binding(var: &Var) -> TokenStream {
    let annotation = var.annotation.borrow();
    let annotation = annotation.as_ref().map(|ty| quote!(: #ty));
    quote!(mut #var #annotation)
}

fn sum(Add { total, term, of, when, split }: &Add) -> TokenStream {
    let code = match (split, of) {
        (true, Summed::Tangents) => quote!(__rt::add_tangent(#total, #term);),
        (true, _) => quote!(__rt::add_term(#total, #term);),
        (false, Summed::Adjoints) => quote!(__rt::add(&mut #total, #term);),
        (false, _) => quote_at!(total.span()=> __rt::add_value(&mut #total, #term);),
    };
    conditional(*when, code)
}
