//! The six functions that every input gets, and `pullback_f`.

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::Type;

use super::{Gradients, Public};
use crate::emit::Unit;
use crate::names::{facade, runtime};
use crate::syntax::Parameter;

/// The seeds of a reverse sweep, as parameters.
struct Seeds {
    /// That of the result, unless it is `()`.
    result: Option<(Ident, TokenStream)>,
    /// Those of the `&mut` parameters.
    others: Vec<(Ident, TokenStream)>,
}

impl Seeds {
    fn all(&self) -> impl Iterator<Item = &(Ident, TokenStream)> {
        self.result.iter().chain(&self.others)
    }

    fn declared(&self) -> TokenStream {
        self.all().map(|(name, ty)| quote!(#name: #ty,)).collect()
    }
}

impl Unit<'_> {
    fn seeds(&self) -> Seeds {
        let (facade, result) = (facade(), &self.signature.result);
        let is_unit = matches!(result, Type::Tuple(unit) if unit.elems.is_empty());
        let other = |param: &Parameter| {
            let buffer = param.buffer_type();
            (param.named("seed"), quote!(&#buffer))
        };
        Seeds {
            result: (!is_unit).then(|| (quote::format_ident!("seed_of_result"), quote!(#facade::Tangent<#result>))),
            others: self.params(Parameter::has_seed).map(other).collect(),
        }
    }

    /// The reverse sweep from the caller's seeds into `buffers`.
    fn seeded(&self, buffers: &TokenStream) -> TokenStream {
        let seeds = self.seeds();
        let seed = seeds.result.as_ref().map_or(quote!(()), |(name, _)| quote!(#name));
        let others = seeds.others.iter().map(|(name, _)| name);
        let seeds = quote!(|_, _| ::core::option::Option::Some(#seed), #(::core::option::Option::Some(#others),)*);
        self.dispatch("vjp", "Reverse", None, quote!(#seeds #buffers))
    }

    pub(super) fn jvp(&self) -> Public {
        let (facade, result) = (facade(), &self.signature.result);
        let tangents: Vec<Ident> = self.params(Parameter::has_tangent).map(|param| param.named("tangent")).collect();
        let types = self.params(Parameter::has_tangent).map(Parameter::tangent_type);
        Public {
            prefix: "jvp",
            summary: "Returns the value of `{f}`, and its derivative along the given tangents of {inputs}.",
            extra: quote!(#(#tangents: #types,)*),
            result: quote!((#result, #facade::Tangent<#result>)),
            body: self.dispatch("jvp", "Forward", None, quote!(#(#tangents,)*)),
            ..Public::default()
        }
    }

    pub(super) fn write_vjp(&self) -> Public {
        let (result, seeds) = (&self.signature.result, self.seeds().declared());
        let Gradients { declared, borrowed, .. } = self.gradients();
        Public {
            prefix: "write_vjp",
            summary: "Returns the value of `{f}`, and overwrites the buffers with the seeds times its Jacobian with respect to {inputs}.",
            extra: quote!(#seeds #declared),
            result: quote!(#result),
            body: self.seeded(&borrowed),
            ..Public::default()
        }
    }

    pub(super) fn first_order(&self) -> Vec<Public> {
        let (result, scalar, unit) = (&self.signature.result, self.scalar(), self.unit_seeds());
        let Gradients { tuple, ty, zeros, owned, declared, borrowed } = self.gradients();
        let (vjp, real) =
            (self.seeded(&owned), if self.returns_float() { quote!(#result) } else { quote!(#scalar::Real) });
        let [grad, write_grad] =
            [owned, borrowed].map(|buffers| self.dispatch("vjp", "Reverse", None, quote!(#unit #buffers)));
        vec![
            Public {
                prefix: "grad",
                summary: "Returns the gradient of `{f}` with respect to {inputs}.",
                result: self.wrapped(ty.clone()),
                body: quote!(#zeros let result = #grad; #scalar::wrap(result, |_| #tuple)),
                ..self.of_scalar()
            },
            Public {
                prefix: "value_and_grad",
                summary: "Returns the value of `{f}`, and its gradient with respect to {inputs}.",
                result: self.wrapped(quote!((#real, #ty))),
                body: quote!(#zeros let result = #grad; #scalar::wrap(result, |value| (value, #tuple))),
                ..self.of_scalar()
            },
            Public {
                prefix: "write_grad",
                summary: "Returns the value of `{f}`, and overwrites the buffers with its gradient with respect to {inputs}.",
                extra: declared,
                result: quote!(#result),
                body: write_grad,
                ..self.of_scalar()
            },
            self.jvp(),
            Public {
                prefix: "vjp",
                summary: "Returns the value of `{f}`, and the seeds times its Jacobian with respect to {inputs}.",
                extra: self.seeds().declared(),
                result: quote!((#result, #ty)),
                body: quote!(#zeros let result = #vjp; (result, #tuple)),
                ..Public::default()
            },
            self.write_vjp(),
        ]
    }

    pub(super) fn pullback(&self) -> Public {
        let (facade, runtime, result, seeds) = (facade(), runtime(), &self.signature.result, self.seeds());
        let run = self.dispatch("pullback", "Reverse", None, quote!());
        let shared = self.params(Parameter::is_shared_reference).map(|param| param.named(""));
        let result_tangent = crate::syntax::with_static_lifetimes(result);
        let of_result = seeds.result.iter().map(|(seed, _)| {
            let seed = quote!(::core::borrow::Borrow::borrow(&#seed));
            quote!(pullback.seed::<#facade::Tangent<#result_tangent>>(0, ("seed", "result"), #seed);)
        });
        let of_others = (1usize..).zip(self.params(Parameter::has_seed)).map(|(position, param)| {
            let (ty, label, seed) = (param.gradient_type(), param.name.to_string(), param.named("seed"));
            quote!(pullback.seed::<#ty>(#position, ("seed", #label), #seed);)
        });
        let gradients = self.params(Parameter::is_input).enumerate().map(|(position, input)| {
            let ty = input.gradient_type();
            quote!(pullback.gradient::<#ty>(#position))
        });
        let (types, declared, ty) = (seeds.all().map(|(_, ty)| ty), seeds.declared(), self.gradients().ty);
        Public {
            prefix: "pullback",
            summary: "Returns the value of `{f}`, and a closure that multiplies seeds by its Jacobian with respect to {inputs}.",
            result: quote!((#result, impl ::core::ops::Fn(#(#types),*) -> #ty)),
            body: quote! {
                let (result, pullback) = #run;
                let pullback = #runtime::Pullback::borrowing(pullback, (#(#shared,)*));
                (result, move |#declared| {
                    pullback.clear();
                    #(#of_result)*
                    #(#of_others)*
                    pullback.reverse();
                    (#(#gradients),*)
                })
            },
            ..Public::default()
        }
    }
}
