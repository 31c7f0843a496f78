//! Brings the spellings of a sum into one form: a loop over the source of its chain, with all closures written out.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::{BinOp, Block, Expr, ExprClosure, ExprForLoop, Pat, Stmt, parse_quote};

use super::declared;
use super::source::{TERM, root};
use crate::lower::analysis::{Operation, bare, operation};
use crate::lower::totals::terms;
use crate::lower::{Binding, Lowerer, Want};
use crate::syntax::is_resolved;
use crate::tokens::mentions;
use crate::walk::visit_mut::{self, VisitMut};

/// `for pattern in items body`.
pub(super) struct Spelled<'a> {
    pub(super) pattern: Pat,
    pub(super) items: &'a Expr,
    pub(super) body: Block,
}

fn untyped(pattern: &Pat) -> Pat {
    if let Pat::Type(typed) = pattern { (*typed.pat).clone() } else { pattern.clone() }
}

/// A pattern with a new variable for each part of an item of `chain`. It is also an expression for that item.
fn parts_of(chain: &Expr, count: &mut usize) -> TokenStream {
    let mut name = || {
        *count += 1;
        let name = format_ident!("part{count}__0");
        quote!(#name)
    };
    let Expr::MethodCall(call) = bare(chain) else { return name() };
    let (left, right) = match (&*call.method.to_string(), call.args.first()) {
        ("enumerate", _) => (name(), parts_of(&call.receiver, count)),
        ("zip", Some(other)) => (parts_of(&call.receiver, count), parts_of(other, count)),
        ("rev" | "skip" | "take" | "step_by" | "filter", _) => return parts_of(&call.receiver, count),
        _ => return name(),
    };
    quote!((#left, #right))
}

impl Lowerer {
    /// The closure `function`, if its body means the same in a loop beside the one that calls it.
    fn plain_closure<'a>(&self, function: Option<&'a Expr>, arity: usize) -> Option<&'a ExprClosure> {
        let Expr::Closure(closure) = bare(function?) else { return None };
        // What it has moved is gone.
        let is_moved = |word: &Ident| match self.env.get(&word.to_string()) {
            Some(Binding::Var(var)) => var.may_drop() || var.ty().can_lend() || var.mutable.get(),
            other => other.is_some(),
        };
        let takes_over = closure.capture.is_some() && mentions(&closure.body, is_moved);
        (closure.inputs.len() == arity && !takes_over && !mentions(&closure.body, |word| word == "return"))
            .then_some(closure)
    }

    /// A loop over `chain`, with each `map` and `filter` at its end as a part of the `body`.
    pub(super) fn spelled<'a>(&self, pattern: &Pat, chain: &'a Expr, body: Block) -> Spelled<'a> {
        let (mut pattern, mut items, mut body, mut count) = (pattern.clone(), chain, body, 0);
        while let Expr::MethodCall(call) = bare(items)
            && (call.method == "filter" || call.method == "map" && !self.is_mapped_at_once(&call.receiver))
            && let Some(ExprClosure { inputs, body: code, .. }) = self.plain_closure(call.args.first(), 1)
        {
            (pattern, body) = if call.method == "map" {
                (inputs[0].clone(), parse_quote!({ let #pattern = #code; #body }))
            } else {
                let (item, tested) = (parts_of(&call.receiver, &mut count), &inputs[0]);
                (
                    parse_quote!(#item),
                    parse_quote!({ let #tested = &#item; if (#code) { let #pattern = #item; #body } }),
                )
            };
            items = &call.receiver;
        }
        Inliner(self).visit_block_mut(&mut body);
        Spelled { pattern: untyped(&pattern), items, body }
    }

    /// The loop for `call`, which is a `sum`, a `fold` that adds terms or a `for_each`.
    pub(super) fn consumed<'a>(&self, call: &'a syn::ExprMethodCall) -> Option<Spelled<'a>> {
        let term = format_ident!("{TERM}");
        match (&*call.method.to_string(), bare(&call.receiver)) {
            ("sum", Expr::MethodCall(map)) if map.method == "map" => {
                let ExprClosure { inputs, body, .. } = self.plain_closure(map.args.first(), 1)?;
                Some(self.spelled(&inputs[0], &map.receiver, parse_quote!({ #term(#body); })))
            }
            ("sum", Expr::MethodCall(filter)) if filter.method == "filter" => {
                Some(self.spelled(&parse_quote!(term__0), &call.receiver, parse_quote!({ #term(term__0); })))
            }
            ("for_each", _) => {
                let ExprClosure { inputs, body, .. } = self.plain_closure(call.args.first(), 1)?;
                Some(self.spelled(&inputs[0], &call.receiver, parse_quote!({ #body; })))
            }
            ("fold", _) => {
                let ExprClosure { inputs, body, .. } = self.plain_closure(call.args.get(1), 2)?;
                let Pat::Ident(syn::PatIdent { ident: total, .. }) = untyped(&inputs[0]) else { return None };
                let (before, sum) = match bare(body) {
                    Expr::Block(block) if block.label.is_none() => match block.block.stmts.split_last()? {
                        (Stmt::Expr(sum, None), before) => (before, sum),
                        _ => return None,
                    },
                    sum => (&[][..], sum),
                };
                let terms = terms(&total, sum).filter(|_| !mentions(&quote!(#(#before)*), |word| *word == total))?;
                let terms =
                    terms.into_iter().map(|(rule, it)| if rule == "sub" { quote!(-(#it)) } else { quote!(#it) });
                Some(self.spelled(&inputs[1], &call.receiver, parse_quote!({ #(#before)* #(#term(#terms);)* })))
            }
            _ => None,
        }
    }

    /// Divides the body of `looped` into what lanes run, and the tallies that no derivative reaches, such as a count.
    pub(super) fn without_tallies(&self, looped: &ExprForLoop) -> (Block, Vec<Stmt>) {
        let (inside, is_chained) =
            (declared(&looped.body), mentions(&looped.expr, |word| word == "map" || word == "filter"));
        let is_tally = |stmt: &Stmt| {
            let Stmt::Expr(Expr::Binary(update), _) = stmt else { return false };
            let Some(name) = root(&update.left).filter(|_| matches!(update.op, BinOp::AddAssign(_))) else {
                return false;
            };
            let mut uses = 0;
            crate::tokens::for_each_ident(quote!(#looped), &mut |word| uses += usize::from(word == name));
            let is_number = matches!(self.infer(&update.left), crate::ir::Ty::Real | crate::ir::Ty::Discrete);
            let is_constant = self.stays(&update.left, Want::Value) && self.stays(&update.right, Want::Value);
            uses == 1
                && is_number
                && is_constant
                && is_arithmetic(&update.right)
                && !mentions(stmt, |word| inside.contains(word))
        };
        let mut body = looped.body.clone();
        let is_straight = !is_chained && !mentions(&body, |word| word == "continue");
        let tallies = body.stmts.extract_if(.., |stmt| is_straight && is_tally(stmt)).collect();
        (body, tallies)
    }
}

fn is_arithmetic(expr: &Expr) -> bool {
    match bare(expr) {
        Expr::Binary(it) => {
            matches!(operation(&it.op), Operation::Arithmetic(_)) && is_arithmetic(&it.left) && is_arithmetic(&it.right)
        }
        Expr::Unary(syn::ExprUnary { expr, .. }) | Expr::Cast(syn::ExprCast { expr, .. }) => is_arithmetic(expr),
        Expr::Index(it) => is_arithmetic(&it.expr) && is_arithmetic(&it.index),
        other => matches!(other, Expr::Lit(_)) || root(other).is_some(),
    }
}

/// Writes out the calls of the closures that were made before the loop.
struct Inliner<'a>(&'a Lowerer);

impl VisitMut for Inliner<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if let Expr::Call(call) = expr
            && root(&call.func).is_some_and(is_resolved)
            && let Some(Binding::Closure(closure)) = self.0.binding(&call.func)
            && !closure.has_state()
            && let Some(ExprClosure { inputs, body, .. }) = self.0.plain_closure(Some(closure.code()), call.args.len())
        {
            let (params, args) = (inputs.iter(), call.args.iter());
            *expr = parse_quote!(({ #(let #params = #args;)* #body }));
        }
        visit_mut::visit_expr_mut(self, expr);
    }
}
