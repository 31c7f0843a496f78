//! Results that are `impl Iterator` or `impl Fn`. No sweep can make the function's own type, so another stands in.

use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{Block, Generics, Lifetime, PathArguments, Type, TypeParamBound, parse_quote, parse_quote_spanned};

use super::lifetimes::{for_each_lifetime, is_elided};
use super::types::{bare, bound_item};
use crate::names::{generated, runtime};
use crate::tokens::mentions;

/// The items of an iterator are collected, and a closure is boxed.
pub(super) fn stand_in(result: &Type) -> Option<Type> {
    let (runtime, Type::ImplTrait(opaque)) = (runtime(), bare(result)) else { return None };
    let traits = opaque.bounds.iter().filter_map(|it| if let TypeParamBound::Trait(it) = it { Some(it) } else { None });
    let (first, others) = (traits.clone().next()?, traits.skip(1));
    if mentions(first, |word| word == "impl") {
        return None;
    }
    if let Some(item) = bound_item(first, &["Iterator", "ExactSizeIterator", "DoubleEndedIterator"]) {
        return Some(parse_quote!(#runtime::Collected<#item>));
    }
    let last = first.path.segments.last()?;
    let is_closure = matches!(last.arguments, PathArguments::Parenthesized(_)) && last.ident != "FnOnce";
    (is_closure && others.count() == 0).then(|| parse_quote!(#runtime::Box<dyn '__held + #first>))
}

/// Makes `body` return what stands for its `result`.
pub(crate) fn convert_results(body: &mut Block, result: &Type) {
    super::coercions::each_result(body, &mut |expr| {
        let span = generated(expr.span());
        *expr = match is_collected(result) {
            true => parse_quote_spanned!(span=> __rt::functions::listed(#expr)),
            false => parse_quote_spanned!(span=> __rt::Box::new(#expr)),
        };
    });
}

/// Whether `result` stands for an iterator.
pub(crate) fn is_collected(result: &Type) -> bool {
    matches!(result, Type::Path(it) if it.path.segments.last().is_some_and(|last| last.ident == "Collected"))
}

/// Makes all that a closure in `result` could capture outlive its box.
pub(super) fn outlive<'a>(result: &Type, params: impl Iterator<Item = &'a mut Type>, generics: &mut Generics) {
    if is_collected(result) {
        return;
    }
    let held: Lifetime = parse_quote!('__held);
    for ty in params {
        for_each_lifetime(ty, |lifetime| {
            if is_elided(lifetime) {
                *lifetime = held.clone();
            }
        });
    }
    let lifetimes = generics.lifetimes().map(|it| it.lifetime.to_token_stream());
    let all: Vec<_> = lifetimes.chain(generics.type_params().map(|it| it.ident.to_token_stream())).collect();
    generics
        .make_where_clause()
        .predicates
        .extend(all.iter().map(|it| -> syn::WherePredicate { parse_quote!(#it: #held) }));
    generics.params.insert(0, parse_quote!(#held));
}
