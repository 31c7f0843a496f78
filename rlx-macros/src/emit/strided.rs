//! Lets the fast version of a loop see through an `Index` or an `IndexMut` to the slice behind it.

use proc_macro2::TokenStream;
use quote::quote;

use super::Unit;
use super::generics::Generics;
use crate::syntax::strides::{Size, Strides, size_name};
use crate::syntax::{ImplContext, Parameter};
use crate::tokens::replace_idents;

impl Unit<'_> {
    pub(super) fn strided_impl(&self, context: &ImplContext) -> Option<TokenStream> {
        let Strides { field: (field, keys), index: (components, axes), sizes, position, checks, spelling } =
            self.strides.as_ref()?;
        let [this, Parameter { pattern, ty: index, .. }] = &self.signature.params[..] else { return None };
        let Generics { all, predicates, .. } = Generics::of(self.signature);
        let (lifetimes, params, ty, this) = (context.generics.lifetimes(), all.bounded(), &context.self_ty, &this.name);
        let params = quote!(#(#lifetimes,)* #params);
        let elements = |borrow: TokenStream| quote!(__rt::inspected(#borrow).strip().strip().strip().elements());
        let measured = sizes.iter().map(|Size { query: (of, query), .. }| {
            let elements = elements(quote!(&#of));
            quote!(__rt::inspected(#elements).#query?)
        });
        let (measured, count) = (quote!([#(#measured),*]), sizes.len());
        if context.trait_name()? == "IndexMut" {
            let numbers = elements(quote!(&mut #field));
            return Some(quote! {
                impl<#params> __rt::StridedMut<#index> for #ty where #predicates {
                    #[inline(always)]
                    fn agrees(&#this, __spelling: u64, __sizes: &[usize]) -> bool {
                        let __own = || -> ::core::option::Option<[usize; #count]> { ::core::option::Option::Some(#measured) };
                        __spelling == #spelling && __own().is_some_and(|__own| __own == __sizes)
                    }

                    #[inline(always)]
                    fn numbers_mut(&mut #this) -> &mut impl ?::core::marker::Sized { #numbers }
                }
            });
        }
        let (numbers, formula, unit) = (elements(quote!(&#field)), &position.formula, position.unit.unwrap_or(*axes));
        // The checks compile whatever the types of the fields are.
        let fields = sizes.iter().enumerate().map(|(at, Size { written, .. })| {
            let (name, mut stand_in) = (size_name(at), |_: &_, word: &syn::Ident, _: &_| {
                (word == "self").then(|| quote!(__rt::anything::<&Self>()))
            });
            let written = replace_idents(written.clone(), &mut stand_in);
            quote!(let #name = if false { let _ = __rt::diverge(); &#written } else { __rt::as_field(&__sizes[#at]) };)
        });
        let whole = quote!(__rt::ShadowOf<#ty, __M>);
        Some(quote! {
            impl<#params> __rt::Strided<#index> for #ty where #predicates {
                type Varies = __rt::Yes;
                type Sizes = [usize; #count];
                type Layout = __rt::Strides<#axes, #unit>;
                const SPELLING: u64 = #spelling;

                #[inline(always)]
                fn measure(&#this) -> ::core::option::Option<(Self::Sizes, Self::Layout)> {
                    let __sizes: Self::Sizes = #measured;
                    ::core::option::Option::Some((__sizes, __rt::Strides::<#axes, #unit>::of(|__at| #formula)?))
                }

                #[inline(always)]
                fn check(__sizes: Self::Sizes, __at: &[usize]) {
                    #(#fields)*
                    let #pattern: #index = #components;
                    #checks
                }

                #[inline(always)]
                fn numbers(&#this) -> &impl ?::core::marker::Sized { #numbers }
            }

            impl<#params __L: __rt::LeadsTo<#whole>, __M: __rt::Mode> __rt::StridedShadow<#index, __L, __M> for #ty
            where #predicates {
                #[inline(always)]
                fn leaves(link: __L) -> impl ::core::any::Any {
                    link.look(|place| {
                        #(let place = __rt::field::<0, #keys, _, _>(place);)*
                        __rt::Elements::elements(place)
                    })
                }
            }
        })
    }
}
