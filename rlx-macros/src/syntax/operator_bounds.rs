//! Operators and conversions that generic code has through its bounds, as in `V: Add<Output = V> + Mul<f64, Output = V>`.
//!
//! The derivatives ask for the rule of each. Its type is one more parameter, which rustc infers at each call.

use proc_macro2::Ident;
use quote::format_ident;
use syn::{
    BinOp, Block, Expr, GenericArgument, Generics, Pat, PathArguments, TraitBound, Type, TypePath, WherePredicate,
    parse_quote,
};

use super::types::{OPERATORS, bounds_of, first_argument, traits};
use super::{Signature, TraitRef, ty_of};
use crate::ir::Ty;
use crate::names::{key, runtime};
use crate::tokens::{is_same, mentions};
use crate::walk::visit::{self, Visit};

/// `left` implements std's trait of `method`.
pub(super) struct OperatorBound {
    method: String,
    left: Type,
    right: Type,
    result: Type,
}

impl OperatorBound {
    fn of(left: &Type, bound: &TraitBound) -> Option<Self> {
        let last = bound.path.segments.last().filter(|_| bound.lifetimes.is_none())?;
        let (name, given, unit) = (last.ident.to_string(), first_argument(last).cloned(), parse_quote!(()));
        let output = || match &last.arguments {
            PathArguments::AngleBracketed(given) => given.args.iter().find_map(|argument| match argument {
                GenericArgument::AssocType(output) if output.ident == "Output" => Some(output.ty.clone()),
                _ => None,
            }),
            _ => None,
        };
        if name == "From" {
            return Some(Self { method: "from".to_owned(), left: given?, right: unit, result: left.clone() });
        }
        let (method, right, result) = match (&*name, name.strip_suffix("Assign")) {
            ("Into", _) => ("from".to_owned(), unit, given?),
            ("Neg", _) => ("neg".to_owned(), unit, output()?),
            (_, Some(stem)) if OPERATORS.contains(&stem) => {
                (format!("{}_assign", stem.to_lowercase()), given.unwrap_or(left.clone()), unit)
            }
            _ if OPERATORS.contains(&&*name) => (name.to_lowercase(), given.unwrap_or(left.clone()), output()?),
            _ => return None,
        };
        Some(Self { method, left: left.clone(), right, result })
    }

    fn is_update(&self) -> bool {
        self.method.ends_with("_assign")
    }
}

/// Each operator that a bound among `generics` spells out.
fn spelled(generics: &Generics) -> Vec<OperatorBound> {
    let declared = generics.type_params().map(|syn::TypeParam { ident, bounds, .. }| (parse_quote!(#ident), bounds));
    let required = generics.where_clause.iter().flat_map(|clause| &clause.predicates).filter_map(|it| match it {
        WherePredicate::Type(it) if it.lifetimes.is_none() => Some((it.bounded_ty.clone(), &it.bounds)),
        _ => None,
    });
    let all = declared.chain(required);
    all.flat_map(|(left, bounds)| traits(bounds).into_iter().filter_map(move |it| OperatorBound::of(&left, it)))
        .collect()
}

impl Signature {
    /// Those on the `carried` type parameters and associated types that are no scalars.
    pub(super) fn operator_bounds(&self, carried: &[TypePath]) -> Vec<OperatorBound> {
        let is_vector = |ty: &Type| {
            let mut own = self.generics.params.iter().filter(|it| !matches!(it, syn::GenericParam::Lifetime(_)));
            let position = own.position(|it| matches!(it, syn::GenericParam::Type(it) if is_same(&it.ident, ty)));
            // A trait's method has the same parameters in the trait and in every impl.
            (!self.is_of_trait || position.is_some_and(|position| position >= self.generic_starts.0))
                && carried.iter().any(|it| is_same(it, ty) && !self.is_associated_scalar(it))
                && ty_of(ty, &self.scalars) == Ty::Unknown
        };
        let mut bounds = spelled(&self.generics);
        bounds.retain(|it @ OperatorBound { left, right, result, .. }| {
            let is_conversion = it.method == "from";
            let has_tangent = |ty: &Type| {
                let is_generic = mentions(ty, |word| self.generics.type_params().any(|it| it.ident == *word));
                is_vector(ty) || ty_of(ty, &self.scalars).is_known() || is_conversion || !is_generic
            };
            (is_vector(left) || is_vector(right))
                && [left, right, result].into_iter().all(|ty| has_tangent(ty) && !super::has_lifetimes(ty))
        });
        bounds
    }

    pub(super) fn add_operator_bounds(&mut self, bounds: Vec<OperatorBound>) {
        let runtime = runtime();
        for (position, bound) in bounds.iter().enumerate() {
            let OperatorBound { left, right, result, .. } = bound;
            let (rule, key) = (format_ident!("__Operator{position}"), key(&bound.method));
            self.generics.params.push(parse_quote!(#rule: 'static));
            self.generics.make_where_clause().predicates.push(match bound.is_update() {
                true => parse_quote!(#left: #runtime::Updates<#key, #rule, #right>),
                false => parse_quote!(#left: #runtime::Operator<#key, #rule, #right, #result>),
            });
        }
        self.updates_through_bounds = bounds.iter().any(OperatorBound::is_update);
    }
}

/// Whether `body` does arithmetic on the values of `param` among the `declared` parameters, which no bound spells out.
/// It then has its operators from a trait of the user's, and only those of a scalar can be found.
pub(super) fn has_hidden_operators(param: &Ident, generics: &Generics, declared: &[(Pat, Type)], body: &Block) -> bool {
    let is_spelled = spelled(generics).iter().any(|it| is_same(&it.left, param) || is_same(&it.right, param));
    let may_hide = bounds_of(param, generics).iter().any(|bound| TraitRef(&bound.path).may_be_annotated());
    let scalars = [param.clone()];
    let holders = declared.iter().filter_map(|(pattern, ty)| match pattern {
        Pat::Ident(name) => Some((&name.ident, ty_of(ty, &scalars))).filter(|_| mentions(ty, |word| word == param)),
        _ => None,
    });
    let mut search = Operands { holders: holders.collect(), is_found: false };
    if may_hide && !is_spelled && param != "__Self" {
        search.visit_block(body);
    }
    search.is_found
}

struct Operands<'a> {
    holders: Vec<(&'a Ident, Ty)>,
    is_found: bool,
}

impl Operands<'_> {
    fn ty(&self, expr: &Expr) -> Option<Ty> {
        match expr {
            Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Unary(syn::ExprUnary { expr, .. }) => self.ty(expr),
            Expr::Index(index) => Some(self.ty(&index.expr)?.indexed(&Ty::Discrete)),
            Expr::Path(path) => {
                self.holders.iter().find(|(name, _)| path.path.is_ident(*name)).map(|(_, ty)| ty.clone())
            }
            _ => None,
        }
    }
}

impl Visit<'_> for Operands<'_> {
    fn visit_expr(&mut self, expr: &Expr) {
        if let Expr::Binary(binary) = expr
            && matches!(binary.op, BinOp::Add(_) | BinOp::Sub(_) | BinOp::Mul(_) | BinOp::Div(_))
        {
            let is_held = |side: &Expr| self.ty(side).is_some_and(|ty| *ty.peeled() == Ty::Real);
            self.is_found |= is_held(&binary.left) || is_held(&binary.right);
        }
        visit::visit_expr(self, expr);
    }
}
