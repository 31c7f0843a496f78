//! The rules of `grad_f` and `value_and_grad_f`, through which differentiated code calls them.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};

use super::generics::Generics;
use super::rule::marker;
use super::{Unit, allow_lints};
use crate::names::{facade, key};
use crate::syntax::{Kind, Parameter, Relation, has_lifetimes};
use crate::tokens::list;

impl Unit<'_> {
    /// The items that go beside the function's own rule, and those that go beside the function.
    ///
    /// The reverse sweep runs it again on copies of its arguments, so it must change none, and none may borrow.
    pub(super) fn gradient_rules(&self) -> (TokenStream, TokenStream) {
        let is_plain = |param: &Parameter| {
            matches!(param.kind, Kind::Input | Kind::Constant) && !param.may_lend() && !has_lifetimes(param.target())
        };
        let is_inherent = self.context.is_none_or(|context| context.relation == Relation::Inherent);
        if !(self.options.hessian && is_inherent && self.signature.params.iter().all(is_plain)) {
            return Default::default();
        }
        let rules = [("grad", false), ("value_and_grad", true)].map(|(prefix, has_value)| {
            let (name, rule) = (format_ident!("{prefix}_{}", self.public_name()), format_ident!("__Rule_{prefix}"));
            let (sweep, (registration, twin)) =
                (self.gradient_rule(&name, &rule, has_value), self.register(&name, &rule));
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
            Generics::of(self.signature).outer.arguments(),
        );
        let (ty, (params, _, predicates)) = (&context.self_ty, context.generics.split_for_impl());
        let method = quote!(impl #params __rt::Method<#key, __rt::Inherent, #rule<#outer>, __rt::#takes, #ty> for () #predicates {
            const RULE: #rule<#outer> = #rule(::core::marker::PhantomData);
        });
        (method, TokenStream::new())
    }

    fn gradient_rule(&self, name: &Ident, rule: &Ident, has_value: bool) -> TokenStream {
        let (generics, facade, params) = (Generics::of(self.signature), facade(), &self.signature.params);
        let Generics { lifetimes, outer, own, predicates, .. } = &generics;
        let (result, scalar, gradient) = (&self.signature.result, self.scalar(), self.gradients().ty);
        let outcome = if has_value { quote!((#scalar::Real, #gradient)) } else { gradient };
        let outcome = quote!(#scalar::Wrapped<#outcome>);
        let [values, inputs, cells, copies] = ["value", "input", "cell", "copy"]
            .map(|stem| (0..params.len()).map(|at| format_ident!("__{stem}{at}")).collect::<Vec<_>>());
        let active = || (0..params.len()).filter(|&at| params[at].is_input());

        let (roles, types, targets) =
            (self.roles(), params.iter().map(|it| &it.ty), params.iter().map(Parameter::target));
        let input_types =
            list(params.iter().zip(&roles).map(|(Parameter { ty, .. }, role)| (ty, role)).enumerate().map(
                |(at, (ty, role))| match params[at].is_input() {
                    true => quote!(__rt::Input<#role, __rt::ShadowOf<#ty, __M>>),
                    false => quote!(__rt::Input<#role, __rt::Fixed>),
                },
            ));
        let has_cell = |at: usize| params[at].is_input() && !params[at].is_shared_reference();
        let cell_types = list(params.iter().enumerate().map(|(at, Parameter { ty, .. })| match has_cell(at) {
            true => quote!(__rt::Ptr<__rt::ShadowOf<#ty, __M>>),
            false => quote!(__rt::Opaque),
        }));
        let kept_cells = list(
            cells.iter().enumerate().map(|(at, cell)| if has_cell(at) { quote!(#cell) } else { quote!(__rt::Opaque) }),
        );
        let added = active().map(|at| {
            let (cell, value, input) = (&cells[at], &values[at], &inputs[at]);
            quote!(let #cell = __call.input(&#value, #input);)
        });
        let (kept, again): (Vec<_>, Vec<_>) = (params.iter().zip(&values).zip(&copies))
            .map(|((param, value), copy)| match param.is_shared_reference() {
                true => (quote!(let #copy = __rt::Copyable::boxed(#value);), quote!(let #value = &*#copy;)),
                false => (quote!(let #copy = __rt::copy_of(&#value);), quote!(let #value = __rt::copy_of(&#copy);)),
            })
            .unzip();
        let gradients = active().enumerate().map(|(position, at)| {
            let ty = params[at].gradient_type();
            quote!(__call.gradient::<#ty>(#position))
        });
        let gradients = quote!((#(#gradients),*));
        let wrapped = if has_value { quote!(|__value| (__value, #gradients)) } else { quote!(|_| #gradients) };
        let (base, given, input_values) = (self.rule_type(), own.arguments(), active().map(|at| &values[at]));
        let record = quote!(#base(::core::marker::PhantomData).record::<#given _>);
        let identity = self.context.is_none().then(|| quote!(__site.expect(&#name::<#given>);));
        let (marker, visibility) =
            (marker(quote!(#rule), outer.unbounded(), outer.arguments(), outer.phantom()), self.visibility());
        let (outer_params, outer_arguments, outer_predicates) =
            (outer.unbounded(), outer.arguments(), generics.outer_predicates());
        let (own, inputs) = (own.bounded(), list(&inputs));
        quote! {
            #marker

            impl<#outer_params> #rule<#outer_arguments> {
                #visibility fn sweep<#lifetimes #own __M: __rt::Mode, #(#roles: __rt::Role,)*>(
                    self, __site: __rt::Site<()>, __tape: __rt::Tape<__M>, (#(#values,)*): (#(#types,)*), #inputs: #input_types,
                ) -> __rt::Swept<#outcome, __M, __rt::Postponed<__rt::ShadowOf<#outcome, __M>, #cell_types, __M>>
                where
                    #outer_predicates #predicates
                    for<'called> #result: #facade::Scalar,
                    for<'called> #outcome: #facade::Differentiable,
                    #(for<'called> #targets: __rt::Copyable + 'static,)*
                {
                    #identity
                    let mut __call = __rt::InnerGradient::new(__tape);
                    #(#added)*
                    let __again = __rt::records::<__M>().then(|| {
                        #(#kept)*
                        move |__recorder: &mut __rt::Recorder<__rt::Second<__M>>, __seed: &dyn Fn(&__rt::Recorder<__rt::Second<__M>>)| {
                            // A sweep that only carries tangents would otherwise be compiled for one more order.
                            if const { __rt::records::<__M>() } {
                                #(#again)*
                                #(__recorder.add_input(&#input_values);)*
                                __seed(__recorder);
                                let _ = #record(#(#values,)* __recorder);
                            }
                        }
                    });
                    let __result = #record(#(#values,)* __call.recorder());
                    __call.reverse();
                    let __outcome = #scalar::wrap(__result, #wrapped);
                    let __swept = __call.finish((&__outcome, #has_value), #kept_cells, __again);
                    (__outcome, __swept)
                }
            }
        }
    }
}
