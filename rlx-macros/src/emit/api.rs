//! The functions that users call: `grad_f`, `jvp_f` and their relatives.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{GenericParam, Type};

use super::generics::Generics;
use super::{Unit, allow_lints};
use crate::names::{facade, generated, runtime};
use crate::syntax::{Kind, Parameter, Relation};
use crate::tokens::replace_idents;

/// One public function.
struct Public {
    prefix: &'static str,
    summary: &'static str,
    /// What it takes after the function's own parameters.
    extra: TokenStream,
    result: TokenStream,
    needs_scalar: bool,
    body: TokenStream,
}

impl Parameter {
    /// Its name as a generated function's parameter, after `prefix`.
    fn named(&self, prefix: &str) -> Ident {
        let span = generated(self.name.span());
        match (prefix, self.name.unraw().to_string()) {
            ("", name) if name == "self" => Ident::new(&name, span),
            ("", name) => Ident::new_raw(&name, span),
            (_, name) => Ident::new(&format!("{prefix}_of_{name}"), span),
        }
    }

    /// Its gradient's type, in a form that a result type may have.
    fn gradient_type(&self) -> TokenStream {
        let (facade, runtime, referent) = (facade(), runtime(), self.referent());
        let plain = self.known.is_known() && !crate::syntax::has_lifetimes(referent);
        match plain {
            true => quote!(#facade::Tangent<#referent>),
            false => quote!(#facade::Tangent<#runtime::Static<fn(&'static ()) -> #referent>>),
        }
    }
}

impl Unit<'_> {
    pub(super) fn public_functions(&self) -> TokenStream {
        let functions = self.operators().into_iter().map(|public| self.public_function(public));
        let Some(context) = self.context else { return functions.collect() };
        if let Relation::Declares(_) = context.relation {
            return replace_idents(functions.collect(), &mut |_, name, _| (name == "__Self").then(|| quote!(Self)));
        }
        let (ty, (params, _, predicates)) = (&context.self_ty, context.generics.split_for_impl());
        quote!(impl #params #ty #predicates { #(#functions)* })
    }

    fn operators(&self) -> [Public; 6] {
        let (facade, runtime, result) = (facade(), runtime(), &self.signature.result);
        let params = |filter: fn(&Parameter) -> bool| self.signature.params.iter().filter(move |param| filter(param));
        let inputs = || params(|param| param.kind == Kind::Input);

        let gradients: Vec<Ident> = inputs().map(|input| input.named("gradient")).collect();
        let (gradient, gradient_type) = (quote!((#(#gradients),*)), inputs().map(Parameter::gradient_type));
        let gradient_type = quote!((#(#gradient_type),*));
        let (values, buffer_types) = (inputs().map(|input| input.named("")), inputs().map(Parameter::buffer_type));
        let zeros = quote!(#(let mut #gradients = #facade::Differentiable::zero_tangent(&#values);)*);
        let owned = quote!(#(::core::borrow::BorrowMut::borrow_mut(&mut #gradients),)*);
        let (buffers, borrowed) = (quote!(#(#gradients: &mut #buffer_types,)*), quote!(#(#gradients,)*));

        let seeds: Vec<Ident> = params(Parameter::has_seed).map(|param| param.named("seed")).collect();
        let (seed_types, no_seeds) = (
            params(Parameter::has_seed).map(Parameter::buffer_type),
            seeds.iter().map(|_| quote!(::core::option::Option::None)),
        );
        let (result_seed, seed) = match result {
            Type::Tuple(unit) if unit.elems.is_empty() => (quote!(), quote!(())),
            _ => (quote!(seed_of_result: #facade::Tangent<#result>,), quote!(seed_of_result)),
        };
        let seeded = quote!(|_| ::core::option::Option::Some(#seed), #(::core::option::Option::Some(#seeds),)*);
        let (seeds, unit) =
            (quote!(#result_seed #(#seeds: &#seed_types,)*), quote!(#runtime::unit_seed, #(#no_seeds,)*));
        let vjp = |seeds: &TokenStream, buffers: &TokenStream| self.dispatch("vjp", "Reverse", quote!(#seeds #buffers));
        let (grad, write_grad, write_vjp, vjp) =
            (vjp(&unit, &owned), vjp(&unit, &borrowed), vjp(&seeded, &borrowed), vjp(&seeded, &owned));

        let tangents: Vec<Ident> = params(Parameter::has_tangent).map(|param| param.named("tangent")).collect();
        let tangent_types = params(Parameter::has_tangent).map(Parameter::tangent_type);
        let scalar = quote!(<#result as #facade::Scalar>);
        let public = |prefix, summary, extra, result, body| Public {
            prefix,
            summary,
            extra,
            result,
            body,
            needs_scalar: str::ends_with(prefix, "grad"),
        };
        [
            public(
                "grad",
                "Returns the gradient of `{f}` with respect to {inputs}.",
                quote!(),
                quote!(#scalar::Wrapped<#gradient_type>),
                quote!(#zeros let result = #grad; #scalar::wrap(result, |_| #gradient)),
            ),
            public(
                "value_and_grad",
                "Returns the value of `{f}`, and its gradient with respect to {inputs}.",
                quote!(),
                quote!(#scalar::Wrapped<(#scalar::Real, #gradient_type)>),
                quote!(#zeros let result = #grad; #scalar::wrap(result, |value| (value, #gradient))),
            ),
            public(
                "write_grad",
                "Returns the value of `{f}`, and overwrites the buffers with its gradient with respect to {inputs}.",
                buffers.clone(),
                quote!(#result),
                write_grad,
            ),
            public(
                "jvp",
                "Returns the value of `{f}`, and its derivative along the given tangents of {inputs}.",
                quote!(#(#tangents: #tangent_types,)*),
                quote!((#result, #facade::Tangent<#result>)),
                self.dispatch("jvp", "Forward", quote!(#(#tangents,)*)),
            ),
            public(
                "vjp",
                "Returns the value of `{f}`, and the seeds times its Jacobian with respect to {inputs}.",
                seeds.clone(),
                quote!((#result, #gradient_type)),
                quote!(#zeros let result = #vjp; (result, #gradient)),
            ),
            public(
                "write_vjp",
                "Returns the value of `{f}`, and overwrites the buffers with the seeds times its Jacobian with respect to {inputs}.",
                quote!(#seeds #buffers),
                quote!(#result),
                write_vjp,
            ),
        ]
    }

    /// Calls the hidden function `driver` in `mode`, with the best instruction set that the options allow.
    fn dispatch(&self, driver: &str, mode: &str, extra: TokenStream) -> TokenStream {
        let (runtime, driver, mode) = (runtime(), format_ident!("{driver}"), format_ident!("{mode}"));
        let (twin, rule_type, own) =
            (self.public_name(), self.rule_type(), Generics::of(self.signature).own.arguments());
        let rule = match self.context.map(|context| context.relation) {
            Some(Relation::Declares(id)) => {
                let key = self.key();
                quote!(<() as #runtime::Method<#key, #runtime::Within<#id>, _, _, __Self>>::RULE)
            }
            Some(_) => quote!(#rule_type(::core::marker::PhantomData)),
            None => quote!(#twin::__rlx_rule().rule()),
        };
        let values: Vec<Ident> = self.signature.params.iter().map(|param| param.named("")).collect();
        let call =
            |isa: TokenStream| quote!(#rule.#driver::<#own #runtime::#mode<#runtime::#isa>>(#(#values,)* #extra));
        let arms = [quote!(Widest), quote!(Wide), quote!(Portable)].map(|level| {
            let call = call(if self.options.simd { level.clone() } else { quote!(Exact<#runtime::#level>) });
            quote!(#runtime::Level::#level => #call)
        });
        let best = quote!(match #runtime::level() { #(#arms,)* });
        if self.options.simd {
            return best;
        }
        // Without optimisation, wider instructions would only make the build take longer.
        let plain = call(quote!(Exact));
        quote!({
            #[cfg(debug_assertions)]
            let __result = #plain;
            #[cfg(not(debug_assertions))]
            let __result = #best;
            __result
        })
    }

    fn public_function(&self, Public { prefix, summary, extra, result, needs_scalar, body }: Public) -> TokenStream {
        let (signature, allow, facade) = (self.signature, allow_lints(), facade());
        let mut name = format_ident!("{prefix}_{}", self.public_name());
        name.set_span(self.public_name().span());
        let inputs = signature.params.iter().filter(|param| param.kind == Kind::Input);
        let inputs: Vec<String> = inputs.map(|param| format!("`{}`", param.name)).collect();
        let doc = summary.replace("{f}", &signature.name.to_string()).replace("{inputs}", &inputs.join(", "));

        let Generics { own, predicates, .. } = Generics::of(signature);
        let outer: Vec<&GenericParam> = self.context.iter().flat_map(|context| &context.generics.params).collect();
        let lifetimes = signature
            .generics
            .params
            .iter()
            .filter(|it| matches!(it, GenericParam::Lifetime(_)) && !outer.contains(it));
        let (own, visibility, value_type) = (own.bounded(), &signature.visibility, &signature.result);
        let params = signature.params.iter().map(|param| {
            let (name, ty) = (param.named(""), &param.ty);
            quote!(#name: #ty)
        });
        // The unused lifetime defers the check of the bound to where the function is called.
        let scalar = needs_scalar.then(|| quote!(for<'called> #value_type: #facade::Scalar,));
        let (runtime, demanded) = (runtime(), self.demanded_callables());
        let opaque = demanded.into_iter().map(|position| signature.params[position].referent());
        let sized = self.context.filter(|context| context.relation != Relation::Inherent).map(|_| quote!(Self: Sized,));
        quote! {
            #[doc = #doc]
            #allow
            #[inline]
            #[track_caller]
            #visibility fn #name<#(#lifetimes,)* #own>(#(#params,)* #extra) -> #result
            where #predicates #scalar #sized #(for<'called> #opaque: #runtime::Transparent,)* {
                #body
            }
        }
    }
}
