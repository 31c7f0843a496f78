//! The rules of `grad_f`, `value_and_grad_f` and `jvp_f`, through which differentiated code calls them.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};

use super::generics::Generics;
use super::rule::marker;
use super::{Unit, allow_lints};
use crate::names::{facade, key};
use crate::syntax::{ImplContext, Kind, Options, Parameter, Relation, Signature, has_lifetimes};
use crate::tokens::list;

/// What one of them gives.
#[derive(Clone, Copy, PartialEq)]
enum Derivative {
    Gradient { has_value: bool },
    Tangent,
}

/// Whether differentiated code can call the derivatives of a function.
///
/// The reverse sweep runs it again on copies of its arguments, so it must change none, and none may borrow.
pub(crate) fn has_inner_derivatives(signature: &Signature, options: &Options, context: Option<&ImplContext>) -> bool {
    let is_plain = |param: &Parameter| {
        matches!(param.kind, Kind::Input | Kind::Constant) && !param.may_lend() && !has_lifetimes(param.target())
    };
    let is_inherent = context.is_none_or(|context| context.relation == Relation::Inherent);
    let is_public = signature.has_inputs() && !signature.has_opaque_result && !signature.result_holds_mutable_borrow();
    options.hessian && is_inherent && is_public && signature.params.iter().all(is_plain)
}

impl Parameter {
    /// A reference to `value`, or to nothing if it is widened and has no tangent.
    pub(super) fn carried(&self, value: &Ident) -> TokenStream {
        match self.has_tangent.as_ref().filter(|_| self.is_widened) {
            Some(has_tangent) => quote!(<__rt::Checked<#has_tangent> as __rt::Picks>::kept(&#value)),
            None => quote!(&#value),
        }
    }

    /// The flag that tells whether it is among the inputs of a run, if it has this `role`.
    pub(super) fn is_recorded(&self, role: &Ident) -> TokenStream {
        if self.is_widened { quote!(<#role as __rt::Role>::Active) } else { quote!(__rt::Yes) }
    }
}

impl Unit<'_> {
    /// The items that go beside the function's own rule, and those that go beside the function.
    pub(super) fn inner_rules(&self) -> (TokenStream, TokenStream) {
        let all = [
            ("grad", Derivative::Gradient { has_value: false }),
            ("value_and_grad", Derivative::Gradient { has_value: true }),
            ("jvp", Derivative::Tangent),
        ];
        let rules = all.map(|(prefix, derivative)| {
            let (name, rule) = (format_ident!("{prefix}_{}", self.public_name()), format_ident!("__Rule_{prefix}"));
            let (sweep, (registration, twin)) =
                (self.inner_rule(&name, &rule, derivative), self.register(&name, &rule));
            (quote!(#sweep #registration), twin)
        });
        rules.into_iter().unzip()
    }

    fn register(&self, name: &Ident, rule: &Ident) -> (TokenStream, TokenStream) {
        let Some(context) = self.context else {
            let (visibility, allow) = (&self.signature.visibility, allow_lints());
            let found = quote!(impl #name {
                #[doc(hidden)]
                #[inline(always)]
                pub fn __rlx_rule() -> __rt::Found<#rule> {
                    __rt::Found(#rule(::core::marker::PhantomData))
                }
            });
            return (found, quote!(#[doc(hidden)] #allow #visibility enum #name {}));
        };
        let (key, takes, outer) = (
            Literal::u64_unsuffixed(key(&name.to_string())),
            self.receiver_kind(context),
            Generics::public(self.signature).outer.arguments(),
        );
        let (ty, (params, _, predicates)) = (&context.self_ty, context.generics.split_for_impl());
        let method = quote!(impl #params __rt::Method<#key, __rt::Inherent, #rule<#outer>, __rt::#takes, #ty> for () #predicates {
            const RULE: #rule<#outer> = #rule(::core::marker::PhantomData);
        });
        (method, TokenStream::new())
    }

    fn inner_rule(&self, name: &Ident, rule: &Ident, derivative: Derivative) -> TokenStream {
        let (generics, facade, params) = (Generics::public(self.signature), facade(), &self.signature.params);
        let (Generics { lifetimes, outer, own, predicates, .. }, result) = (&generics, &self.signature.result);
        let chosen: Vec<usize> =
            (0..params.len()).filter(|&at| params[at].is_input() && !params[at].is_widened).collect();
        let directed = if derivative == Derivative::Tangent { &chosen[..] } else { &[] };
        let [values, inputs, cells, copies, roles] = ["__value", "__input", "__cell", "__copy", "__F"]
            .map(|stem| Vec::from_iter((0..params.len() + directed.len()).map(|at| format_ident!("{stem}{at}"))));
        let (given_values, given) = (&values[..params.len()], own.arguments());

        // Each argument's type, its shadow, and the cell that takes its adjoint.
        let of_params = params.iter().enumerate().map(|(at, param @ Parameter { ty, .. })| {
            let (shadow, carried) = match (&param.has_tangent, param.is_input()) {
                (Some(has_tangent), _) if param.is_widened => {
                    (self.shadow_type(at, param), quote!(__rt::Pick<#has_tangent, #ty, #facade::NoTangent>))
                }
                (_, true) => (quote!(__rt::ShadowOf<#ty, __M>), quote!(#ty)),
                (_, false) => (quote!(__rt::Fixed), quote!()),
            };
            (quote!(#ty), shadow, (param.is_input() && !param.is_shared_reference()).then_some(carried))
        });
        let of_directions = directed.iter().map(|&at| {
            let ty = params[at].tangent_type();
            (ty.clone(), quote!(__rt::ShadowOf<#ty, __M>), (!params[at].is_shared_reference()).then_some(ty))
        });
        let arguments: Vec<_> = of_params.chain(of_directions).collect();
        let types = arguments.iter().map(|(ty, ..)| ty);
        let input_types =
            list(arguments.iter().zip(&roles).map(|((_, shadow, _), role)| quote!(__rt::Input<#role, #shadow>)));
        let cell_types = list(arguments.iter().map(|(.., ty)| {
            ty.as_ref().map_or(quote!(__rt::Opaque), |ty| quote!(__rt::Ptr<__rt::ShadowOf<#ty, __M>>))
        }));
        let kept_cells = list(
            arguments
                .iter()
                .zip(&cells)
                .map(|((.., ty), cell)| if ty.is_some() { quote!(#cell) } else { quote!(__rt::Opaque) }),
        );

        let recorded = || params.iter().enumerate().filter(|(_, param)| param.is_input());
        let added = recorded().map(|(at, param)| {
            let (cell, value, input, role, is_chosen) = (&cells[at], param.carried(&values[at]), &inputs[at], &roles[at], !param.is_widened);
            quote!(let #cell = __call.input(#is_chosen, #value, __rt::input::<<#role as __rt::Role>::Active, __rt::No, _, _>(#input.shadow));)
        });
        let directions = (params.len()..values.len()).map(|at| {
            let (cell, value, input) = (&cells[at], &values[at], &inputs[at]);
            quote!(let #cell = __call.direction(&#value, #input);)
        });
        let add_inputs: TokenStream = (recorded())
            .map(|(at, param)| {
                let (flag, value) = (param.is_recorded(&roles[at]), param.carried(&values[at]));
                quote!(__recorder.add_input_if::<#flag, _>(#value);)
            })
            .collect();
        let (kept, again): (TokenStream, TokenStream) = (params.iter().zip(&values).zip(&copies))
            .map(|((param, value), copy)| match param.is_shared_reference() {
                true => (quote!(let #copy = __rt::Copyable::boxed(#value);), quote!(let #value = &*#copy;)),
                false => (quote!(let #copy = __rt::copy_of(&#value);), quote!(let #value = __rt::copy_of(&#copy);)),
            })
            .unzip();
        let (base, widened) =
            (self.rule_type(), recorded().filter(|(_, param)| param.is_widened).map(|(at, _)| &roles[at]));
        let record = quote!(#base(::core::marker::PhantomData).record::<#given _, #(#widened),*>);
        let header = quote!(move |__recorder: &mut __rt::Recorder<__rt::Second<__M>>, __seed: &dyn Fn(&__rt::Recorder<__rt::Second<__M>>)|);
        let rerun =
            quote!(#again #add_inputs __seed(__recorder); let __result = #record(#(#given_values,)* __recorder););

        let scalar = self.scalar();
        let (outcome, bound, body) = match derivative {
            Derivative::Gradient { has_value } => {
                let types: Vec<_> = chosen.iter().map(|&at| params[at].gradient_type()).collect();
                let positions =
                    recorded().enumerate().filter(|(_, (_, param))| !param.is_widened).map(|(position, _)| position);
                let (gradient, gradients) =
                    (quote!((#(#types),*)), quote!((#(__call.gradient::<#types>(__recorder, #positions)),*)));
                let (outcome, wrapped) = match has_value {
                    true => (quote!((#scalar::Real, #gradient)), quote!(|__value| (__value, #gradients))),
                    false => (gradient, quote!(|_| #gradients)),
                };
                let body = quote! {
                    // A sweep that only carries tangents would otherwise be compiled for one more order.
                    let __again = __rt::records::<__M>().then(|| { #kept #header if const { __rt::records::<__M>() } { #rerun } });
                    let mut __first = __call.gradient_recorder();
                    let __recorder = &mut __first;
                    #add_inputs
                    __call.seed(__recorder);
                    let __result = #record(#(#given_values,)* __recorder);
                    __call.reverse_first(__recorder);
                    let __outcome = #scalar::wrap(__result, #wrapped);
                    let __swept = __call.finish_gradient(__first, (&__outcome, #has_value), #kept_cells, __again);
                };
                let outcome = quote!(#scalar::Wrapped<#outcome>);
                (
                    outcome.clone(),
                    quote!(for<'called> #result: #facade::Scalar, for<'called> #outcome: #facade::Differentiable,),
                    body,
                )
            }
            Derivative::Tangent => {
                // With `simd` the first run rounds differently.
                let may_differ = self.options.simd;
                let owner = self.context.map(|ImplContext { self_ty, .. }| quote!(<#self_ty>::));
                let body = quote! {
                    #kept
                    let __outcome = #owner #name::<#given>(#(#values,)*);
                    let __value = #facade::Parameters::to_flat(&__outcome.0);
                    let __again = #header { #rerun __rt::check_same(#may_differ || __rt::has_numbers(&__result, &__value)); };
                    let __swept = __call.finish_tangent(&__outcome, #kept_cells, __again);
                };
                (quote!((#result, #facade::Tangent<#result>)), quote!(), body)
            }
        };
        let identity = self.context.is_none().then(|| quote!(__site.expect(&#name::<#given>);));
        let (marker, visibility) =
            (marker(quote!(#rule), outer.unbounded(), outer.arguments(), outer.phantom()), self.visibility());
        let (outer_params, outer_arguments, outer_predicates) =
            (outer.unbounded(), outer.arguments(), generics.outer_predicates());
        let (own, inputs, targets) = (own.bounded(), list(&inputs), params.iter().map(Parameter::target));
        quote! {
            #marker

            impl<#outer_params> #rule<#outer_arguments> {
                #visibility fn sweep<#lifetimes #own __M: __rt::Mode, #(#roles: __rt::Role,)*>(
                    self, __site: __rt::Site<()>, __tape: __rt::Tape<__M>, (#(#values,)*): (#(#types,)*), #inputs: #input_types,
                ) -> __rt::Swept<#outcome, __M, __rt::Postponed<__rt::ShadowOf<#outcome, __M>, #cell_types, __M>>
                where
                    #outer_predicates #predicates
                    #bound
                    #(for<'called> #targets: __rt::Copyable + 'static,)*
                {
                    #identity
                    let mut __call = __rt::InnerCall::new(__tape);
                    #(#added)*
                    #(#directions)*
                    #body
                    (__outcome, __swept)
                }
            }
        }
    }
}
