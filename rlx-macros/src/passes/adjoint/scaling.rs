//! The code that multiplies an adjoint or a tangent by the slope of one operand.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

use crate::ir::{Operand, Rule, Var};

/// Whether the runtime gives the slope for the operand at `position` as two factors.
pub(in crate::passes) fn is_factored(rule: &Rule, position: usize) -> bool {
    match (&*rule.name, position) {
        ("div", 1) | ("recip" | "powf", 0) => true,
        ("powi", _) => !rule.parameter.as_ref().and_then(literal).is_some_and(|exponent| exponent >= 0.0),
        _ => false,
    }
}

fn literal(var: &Var) -> Option<f64> {
    fn value(expr: &syn::Expr) -> Option<f64> {
        match expr {
            syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Float(it), .. }) => it.base10_parse().ok(),
            syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Int(it), .. }) => it.base10_parse().ok(),
            syn::Expr::Unary(syn::ExprUnary { op: syn::UnOp::Neg(_), expr, .. }) => value(expr).map(|it| -it),
            syn::Expr::Paren(syn::ExprParen { expr, .. }) | syn::Expr::Group(syn::ExprGroup { expr, .. }) => {
                value(expr)
            }
            _ => None,
        }
    }
    value(&syn::parse2(var.inline.clone()?).ok()?)
}

/// How a product is guarded against zero times infinity. All give the same result.
#[derive(Clone, Copy)]
pub(in crate::passes) enum Guarding {
    Branch,
    Mask,
    /// By a test of the factor that all iterations of the loop share.
    SharedAdjoint,
    SharedSlope,
}

/// One operand's slope.
pub(in crate::passes) struct Scaling {
    /// The rule whose guard the products get.
    guard: Rule,
    /// In the order in which a tangent meets them. A slope of one has none.
    factors: Vec<TokenStream>,
    is_negated: bool,
}

impl Scaling {
    pub(in crate::passes) fn of(rule: &Rule, operands: &[Operand], position: usize) -> Self {
        // A literal that is neither zero nor infinite in any precision needs no guard.
        let is_ordinary = |other: &Operand| literal(&other.value).is_some_and(|it| (1e-30..1e30).contains(&it.abs()));
        let is_plain =
            matches!((&*rule.name, position), ("mul", _) | ("div", 0)) && is_ordinary(&operands[1 - position]);
        let factors = match &operands[position].slope {
            Some(slope) if is_factored(rule, position) => vec![quote!(#slope[0]), quote!(#slope[1])],
            slope => slope.iter().cloned().collect(),
        };
        let guard = Rule { name: if is_plain { "identity".into() } else { rule.name.clone() }, parameter: None };
        Self { guard, factors, is_negated: matches!((&*rule.name, position), ("neg", _) | ("sub", 1)) }
    }

    /// What the operand gets of the result's `adjoint`.
    pub(in crate::passes) fn pull(mut self, adjoint: &impl ToTokens, guarding: Guarding) -> TokenStream {
        self.factors.reverse();
        self.push(adjoint, guarding)
    }

    /// What the result gets of a `change` of the operand, which is held as an adjoint is.
    pub(in crate::passes) fn push(self, change: &impl ToTokens, guarding: Guarding) -> TokenStream {
        let (guard, is_single) = (self.guard, self.factors.len() == 1);
        let change = if self.is_negated { quote!(__rt::negated(#change)) } else { quote!(#change) };
        self.factors.iter().fold(change, |change, factor| match guarding {
            Guarding::Branch => quote!(__rt::pull(#guard, #change, #factor)),
            Guarding::SharedAdjoint if is_single => quote!(__rt::pull_shared(#guard, #change, #factor, true)),
            Guarding::SharedSlope => quote!(__rt::pull_shared(#guard, #change, #factor, false)),
            _ => quote!(__rt::pull_in_lanes(#guard, #change, #factor)),
        })
    }
}
