//! serde's traits for a tangent, which the runtime keeps only with its feature `serde`.
//!
//! serde derives them for a *mirror* of the tangent that has a type parameter for each field. So the bounds on the fields
//! stay tokens, and a tangent with a field that serde cannot store is no error until someone tries to.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{Member, Type, parse_quote};

use super::parse::{Field, Item, Style, Variant};
use super::tangent::{field_type, scrutinee};
use crate::names::{facade, runtime};
use crate::tokens::mentions;

/// What may surround a recursive type without taking serde's traits away.
const WRAPPERS: [&str; 14] =
    ["Vec", "VecDeque", "Option", "Box", "Rc", "Arc", "f32", "f64", "usize", "u32", "i32", "bool", "String", "mut"];

/// Whether `ty` is `item`'s own type inside such wrappers.
fn is_recursive(ty: &Type, item: &Item) -> bool {
    let is_parameter = |word: &Ident| {
        item.generics.type_params().any(|param| param.ident == *word)
            || item.generics.const_params().any(|param| param.ident == *word)
            || item.generics.lifetimes().any(|param| param.lifetime.ident == *word)
    };
    let is_other = |word: &Ident| *word != item.name && !is_parameter(word) && WRAPPERS.iter().all(|it| word != it);
    mentions(ty, |word| *word == item.name) && !mentions(ty, is_other)
}

fn parameter(field: &Field) -> Ident {
    format_ident!("__{}", field.slot)
}

/// Skipped fields are left out.
fn mirrored_fields(variant: &Variant) -> TokenStream {
    let (members, types) = (variant.tracked().map(|field| &field.member), variant.tracked().map(parameter));
    match variant.style {
        Style::Named => quote!({ #(#members: #types),* }),
        Style::Tuple => quote!((#(#types),*)),
        Style::Unit => quote!(),
    }
}

/// A literal or a pattern of the mirror's `variant`, with the bindings of the tangent's own.
fn mirrored(variant: &Variant) -> TokenStream {
    let (name, bindings) = (variant.name.iter(), variant.tracked().map(|field| field.binding("own")));
    let members = variant.tracked().enumerate().map(|(position, field)| match &field.member {
        Member::Unnamed(_) => position.into(),
        named => named.clone(),
    });
    quote!(__Mirror #(::#name)* { #(#members: #bindings),* })
}

fn mirror(item: &Item) -> TokenStream {
    let (parameters, fields) = (item.tracked().map(parameter), item.variants.iter().map(mirrored_fields));
    let names = item.variants.iter().map(|variant| &variant.name);
    match item.variants.first().map(|variant| variant.style) {
        _ if item.is_enum => quote!(enum __Mirror<#(#parameters),*> { #(#names #fields),* }),
        Some(Style::Named) => quote!(struct __Mirror<#(#parameters),*> #(#fields)*),
        _ => quote!(struct __Mirror<#(#parameters),*> #(#fields)*;),
    }
}

pub(super) fn serde_traits(item: &Item) -> TokenStream {
    let (facade, runtime, tangent, mirror) = (facade(), runtime(), &item.tangent, mirror(item));
    let serde = quote!(#runtime::serde);
    let (path, label) = (serde.to_string(), tangent.unraw().to_string());
    let types: Vec<TokenStream> = item.tracked().map(field_type).collect();
    // A bound on a field that only holds the type itself would be a cycle.
    let bounded = || item.tracked().filter(|field| !is_recursive(&field.written, item)).map(field_type);
    let (saved, loaded) = (bounded(), bounded());

    let (parameters, arguments, bounds) = item.kept.split_for_impl();
    let bounds: Vec<_> = bounds.iter().flat_map(|clause| &clause.predicates).collect();
    let mut with_input = item.kept.clone();
    with_input.params.insert(0, parse_quote!('__input));
    let with_input = with_input.split_for_impl().0;

    let (this, mirrors) = (scrutinee(item, quote!(self)), Vec::from_iter(item.variants.iter().map(mirrored)));
    let patterns = item.variants.iter().map(|variant| variant.pattern(quote!(Self), "own"));
    let literals = item.variants.iter().map(|variant| {
        variant.with(quote!(Self), |field| {
            let own = field.binding("own");
            if field.skipped { quote!(#facade::NoTangent) } else { quote!(#own) }
        })
    });
    quote! {
        #runtime::with_serde! {
            #[allow(nonstandard_style, unreachable_code, clippy::all, clippy::pedantic)]
            const _: () = {
                #[derive(#serde::Serialize, #serde::Deserialize)]
                #[serde(crate = #path, rename = #label, deny_unknown_fields)]
                #mirror

                #[automatically_derived]
                impl #parameters #serde::Serialize for #tangent #arguments
                where #(#bounds,)* #(for<'__used> #saved: #serde::Serialize,)* {
                    fn serialize<__S: #serde::Serializer>(&self, __to: __S) -> ::core::result::Result<__S::Ok, __S::Error> {
                        let __mirror: __Mirror<#(&#types),*> = match #this { #(#patterns => #mirrors,)* };
                        #serde::Serialize::serialize(&__mirror, __to)
                    }
                }

                #[automatically_derived]
                impl #with_input #serde::Deserialize<'__input> for #tangent #arguments
                where #(#bounds,)* #(#loaded: #serde::Deserialize<'__input>,)* {
                    fn deserialize<__D: #serde::Deserializer<'__input>>(__from: __D) -> ::core::result::Result<Self, __D::Error> {
                        let __mirror: __Mirror<#(#types),*> = #serde::Deserialize::deserialize(__from)?;
                        ::core::result::Result::Ok(match __mirror { #(#mirrors => #literals,)* })
                    }
                }
            };
        }
    }
}
