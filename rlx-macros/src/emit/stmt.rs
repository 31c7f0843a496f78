//! Statements and blocks.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};

use super::conditions::{conditional, guarded};
use crate::ir::{Add, Arm, Block, Frame, Rule, Stmt, Summed, Var};
use crate::names::quote_at;

impl ToTokens for Block {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        self.stmts.iter().for_each(|stmt| stmt.to_tokens(tokens));
    }
}

impl ToTokens for Stmt {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(match self {
            Stmt::Declare(var) if var.declared_early.get() => TokenStream::new(),
            Stmt::Declare(var) => {
                let binding = binding(var);
                quote!(let #binding;)
            }
            Stmt::Define(define) => {
                let defined = assignment(&[&define.var], guarded(define.when.clone(), define.code.clone()));
                [defined, traced(&define.var)].into_iter().collect()
            }
            Stmt::Let { var, .. } => traced(var),
            Stmt::Run(code) => code.clone(),
            Stmt::When(when, code) => conditional(*when, code.clone()),
            Stmt::Linear(when, linear) => super::linear::statement(*when, linear),
            Stmt::Add(add) => sum(add),
            Stmt::Send { when, link, adjoint } => conditional(*when, quote!(__rt::Link::accumulate(#link, #adjoint);)),

            Stmt::Branch { scrutinee, arms } => {
                let arms = arms.iter().map(|Arm { pattern, body }| quote!(#pattern => { #body }));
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
            Stmt::Push(Frame { var, witness, row: Some((rows, counter)), .. }) => {
                quote!(__rt::Witness::write(#witness, #rows, __tape, #counter, #var);)
            }
            Stmt::Push(Frame { var, is_carried: true, .. }) => quote!(__rt::Carried::put(__carried, __tape, #var);),
            Stmt::Pop(Frame { var, witness, is_carried: true, .. }) => {
                quote!(let #var = __rt::Carried::get(__carried, __tape, #witness);)
            }
            Stmt::Push(Frame { var, .. }) => quote!(__rt::Tape::push(__tape, #var);),
            Stmt::Pop(Frame { var, witness, row: Some((rows, counter)), .. }) => {
                quote!(let #var = __rt::Witness::read(#witness, #rows, #counter);)
            }
            Stmt::Pop(Frame { var, witness, .. }) => quote!(let #var = __rt::Witness::pop(#witness, __tape);),
            Stmt::Restore { var, frame, slot } => {
                let slot = syn::Index::from(*slot);
                assignment(&[var], quote!(__rt::Slot::get(#frame.#slot)))
            }

            // The passes have replaced these, or left them only to mark where a variable starts.
            Stmt::Store { .. }
            | Stmt::Accumulate { .. }
            | Stmt::Call(_)
            | Stmt::Stage
            | Stmt::Enter
            | Stmt::Leave(_)
            | Stmt::Locate { .. }
            | Stmt::Mark { .. } => TokenStream::new(),
        });
        tokens.extend(self.defines().into_iter().map(witnessed));
    }
}

/// A block that hands out `exports`. Temporaries last as long as the `match` whose scrutinee makes them.
fn drop_scope(exports: &[Var], body: &Block) -> TokenStream {
    let (mut code, mut after) = (quote!((#(#exports,)*)), &body.stmts[..]);
    let has_temporaries = |stmt: &Stmt| matches!(stmt, Stmt::Define(define) if define.var.has_temporaries.get());
    while let Some((before, [Stmt::Define(define), rest @ ..])) =
        after.iter().rposition(has_temporaries).map(|at| after.split_at(at))
    {
        let (made, defined, shown) = (&define.code, assignment(&[&define.var], quote!(__held)), witnessed(&define.var));
        let traced = traced(&define.var);
        (code, after) = (quote!(match (#made) { __held => { #defined #traced #shown #(#rest)* #code } }), before);
    }
    quote!(let (#(mut #exports,)*) = { #(#after)* #code };)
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
pub(super) fn assignment(vars: &[&Var], code: TokenStream) -> TokenStream {
    match vars {
        [var] if var.declared_early.get() => quote!(#var = #code;),
        [var] => {
            let binding = binding(var);
            quote!(let #binding = #code;)
        }
        _ if vars.iter().all(|var| var.declared_early.get()) => quote!((#(#vars),*) = #code;),
        _ => {
            let types = vars.iter().map(|var| var.annotation.borrow().clone().unwrap_or(quote!(_)));
            quote!(let (#(mut #vars),*): (#(#types),*) = #code;)
        }
    }
}

/// `mut name: Type`. Every variable is `mut`, since any temporary may be borrowed mutably.
pub(super) fn binding(var: &Var) -> TokenStream {
    let annotation = var.annotation.borrow();
    let annotation = annotation.as_ref().map(|ty| quote!(: #ty));
    quote!(mut #var #annotation)
}

impl ToTokens for Rule {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let name = Ident::new(&self.name, Span::call_site());
        tokens.extend(match (&self.parameter, &*self.name) {
            (Some(parameter), _) => quote!(__rt::rules::#name(#parameter)),
            (None, "powi") => quote!(__rt::rules::#name(0)),
            (None, _) => quote!(__rt::rules::#name),
        });
    }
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
