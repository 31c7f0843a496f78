//! `#[cfg]` inside a function. Only rustc can evaluate it, so the item comes back once for each answer.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Attribute, Block, Expr, Item, Stmt};

use crate::names::facade;
use crate::tokens::{is_same, mentions};
use crate::walk::visit_mut::{self, VisitMut};

/// Applies the first condition that it meets, with the answer `holds`.
struct Resolver {
    condition: Option<Attribute>,
    holds: bool,
}

impl Resolver {
    /// Whether what has these `attributes` stays. It loses the condition.
    fn keeps(&mut self, attributes: &mut Vec<Attribute>) -> bool {
        self.condition =
            self.condition.take().or_else(|| attributes.iter().find(|it| it.path().is_ident("cfg")).cloned());
        let found =
            attributes.extract_if(.., |it| self.condition.as_ref().is_some_and(|condition| is_same(condition, it)));
        found.count() == 0 || self.holds
    }

    /// [`Self::keeps`] for an expression, whose attributes may be on its first operand.
    fn keeps_expression(&mut self, expr: &mut Expr) -> bool {
        let split = |input: ParseStream| Ok((Attribute::parse_outer(input)?, input.parse::<TokenStream>()?));
        let Ok((mut attributes, rest)) = split.parse2(expr.to_token_stream()) else { return true };
        let (count, stays) = (attributes.len(), self.keeps(&mut attributes));
        if attributes.len() != count {
            *expr = syn::parse2(quote!(#(#attributes)* #rest)).unwrap_or(Expr::Verbatim(rest));
        }
        stays
    }
}

fn retain<T, P: Default>(list: &mut Punctuated<T, P>, keeps: impl FnMut(&mut T) -> bool) {
    let mut all = Vec::from_iter(std::mem::take(list));
    all.retain_mut(keeps);
    for element in all {
        list.push_value(element);
        list.push_punct(P::default());
    }
}

impl VisitMut for Resolver {
    fn visit_block_mut(&mut self, block: &mut Block) {
        block.stmts.retain_mut(|stmt| match stmt {
            Stmt::Local(syn::Local { attrs, .. }) | Stmt::Macro(syn::StmtMacro { attrs, .. }) => self.keeps(attrs),
            Stmt::Expr(expr, _) => self.keeps_expression(expr),
            Stmt::Item(_) => true,
        });
        visit_mut::visit_block_mut(self, block);
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Match(it) => it.arms.retain_mut(|arm| self.keeps(&mut arm.attrs)),
            Expr::Struct(it) => retain(&mut it.fields, |field| self.keeps(&mut field.attrs)),
            Expr::Array(syn::ExprArray { elems: list, .. })
            | Expr::Tuple(syn::ExprTuple { elems: list, .. })
            | Expr::Call(syn::ExprCall { args: list, .. })
            | Expr::MethodCall(syn::ExprMethodCall { args: list, .. }) => retain(list, |it| self.keeps_expression(it)),
            _ => {}
        }
        visit_mut::visit_expr_mut(self, expr);
    }
}

/// If `item` has such a condition: both versions of it, each with the attribute and its `options` again.
pub(crate) fn split(item: &Item, options: &TokenStream) -> Option<TokenStream> {
    (mentions(item, |word| word == "cfg") && !matches!(item, Item::Mod(_))).then_some(())?;
    let [(with, condition), (without, _)] = [true, false].map(|holds| {
        let (mut item, mut resolver) = (item.clone(), Resolver { condition: None, holds });
        resolver.visit_item_mut(&mut item);
        (item, resolver.condition)
    });
    let (facade, condition) = (facade(), condition?.meta.require_list().ok()?.tokens.clone());
    let attribute = quote!(#[#facade::differentiate(#options)]);
    Some(quote!(#[cfg(#condition)] #attribute #with #[cfg(not(#condition))] #attribute #without))
}
