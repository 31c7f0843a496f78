//! itertools' `izip!` and `tuple_windows`, as chains of `zip`s.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::{Block, Expr, Pat, Stmt, parse_quote_spanned};

use super::MacroArgs;
use crate::names::generated;
use crate::tokens::mentions;
use crate::walk::visit_mut::{self, VisitMut};

pub(crate) fn spell_out(body: &mut Block) {
    if mentions(body, |word| word == "izip" || word == "tuple_windows") {
        let mut zips = Zips(Vec::new());
        zips.visit_block_mut(body);
        body.stmts.splice(0..0, zips.0);
    }
}

/// It collects items that compile only if each name is itertools' own.
struct Zips(Vec<Stmt>);

/// The flat tuples of what `first` and the `others` give.
fn zipped(first: TokenStream, others: &[Expr], span: Span) -> Expr {
    let items = Vec::from_iter((0..=others.len()).map(|position| format_ident!("zipped{position}", span = span)));
    let nested = items.iter().map(|item| quote!(#item)).reduce(|all, item| quote!((#all, #item)));
    parse_quote_spanned!(span=> #first #(.zip(#others))* .map(|#nested| (#(#items),*)))
}

/// Whether `items` only walks over a variable or a field, so that it can do so again.
fn is_repeatable(items: &Expr) -> bool {
    let Expr::MethodCall(call) = items else { return false };
    match &*call.method.to_string() {
        "copied" | "cloned" => is_repeatable(&call.receiver),
        name => name == "iter" && matches!(*call.receiver, Expr::Path(_) | Expr::Field(_)),
    }
}

impl Zips {
    /// Rewrites `items` if they are windows, which the `pattern` takes apart.
    fn windows(&mut self, items: &mut Expr, pattern: Option<&Pat>) {
        if let (Expr::MethodCall(call), Some(Pat::Tuple(parts))) = (&*items, pattern)
            && call.method == "tuple_windows"
            && is_repeatable(&call.receiver)
            && parts.elems.len() > 1
            && !parts.elems.iter().any(|part| matches!(part, Pat::Rest(_)))
        {
            let (span, name, first) = (generated(call.method.span()), &call.method, &call.receiver);
            self.0.push(parse_quote_spanned!(span=> const _: fn() = || {
                use ::itertools::Itertools as _;
                let _ = [0].iter().#name::<(_, _)>();
            };));
            let others = Vec::from_iter(
                (1..parts.elems.len()).map(|skipped| parse_quote_spanned!(span=> #first.skip(#skipped))),
            );
            *items = zipped(quote!(#first), &others, span);
        }
    }
}

impl VisitMut for Zips {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            Expr::ForLoop(looped) => self.windows(&mut looped.expr, Some(&looped.pat)),
            Expr::MethodCall(syn::ExprMethodCall { receiver, method, args, .. })
                if let Some(Expr::Closure(closure)) = args.last() =>
            {
                let takes_items =
                    ["map", "for_each", "fold", "filter_map", "all", "any"].iter().any(|name| method == name);
                self.windows(receiver, closure.inputs.last().filter(|_| takes_items));
            }
            Expr::Macro(syn::ExprMacro { mac, .. })
                if let Some(name) = mac.path.segments.last().map(|last| &last.ident).filter(|name| *name == "izip")
                    && let Ok(MacroArgs { args, repeats: false, .. }) = mac.parse_body()
                    && let [first, others @ ..] = &args[..]
                    && !others.is_empty() =>
            {
                let (span, path) = (generated(name.span()), &mac.path);
                self.0.push(parse_quote_spanned!(span=> const _: () = {
                    use #path as #name;
                    const _: fn() = || { use ::itertools::*; let _ = #name!(0..0); };
                };));
                let into_iter = format_ident!("into_iter", span = span);
                *expr = zipped(quote!((#first).#into_iter()), others, span);
            }
            _ => {}
        }
        visit_mut::visit_expr_mut(self, expr);
    }

    fn visit_item_mut(&mut self, _: &mut syn::Item) {}
}
