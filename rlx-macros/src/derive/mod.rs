//! `#[derive(Differentiable)]`: a tangent type, a shadow, and the impl that relates both to the user's type.

mod generics;
mod implementation;
mod parse;
mod shadow;
mod spelling;
mod tangent;

use proc_macro2::TokenStream;
use quote::quote;

pub(crate) fn expand(item: TokenStream) -> TokenStream {
    let item = match syn::parse2(item).and_then(parse::Item::new) {
        Ok(item) => item,
        Err(error) => return error.into_compile_error(),
    };
    let (tangent, std_traits) = (tangent::definition(&item), tangent::std_traits(&item));
    let (shadow, implementation) = (shadow::expand(&item), implementation::expand(&item));
    quote! {
        #tangent

        #[allow(dead_code, private_bounds, private_interfaces)]
        #[allow(unreachable_patterns, unused_qualifications, unused_variables)]
        const _: () = {
            #std_traits
            #shadow
            #implementation
        };
    }
}
