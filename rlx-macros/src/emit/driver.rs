//! The two hidden functions behind all public ones: they open a session, seed the sweeps and collect the results.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::Unit;
use super::generics::Generics;
use crate::ir::Ty;
use crate::names::facade;
use crate::syntax::{Kind, Parameter};
use crate::tokens::list;

impl Parameter {
    /// Whether forward mode takes a tangent for it.
    pub(super) fn has_tangent(&self) -> bool {
        matches!(self.kind, Kind::Input | Kind::Output)
    }

    /// Whether it is a result, so that reverse mode takes a seed for it.
    pub(super) fn has_seed(&self) -> bool {
        self.has_tangent() && self.is_mutable_reference()
    }

    /// The borrowed form of its tangent.
    pub(super) fn buffer_type(&self) -> TokenStream {
        let (facade, referent) = (facade(), self.referent());
        quote!(<#referent as #facade::Differentiable>::Buffer)
    }

    /// Its tangent, passed as the parameter itself is.
    pub(super) fn tangent_type(&self) -> TokenStream {
        let (facade, referent, buffer) = (facade(), self.referent(), self.buffer_type());
        match &self.known {
            Ty::Ref { mutable: false, .. } => quote!(&#buffer),
            Ty::Ref { .. } if self.is_slice() => quote!(&mut #buffer),
            Ty::Ref { .. } => quote!(&mut #facade::Tangent<#referent>),
            _ => quote!(#facade::Tangent<#referent>),
        }
    }

    fn is_slice(&self) -> bool {
        matches!(self.known.peeled(), Ty::Slice(_))
    }
}

/// The local names of one parameter in a driver.
struct Names<'a> {
    param: &'a Parameter,
    label: String,
    value: Ident,
    shadow: Ident,
    /// Its tangent, or its gradient buffer.
    tangent: Ident,
    seed: Ident,
    origin: Ident,
}

impl Unit<'_> {
    pub(super) fn driver(&self) -> TokenStream {
        let names = self.signature.params.iter().enumerate().map(|(position, param)| {
            let [value, shadow, tangent, seed, origin] =
                ["value", "shadow", "tangent", "seed", "origin"].map(|stem| format_ident!("__{stem}{position}"));
            Names { param, label: param.name.to_string(), value, shadow, tangent, seed, origin }
        });
        let names: Vec<Names> = names.collect();
        let generics = Generics::of(self.signature);
        let (lifetimes, own, predicates) = (&generics.lifetimes, generics.own.bounded(), &generics.predicates);
        let (outer, outer_predicates) = (generics.outer.unbounded(), generics.outer_predicates());
        let (rule, visibility, result) = (self.rule_type(), self.visibility(), &self.signature.result);
        let values: Vec<_> =
            names.iter().map(|Names { param: Parameter { ty, .. }, value, .. }| quote!(#value: #ty)).collect();
        let declare = |filter: fn(&Parameter) -> bool, declare: fn(&Names) -> TokenStream| -> Vec<TokenStream> {
            names.iter().filter(|names| filter(names.param)).map(declare).collect()
        };
        let tangents = declare(Parameter::has_tangent, |Names { param, tangent, .. }| {
            let ty = param.tangent_type();
            quote!(#tangent: #ty)
        });
        let seeds = declare(Parameter::has_seed, |Names { param, seed, .. }| {
            let ty = param.buffer_type();
            quote!(#seed: ::core::option::Option<&#ty>)
        });
        let gradients = declare(
            |param| param.kind == Kind::Input,
            |Names { param, tangent, .. }| {
                let ty = param.buffer_type();
                quote!(#tangent: &mut #ty)
            },
        );
        let (forward, reverse) = (self.forward(&names), self.reverse(&names));
        quote! {
            impl<#outer> #rule {
                #[track_caller]
                #visibility fn jvp<#lifetimes #own __M: __rt::Mode>(self, #(#values,)* #(#tangents,)*)
                    -> (#result, __rt::Tangent<#result>)
                where #outer_predicates #predicates
                {
                    let __session = __rt::Session::<__M>::open();
                    let __tape = __session.tape();
                    #forward
                }

                #[track_caller]
                #visibility fn vjp<#lifetimes #own __M: __rt::Mode>(
                    self,
                    #(#values,)*
                    __seed: impl ::core::ops::FnOnce(&#result) -> ::core::option::Option<__rt::Tangent<#result>>,
                    #(#seeds,)*
                    #(#gradients,)*
                ) -> #result
                where #outer_predicates #predicates
                {
                    let __session = __rt::Session::<__M>::open();
                    let __tape = __session.tape();
                    #reverse
                }
            }
        }
    }

    /// Makes the shadows of the parameters, lets `prepare` see each, and runs the forward sweep.
    fn sweep(&self, names: &[Names], prepare: impl Fn(&Names) -> TokenStream) -> TokenStream {
        let shadows = names.iter().zip(&self.function.params).map(|(names, lowered)| {
            let Names { param, value, shadow, .. } = names;
            let fresh = match param.kind {
                _ if !lowered.is_tracked() => quote!(__rt::Opaque),
                Kind::Callable { .. } | Kind::Constant => quote!(__rt::Opaque),
                Kind::Workspace => quote!(__rt::value(__tape, &#value).workspace()),
                _ => quote!(__rt::fresh_shadow(__tape, &#value)),
            };
            let prepare = param.has_tangent().then(|| prepare(names));
            quote!(let mut #shadow = #fresh; #prepare)
        });
        let args = names.iter().map(|Names { param, value, .. }| match param.is_mutable_reference() {
            true => quote!(&mut *#value),
            false => quote!(#value),
        });
        // What the caller has lent, shared, cannot change before this call returns.
        let inputs = list(names.iter().map(|Names { param, shadow, .. }| {
            let stable = if matches!(param.known, Ty::Ref { mutable: false, .. }) { quote!(Yes) } else { quote!(No) };
            quote!(__rt::input::<__rt::Yes, __rt::#stable, _, _>(#shadow))
        }));
        let own = Generics::of(self.signature).own.arguments();
        let roles = names.iter().map(|_| quote!(_));
        quote! {
            #(#shadows)*
            let (__result, (mut __result_shadow, __back)) =
                self.sweep::<#own __M, #(#roles,)*>(__rt::site(), __tape, (#(#args,)*), #inputs);
        }
    }

    fn forward(&self, names: &[Names]) -> TokenStream {
        let sweep = self.sweep(names, |Names { param, label, value, shadow, tangent, .. }| {
            let borrowed = match &param.known {
                Ty::Ref { mutable: true, .. } if !param.is_slice() => quote!(__rt::buffer(&#value, &*#tangent)),
                Ty::Ref { .. } => quote!(&*#tangent),
                _ => quote!(__rt::buffer(&#value, &#tangent)),
            };
            match param.kind {
                Kind::Input => quote! {
                    __rt::import(__tape, ("tangent", #label), &#value, #borrowed, &mut #shadow, __rt::Part::Tangent);
                },
                _ if param.is_slice() => quote!(__rt::check(("tangent", #label), &#value, #borrowed);),
                _ => TokenStream::new(),
            }
        });
        let results = names.iter().filter(|names| names.param.has_seed()).map(
            |Names { param, value, shadow, tangent, .. }| {
                let write = if param.is_slice() { quote!(refill_tangent) } else { quote!(replace_tangent) };
                quote!(__rt::#write(__tape, &#value, #shadow, #tangent);)
            },
        );
        quote! {
            #sweep
            #(#results)*
            let __tangent = __rt::tangent_of(__tape, &__result, __result_shadow);
            (__result, __tangent)
        }
    }

    fn reverse(&self, names: &[Names]) -> TokenStream {
        let sweep = self.sweep(names, |Names { param, label, value, shadow, tangent, origin, .. }| match param.kind {
            Kind::Input => quote! {
                __rt::check(("gradient buffer", #label), &#value, &*#tangent);
                let mut #origin = __rt::origin(__tape, &#value, &mut #shadow);
            },
            _ => TokenStream::new(),
        });
        let seeds =
            names.iter().filter(|names| names.param.has_seed()).map(|Names { label, value, shadow, seed, .. }| {
                quote!(if let ::core::option::Option::Some(seed) = #seed {
                    __rt::import(__tape, ("seed", #label), &#value, seed, &mut #shadow, __rt::Part::Adjoint);
                })
            });
        let adjoints = list(names.iter().map(|Names { param, shadow, .. }| match param.kind {
            Kind::Input => quote!(#shadow),
            _ => quote!(__rt::Opaque),
        }));
        let inputs = || names.iter().filter(|names| names.param.kind == Kind::Input);
        let settle = inputs().rev().map(|Names { origin, shadow, .. }| quote!(#origin.settle(__tape, #shadow);));
        let write =
            inputs().map(|Names { origin, tangent, .. }| quote!(#origin.write(__tape, #tangent, __rt::Part::Adjoint);));
        quote! {
            #sweep
            if let ::core::option::Option::Some(__seed) = __seed(&__result) {
                let __seed = __rt::buffer(&__result, &__seed);
                __rt::import(__tape, ("seed", "result"), &__result, __seed, &mut __result_shadow, __rt::Part::Adjoint);
                #(#seeds)*
                let #adjoints = __rt::Back::reverse(__back, __tape, __result_shadow);
                #(#settle)*
            }
            #(#write)*
            __result
        }
    }
}
