//! Lets a type without numbers be the key of a map that carries derivatives.

use proc_macro2::TokenStream;
use quote::quote;

use super::parse::Item;
use super::spelling::is_discrete;
use crate::names::runtime;

/// The impl of `MapKey`. It applies if the type is `Clone` and its fields are keys.
pub(super) fn implementation(item: &Item) -> Option<TokenStream> {
    let fields = || item.variants.iter().flat_map(|variant| &variant.fields);
    if !item.generics.params.is_empty()
        || item.variants.is_empty()
        || !fields().all(|it| !it.skipped && is_discrete(&it.written))
    {
        return None;
    }
    let (runtime, name, types) = (runtime(), &item.name, fields().map(|field| &field.written));
    let arms = item.variants.iter().zip(0_u32..).map(|(variant, position)| {
        let (pattern, values) = (variant.pattern(quote!(Self), "value"), variant.fields.iter().map(|it| it.binding("value")));
        quote!(#pattern => { #runtime::MapKey::encode(&#position, __bytes); #(#runtime::MapKey::encode(#values, __bytes);)* })
    });
    Some(quote! {
        #[automatically_derived]
        #[allow(clippy::all, clippy::pedantic, clippy::restriction)]
        impl #runtime::MapKey for #name
        where
            for<'never> Self: ::core::clone::Clone,
            #(for<'never> #types: #runtime::MapKey,)*
        {
            type Lasting = Self;
            fn lasting(&self) -> Self {
                ::core::clone::Clone::clone(self)
            }
            fn encode(&self, __bytes: &mut #runtime::Vec<::core::primitive::u8>) {
                match self { #(#arms)* }
            }
        }
    })
}
