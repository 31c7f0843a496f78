//! A function's rule: the two sweeps, and the types through which callers reach them.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::spanned::Spanned;

use super::Unit;
use super::conditions::role;
use super::entrance::Entrance;
use super::generics::Generics;
use super::stmt::witnessed;
use crate::ir::{Block, Carried, Room};
use crate::names::quote_at;
use crate::syntax::{Kind, Parameter};
use crate::tokens::{list, mentions};

impl Unit<'_> {
    pub(super) fn roles(&self) -> Vec<Ident> {
        (0..self.signature.params.len()).map(role).collect()
    }

    /// `__Rule`, with its arguments.
    pub(super) fn rule_type(&self) -> TokenStream {
        let outer = Generics::of(self.signature).outer.arguments();
        quote!(__Rule::<#outer>)
    }

    /// The type of a call's reverse half.
    pub(super) fn back_type(&self) -> TokenStream {
        let (all, roles) = (Generics::lasting_arguments(self.signature), self.roles());
        let carried = self.carried_type();
        quote!(__rt::Carrying<__Back::<#all #(#roles,)*>, #carried>)
    }

    fn carried_type(&self) -> TokenStream {
        let room = |room: &Room| {
            let words = room.iter().map(|(when, words)| (when.flag(), words));
            let slots = words.map(|(when, words)| quote!(__rt::Slot<#when, __rt::Words<__M, #words>>));
            quote!(__rt::Carried<(#(#slots,)*)>)
        };
        let Carried { parts, rest } = self.function.carried.clone().unwrap_or_default();
        let (parts, rest) = (list(parts.iter().map(room)), list(rest.iter().map(room)));
        quote!((#parts, #rest))
    }

    /// The visibility of the rule's methods: a private function's types may be private.
    pub(super) fn visibility(&self) -> TokenStream {
        let visibility = &self.signature.visibility;
        if self.context.is_some_and(|context| context.trait_path.is_some()) { quote!(pub) } else { quote!(#visibility) }
    }

    pub(super) fn result_shadow(&self) -> TokenStream {
        let crate::syntax::Signature { result, generics, result_has_tangent, has_opaque_result, .. } = self.signature;
        let checked = crate::syntax::checked(result, result, generics).filter(|_| !has_opaque_result);
        let checked = checked.as_ref().unwrap_or(result);
        match result_has_tangent {
            Some(has_tangent) => admitted(result, has_tangent),
            None => quote_at!(result.span()=> __rt::ShadowOf<#checked, __M>),
        }
    }

    pub(super) fn rule(&self) -> TokenStream {
        let generics = Generics::of(self.signature);
        let Generics { lifetimes, all, outer, own, declared, predicates } = &generics;
        let (roles, rule, back, visibility) = (self.roles(), self.rule_type(), self.back_type(), self.visibility());
        let types: Vec<_> = self.signature.params.iter().map(|param| &param.ty).collect();
        let inputs = list((self.signature.params.iter().enumerate()).map(|(position, param)| {
            let (role, shadow) = (role(position), self.shadow_type(position, param));
            quote!(__rt::Input<#role, #shadow>)
        }));
        let result = &self.signature.result;

        let result_shadow = self.result_shadow();

        let markers = [
            marker(quote!(__Rule), outer.unbounded(), outer.arguments(), outer.phantom()),
            marker(quote!(__Given), declared.unbounded(), declared.arguments(), declared.phantom()),
            {
                let (unbounded, arguments, phantom) = (all.unbounded(), all.arguments(), all.phantom());
                marker(
                    quote!(__Back),
                    quote!(#unbounded #(#roles,)*),
                    quote!(#arguments #(#roles,)*),
                    quote!(#phantom #(#roles,)*),
                )
            },
        ];
        let (given, given_name) = (declared.arguments(), format_ident!("given{}", declared.len()));
        let (given_params, outer_params, outer_predicates) =
            (declared.unbounded(), outer.unbounded(), generics.outer_predicates());
        let (all_params, all_arguments, own_params) = (all.bounded(), all.arguments(), own.bounded());
        let (identity, body, (defer_forward, defer_reverse)) =
            (self.identity_check(&generics), self.sweeps(), self.deferral());
        let carried = self.carried_type();
        let Entrance { inputs: given_inputs, generics: sources, opening, kept, back, types: inner_types } =
            self.entrance(back);
        let (conversion, (spread, apart)) = (self.result_conversion(), spread(types.len()));
        // The optimiser seldom inlines a function with its own instruction set, so a small one runs in its caller's.
        let [run, run_on] =
            if self.function.is_small { [quote!(inline), quote!(inline_on)] } else { [quote!(run), quote!(run_on)] };
        // Without an active input, callers run the original. This keeps the sweeps from being compiled for that case.
        let unless_active =
            quote!(if const { !(false #(|| <#roles::Active as __rt::Flag>::ON)*) } { ::core::unreachable!() });
        let entry = |name: TokenStream, generics: TokenStream, params: TokenStream, call: TokenStream| {
            let body = quote! {
                let mut __carried = <#carried as __rt::Rooms>::EMPTY;
                #opening
                let (__value, __shadow) = #call.unwrap();
                (__value, (__shadow, #kept))
            };
            quote! {
                #[cfg_attr(not(debug_assertions), inline(always))]
                #visibility fn #name<#lifetimes #own_params __M: __rt::Mode, #(#roles: __rt::Role,)* #sources #generics>(
                    self,
                    __site: __rt::Site<__Given<#given>>,
                    __tape: __rt::Tape<__M>,
                    __args: (#(#types,)*),
                    __inputs: #given_inputs,
                    #params
                ) -> (#result, (#result_shadow, #back))
                where #outer_predicates #predicates
                {
                    #unless_active
                    #identity
                    #defer_forward
                    // A debug build inlines no sweep, so switching the instruction set on would only deepen its stack.
                    #[cfg(debug_assertions)]
                    { #body }
                    #[cfg(not(debug_assertions))]
                    {
                        let #spread = (__args, __inputs);
                        __tape.#run_on(#apart #[inline(always)] move |__tape, #apart| {
                            let (__args, __inputs) = #spread;
                            #body
                        })
                    }
                }
            }
        };
        let (sweeps, given_args) =
            (quote!(#all_arguments __M, #(#roles,)*), quote!(::core::option::Option::Some((__args, __inputs))));
        let forward =
            quote!(__sweeps::<#sweeps _, (), true, false>(__tape, #given_args, __rt::Opaque, &mut __carried).0);
        let sweep = entry(quote!(sweep), quote!(), quote!(), forward);
        let joint = self.function.joint.is_some().then(|| {
            let both = quote!({
                let __outcome;
                (__outcome, *__adjoints) = __sweeps::<#sweeps _, _, true, true>(__tape, #given_args, __seed, &mut __carried);
                __outcome
            });
            let generics = quote!(__Seed: __rt::Shadow, __Out: __rt::List);
            entry(quote!(joint), generics, quote!(__seed: __Seed, __adjoints: &mut __Out), both)
        });

        quote! {
            #(#markers)*

            impl<#outer_params> #rule {
                #[inline(always)]
                pub fn #given_name<#given_params>(self, site: __rt::Site<()>) -> __rt::Site<__Given<#given>> {
                    site.given()
                }

                #sweep
                #joint
                #conversion
            }

            impl<#lifetimes #all_params __M: __rt::Mode, #(#roles: __rt::Role,)*> __rt::Resume<__M>
                for __Back<#all_arguments #(#roles,)*> where #predicates {
                type Carried = #carried;

                #[cfg_attr(not(debug_assertions), inline(always))]
                fn reverse<__Seed: __rt::Shadow, __Out: __rt::List>(
                    mut __carried: #carried, __tape: __rt::Tape<__M>, __seed: __Seed,
                ) -> __Out {
                    #unless_active
                    #defer_reverse
                    __tape.#run(#[inline(always)] move || {
                        __sweeps::<#sweeps _, _, false, true>(
                            __tape, ::core::option::Option::None, __seed, &mut __carried,
                        ).1
                    })
                }
            }

            // Both sweeps share one body, so that the reverse sweep can infer the types
            // of what the forward sweep saves.
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn __sweeps<
                #lifetimes #all_params __M: __rt::Mode, #(#roles: __rt::Role,)*
                __Seed: __rt::Shadow, __Out: __rt::List, const __FORWARD: bool, const __REVERSE: bool,
            >(
                __tape: __rt::Tape<__M>,
                __forward: ::core::option::Option<((#(#inner_types,)*), #inputs)>,
                __seed: __Seed,
                __carried: &mut #carried,
            ) -> (::core::option::Option<(#result, #result_shadow)>, __Out)
            where #predicates
            {
                #body
            }
        }
    }

    pub(super) fn shadow_type(&self, position: usize, param: &Parameter) -> TokenStream {
        let ty = &param.ty;
        let mentions_generic = |scalar: bool| {
            let mut generics = self.signature.generics.type_params().map(|param| &param.ident);
            generics.any(|name| self.signature.scalars.contains(name) == scalar && mentions(ty, |word| word == name))
        };
        match param.kind {
            _ if !self.function.params[position].is_tracked() => quote!(__rt::Fixed),
            _ if param.item.is_some() => quote!(__rt::StoredCallback<__M>),
            _ if let Some(has_tangent) = &param.has_tangent => admitted(ty, has_tangent),
            Kind::Callable { .. } if self.demanded_callables().contains(&position) => quote!(__rt::Demanded<__M>),
            Kind::Callable { .. } => quote!(__rt::Callback<__M>),
            Kind::Workspace if mentions_generic(false) => quote!(__rt::Opaque),
            Kind::Workspace if !param.known.is_known() && !mentions_generic(true) => {
                let referent = param.referent();
                quote!(<#ty as __rt::Workspace<{ __rt::Has::<#referent>::TANGENT }>>::Shadow<__M>)
            }
            _ => quote_at!(ty.span()=> __rt::ShadowOf<#ty, __M>),
        }
    }

    fn sweeps(&self) -> TokenStream {
        let crate::ir::Function { params, result, result_shadow, forward, reverse, joint, .. } = self.function;
        let witnesses = witnesses(self.function);
        let demanded = self.demanded_callables();
        let values = params.iter().map(|param| &param.value);
        let inputs = list(params.iter().enumerate().map(|(position, param)| match &param.shadow {
            Some(shadow) if demanded.contains(&position) => quote!(__rt::Input { shadow: __rt::Demanded(#shadow), .. }),
            Some(shadow) => quote!(__rt::Input { shadow: #shadow, .. }),
            None => quote!(_),
        }));
        let shown = self.function.entry_vars().map(witnessed);
        let adjoints = adjoints(params);
        let shown: TokenStream = shown.collect();
        let adjoints = quote!(<__Out as __rt::List>::from_list(#adjoints));
        let start = quote!(let ((#(mut #values,)*), #inputs) = __forward.unwrap(); #shown);
        let results = quote!(::core::option::Option::Some((#result, #result_shadow)));
        let with_values = |sweep: &Block, adjoints: &TokenStream| quote!(#start #sweep (#results, #adjoints));
        let forward = with_values(forward, &quote!(<__Out as __rt::List>::ZEROS));
        let joint = joint.iter().map(|joint| with_values(joint, &adjoints));
        quote! {
            #witnesses
            if const { !__REVERSE } {
                #forward
            } #(else if __FORWARD {
                #joint
            })* else {
                #reverse
                (::core::option::Option::None, #adjoints)
            }
        }
    }
}

/// The shadow of a type that may have no tangent.
pub(super) fn admitted(ty: &syn::Type, has_tangent: &TokenStream) -> TokenStream {
    quote!(<#ty as __rt::Workspace<#has_tangent>>::Shadow<__M>)
}

/// How many values and inputs the runtime's `run_on` takes. The last of each holds all that are left.
const SPREAD: usize = 6;

/// The arguments and inputs of a sweep with a name for each, and those names as `run_on` takes them.
fn spread(count: usize) -> (TokenStream, TokenStream) {
    let [values, inputs] =
        ["value", "input"].map(|stem| (0..count).map(|at| format_ident!("__{stem}{at}")).collect::<Vec<_>>());
    let apart = [&values, &inputs].into_iter().flat_map(|names| {
        (0..SPREAD).map(|at| {
            let own = &names[at.min(count)..if at + 1 == SPREAD { count } else { count.min(at + 1) }];
            quote!((#(#own),*))
        })
    });
    let (apart, list) = (quote!(#(#apart,)*), list(&inputs));
    (quote!(((#(#values,)*), #list)), apart)
}

pub(super) fn witnesses(function: &crate::ir::Function) -> TokenStream {
    let witnesses = function.witnesses.iter().map(|witness| {
        let ty = super::stmt::annotation(witness, quote!(__rt::Witness<_>));
        quote!(let #witness: #ty = __rt::blank();)
    });
    witnesses.collect()
}

/// The list of the adjoints of `params`, at the end of the reverse sweep.
pub(super) fn adjoints(params: &[crate::ir::Param]) -> TokenStream {
    list(params.iter().map(|param| param.adjoint.as_ref().map_or(quote!(__rt::Opaque), |it| quote!(#it))))
}

/// A zero-sized type that is `Copy` whatever its arguments are.
pub(super) fn marker(
    name: TokenStream,
    params: TokenStream,
    arguments: TokenStream,
    phantom: TokenStream,
) -> TokenStream {
    quote! {
        pub struct #name<#params>(::core::marker::PhantomData<fn() -> (#phantom)>);

        impl<#params> ::core::clone::Clone for #name<#arguments> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<#params> ::core::marker::Copy for #name<#arguments> {}
    }
}
