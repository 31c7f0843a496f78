//! The tangent type that users see.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;

use super::parse::{Field, Item, Style, Variant};
use super::spelling::Recursion;
use crate::names::{facade, runtime};

pub(super) fn definition(item: &Item) -> TokenStream {
    let Item { vis, tangent, kept, .. } = item;
    let bounds = &kept.where_clause;
    let definition = if item.is_enum {
        let variants = item.variants.iter().map(|variant| {
            let (name, fields) = (&variant.name, fields(variant));
            let doc = format!("The tangent of the variant `{}`.", label(item, variant));
            quote!(#[doc = #doc] #name #fields)
        });
        quote!(enum #tangent #kept #bounds { #(#variants),* })
    } else {
        let fields = fields(&item.variants[0]);
        match item.variants[0].style {
            Style::Named => quote!(struct #tangent #kept #bounds #fields),
            Style::Tuple | Style::Unit => quote!(struct #tangent #kept #fields #bounds;),
        }
    };
    let doc = format!("The tangent of `{}`: a gradient or a direction, field by field.", item.name.unraw());
    quote! {
        #[doc = #doc]
        #[allow(dead_code, nonstandard_style, private_bounds, private_interfaces, unreachable_pub)]
        #[allow(unused_qualifications, clippy::all, clippy::pedantic)]
        #vis #definition
    }
}

fn fields(variant: &Variant) -> TokenStream {
    let fields = variant.fields.iter().map(|field| {
        let (vis, member, ty) = (&field.vis, &field.member, field_type(field));
        let doc = format!("The tangent of the field `{}`.", field.label());
        match variant.style {
            Style::Named => quote!(#[doc = #doc] #vis #member: #ty),
            _ => quote!(#[doc = #doc] #vis #ty),
        }
    });
    match variant.style {
        Style::Named => quote!({ #(#fields),* }),
        Style::Tuple => quote!((#(#fields),*)),
        Style::Unit => quote!(),
    }
}

pub(super) fn field_type(field: &Field) -> TokenStream {
    let (facade, runtime, ty, tangent) = (facade(), runtime(), &field.detached, field.projection("Tangent"));
    match field.recursion {
        _ if field.skipped => quote!(#facade::NoTangent),
        Recursion::None => tangent,
        Recursion::Boxed => quote!(#runtime::BoxedTangent<#ty>),
        Recursion::Optional => quote!(#runtime::OptionalTangent<#ty>),
    }
}

/// The variant's name, or the tangent type's for a struct.
pub(super) fn label(item: &Item, variant: &Variant) -> String {
    variant.name.as_ref().unwrap_or(&item.tangent).unraw().to_string()
}

/// `Clone`, `Debug`, `PartialEq`, the operators and serde's traits. Std's derives would ask them of the type parameters too.
pub(super) fn std_traits(item: &Item) -> TokenStream {
    let (tangent, (parameters, arguments, bounds)) = (&item.tangent, item.kept.split_for_impl());
    let patterns = |role| item.variants.iter().map(|variant| variant.pattern(quote!(Self), role)).collect::<Vec<_>>();
    let (own, other) = (patterns("own"), patterns("other"));
    let clones = item.variants.iter().map(|variant| {
        variant.with(quote!(Self), |field| {
            let own = field.binding("own");
            quote!(::core::clone::Clone::clone(#own))
        })
    });
    let comparisons = item.variants.iter().map(|variant| {
        let (own, other) = (variant.tracked().map(|f| f.binding("own")), variant.tracked().map(|f| f.binding("other")));
        quote!(true #(&& ::core::cmp::PartialEq::eq(#own, #other))*)
    });
    let prints = item.variants.iter().map(|variant| {
        let (name, own) = (label(item, variant), variant.fields.iter().map(|field| field.binding("own")));
        let labels = variant.fields.iter().map(Field::label);
        match variant.style {
            Style::Named => quote!(__formatter.debug_struct(#name) #(.field(#labels, #own))* .finish()),
            Style::Tuple | Style::Unit => quote!(__formatter.debug_tuple(#name) #(.field(#own))* .finish()),
        }
    });
    let (this, runtime) = (scrutinee(item, quote!(self)), runtime());
    let stored = super::stored::serde_traits(item);
    quote! {
        #stored
        #runtime::tangent_operators!([#parameters] #tangent #arguments, [#bounds]);

        #[automatically_derived]
        impl #parameters ::core::clone::Clone for #tangent #arguments #bounds {
            #[inline]
            fn clone(&self) -> Self {
                match #this { #(#own => #clones,)* }
            }
        }

        #[automatically_derived]
        impl #parameters ::core::fmt::Debug for #tangent #arguments #bounds {
            fn fmt(&self, __formatter: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                match #this { #(#own => #prints,)* }
            }
        }

        #[automatically_derived]
        impl #parameters ::core::cmp::PartialEq for #tangent #arguments #bounds {
            #[inline]
            fn eq(&self, __other: &Self) -> ::core::primitive::bool {
                match (self, __other) { #((#own, #other) => #comparisons,)* _ => false }
            }
        }
    }
}

/// What to match `reference` as. A reference to an empty enum does not count as empty.
pub(super) fn scrutinee(item: &Item, reference: TokenStream) -> TokenStream {
    if item.variants.is_empty() { quote!(*#reference) } else { reference }
}
