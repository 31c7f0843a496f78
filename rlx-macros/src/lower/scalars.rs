//! A generic scalar's methods are those of its bounds, which may be traits of the user's with other meanings.

use std::collections::BTreeSet;

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use crate::ir::{Annotation, Callable, Callee, Function, Op, Stmt};
use crate::names::real_operands;
use crate::syntax::Signature;
use crate::tokens::mentions;

/// Statements that panic unless each method that `function` takes from the rule table agrees with its scalars' own.
pub(super) fn confirm_methods(signature: &Signature, function: &Function) -> TokenStream {
    let mut names = BTreeSet::new();
    collect(function, &mut names);
    // num-traits gives these other parameters than std does.
    names.retain(|name| !["powi", "abs_sub", "div_euclid", "rem_euclid"].contains(&&**name));
    let checks = signature.scalars.iter().flat_map(|scalar| {
        let bounds = signature.own_bounds(scalar);
        names.iter().filter_map(move |name| {
            let (method, arity) = (format_ident!("{name}"), real_operands(name)?);
            let others: Vec<_> = (1..arity).map(|position| format_ident!("operand{position}")).collect();
            Some(quote!({
                trait __StandIn: ::core::marker::Sized {
                    fn #method(&mut self, #(#others: impl ::core::marker::Sized),*) {}
                }
                impl<T> __StandIn for T {}
                #[inline(always)]
                fn __own<#scalar: #(#bounds +)* ::core::marker::Copy + 'static>(
                    [mut operand0, #(#others),*]: [#scalar; #arity],
                ) -> ::core::option::Option<#scalar> {
                    __rt::if_same_type(operand0.#method(#(#others),*))
                }
                __rt::confirm_method(#name, __rt::rules::#method, __own::<#scalar>);
            };))
        })
    });
    checks.collect()
}

/// The witness of the scalar type that the function spells, or else of `f64`. There is none if it spells both floats.
pub(super) fn likely_precision(signature: &Signature, body: &syn::Block) -> Option<Annotation> {
    let (types, result) = (signature.params.iter().map(|param| &param.ty), &signature.result);
    let all = quote!(#(#types)* #result #body);
    let scalar = match (signature.scalars.first(), ["f32", "f64"].map(|name| mentions(&all, |word| word == name))) {
        (_, [true, true]) => return None,
        (Some(generic), _) => quote!(#generic),
        (_, [true, _]) => quote!(::core::primitive::f32),
        _ => quote!(::core::primitive::f64),
    };
    Some(Annotation::Written(quote!(__rt::Witness<#scalar>)))
}

fn collect(function: &Function, names: &mut BTreeSet<String>) {
    function.forward.walk(&mut |stmt| match stmt {
        Stmt::Let { op: Op::Rule { rule, .. }, .. } => names.extend([rule.name.clone()]),
        Stmt::Call(call) => {
            if let Callee::Method { name, .. } = &call.callee {
                names.insert(name.to_string());
            }
            for callback in &call.callbacks {
                match &callback.callable {
                    Callable::Closure(nested) => collect(&nested.function, names),
                    Callable::Step(step) => collect(step, names),
                    Callable::Task(task) => collect(&task.function, names),
                    _ => {}
                }
            }
        }
        _ => {}
    });
}
