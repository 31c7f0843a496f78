//! Lets generic code reach the methods of annotated traits. The runtime's `traits` module describes how.

use proc_macro2::{Ident, Literal, TokenStream, TokenTree};
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{ImplItem, ItemImpl, ItemTrait, Visibility, parse_quote};

use super::generics::{Generics, Params};
use super::{Unit, allow_lints};
use crate::names::{facade, key, runtime, without_generics};
use crate::syntax::{ImplContext, Relation, TraitRef};
use crate::tokens::{list, mentions};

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
                        #rule(::core::marker::PhantomData).sweep::<__M, #(#roles,)*>(__rt::site().through_bound(), tape, args, inputs);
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

/// The items beside an annotated trait that hand the `names` of its default methods to its impls.
pub(crate) fn default_methods(declaration: &ItemTrait, id: u64, names: &[Ident]) -> TokenStream {
    let (visibility, name, lister) = (&declaration.vis, &declaration.ident, format_ident!("__rlx_defaults_{id}"));
    let export = matches!(visibility, Visibility::Public(_)).then(|| quote!(#[macro_export]));
    let items = quote! {
        #[doc(hidden)]
        #[allow(non_local_definitions, unused_macros)]
        #export
        macro_rules! #lister {
            ([$($next:tt)*] $($rest:tt)*) => { $($next)*! { [#(#names)*] $($rest)* } };
        }
        #[doc(hidden)]
        #[allow(unused_imports, unreachable_pub, clippy::single_component_path_imports)]
        #visibility use #lister as #name;
    };
    if names.is_empty() { TokenStream::new() } else { items }
}

/// From `[defaults] [methods of the impl] header`: inherent methods that are never called, and that clash with any
/// namesake of a default. A method call would reach that, and find the default's rule.
pub(crate) fn unhidden_defaults(input: TokenStream) -> TokenStream {
    let mut input = input.into_iter();
    let mut names = || match input.next() {
        Some(TokenTree::Group(names)) => names.stream().into_iter().collect(),
        _ => Vec::new(),
    };
    let (mut defaults, defined) = (names(), names());
    defaults.retain(|name| defined.iter().all(|own| own.to_string() != name.to_string()));
    let header: TokenStream = input.collect();
    quote!(#header { #(#[doc(hidden)] fn #defaults() {})* })
}

/// Asks the trait of `block` for [`unhidden_defaults`].
fn ask_for_defaults(block: &ItemImpl, context: &ImplContext, path: &syn::Path) -> TokenStream {
    let defined =
        block.items.iter().filter_map(|item| if let ImplItem::Fn(it) = item { Some(&it.sig.ident) } else { None });
    let (runtime, facade, name, ty) = (runtime(), facade(), without_generics(path), &context.self_ty);
    let mut generics = context.generics.clone();
    // An inherent impl can have only the parameters that its type names.
    let is_named = |name: &Ident| mentions(ty, |word| word == name);
    let named =
        generics.type_params().all(|it| is_named(&it.ident)) && generics.const_params().all(|it| is_named(&it.ident));
    generics.make_where_clause().predicates.push(parse_quote!(for<'never> #runtime::Never: #runtime::Unimplemented));
    let (params, _, predicates) = generics.split_for_impl();
    let header = quote!(impl #params #ty #predicates);
    let call = quote!(
        const _: () = {
            __Twin! { [#facade::unhidden_defaults] [#(#defined)*] #header }
        };
    );
    if !named {
        return TokenStream::new();
    }
    quote!(const _: () = { use #runtime::nothing as __Twin; const _: () = { use #name as __Twin; #call }; };)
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
    let defaults = ask_for_defaults(block, context, path);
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
            #defaults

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
