//! Results that are `impl Iterator` or `impl Fn`. No sweep can make the function's own type, so another stands in.

use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{Block, Generics, Lifetime, PathArguments, Type, TypeParamBound, parse_quote, parse_quote_spanned};

use super::lifetimes::{for_each_lifetime, is_elided};
use super::types::{bare, bound_item};
use crate::names::{generated, runtime};
use crate::tokens::mentions;

/// The items of an iterator are collected unless it `is_lazy`. Then it is boxed, as a closure is.
pub(super) fn stand_in(result: &Type, is_lazy: bool) -> Option<Type> {
    let runtime = runtime();
    if let Some(item) = item_of_slice(result) {
        return Some(parse_quote!(#runtime::Collected<#item>));
    }
    let Type::ImplTrait(opaque) = bare(result) else { return None };
    let traits = opaque.bounds.iter().filter_map(|it| if let TypeParamBound::Trait(it) = it { Some(it) } else { None });
    let (first, others) = (traits.clone().next()?, traits.skip(1));
    if mentions(first, |word| word == "impl") {
        return None;
    }
    if let Some(mut item) = bound_item(first, &["Iterator"]).filter(|_| is_lazy && others.clone().count() == 0) {
        hold(&mut item);
        return Some(parse_quote!(#runtime::Supply<'__held, #item>));
    }
    if let Some(item) = bound_item(first, &["Iterator", "ExactSizeIterator", "DoubleEndedIterator"]) {
        return Some(parse_quote!(#runtime::Collected<#item>));
    }
    let last = first.path.segments.last()?;
    let is_closure = matches!(last.arguments, PathArguments::Parenthesized(_)) && last.ident != "FnOnce";
    (is_closure && others.count() == 0).then(|| parse_quote!(#runtime::Box<dyn '__held + #first>))
}

/// The items of `ty`, if it is spelled like `slice::Iter` or `slice::IterMut`.
fn item_of_slice(ty: &Type) -> Option<Type> {
    let Type::Path(ty) = bare(ty) else { return None };
    let (last, module) = (ty.path.segments.last()?, ty.path.segments.iter().nth_back(1)?);
    let PathArguments::AngleBracketed(arguments) = &last.arguments else { return None };
    let (element, lifetime) = (arguments.args.last()?, arguments.args.iter().nth_back(1));
    let mutability = (last.ident == "IterMut").then(|| quote::quote!(mut));
    (module.ident == "slice" && (last.ident == "Iter" || mutability.is_some()))
        .then(|| parse_quote!(&#lifetime #mutability #element))
}

fn hold(ty: &mut Type) {
    for_each_lifetime(ty, |lifetime| {
        if is_elided(lifetime) {
            *lifetime = parse_quote!('__held);
        }
    });
}

/// Makes `body` return what stands for its `result`.
pub(crate) fn convert_results(body: &mut Block, result: &Type) {
    super::coercions::each_result(body, &mut |expr| {
        let span = generated(expr.span());
        *expr = match is_collected(result) {
            true => parse_quote_spanned!(span=> __rt::functions::listed(#expr)),
            false if is_supply(result) => parse_quote_spanned!(span=> __rt::functions::deferred(#expr)),
            false => parse_quote_spanned!(span=> __rt::Box::new(#expr)),
        };
    });
}

/// Whether `result` stands for a lazy iterator.
pub(crate) fn is_supply(result: &Type) -> bool {
    super::types::last_segment(result).is_some_and(|last| last.ident == "Supply")
}

/// Whether `result` stands for any other iterator.
pub(crate) fn is_collected(result: &Type) -> bool {
    matches!(result, Type::Path(it) if it.path.segments.last().is_some_and(|last| last.ident == "Collected"))
}

/// Makes all that a closure in `result` could capture outlive its box.
pub(super) fn outlive<'a>(result: &Type, params: impl Iterator<Item = &'a mut Type>, generics: &mut Generics) {
    if is_collected(result) {
        return;
    }
    let held: Lifetime = parse_quote!('__held);
    params.for_each(hold);
    let lifetimes = generics.lifetimes().map(|it| it.lifetime.to_token_stream());
    let all: Vec<_> = lifetimes.chain(generics.type_params().map(|it| it.ident.to_token_stream())).collect();
    generics
        .make_where_clause()
        .predicates
        .extend(all.iter().map(|it| -> syn::WherePredicate { parse_quote!(#it: #held) }));
    generics.params.insert(0, parse_quote!(#held));
}
