//! Lets generic code reach the methods of annotated traits. The runtime's `traits` module describes how.

use proc_macro2::{Literal, TokenStream};
use quote::quote;
use syn::ext::IdentExt;
use syn::{ImplItem, ItemImpl};

use super::generics::{Generics, Params};
use super::{Unit, allow_lints};
use crate::names::{key, runtime};
use crate::syntax::{ImplContext, Relation, TraitRef};
use crate::tokens::list;

impl Unit<'_> {
    pub(super) fn key(&self) -> Literal {
        Literal::u64_unsuffixed(key(&self.signature.name.unraw().to_string()))
    }

    /// In a trait's own rule: the start of each sweep, which defers to the impl if that defines the method.
    pub(super) fn deferral(&self) -> (TokenStream, TokenStream) {
        let Some(ImplContext { relation: Relation::Declares(id), self_ty, trait_path: Some(path), .. }) = self.context
        else {
            return Default::default();
        };
        let (key, roles, args) = (self.key(), list(self.roles()), TraitRef(path).arguments());
        let implementation = quote!(<#self_ty as __rt::Implements<#id, #args>>);
        let forward = quote! {
            if #implementation::defines(#key) {
                let call = |call| #implementation::forward::<#key, __M, #roles>(__tape, call);
                let (value, shadow) = __rt::Erased::exchange((__args, __inputs), call);
                return (value, (shadow, __rt::blank()));
            }
        };
        let reverse = quote! {
            if #implementation::defines(#key) {
                return #implementation::reverse::<#key, __M, #roles, _, _>(__tape, __seed);
            }
        };
        (forward, reverse)
    }

    /// Whether generic code can reach this method of an impl.
    pub(super) fn is_provided(&self) -> bool {
        self.callable
            && self.function.carried.is_none()
            && self.context.is_some_and(ImplContext::serves_generic_code)
            && Generics::of(self.signature).own.len() == 0
    }

    pub(super) fn provision(&self) -> TokenStream {
        if !self.is_provided() {
            return TokenStream::new();
        }
        let Generics { lifetimes, all, predicates, .. } = Generics::of(self.signature);
        let (params, arguments, key, rule) = (all.bounded(), all.arguments(), self.key(), self.rule_type());
        let tails = std::iter::successors(Some(quote!(__F)), |list| Some(quote!(<#list as __rt::Roles>::Tail)));
        let roles: Vec<_> =
            tails.take(self.signature.params.len()).map(|list| quote!(<#list as __rt::Roles>::Head)).collect();
        quote! {
            impl<#lifetimes #params> __rt::Provides<#key> for __Impl<#arguments> where #predicates {
                #[inline(always)]
                fn forward<__M: __rt::Mode, __F: __rt::Roles>(tape: __rt::Tape<__M>, call: __rt::Erased) {
                    let (args, inputs) = call.argument();
                    let (value, (shadow, _)) =
                        #rule(::core::marker::PhantomData).sweep::<__M, #(#roles,)*>(__rt::site(), tape, args, inputs);
                    call.answer((value, shadow));
                }

                #[inline(always)]
                fn reverse<__M: __rt::Mode, __F: __rt::Roles, __Seed: __rt::Shadow, __Out: __rt::List>(
                    tape: __rt::Tape<__M>, seed: __Seed,
                ) -> __Out {
                    <__Back<#arguments #(#roles,)*> as __rt::Resume<__M>>::reverse(__rt::blank(), tape, seed)
                }
            }
        }
    }
}

/// The `rules` of a trait impl's methods, with what generic code needs. `provided` are the keys that it can reach.
pub(crate) fn implementation(
    block: &ItemImpl,
    context: &ImplContext,
    rules: TokenStream,
    provided: &[u64],
) -> TokenStream {
    let Some(path) = context.trait_path.as_ref().filter(|_| context.serves_generic_code()) else { return rules };
    let (runtime, allow, ty, id, args) =
        (runtime(), allow_lints(), &context.self_ty, TraitRef(path).id(), TraitRef(path).arguments());
    let outer = Params::of(&context.generics);
    let (unbounded, arguments, phantom) = (outer.unbounded(), outer.arguments(), outer.phantom());
    let (params, _, predicates) = context.generics.split_for_impl();
    let predicates = predicates.iter().flat_map(|clause| &clause.predicates);
    let defines = block.items.iter().filter_map(|item| match item {
        ImplItem::Fn(method) => {
            let key = key(&method.sig.ident.unraw().to_string());
            Some(quote!(key == #key))
        }
        // It may define any method.
        ImplItem::Macro(_) => Some(quote!(true)),
        _ => None,
    });
    quote! {
        #allow
        const _: () = {
            use #runtime as __rt;
            pub struct __Impl<#unbounded>(::core::marker::PhantomData<fn() -> (#phantom)>);
            const __TRAIT: u64 = #id;
            #rules

            type __Owner<Local> = <__rt::IsAnnotated<{ __TRAIT != __rt::PLAIN_TRAIT }> as __rt::OwnedBy<Local>>::Owner;

            impl #params __rt::Implements<__TRAIT, #args, __Owner<__Impl<#arguments>>> for #ty
            where #(#predicates,)* #(__Impl<#arguments>: __rt::Provides<#provided>,)*
            {
                #[inline(always)]
                fn defines(key: u64) -> bool {
                    false #(|| #defines)*
                }

                #[inline(always)]
                fn forward<const __KEY: u64, __M: __rt::Mode, __F: __rt::Roles>(
                    tape: __rt::Tape<__M>, call: __rt::Erased,
                ) {
                    #(if const { __KEY == #provided } {
                        return <__Impl<#arguments> as __rt::Provides<#provided>>::forward::<__M, __F>(tape, call);
                    })*
                    __rt::unreachable_method()
                }

                #[inline(always)]
                fn reverse<const __KEY: u64, __M: __rt::Mode, __F: __rt::Roles, __Seed: __rt::Shadow, __Out: __rt::List>(
                    tape: __rt::Tape<__M>, seed: __Seed,
                ) -> __Out {
                    #(if const { __KEY == #provided } {
                        return <__Impl<#arguments> as __rt::Provides<#provided>>::reverse::<__M, __F, _, _>(tape, seed);
                    })*
                    __rt::unreachable_method()
                }
            }
        };
    }
}
