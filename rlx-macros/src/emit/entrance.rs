//! The conversions between a function's own types and those that its sweeps have for iterators and `impl Trait`.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::Unit;
use super::conditions::role;
use super::generics::Generics;
use crate::syntax::opaque::is_collected;
use crate::tokens::list;

/// How a call gets to the forward sweep.
pub(super) struct Entrance {
    /// The type of the inputs that a caller gives, and the parameters for what it has in place of iterators.
    pub(super) inputs: TokenStream,
    pub(super) generics: TokenStream,
    /// Statements that turn `__args` and `__inputs` into those of the sweep, and the types of those arguments.
    pub(super) opening: TokenStream,
    pub(super) types: Vec<TokenStream>,
    /// The reverse half, and its type.
    pub(super) kept: TokenStream,
    pub(super) back: TokenStream,
}

fn source(position: usize) -> Ident {
    format_ident!("__Source{position}")
}

impl Unit<'_> {
    /// For each parameter that is an iterator: the type of the argument's shadow, which may be that of a container.
    pub(super) fn sources(&self) -> Vec<Ident> {
        let params = self.signature.params.iter().enumerate();
        params.filter(|(_, param)| param.item.is_some()).map(|(position, _)| source(position)).collect()
    }

    pub(super) fn entrance(&self, back: TokenStream) -> Entrance {
        let (params, kept) = (&self.signature.params, quote!(__rt::Carrying::new(__carried)));
        let [values, shadows] =
            ["value", "input"].map(|stem| Vec::from_iter((0..params.len()).map(|at| format_ident!("__{stem}{at}"))));
        let [mut generics, mut opening] = [TokenStream::new(), TokenStream::new()];
        let (mut inputs, mut types, mut kept, mut back) = (Vec::new(), Vec::new(), kept, back);
        let lifetime = if self.signature.has_opaque_result && !is_collected(&self.signature.result) {
            quote!('__held)
        } else {
            quote!('_)
        };
        for (at, param) in params.iter().enumerate() {
            let (role, source, cell, ty) = (role(at), source(at), format_ident!("__cell{at}"), &param.ty);
            let Some(item) = &param.item else {
                let shadow = self.shadow_type(at, param);
                inputs.push(quote!(__rt::Input<#role, #shadow>));
                types.push(quote!(#ty));
                continue;
            };
            let (value, shadow) = (&values[at], &shadows[at]);
            inputs.push(quote!(__rt::Input<#role, __rt::Iterated<#source>>));
            types.push(quote!(__rt::Supply<#lifetime, #item>));
            generics.extend(quote!(#source: __rt::ItemSource<__rt::ShadowOf<#item, __M>, __M>,));
            opening.extend(quote!(let (#value, #shadow, #cell) = __rt::opened(__tape, #value, #shadow);));
            (kept, back) = (quote!(__rt::Opened(#kept, #cell)), quote!(__rt::Opened<#back, #source, #at>));
        }
        if !opening.is_empty() {
            let all = (quote!((#(#values,)*)), list(&shadows));
            let (args, given) = (&all.0, &all.1);
            opening =
                quote!(let (#args, #given) = (__args, __inputs); #opening let (__args, __inputs) = (#args, #given););
        }
        Entrance { inputs: list(inputs), generics, opening, types, kept, back }
    }

    /// The method that turns what the function itself returns into what stands for it.
    pub(super) fn result_conversion(&self) -> Option<TokenStream> {
        let result = self.signature.has_opaque_result.then_some(&self.signature.result)?;
        let (generics, visibility) = (Generics::of(self.signature), self.visibility());
        if is_collected(result) {
            return Some(quote! {
                #visibility fn __rlx_result<__I: ::core::iter::Iterator>(self, items: __I) -> __rt::Collected<__I::Item> {
                    __rt::functions::listed(items)
                }
            });
        }
        if crate::syntax::opaque::is_supply(result) {
            return Some(quote! {
                #visibility fn __rlx_result<'__held, __I: ::core::iter::Iterator + '__held>(self, items: __I) -> __rt::Supply<'__held, __I::Item> {
                    __rt::functions::deferred(items)
                }
            });
        }
        let Generics { lifetimes, own, .. } = &generics;
        let syn::Type::Path(boxed) = result else { return None };
        let syn::PathArguments::AngleBracketed(arguments) = &boxed.path.segments.last()?.arguments else { return None };
        let syn::GenericArgument::Type(syn::Type::TraitObject(object)) = arguments.args.first()? else { return None };
        // Only the parameters that the closure's signature names can be inferred.
        let named = own.names().into_iter().filter(|name| crate::tokens::mentions(result, |word| word == *name));
        let bounds = &object.bounds;
        Some(quote! {
            #visibility fn __rlx_result<#lifetimes #(#named,)* __F: #bounds>(self, closure: __F) -> #result {
                __rt::Box::new(closure)
            }
        })
    }
}
