//! `#[derive(Differentiable)]`: a tangent type, a shadow, and the impl that relates both to the user's type.

mod copies;
mod form;
mod generics;
mod implementation;
mod key;
mod outlets;
mod parse;
mod shadow;
mod spelling;
mod stored;
mod tangent;

use proc_macro2::TokenStream;
use quote::quote;

use parse::Item;

pub(crate) fn expand(item: TokenStream, is_lenient: bool) -> TokenStream {
    let item = match syn::parse2(item).and_then(|item| Item::new(item, is_lenient)) {
        Ok(item) => item,
        Err(error) => return error.into_compile_error(),
    };
    let (traits, clone) = (tangent::std_traits(&item), outlets::unhidden_clone(&item));
    let (detach, key) = (copies::detach(&item), key::implementation(&item));
    let (tangent, own) = (tangent::definition(&item), differentiable(&item, quote!(#traits #clone #detach #key)));
    let of_tangent = differentiable(&item.into_tangent(), TokenStream::new());
    quote!(#tangent #own #of_tangent)
}

/// For a type whose fields are their own tangents.
pub(crate) fn expand_own_tangent(item: TokenStream) -> TokenStream {
    match syn::parse2(item).and_then(|item| Item::new(item, false)) {
        Ok(item) => differentiable(&Item { tangent: item.name.clone(), ..item }, TokenStream::new()),
        Err(error) => error.into_compile_error(),
    }
}

/// The shadow and the impl, after `others`.
fn differentiable(item: &Item, others: TokenStream) -> TokenStream {
    let (shadow, implementation) = (shadow::expand(item), implementation::expand(item));
    quote! {
        #[allow(dead_code, private_bounds, private_interfaces)]
        #[allow(unreachable_patterns, unused_qualifications, unused_variables)]
        const _: () = {
            #others
            #shadow
            #implementation
        };
    }
}
