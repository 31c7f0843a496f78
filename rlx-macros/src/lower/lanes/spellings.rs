//! Brings the spellings of a sum into one form: a loop over the source of its chain, with all closures written out.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::{BinOp, Block, Expr, ExprClosure, ExprForLoop, Pat, Stmt, parse_quote};

use super::declared;
use super::source::{TERM, added, root};
use crate::ir::Ty;
use crate::lower::analysis::{Operation, bare, names, operation};
use crate::lower::totals::terms;
use crate::lower::{Binding, Lowerer, Want};
use crate::names::real_operands;
use crate::syntax::is_resolved;
use crate::tokens::mentions;
use crate::walk::visit::{self, Visit};
use crate::walk::visit_mut::{self, VisitMut};

/// `for pattern in items body`.
pub(super) struct Spelled {
    pub(super) pattern: Pat,
    pub(super) items: Expr,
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
    fn plain_closure(&self, function: Option<&Expr>, arity: usize) -> Option<ExprClosure> {
        let closure = match bare(function?) {
            Expr::Closure(closure) => closure,
            name @ Expr::Path(_) if arity == 1 => return Some(parse_quote!(|operand__0| #name(operand__0))),
            _ => return None,
        };
        // What it has moved is gone.
        let is_moved = |word: &Ident| match self.env.get(&word.to_string()) {
            Some(Binding::Var(var)) => var.may_drop() || var.ty().can_lend() || var.mutable.get(),
            other => other.is_some(),
        };
        let takes_over = closure.capture.is_some() && mentions(&closure.body, is_moved);
        (closure.inputs.len() == arity && !takes_over && !mentions(&closure.body, |word| word == "return"))
            .then(|| closure.clone())
    }

    /// What `chain` was made by, if it names an iterator that has been left alone since.
    fn written_out<'a>(&'a self, chain: &'a Expr) -> &'a Expr {
        let (survey, name) = (&self.surroundings.survey, root(chain).map(Ident::to_string).unwrap_or_default());
        let may_differ = |word: &Ident| matches!(self.env.get(&word.to_string()), Some(Binding::Var(var)) if var.mutable.get() || var.ty().is_mutable_reference());
        let is_untouched = matches!(self.binding(chain), Some(Binding::Stream(..))) && survey.uses(&name) == Some(1);
        survey.initialiser(chain).filter(|start| is_untouched && !mentions(start, may_differ)).unwrap_or(chain)
    }

    /// A loop over `chain`, with each `map` and `filter` at its end as a part of the `body`.
    pub(super) fn spelled(&self, pattern: &Pat, chain: &Expr, body: Block) -> Spelled {
        let (mut pattern, mut items, mut body, mut count) = (pattern.clone(), self.written_out(chain), body, 0);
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
            items = self.written_out(&call.receiver);
        }
        Inliner(self, 0).visit_block_mut(&mut body);
        Spelled { pattern: untyped(&pattern), items: items.clone(), body }
    }

    /// The loop for `call`, which is a `sum`, a `fold` that adds terms or a `for_each`.
    pub(super) fn consumed(&self, call: &syn::ExprMethodCall) -> Option<Spelled> {
        let term = format_ident!("{TERM}");
        match (&*call.method.to_string(), bare(self.written_out(&call.receiver))) {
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
                let (before, sum) = match bare(&body) {
                    Expr::Block(block) if block.label.is_none() => match block.block.stmts.split_last()? {
                        (Stmt::Expr(sum, None), before) => (before, sum),
                        _ => return None,
                    },
                    sum => (&[][..], sum),
                };
                let terms = terms(&total, sum).filter(|_| !mentions(&quote!(#(#before)*), |word| *word == total))?;
                let terms = added(&terms);
                Some(self.spelled(&inputs[1], &call.receiver, parse_quote!({ #(#before)* #terms; })))
            }
            _ => None,
        }
    }

    /// `chain`, with a variable for each call that gives a bound or a container in it, if its `body` may be worth lanes.
    /// Lanes go through their items a second time, which must repeat no call.
    pub(super) fn with_named_sources(&mut self, chain: &Expr, body: &Block) -> Option<Expr> {
        let mut chain = chain.clone();
        let mut calls = Vec::new();
        calls_in_sources(&mut chain, &mut calls);
        // Lanes confirm the `len` of a container themselves, and a map is known by its name.
        let is_container = |place: &Expr| self.variable(place).is_none_or(|var| *var.ty().peeled() != Ty::Unknown);
        let is_length =
            |call: &Expr| matches!(call, Expr::MethodCall(it) if it.method == "len" && is_container(&it.receiver));
        calls.retain(|call| is_getter(call) && !is_length(call) && !self.surroundings.survey.may_be_map(call));
        let is_harmless = calls.iter().all(|call| self.changes_nothing(call) && !self.reach(call).escapes);
        if self.is_kernel() || self.has_lanes || calls.is_empty() || !is_harmless || !has_depth(body) {
            return None;
        }
        for call in calls {
            let value = self.place(call).root;
            let name = self.name(&value);
            *call = parse_quote!(#name);
        }
        Some(chain)
    }

    /// [`Self::with_named_sources`] for the chain that `call` consumes.
    pub(in crate::lower) fn with_named_chain(&mut self, call: &syn::ExprMethodCall) -> Option<syn::ExprMethodCall> {
        let body = self.consumed(call)?.body;
        let receiver = Box::new(self.with_named_sources(&call.receiver, &body)?);
        Some(syn::ExprMethodCall { receiver, ..call.clone() })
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
            let is_number = matches!(self.infer(&update.left), Ty::Real | Ty::Discrete);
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

/// Adds the ends of the ranges in `chain`, and the receivers of its sources, in order.
fn calls_in_sources<'a>(chain: &'a mut Expr, found: &mut Vec<&'a mut Expr>) {
    match chain {
        Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Group(syn::ExprGroup { expr, .. }) => {
            calls_in_sources(expr, found)
        }
        Expr::Range(range) => {
            found.extend([&mut range.start, &mut range.end].into_iter().flatten().map(|end| &mut **end))
        }
        Expr::MethodCall(syn::ExprMethodCall { receiver, method, args, .. }) => match &*method.to_string() {
            "iter" | "chunks" | "chunks_exact" | "windows" => found.push(receiver),
            "zip" => [&mut **receiver].into_iter().chain(args).for_each(|side| calls_in_sources(side, found)),
            name if names::is_adaptor(name) => calls_in_sources(receiver, found),
            _ => {}
        },
        _ => {}
    }
}

/// Whether `expr` is a method without arguments on a variable or a field, as a getter is.
fn is_getter(expr: &Expr) -> bool {
    matches!(expr, Expr::MethodCall(call) if call.args.is_empty() && root(&call.receiver).is_some())
}

/// Whether `body` has a loop, a chain or a call in it.
fn has_depth(body: &Block) -> bool {
    struct Finder(bool);
    impl Visit<'_> for Finder {
        fn visit_expr(&mut self, expr: &Expr) {
            self.0 |= match expr {
                Expr::MethodCall(call) => real_operands(&call.method.to_string()).is_none(),
                Expr::Call(call) => !matches!(&*call.func, Expr::Path(it) if it.path.is_ident(TERM)),
                other => matches!(other, Expr::ForLoop(_) | Expr::While(_) | Expr::Loop(_)),
            };
            visit::visit_expr(self, expr);
        }
    }
    let mut finder = Finder(false);
    finder.visit_block(body);
    finder.0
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

/// Writes out the calls of the closures that were made before the loop, and counts their arguments.
struct Inliner<'a>(&'a Lowerer, usize);

impl VisitMut for Inliner<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if let Expr::Call(call) = expr
            && root(&call.func).is_some_and(is_resolved)
            && let Some(Binding::Closure(closure)) = self.0.binding(&call.func)
            && !closure.has_state()
            && let Some(ExprClosure { inputs, body, .. }) = self.0.plain_closure(Some(closure.code()), call.args.len())
        {
            let (params, args) = (inputs.iter(), call.args.iter());
            // An argument may call the same closure, which would bind its parameters again.
            let values = Vec::from_iter((self.1..).take(args.len()).map(|number| format_ident!("argument{number}__0")));
            self.1 += values.len();
            *expr = parse_quote!(({ #(let #values = #args;)* #(let #params = #values;)* #body }));
        }
        visit_mut::visit_expr_mut(self, expr);
    }
}
