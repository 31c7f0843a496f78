//! Tells kernels where the numbers of a struct lie.

use proc_macro2::TokenStream;
use quote::quote;
use syn::Type;
use syn::ext::IdentExt;

use super::parse::{Item, projection};
use crate::names::runtime;

/// The constant `FORM`, unless kernels cannot hold the type whatever its fields are.
pub(super) fn constant(item: &Item) -> Option<TokenStream> {
    let [variant] = &item.variants[..] else { return None };
    let may_be_unsized =
        |ty: &Type| matches!(ty, Type::Slice(_) | Type::TraitObject(_)) || quote!(#ty).to_string() == "str";
    let (generics, bounds) = (&item.generics, &item.generics.where_clause);
    if item.is_enum
        || variant.fields.iter().any(|it| may_be_unsized(&it.ty))
        || quote!(#generics #bounds).to_string().contains('?')
    {
        return None;
    }
    let (runtime, name) = (runtime(), item.name.unraw().to_string());
    let fields = variant.fields.iter().map(|field| {
        let (label, member, skipped, ty) = (field.label(), &field.member, field.skipped, &field.ty);
        let form = match field.recursion {
            _ if field.has_tangent.is_some() => {
                let ty = &field.written;
                quote!(__k::Inspect::<#ty>::FORM)
            }
            super::spelling::Recursion::None if !skipped => projection(ty, "FORM"),
            super::spelling::Recursion::None => quote!(__k::Inspect::<#ty>::FORM),
            _ => quote!(__k::Form::Refused),
        };
        quote!(__k::Field { name: #label, offset: ::core::mem::offset_of!(Self, #member), form: &#form, skipped: #skipped })
    });
    Some(quote! {
        #[allow(unused_imports)]
        const FORM: #runtime::kernel::Form = {
            use #runtime::kernel::{self as __k, Uninspected as _};
            __k::struct_form::<Self>(#name, const { &[#(#fields),*] }, __k::Inspect::<Self>::DEREFS)
        };
    })
}
