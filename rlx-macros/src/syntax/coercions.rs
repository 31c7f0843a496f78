//! Spells out the coercions to a slice or a trait object that Rust applies to each branch and part of a value.
//!
//! Lowering gives each a variable, whose type would otherwise be the one that it starts with.

use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{Block, Expr, Item, Local, Pat, Stmt, Type, TypeReference, parse_quote_spanned};

use super::MacroArgs;
use super::types::{bare, first_argument, last_segment};
use crate::tokens::mentions;
use crate::walk::visit_mut::{self, VisitMut};

/// `result` is the type of `body`.
pub(crate) fn spell_out(body: &mut Block, result: &Type) {
    Locals.visit_block_mut(body);
    each_result(body, &mut |expr| to_slices(expr, result, false));
    if mentions(result, |word| word == "dyn") {
        each_result(body, &mut |expr| to_object(expr, result, true));
    }
}

/// Visits the tail of `body`, and what it returns elsewhere.
pub(super) fn each_result(body: &mut Block, visit: &mut dyn FnMut(&mut Expr)) {
    struct Returns<'a>(&'a mut dyn FnMut(&mut Expr));
    impl VisitMut for Returns<'_> {
        fn visit_expr_mut(&mut self, expr: &mut Expr) {
            match expr {
                Expr::Closure(_) | Expr::Async(_) => {}
                Expr::Return(syn::ExprReturn { expr: Some(value), .. }) => self.0(value),
                _ => visit_mut::visit_expr_mut(self, expr),
            }
        }
        fn visit_item_mut(&mut self, _: &mut Item) {}
    }
    Returns(visit).visit_block_mut(body);
    tail(body).filter(|tail| !matches!(tail, Expr::Return(_))).into_iter().for_each(visit);
}

/// The trait object that `ty` points to.
pub(crate) fn object_behind(ty: &Type) -> Option<&syn::TypeTraitObject> {
    let target = match bare(ty) {
        Type::Reference(reference) => &*reference.elem,
        other => last_segment(other)
            .filter(|it| ["Box", "Rc", "Arc"].iter().any(|name| it.ident == name))
            .and_then(first_argument)?,
    };
    if let Type::TraitObject(object) = bare(target) { Some(object) } else { None }
}

/// Gives each part of `expr` that becomes a trait object in `ty` a variable with that type, unless `expr` has one.
fn to_object(expr: &mut Expr, ty: &Type, is_untyped: bool) {
    wrap_function(expr, ty);
    let inner = match bare(ty) {
        Type::Array(array) => Some(&*array.elem),
        other => last_segment(other).and_then(first_argument).filter(|_| object_behind(ty).is_none()),
    };
    match (expr, inner) {
        (Expr::Paren(it), _) => to_object(&mut it.expr, ty, is_untyped),
        (Expr::Block(it), _) => tail(&mut it.block).into_iter().for_each(|tail| to_object(tail, ty, true)),
        (Expr::If(branch), _) => {
            let otherwise = branch.else_branch.as_mut().map(|(_, otherwise)| &mut **otherwise);
            tail(&mut branch.then_branch).into_iter().chain(otherwise).for_each(|tail| to_object(tail, ty, true));
        }
        (Expr::Match(selection), _) => selection.arms.iter_mut().for_each(|arm| to_object(&mut arm.body, ty, true)),
        (Expr::Array(array), Some(inner)) => array.elems.iter_mut().for_each(|element| to_object(element, inner, true)),
        (Expr::Call(call), Some(inner)) if is_success(call) => {
            call.args.iter_mut().for_each(|payload| to_object(payload, inner, true));
        }
        (Expr::Macro(it), Some(inner)) if it.mac.path.is_ident("vec") => {
            if let Ok(mut body @ MacroArgs { repeats: false, .. }) = it.mac.parse_body() {
                body.args.iter_mut().for_each(|element| to_object(element, inner, true));
                it.mac.tokens = body.into_token_stream();
            }
        }
        // A temporary that it borrows would end with the new block.
        (Expr::Reference(reference), _) if !is_place(&reference.expr) => {}
        (leaf @ (Expr::Reference(_) | Expr::Call(_) | Expr::Path(_)), None)
            if is_untyped && object_behind(ty).is_some() =>
        {
            *leaf =
                parse_quote_spanned!(crate::names::generated(leaf.span())=> { let object__0: #ty = #leaf; object__0 });
        }
        _ => {}
    }
}

/// Writes a closure around the function that `expr` boxes, if it becomes a `dyn Fn` of the type `ty`.
fn wrap_function(expr: &mut Expr, ty: &Type) -> Option<()> {
    let Expr::Call(call) = expr else { return None };
    let signature = super::types::traits(&object_behind(ty)?.bounds).into_iter().find_map(|bound| {
        match &bound.path.segments.last()?.arguments {
            syn::PathArguments::Parenthesized(signature) => Some(signature),
            _ => None,
        }
    })?;
    let is_boxed = matches!(&*call.func, Expr::Path(it) if it.path.segments.iter().nth_back(1).is_some_and(|it| it.ident == "Box"));
    let function = call.args.first_mut().filter(|it| {
        is_boxed && matches!(it, Expr::Path(it) if !it.path.get_ident().is_some_and(super::is_resolved))
    })?;
    let (span, types) = (crate::names::generated(function.span()), &signature.inputs);
    let (names, types) =
        (Vec::from_iter((0..types.len()).map(|at| quote::format_ident!("operand__{at}", span = span))), types.iter());
    *function = parse_quote_spanned!(span=> |#(#names: #types),*| #function(#(#names),*));
    Some(())
}

struct Locals;

impl VisitMut for Locals {
    fn visit_local_mut(&mut self, local: &mut Local) {
        visit_mut::visit_local_mut(self, local);
        if let (Pat::Type(typed), Some(init)) = (&local.pat, &mut local.init) {
            to_slices(&mut init.expr, &typed.ty, false);
        }
        if let (Pat::Type(typed), Some(init)) = (&local.pat, &mut local.init)
            && mentions(&typed.ty, |word| word == "dyn")
        {
            to_object(&mut init.expr, &typed.ty, false);
        }
    }

    fn visit_item_mut(&mut self, _: &mut Item) {}
}

fn tail(block: &mut Block) -> Option<&mut Expr> {
    match block.stmts.last_mut() {
        Some(Stmt::Expr(tail, None)) => Some(tail),
        _ => None,
    }
}

/// Takes the whole range of each place in `expr` that becomes a slice in `ty`, if it `is_untyped` or in a branch or a part.
fn to_slices(expr: &mut Expr, ty: &Type, is_untyped: bool) {
    let span = expr.span();
    match (expr, bare(ty)) {
        (Expr::Paren(inner), _) => to_slices(&mut inner.expr, ty, is_untyped),
        (Expr::Block(inner), _) => tail(&mut inner.block).into_iter().for_each(|tail| to_slices(tail, ty, is_untyped)),
        (Expr::If(branch), _) => {
            let otherwise = branch.else_branch.as_mut().map(|(_, otherwise)| &mut **otherwise);
            tail(&mut branch.then_branch).into_iter().chain(otherwise).for_each(|tail| to_slices(tail, ty, true));
        }
        (Expr::Match(selection), _) => selection.arms.iter_mut().for_each(|arm| to_slices(&mut arm.body, ty, true)),
        (Expr::Tuple(tuple), Type::Tuple(types)) => {
            tuple.elems.iter_mut().zip(&types.elems).for_each(|(part, ty)| to_slices(part, ty, true));
        }
        (Expr::Array(array), Type::Array(ty)) => array.elems.iter_mut().for_each(|it| to_slices(it, &ty.elem, true)),
        (Expr::Call(call), _)
            if is_success(call)
                && let Some(inner) = last_segment(ty).and_then(first_argument) =>
        {
            call.args.iter_mut().for_each(|payload| to_slices(payload, inner, true));
        }
        (expr, Type::Reference(TypeReference { mutability, elem, .. }))
            if is_untyped && matches!(**elem, Type::Slice(_)) =>
        {
            let place = if let Expr::Reference(reference) = &*expr { &*reference.expr } else { &*expr };
            if is_place(place) {
                *expr = parse_quote_spanned!(span=> &#mutability (#place)[..]);
            }
        }
        _ => {}
    }
}

fn is_success(call: &syn::ExprCall) -> bool {
    matches!(&*call.func, Expr::Path(it) if it.path.is_ident("Some") || it.path.is_ident("Ok"))
}

fn is_place(expr: &Expr) -> bool {
    matches!(expr, Expr::Path(_) | Expr::Field(_) | Expr::Index(_) | Expr::Unary(_))
}
