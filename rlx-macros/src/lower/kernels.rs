//! What lowering does only for a kernel. A kernel runs no Rust, so nothing stays as it was written.
//!
//! What rustc has to resolve gets the number of its expression, as the `site` of its variable.

use quote::quote;
use syn::{Expr, ExprMethodCall, Lit, RangeLimits};

use super::analysis::{anchor, bare, names};
use super::builder::Code;
use super::{Binding, Lowerer, Want};
use crate::ir::{self, Callee, Literal, Stmt, Ty, Var, intrinsic};
use crate::names::{key, quote_at};
use crate::syntax::sites;

/// A value that a kernel can only pass on, such as a text or the payload of an `Err`.
pub(super) fn unreadable() -> ir::Expr {
    intrinsic!("unreadable")
}

/// A `None` or an `Err`.
pub(super) fn failure() -> ir::Expr {
    intrinsic!("failure")
}

pub(super) fn is_variant(value: impl Into<ir::Expr>, name: &str) -> ir::Expr {
    intrinsic!("is_variant"; [key(name)], 0, value.into())
}

/// Whether `name` is that of a variant of std's without fields.
pub(super) fn is_unit_variant(name: &str) -> bool {
    names::is_in("None Less Equal Greater", name)
}

/// `expr`, if it is a literal that may be negated.
pub(super) fn literal(expr: &Expr) -> Option<ir::Expr> {
    match bare(expr) {
        Expr::Lit(syn::ExprLit { lit: number @ (Lit::Int(_) | Lit::Float(_)), .. }) => {
            Some(ir::Expr::Literal(Literal::Written(number.clone())))
        }
        Expr::Lit(syn::ExprLit { lit: Lit::Bool(truth), .. }) => Some(truth.value.into()),
        Expr::Unary(syn::ExprUnary { op: syn::UnOp::Neg(_), expr, .. }) if matches!(bare(expr), Expr::Lit(_)) => {
            Some(ir::Expr::Unary("-", Box::new(literal(expr)?)))
        }
        _ => None,
    }
}

impl Lowerer {
    pub(super) fn is_kernel(&self) -> bool {
        self.surroundings.is_kernel
    }

    /// `code`, or in a kernel its `meaning`.
    pub(super) fn meaning(&self, meaning: impl Into<ir::Expr>, code: impl Code) -> ir::Expr {
        if self.is_kernel() { meaning.into() } else { code.in_ir(self) }
    }

    /// `expr`, if it has no operands: a literal, a constant, a function's name or a panic.
    pub(super) fn leaf(&mut self, expr: &Expr) -> Option<Var> {
        let constant = intrinsic!("constant");
        let (value, site) = match expr {
            Expr::Lit(syn::ExprLit { lit: Lit::Str(_), .. }) => (unreadable(), None),
            Expr::Lit(syn::ExprLit { attrs, .. }) | Expr::Unary(syn::ExprUnary { attrs, .. })
                if sites::is_literal(expr) =>
            {
                (literal(expr).unwrap_or(constant), sites::among(attrs))
            }
            Expr::Tuple(tuple) if tuple.elems.is_empty() => return Some(self.unit.clone()),
            Expr::Cast(cast) if sites::is_literal(expr) => (constant, sites::after(&cast.expr)),
            Expr::Path(path) if self.binding(expr).is_none() => {
                let name = names::last(&path.path);
                let variant = is_unit_variant(&name).then(|| intrinsic!("variant"; [key(&name)], 0));
                (variant.unwrap_or(constant), sites::among(&path.attrs))
            }
            Expr::Call(call)
                if call.args.is_empty()
                    && matches!(&*call.func, Expr::Path(callee) if self.owner_type(callee) == Ty::Real) =>
            {
                (constant, sites::among(&call.attrs))
            }
            Expr::Macro(it) if names::is_diverging_macro(&it.mac) => {
                self.panic(anchor(expr));
                return Some(self.never.clone());
            }
            Expr::Macro(it) => (constant, sites::among(&it.attrs)),
            _ => return None,
        };
        Some(self.standing_for(value, self.infer(expr), anchor(expr)).sited(site))
    }

    /// A place that no run gets to.
    pub(super) fn panic(&mut self, span: proc_macro2::Span) {
        if self.is_kernel() {
            self.call(Callee::Builtin("panic"), Vec::new(), quote!(), self.unit.ty(), span);
        } else {
            self.run(quote!(::core::unreachable!();));
        }
    }

    /// [`Self::run`] for what a kernel needs too, as its `meaning`.
    pub(super) fn perform(&mut self, meaning: ir::Expr, code: proc_macro2::TokenStream) {
        self.out.push(Stmt::Verbatim(self.meaning(meaning, code)));
    }

    /// `(start..end).contains(..)`. A kernel holds no ranges.
    pub(super) fn range_test(&mut self, call: &ExprMethodCall) -> Option<Var> {
        let (Expr::Range(range), true) = (bare(&call.receiver), call.method == "contains") else { return None };
        let parts = [("start", range.start.as_deref()?), ("end", range.end.as_deref()?), ("it", call.args.first()?)];
        let bindings = parts.map(|(name, part)| (name, Binding::Var(self.value(part))));
        let below = if matches!(range.limits, RangeLimits::Closed(_)) { quote!(<=) } else { quote!(<) };
        let span = call.method.span();
        Some(self.template(bindings.into(), quote_at!(span=> start_ <= *it_ && *it_ #below end_), Want::Value, span))
    }
}
