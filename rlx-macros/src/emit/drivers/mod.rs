//! The hidden functions behind all public ones: they open a session, seed the sweeps and collect the results.

mod recorded;
mod sparse;

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::Unit;
use super::generics::Generics;
use crate::ir::Ty;
use crate::names::facade;
use crate::syntax::{Kind, Parameter, Sweep};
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
        quote!(<#referent as #facade::Differentiable>::TangentBuffer)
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

    /// Its tangent where that is only read.
    pub(super) fn direction_type(&self) -> TokenStream {
        let buffer = self.buffer_type();
        if self.is_mutable_reference() { quote!(&#buffer) } else { self.tangent_type() }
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
    direction: Ident,
    role: Ident,
}

impl Names<'_> {
    /// Gives the shadow's coefficient at `position` the tangent in `direction`, which is passed as a direction is.
    fn import(&self, position: TokenStream) -> TokenStream {
        let Names { param, label, value, shadow, direction, .. } = self;
        let borrowed = match param.known {
            Ty::Ref { .. } => quote!(&*#direction),
            _ => quote!(__rt::buffer(&#value, &#direction)),
        };
        quote!(__rt::import(__tape, ("tangent", #label), &#value, #borrowed, &mut #shadow, __rt::Part::Tangent(#position));)
    }
}

impl Unit<'_> {
    pub(super) fn drivers(&self) -> TokenStream {
        let names = self.signature.params.iter().enumerate().map(|(position, param)| {
            let [value, shadow, tangent, seed, origin, direction] =
                ["value", "shadow", "tangent", "seed", "origin", "direction"]
                    .map(|stem| format_ident!("__{stem}{position}"));
            Names {
                param,
                label: param.name.to_string(),
                value,
                shadow,
                tangent,
                seed,
                origin,
                direction,
                role: super::conditions::role(position),
            }
        });
        let (names, result, options): (Vec<Names>, _, _) = (names.collect(), &self.signature.result, self.options);
        let declare = |filter: fn(&Parameter) -> bool,
                       declare: for<'n> fn(&'n Names) -> (&'n Ident, TokenStream)|
         -> TokenStream {
            names
                .iter()
                .filter(|names| filter(names.param))
                .map(declare)
                .map(|(name, ty)| quote!(#name: #ty,))
                .collect()
        };
        let tangents = declare(Parameter::has_tangent, |it| (&it.tangent, it.param.tangent_type()));
        let directions = declare(Parameter::is_input, |it| (&it.direction, it.param.direction_type()));
        let seeds = declare(Parameter::has_seed, |Names { param, seed, .. }| {
            let ty = param.buffer_type();
            (seed, quote!(::core::option::Option<&#ty>))
        });
        let gradients = declare(Parameter::is_input, |Names { param, tangent, .. }| {
            let ty = param.buffer_type();
            (tangent, quote!(&mut #ty))
        });
        // A bound cannot rely on those that stand in for a missing tangent.
        let (facade, has_tangent) = (facade(), self.signature.result_has_tangent.as_ref());
        let seeded = has_tangent.map_or(quote!(#result), |has| quote!(__rt::Pick<#has, #result, #facade::NoTangent>));
        let seed = quote!(impl ::core::ops::FnOnce(__rt::Tape<__M>, &#result) -> ::core::option::Option<__rt::Tangent<#seeded>>);
        let (reversed, table) = (quote!(__seed: #seed, #seeds #gradients), quote!(__table: &mut __rt::Table<'_>));
        let (value, pair) = (quote!(#result), quote!((#result, __rt::Tangent<#result>)));
        let driver = |name, extra: &TokenStream, result: &TokenStream, body| {
            self.driver(&names, name, extra, result, quote!(), body)
        };

        let (outer, rule) = (Generics::of(self.signature).outer.unbounded(), self.rule_type());
        let record = || driver("record", &quote!(__recorder: &mut __rt::Recorder<__M>), &value, self.record(&names));
        if self.signature.params.iter().any(|param| param.is_widened) {
            let record = record();
            return quote!(impl<#outer> #rule { #record });
        }
        let mut all = driver("jvp", &tangents, &pair, in_session(self.forward(&names)));
        all.extend(driver("vjp", &reversed, &value, in_session(self.reverse(&names, false))));
        if options.pullback || options.has_matrices() {
            all.extend(record());
        }
        if options.pullback {
            all.extend(driver(
                "pullback",
                &quote!(),
                &quote!((#result, __rt::Pullback<()>)),
                self.pullback_driver(&names),
            ));
        }
        if let Some(sweep) = options.jacobian {
            let bounds = if sweep == Sweep::Reverse { quote!() } else { self.rerun_bounds() };
            let body = self.matrix_driver(&names, sweep, options.chunk.is_none() && self.suits_wide_chunks());
            all.extend(self.driver(&names, "jacobian", &table, &value, bounds, body));
        }
        if options.hessian {
            all.extend(driver("hvp", &quote!(#directions #reversed), &value, in_session(self.reverse(&names, true))));
            let body = self.matrix_driver(&names, Sweep::Forward, false);
            all.extend(self.driver(&names, "hessian", &table, &value, self.rerun_bounds(), body));
        }
        all.extend(options.sparse.as_ref().map(|option| self.sparse_drivers(&names, option)));
        if options.higher_order {
            let direction = self.direction_type();
            all.extend(driver(
                "directional",
                &quote!(__directions: &[#direction]),
                &pair,
                in_session(self.directional(&names)),
            ));
            let unit = |Names { value, shadow, .. }: &Names| quote!(__rt::import_unit(__tape, &#value, &mut #shadow););
            all.extend(driver("series", &quote!(), &pair, in_session(self.last_coefficient(&names, unit))));
        }
        quote!(impl<#outer> #rule { #all })
    }

    /// A method of the rule that takes the function's arguments and `extra`.
    fn driver(
        &self,
        names: &[Names],
        name: &str,
        extra: &TokenStream,
        result: &TokenStream,
        bounds: TokenStream,
        body: TokenStream,
    ) -> TokenStream {
        let (generics, visibility, name) = (Generics::of(self.signature), self.visibility(), format_ident!("{name}"));
        let (lifetimes, own, predicates) = (&generics.lifetimes, generics.own.bounded(), &generics.predicates);
        let values = names.iter().map(|Names { param: Parameter { ty, .. }, value, .. }| quote!(#value: #ty));
        let roles = names.iter().filter(|it| it.param.is_widened).map(|it| &it.role);
        let (outer_predicates, tangents) = (generics.outer_predicates(), self.signature.tangent_bounds());
        quote! {
            #[track_caller]
            #visibility fn #name<#lifetimes #own __M: __rt::Mode, #(#roles: __rt::Role),*>(self, #(#values,)* #extra) -> #result
            where #outer_predicates #predicates #tangents #bounds
            {
                #body
            }
        }
    }

    /// One direction for all inputs.
    pub(super) fn direction_type(&self) -> TokenStream {
        let types = self.params(Parameter::is_input).map(Parameter::direction_type);
        quote!((#(#types),*))
    }

    /// Gives each direction an infinitesimal of its own.
    fn directional(&self, names: &[Names]) -> TokenStream {
        let all: Vec<&Ident> = names.iter().filter(|it| it.param.is_input()).map(|it| &it.direction).collect();
        self.last_coefficient(names, |names| {
            let Names { param, direction, .. } = names;
            let (copied, import) = (matches!(param.known, Ty::Ref { .. }), names.import(quote!((1 << __order) - 1)));
            let own = if copied { quote!(*#direction) } else { quote!(::core::clone::Clone::clone(#direction)) };
            quote!(for (__order, (#(#all),*)) in __directions.iter().enumerate() { let #direction = #own; #import })
        })
    }

    /// Runs a forward sweep after `seed` has seen each input.
    fn last_coefficient(&self, names: &[Names], seed: impl Fn(&Names) -> TokenStream) -> TokenStream {
        let sweep = self.sweep(names, |names| if names.param.is_input() { seed(names) } else { TokenStream::new() });
        quote!(#sweep let __tangent = __rt::tangent_of(__tape, &__result, __result_shadow); (__result, __tangent))
    }

    /// Makes the shadows of the parameters, lets `prepare` see each, and runs the forward sweep.
    fn sweep(&self, names: &[Names], prepare: impl Fn(&Names) -> TokenStream) -> TokenStream {
        self.sweep_from(names, |names| {
            let Names { param, value, shadow, .. } = names;
            let prepare = param.has_tangent().then(|| prepare(names))?;
            let fresh = self.fresh_shadow(param, value);
            Some(quote!(let mut #shadow = #fresh; #prepare))
        })
    }

    fn fresh_shadow(&self, param: &Parameter, value: &Ident) -> TokenStream {
        let position = self.signature.params.iter().position(|other| std::ptr::eq(other, param));
        match param.kind {
            _ if !position.is_some_and(|at| self.function.params[at].is_tracked()) => quote!(__rt::Opaque),
            Kind::Callable { .. } | Kind::Carrier | Kind::Constant => quote!(__rt::Opaque),
            Kind::Workspace => quote!(__rt::value(__tape, &#value).workspace()),
            _ => quote!(__rt::fresh_shadow(__tape, &#value)),
        }
    }

    /// Runs the forward sweep. The shadows that `define` leaves out are zeros.
    fn sweep_from(&self, names: &[Names], define: impl Fn(&Names) -> Option<TokenStream>) -> TokenStream {
        let shadows = names.iter().map(|names| {
            let (shadow, fresh) = (&names.shadow, self.fresh_shadow(names.param, &names.value));
            define(names).unwrap_or_else(|| quote!(let mut #shadow = #fresh;))
        });
        let args = names.iter().map(|Names { param, value, .. }| match param.is_mutable_reference() {
            true => quote!(&mut *#value),
            false => quote!(#value),
        });
        // What the caller has lent, shared, cannot change before this call returns.
        let inputs = list(names.iter().map(|Names { param, shadow, role, .. }| {
            let active = param.is_recorded(role);
            let stable = if matches!(param.known, Ty::Ref { mutable: false, .. }) { quote!(Yes) } else { quote!(No) };
            quote!(__rt::input::<#active, __rt::#stable, _, _>(#shadow))
        }));
        let own = Generics::of(self.signature).own.arguments();
        let roles = self.roles().into_iter().chain(self.sources()).map(|_| quote!(_));
        let sweep = quote!(self.sweep::<#own __M, #(#roles,)*>(__rt::site(), __tape, (#(#args,)*), #inputs));
        let sweep = self.entered(sweep);
        let adapted = (self.signature.result_has_tangent.is_some())
            .then(|| quote!(let mut __result_shadow = __rt::value(__tape, &__result).adapt(true, __result_shadow);));
        quote! {
            #(#shadows)*
            let (__result, (mut __result_shadow, __back)) = #sweep;
            #adapted
        }
    }

    /// A `sweep` of the whole function, with the instruction set switched on.
    fn entered(&self, sweep: TokenStream) -> TokenStream {
        let run = if self.function.is_small { quote!(run) } else { quote!(run_apart) };
        quote!(__tape.#run(#[inline(always)] || #sweep))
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
                    __rt::import(__tape, ("tangent", #label), &#value, #borrowed, &mut #shadow, __rt::Part::Tangent(0));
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

    /// With tangents, it writes those of the adjoints.
    fn reverse(&self, names: &[Names], has_tangents: bool) -> TokenStream {
        let part = if has_tangents { quote!(AdjointTangent) } else { quote!(Adjoint) };
        let sweep = self.sweep(names, |names| {
            let Names { param, label, value, shadow, tangent, origin, .. } = names;
            let import = has_tangents.then(|| names.import(quote!(0)));
            let prepare = quote! {
                __rt::check(("gradient buffer", #label), &#value, &*#tangent);
                #import
                let mut #origin = __rt::origin(__tape, &#value, &mut #shadow);
            };
            if param.is_input() { prepare } else { TokenStream::new() }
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
            inputs().map(|Names { origin, tangent, .. }| quote!(#origin.write(__tape, #tangent, __rt::Part::#part);));
        let reverse = self.entered(quote!(__rt::Back::reverse(__back, __tape, __result_shadow)));
        quote! {
            #sweep
            if let ::core::option::Option::Some(__seed) = __seed(__tape, &__result) {
                let __seed = __rt::buffer(&__result, &__seed);
                __rt::import(__tape, ("seed", "result"), &__result, __seed, &mut __result_shadow, __rt::Part::Adjoint);
                #(#seeds)*
                let #adjoints = #reverse;
                #(#settle)*
            }
            #(#write)*
            __result
        }
    }
}

fn in_session(body: TokenStream) -> TokenStream {
    quote!(let __session = __rt::Session::<__M>::open(); let __tape = __session.tape(); #body)
}
