//! `unsafe` blocks that only skip bounds checks. Derivatives index instead, with the checks.

use syn::spanned::Spanned;
use syn::{Expr, ExprUnsafe, Item, parse_quote_spanned};

use super::analysis::bare;
use crate::names::generated;
use crate::tokens::mentions;
use crate::walk::visit_mut::{self, VisitMut};

/// `block` as a safe one. rustc refuses whatever else is unsafe in it.
pub(super) fn with_checks(ExprUnsafe { block, .. }: &ExprUnsafe) -> Option<Expr> {
    let is_unchecked = |word: &syn::Ident| word == "get_unchecked" || word == "get_unchecked_mut";
    let is_raw = |word: &syn::Ident| word.to_string().contains("ptr") || word == "transmute";
    let mut block = (mentions(block, is_unchecked) && !mentions(block, is_raw)).then(|| block.clone())?;
    Indexing.visit_block_mut(&mut block);
    Some(parse_quote_spanned!(block.span()=> #block))
}

struct Indexing;

/// The place that `expr` borrows, if it is such a call, and the containers on the way there.
fn indexed(expr: &Expr, containers: &mut Vec<Expr>) -> Option<Expr> {
    let Expr::MethodCall(call) = bare(expr) else { return None };
    let index = call.args.first().filter(|_| call.method == "get_unchecked" || call.method == "get_unchecked_mut")?;
    let container = indexed(&call.receiver, containers).unwrap_or_else(|| (*call.receiver).clone());
    containers.push(container.clone());
    Some(parse_quote_spanned!(generated(call.method.span())=> #container[#index]))
}

impl VisitMut for Indexing {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let (mut containers, span) = (Vec::new(), generated(expr.span()));
        let Some(mut place) = indexed(expr, &mut containers) else {
            if let Expr::Unsafe(inner) = expr {
                *expr = Expr::Block(syn::ExprBlock { attrs: Vec::new(), label: None, block: inner.block.clone() });
            }
            return visit_mut::visit_expr_mut(self, expr);
        };
        let borrow = if matches!(bare(expr), Expr::MethodCall(call) if call.method == "get_unchecked_mut") {
            quote::quote!(&mut)
        } else {
            quote::quote!(&)
        };
        containers.iter_mut().chain([&mut place]).for_each(|part| self.visit_expr_mut(part));
        *expr = parse_quote_spanned!(span=> ({ if false { #(__rt::is_slice(&#containers);)* } #borrow #place }));
    }

    fn visit_item_mut(&mut self, _: &mut Item) {}
}
