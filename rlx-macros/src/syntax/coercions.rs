//! Spells out the coercions to a slice that Rust applies to each branch of an `if` or a `match`.
//!
//! Lowering gives the branches one variable, whose type would otherwise be that of the first.

use syn::spanned::Spanned;
use syn::{Block, Expr, Item, Local, Pat, Stmt, Type, TypeReference, parse_quote_spanned};

use crate::walk::visit_mut::{self, VisitMut};

/// `result` is the type of `body`.
pub(crate) fn spell_out(body: &mut Block, result: &Type) {
    Locals.visit_block_mut(body);
    if let (Some(slice), Some(tail)) = (slice_reference(result), tail(body)) {
        coerce(tail, slice, false);
    }
}

struct Locals;

impl VisitMut for Locals {
    fn visit_local_mut(&mut self, local: &mut Local) {
        visit_mut::visit_local_mut(self, local);
        if let (Pat::Type(typed), Some(init)) = (&local.pat, &mut local.init)
            && let Some(slice) = slice_reference(&typed.ty)
        {
            coerce(&mut init.expr, slice, false);
        }
    }

    fn visit_item_mut(&mut self, _: &mut Item) {}
}

fn slice_reference(ty: &Type) -> Option<&TypeReference> {
    match ty {
        Type::Reference(reference) if matches!(*reference.elem, Type::Slice(_)) => Some(reference),
        _ => None,
    }
}

fn tail(block: &mut Block) -> Option<&mut Expr> {
    match block.stmts.last_mut() {
        Some(Stmt::Expr(tail, None)) => Some(tail),
        _ => None,
    }
}

fn coerce(expr: &mut Expr, slice: &TypeReference, in_branch: bool) {
    let (span, mutability) = (expr.span(), slice.mutability);
    match expr {
        Expr::Paren(inner) => coerce(&mut inner.expr, slice, in_branch),
        Expr::Block(inner) => tail(&mut inner.block).into_iter().for_each(|tail| coerce(tail, slice, in_branch)),
        Expr::If(branch) => {
            let otherwise = branch.else_branch.as_mut().map(|(_, otherwise)| &mut **otherwise);
            tail(&mut branch.then_branch).into_iter().chain(otherwise).for_each(|tail| coerce(tail, slice, true));
        }
        Expr::Match(selection) => selection.arms.iter_mut().for_each(|arm| coerce(&mut arm.body, slice, true)),

        Expr::Reference(reference) if in_branch && is_place(&reference.expr) => {
            let place = &reference.expr;
            *expr = parse_quote_spanned!(span=> &#mutability (#place)[..]);
        }
        place if in_branch && is_place(place) => *place = parse_quote_spanned!(span=> &#mutability (#place)[..]),
        _ => {}
    }
}

fn is_place(expr: &Expr) -> bool {
    matches!(expr, Expr::Path(_) | Expr::Field(_) | Expr::Index(_) | Expr::Unary(_))
}
