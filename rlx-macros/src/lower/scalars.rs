//! A generic scalar's methods are those of its bounds, which may be traits of the user's with other meanings.

use std::collections::BTreeSet;

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::Expr;

use super::Lowerer;
use super::analysis::bare;
use crate::ir::{Annotation, Callable, Callee, Function, Op, Stmt, Ty, Var};
use crate::names::{quote_at, real_operands};
use crate::syntax::{Kind, Parameter, Signature, TraitRef};
use crate::tokens::mentions;
use crate::walk::visit::{self, Visit};

/// Where a generic scalar may meet an `f64` or an `f32` as an operand. Its bounds then make it that very type, which
/// rustc does not know in generic code.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mixing {
    Nowhere,
    Constants,
    Everywhere,
}

impl Mixing {
    pub(super) fn of(signature: &Signature, body: &syn::Block) -> Self {
        let is_plain = |word: &Ident| word == "f64" || word == "f32" || word == "Primitive";
        let is_operator = |name: &Ident| {
            name.to_string().ends_with("Ops")
                || crate::names::is_operator(&name.to_string().to_lowercase().replace("assign", "")) && name != "From"
        };
        let is_spelled =
            signature.scalar_bounds().any(|it| is_operator(&it.ident) && mentions(&it.arguments, is_plain));
        // A trait of the user's may hide such a bound.
        let may_be_hidden = signature
            .scalar_bounds()
            .any(|it| it.ident != "RealField" && TraitRef(&it.clone().into()).may_be_annotated());
        let mut search = LiteralOperand(false);
        search.visit_block(body);
        let is_mixed = |param: &Parameter| param.kind != Kind::Constant && mentions(&param.ty, is_plain);
        let has_plain = search.0 || signature.params.iter().any(|param| mentions(&param.ty, is_plain));
        if !(is_spelled || signature.has_dual_scalar() || may_be_hidden && has_plain) {
            return Self::Nowhere;
        }
        if signature.has_dual_scalar() || signature.params.iter().any(is_mixed) {
            Self::Everywhere
        } else {
            Self::Constants
        }
    }
}

/// Finds an operator with a float literal on its right.
struct LiteralOperand(bool);

impl Visit<'_> for LiteralOperand {
    fn visit_expr(&mut self, expr: &Expr) {
        if let Expr::Binary(binary) = expr {
            let operand =
                if let Expr::Unary(negated) = bare(&binary.right) { bare(&negated.expr) } else { bare(&binary.right) };
            self.0 |= matches!(operand, Expr::Lit(syn::ExprLit { lit: syn::Lit::Float(_), .. }));
        }
        visit::visit_expr(self, expr);
    }
}

impl Lowerer {
    /// The number `value`, with the type of `other`.
    pub(super) fn alike(&mut self, other: &impl ToTokens, value: Var) -> Var {
        let (span, code) = (value.span(), quote_at!(value.span()=> __rt::same_scalar(&#other, #value)));
        match (self.surroundings.mixing, self.tracker.is_tracked(&value)) {
            _ if self.is_kernel() => value,
            (Mixing::Nowhere, _) | (Mixing::Constants, true) => value,
            (_, false) => self.constant(code, Ty::Real, span),
            (Mixing::Everywhere, true) => self.convert(value, code, Ty::Real, span),
        }
    }
}

/// Statements that panic unless each method that `function` takes from the rule table agrees with its scalars' own.
pub(super) fn confirm_methods(signature: &Signature, function: &Function) -> TokenStream {
    let mut names = BTreeSet::new();
    collect(function, &mut names);
    // num-traits gives these other parameters than std does.
    names.retain(|name| !["powi", "abs_sub", "div_euclid", "rem_euclid"].contains(&&**name));
    // num-dual gives these a plain float.
    names.retain(|name| !signature.has_dual_scalar() || name != "powf" && name != "log");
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
