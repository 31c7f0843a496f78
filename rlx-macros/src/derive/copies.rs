//! What lets a checkpointed loop keep copies of a derived type, and share them.

use proc_macro2::TokenStream;
use quote::quote;
use syn::Type;

use super::parse::{Field, Item, projection};
use crate::names::runtime;
use crate::tokens::mentions;

/// The method of `Differentiable`.
pub(super) fn is_identical_to(item: &Item) -> TokenStream {
    let runtime = runtime();
    let arms = item.variants.iter().map(|variant| {
        let fields = variant.fields.iter().map(|field| {
            let (own, other) = (field.binding("value"), field.binding("other"));
            let compare = match field.skipped || field.has_tangent.is_some() {
                true => quote!((#runtime::Subject(#own).nature(true).is_identical)),
                false => projection(&field.ty, "is_identical_to"),
            };
            quote!(#compare(#own, #other))
        });
        let [own, other] = ["value", "other"].map(|role| variant.pattern(quote!(Self), role));
        quote!((#own, #other) => true #(&& #fields)*)
    });
    quote! {
        #[inline]
        fn is_identical_to(&self, __other: &Self) -> ::core::primitive::bool {
            #[allow(unused_imports)]
            use #runtime::UnknownNature as _;
            match (self, __other) { #(#arms,)* _ => false }
        }
    }
}

/// The impl of `Detach`, if each of the type's lifetimes is that of a field which is a shared reference.
pub(super) fn detach(item: &Item) -> Option<TokenStream> {
    let borrows = |ty: &Type| mentions(ty, |word| item.generics.lifetimes().any(|it| it.lifetime.ident == *word));
    let (fields, owned): (Vec<&Field>, _) =
        item.variants.iter().flat_map(|variant| &variant.fields).partition(|field| borrows(&field.written));
    // A trait object borrows without saying so.
    let is_owned = |ty: &Type| !borrows(ty) && !mentions(ty, |word| word == "dyn");
    let referent = |field: &&Field| match &field.written {
        Type::Reference(it) if it.mutability.is_none() && is_owned(&it.elem) => Some(it.elem.clone()),
        _ => None,
    };
    let referents = fields.iter().map(referent).collect::<Option<Vec<_>>>().filter(|all| !all.is_empty())?;
    let (runtime, name, (params, arguments, bounds)) = (runtime(), &item.name, item.generics.split_for_impl());
    let bounds = bounds.iter().flat_map(|clause| &clause.predicates);
    let owned = owned.iter().map(|field| &field.written);
    let arms = item.variants.iter().map(|variant| {
        let fields = variant.fields.iter().filter(|field| borrows(&field.written)).map(|field| field.binding("value"));
        let pattern = variant.pattern(quote!(Self), "value");
        quote!(#pattern => { #(
            let __nature = #runtime::nature!(&*#fields);
            #runtime::Detach::detach(#fields, __copier, __nature);
        )* })
    });
    Some(quote! {
        #[allow(unused_parens, clippy::all, clippy::pedantic, clippy::restriction)]
        impl #params #runtime::Detach for #name #arguments
        where
            #(#bounds,)*
            #(::core::marker::PhantomData<#owned>: 'static,)*
            #(for<'never> (#referents): #runtime::Copyable + 'static,)*
        {
            fn detach(&mut self, __copier: &mut #runtime::Copier, _: #runtime::Nature<Self>) {
                match self { #(#arms)* }
            }
        }
    })
}
