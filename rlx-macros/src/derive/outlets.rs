//! The ways in which code that the user's type runs by itself, without derivatives, could reach numbers outside it.

use proc_macro2::TokenStream;
use quote::quote;

use super::parse::{Field, Item, projection};
use super::spelling::is_discrete;
use crate::names::runtime;
use crate::syntax::is_real_name;
use crate::tokens::mentions;

/// The items of the `Differentiable` impl that tell.
pub(super) fn items(item: &Item) -> TokenStream {
    let (runtime, fields) = (runtime(), item.variants.iter().flat_map(|variant| &variant.fields));
    let (skipped, tracked): (Vec<&Field>, Vec<&Field>) = fields.partition(|field| field.skipped);
    let is_parameter = |word: &syn::Ident| item.generics.type_params().any(|param| param.ident == *word);
    // Only what borrows or is generic can, and asking a type that holds itself would be a cycle.
    let is_open = |field: &&&Field| {
        let is_generic =
            |word: &syn::Ident| is_parameter(word) || item.generics.lifetimes().any(|it| it.lifetime.ident == *word);
        mentions(&field.ty, is_generic) && !mentions(&field.ty, |word| *word == item.name)
    };
    let tracked = tracked.iter().filter(is_open).map(|field| projection(&field.ty, "WRITES_OUTSIDE"));
    let is_outlet = |word: &syn::Ident| {
        word == "mut" || ["Cell", "Mutex", "Lock", "Sender"].iter().any(|name| word.to_string().ends_with(name))
    };
    let held: Vec<_> = item.tracked().filter(|field| field.has_tangent.is_some()).collect();
    let lacks_tangent = held.iter().map(|field| &field.has_tangent);
    let stores = skipped.iter().copied().chain(held.iter().copied()).any(|field| {
        mentions(&field.ty, is_outlet)
            && mentions(&field.ty, |word| is_real_name(&word.to_string()) || is_parameter(word))
    });
    let has_state =
        skipped.iter().any(|field| !is_discrete(&field.ty) && !crate::syntax::ty_of(&field.ty, &[]).is_known());
    let destructor = destructor();
    quote! {
        const WRITES_OUTSIDE: ::core::primitive::bool = #stores #(|| #tracked)*;
        const HAS_HIDDEN_STATE: ::core::primitive::bool = #has_state #(|| !#lacks_tangent)*;

        #[inline(always)]
        fn check_destructor() {
            #[allow(unused_imports)]
            use #runtime::NoDestructor as _;
            #destructor.check();
        }
    }
}

/// The runtime's `Destructor` of `Self`.
fn destructor() -> TokenStream {
    let runtime = runtime();
    quote!(#runtime::Destructor::<Self>(::core::marker::PhantomData))
}

/// A statement that tells `__visitor` if `Self` implements `Drop`.
pub(super) fn announce_destructor() -> TokenStream {
    let (runtime, destructor) = (runtime(), destructor());
    quote! {
        #[allow(unused_imports)]
        use #runtime::NoDestructor as _;
        if #destructor.exists() {
            #runtime::Visitor::destructor(__visitor);
        }
    }
}

/// Methods that are never called, and that clash with inherent ones which would hide those of `Clone`.
pub(super) fn unhidden_clone(item: &Item) -> TokenStream {
    let (runtime, name, (params, arguments, bounds)) = (runtime(), &item.name, item.generics.split_for_impl());
    let bounds = bounds.iter().flat_map(|clause| &clause.predicates);
    quote! {
        #[allow(clippy::all, clippy::pedantic, clippy::restriction)]
        impl #params #name #arguments
        where
            #(#bounds,)*
            for<'never> Self: ::core::clone::Clone,
            for<'never> #runtime::Never: #runtime::Unimplemented,
        {
            #[doc(hidden)]
            fn clone() {}
            #[doc(hidden)]
            fn clone_from() {}
        }
    }
}
