//! The bounds that generic code needs on associated types that it never names, such as the result of a trait's method.
//!
//! A function cannot see its bounds' traits. So it bounds a few *projections* for each, which the macro beside the trait
//! then defines as those of its associated types that carry derivatives.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{format_ident, quote};
use syn::{ItemTrait, TraitItem, TypeParamBound, WherePredicate, parse_quote};

use super::allow_lints;
use super::generics::Params;
use super::traits::call_twin;
use crate::names::{facade, key, runtime};
use crate::syntax::{Signature, TraitRef, bounds_of, suggests_scalar};
use crate::tokens::mentions;

/// The projections for one bound.
const SLOTS: usize = 3;

/// The last names of the types that the rule of `signature` needs a tangent for.
pub(crate) fn carried(signature: &Signature) -> Vec<Ident> {
    let predicates = signature.generics.where_clause.iter().flat_map(|clause| &clause.predicates);
    let carried = predicates.filter_map(|predicate| match predicate {
        WherePredicate::Type(syn::PredicateType { bounded_ty: syn::Type::Path(ty), bounds, .. }) => {
            ty.path.segments.last().filter(|_| mentions(bounds, |word| word == "Differentiable" || word == "Floating"))
        }
        _ => None,
    });
    carried.map(|last| last.ident.clone()).collect()
}

/// What the macro beside `declaration` tells of each associated type that is `carried` and each bound on it that may be
/// annotated, and the ids of those bounds.
pub(crate) fn described(declaration: &ItemTrait, carried: &[Ident]) -> (TokenStream, Vec<TokenStream>) {
    let (mut entries, mut ids) = (TokenStream::new(), Vec::new());
    for item in &declaration.items {
        let TraitItem::Type(ty @ syn::TraitItemType { ident: name, .. }) = item else { continue };
        let bounds =
            ty.bounds.iter().filter_map(|it| if let TypeParamBound::Trait(it) = it { Some(&it.path) } else { None });
        let is_real = suggests_scalar(name)
            || bounds.clone().filter_map(|it| it.segments.last()).any(|it| suggests_scalar(&it.ident));
        let annotated = bounds.filter(|it| {
            !is_real && TraitRef(it).may_be_annotated() && it.segments.iter().all(|it| it.arguments.is_none())
        });
        let mut own: Vec<_> = annotated.map(|it| TraitRef(it).id()).collect();
        own.extend(own.is_empty().then(|| quote!(0)));
        for id in own.into_iter().filter(|_| {
            carried.contains(name)
                && ty.generics.params.is_empty()
                && ty.attrs.iter().all(|it| !it.path().is_ident("cfg"))
        }) {
            entries.extend(quote!([#is_real #name]));
            ids.push(id);
        }
    }
    (entries, ids)
}

/// Bounds the projections in `signature`, and returns the items that define them. `label` tells it from its namesakes.
pub(crate) fn bound(signature: &mut Signature, label: &impl std::fmt::Debug) -> TokenStream {
    let (facade, runtime, generics) = (facade(), runtime(), signature.generics.clone());

    let owner =
        format_ident!("__Projections{}", key(&format!("{label:?} {} {:?}", signature.name, signature.name.span())));
    let (params, lifetimes, mut items, mut count) =
        (Params::of(&generics), Vec::from_iter(generics.lifetimes()), TokenStream::new(), 0usize);

    for param in generics.type_params().map(|it| &it.ident).filter(|it| signature.is_abstract(it)).collect::<Vec<_>>() {
        for bound in bounds_of(param, &generics)
            .into_iter()
            .filter(|it| it.lifetimes.is_none() && TraitRef(&it.path).may_be_annotated())
        {
            // The impl has only the parameters that the bound names, and none of the bounds on its associated types.
            let mut path = bound.path.clone();
            if let Some(syn::PathArguments::AngleBracketed(given)) =
                path.segments.last_mut().map(|last| &mut last.arguments)
            {
                let is_constraint = |it: &syn::GenericArgument| {
                    matches!(it, syn::GenericArgument::AssocType(_) | syn::GenericArgument::Constraint(_))
                };
                given.args = std::mem::take(&mut given.args).into_iter().filter(|it| !is_constraint(it)).collect();
            }
            let others = |word: &Ident| {
                word != param && params.names().contains(&word) || lifetimes.iter().any(|it| it.lifetime.ident == *word)
            };
            if mentions(&path, others)
                || matches!(path.segments.last().map(|it| &it.arguments), Some(syn::PathArguments::Parenthesized(_)))
            {
                continue;
            }
            items.extend(call_twin(&path, quote!(associated [#facade::projections] #count #owner #param [#path])));
            for slot in count..count + SLOTS {
                let projected = quote!(<#owner as #runtime::Projects<#slot, #param>>);
                let id = quote!({ <#owner as #runtime::ProjectedBound<#slot>>::ID });
                let added: [WherePredicate; 2] = [
                    parse_quote!(#projected::Type: #facade::Differentiable + 'static + #runtime::Implements<#id, { (#id) != #runtime::PLAIN_TRAIT }, ()>),
                    parse_quote!(#projected::Real: #runtime::Floating),
                ];
                signature.generics.make_where_clause().predicates.extend(added);
            }
            count += SLOTS;
        }
    }
    let allow = allow_lints();
    if count == 0 { items } else { quote!(#allow enum #owner {} #allow const _: () = { #items };) }
}

/// From `[entries] first_slot owner parameter [trait]`: the definitions of the projections for one bound.
pub(crate) fn projections(input: TokenStream) -> TokenStream {
    let inside = |tree: &TokenTree| match tree {
        TokenTree::Group(group) => Vec::from_iter(group.stream()),
        _ => Vec::new(),
    };

    let [entries, first, owner, param, path] = &Vec::from_iter(input)[..] else { return TokenStream::new() };
    let (runtime, path, entries) = (runtime(), TokenStream::from_iter(inside(path)), inside(entries));
    let slots = (0..SLOTS).map(|position| {
        let (slot, mut types, mut id) =
            (quote!({ #first + #position }), [quote!(()), quote!(::core::primitive::f64)], quote!(0));
        if let Some([is_real, name]) = entries.get(position).map(inside).as_deref() {
            types[usize::from(is_real.to_string() == "true")] = quote!(<#param as #path>::#name);
            let facts = syn::parse2(path.clone()).map(|path| TraitRef(&path).facts()).unwrap_or_default();
            id = quote!(#runtime::bound_id(&#facts, #position));
        }
        let ([ty, real], bound) = (types, (position < entries.len()).then(|| quote!(#path +)));
        quote! {
            impl<#param: #bound ?::core::marker::Sized> #runtime::Projects<#slot, #param> for #owner {
                type Type = #ty;
                type Real = #real;
            }
            impl #runtime::ProjectedBound<#slot> for #owner {
                const ID: u64 = #id;
            }
        }
    });
    slots.collect()
}
