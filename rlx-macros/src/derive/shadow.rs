//! The hidden shadow type. That of an enum holds the fields of all variants side by side, and no tag.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;

use super::generics::parameters;
use super::parse::{Field, Item, Style, ends, located};
use super::spelling::is_discrete;
use crate::names::{field_key, key, runtime};

/// The type of the field's shadow in the mode `__M`, spanning the field's type.
fn shadow_type(field: &Field) -> TokenStream {
    let (runtime, shape, (first, last)) = (runtime(), field.projection("ShadowShape"), ends(&field.detached));
    let (start, end) = (quote_spanned!(first=> <), located(quote!(as #runtime::Shape>::In<__M>), last));
    quote!(#start #shape #end)
}

pub(super) fn expand(item: &Item) -> TokenStream {
    let runtime = runtime();
    let (params, arguments) = parameters(&item.kept);
    let bounds = item.kept.where_clause.iter().flat_map(|clause| &clause.predicates);
    let bounds = quote!(#(#bounds,)*);
    let generics = quote!(#(#params,)* __M: #runtime::Mode);
    let shadow = quote!(__Shadow<#(#arguments,)* __M>);
    let type_params = item.kept.type_params().map(|param| &param.ident);
    let slots: Vec<_> = item.tracked().map(|field| &field.slot).collect();
    let types: Vec<_> = item.tracked().map(shadow_type).collect();

    // Asking the fields' shadows would be a cycle for a recursive type.
    let (varies, confirmation) = if item.tracked().all(|field| is_discrete(&field.ty)) {
        // A namesake of a std type could hold numbers after all, and their derivatives would be lost.
        let confirm = quote!(#(#runtime::holds_no_number::<#types>();)*);
        (quote!(No), quote!(fn __confirm<#generics>() where #bounds { #confirm }))
    } else {
        (quote!(Yes), quote!())
    };

    let fields = item.variants.iter().flat_map(|variant| variant.fields.iter().map(move |field| (variant, field)));
    let fields = fields.map(|(variant, field)| {
        let (any_variant, variant) = match variant.name.as_ref().map(|name| key(&name.unraw().to_string())) {
            Some(key) => (quote!(), quote!(#key)),
            None => (quote!(const __VARIANT: ::core::primitive::u64,), quote!(__VARIANT)),
        };
        let (name, slot, ty) = (field_key(&field.member), &field.slot, shadow_type(field));
        let (out, link) = if field.skipped {
            (quote!(#runtime::Opaque), quote!(#runtime::Opaque))
        } else {
            let link = quote!(__place.project(::core::mem::offset_of!(Self, #slot), |__this| &__this.#slot));
            (quote!(#runtime::Ptr<#ty>), link)
        };
        quote! {
            impl<#any_variant #generics> #runtime::Fields<#variant, #name, #out> for #shadow where #bounds {
                #[inline(always)]
                fn field(__place: #runtime::Ptr<Self>) -> #out {
                    #link
                }
            }
        }
    });

    // Whether the type has a `Deref` is not known here. The impl applies if it turns out to have an annotated one.
    let is_record = !item.is_enum && item.variants.iter().all(|variant| matches!(variant.style, Style::Named));
    let record = is_record.then(|| quote!(impl<#generics> #runtime::Record for #shadow where #bounds {}));
    let (vis, name) = (&item.vis, &item.name);
    let lifetimes = item.generics.lifetimes().map(|_| quote!('static));
    let own = quote!(#name<#(#lifetimes,)* #(#arguments,)*>);
    let target = (item.generics.params.len() == params.len() + item.generics.lifetimes().count()).then(|| {
        quote! {
            impl<#generics> #runtime::Points for #shadow where #bounds #own: #runtime::Derefs<__M, Whole = Self> {
                type To = <#own as #runtime::Derefs<__M>>::To;

                #[inline(always)]
                fn target(__place: #runtime::Ptr<Self>) -> Self::To {
                    <#own as #runtime::Derefs<__M>>::link(__place)
                }
            }

            impl<const __NAME: ::core::primitive::u64, __Target, __Out, #generics>
                #runtime::Fields<0, __NAME, #runtime::Through<__Out>> for #shadow
            where
                #bounds
                #own: #runtime::Derefs<__M, Whole = Self, To = #runtime::Ptr<__Target>>,
                __Target: #runtime::Record + #runtime::Fields<0, __NAME, __Out>,
            {
                #[inline(always)]
                fn field(__place: #runtime::Ptr<Self>) -> #runtime::Through<__Out> {
                    #runtime::field_through::<__NAME, #own, _, _, __M>(__place)
                }
            }
        }
    });

    quote! {
        #[doc(hidden)]
        #[allow(missing_copy_implementations, missing_debug_implementations, unreachable_pub)]
        #vis struct __Shape<#(#params),*>(#(::core::marker::PhantomData<#type_params>),*) where #bounds;

        #[doc(hidden)]
        #[allow(missing_debug_implementations, unreachable_pub)]
        #vis struct __Shadow<#generics> where #bounds {
            #(#slots: #types,)*
            mode: ::core::marker::PhantomData<__M>,
        }

        impl<#(#params),*> #runtime::Shape for __Shape<#(#arguments),*> where #bounds {
            type In<__M: #runtime::Mode> = #shadow;
        }

        impl<#(#params),*> #runtime::DerivedShape for __Shape<#(#arguments),*> where #bounds {}

        #[automatically_derived]
        impl<#generics> ::core::clone::Clone for #shadow where #bounds {
            #[inline(always)]
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<#generics> ::core::marker::Copy for #shadow where #bounds {}

        #runtime::shadow_of_parts!(
            [#generics] #shadow,
            [#bounds],
            #runtime::#varies,
            Self { #(#slots: #runtime::Shadow::ZERO,)* mode: ::core::marker::PhantomData },
            #(#slots: #types),*
        );

        #confirmation
        #record
        #target
        impl<#generics> #runtime::Derived for #shadow where #bounds {}
        #(#fields)*
    }
}
