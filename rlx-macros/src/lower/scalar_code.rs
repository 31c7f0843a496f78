//! Code that no derivative reaches, as an expression of the IR. Arithmetic on scalars is taken apart, so that the passes
//! can compare indices and compute them again.

use quote::ToTokens;
use syn::{BinOp, Expr, UnOp};

use super::Lowerer;
use super::analysis::{Operation, bare, names, operation};
use crate::ir::{self, Literal, Opaque, Place, Ty};

impl Lowerer {
    /// `expr`, which stays as it was written.
    pub(super) fn as_written(&self, expr: &Expr) -> ir::Expr {
        self.length(expr).or_else(|| self.scalar_code(expr, false)).unwrap_or_else(|| {
            let mut code = Opaque::new(self.spell(expr), &self.vars);
            code.arithmetic = self.scalar_code(expr, true).map(Into::into);
            code.into()
        })
    }

    /// Whether `expr` is cheap, and has the same value whenever it is evaluated.
    pub(super) fn is_pure(&self, expr: &Expr) -> bool {
        self.scalar_code(expr, false).is_some_and(|code| code.is_pure())
    }

    fn length(&self, expr: &Expr) -> Option<ir::Expr> {
        let Expr::MethodCall(call) = bare(expr) else { return None };
        let container =
            self.variable(&call.receiver).filter(|var| var.inline.is_none() && var.ty().element().is_some())?;
        let place = Place { span: call.method.span(), ..Place::whole(container) };
        (call.method == "len" && call.args.is_empty()).then(|| ir::Expr::Len(Box::new(place)))
    }

    /// A variable, or a place that fields and `*` lead to from one.
    fn path(&self, expr: &Expr) -> Option<Place> {
        match bare(expr) {
            Expr::Field(field) => Some(self.field(self.path(&field.base)?, &field.member)),
            Expr::Unary(syn::ExprUnary { op: UnOp::Deref(_), expr, .. }) => Some(self.path(expr)?.dereferenced()),
            other => self.variable(other).filter(|var| var.inline.is_none()).map(Place::whole),
        }
    }

    /// If it `presumes`, any such place is taken for a scalar.
    fn scalar_code(&self, expr: &Expr, presumes: bool) -> Option<ir::Expr> {
        if let Some(place) = self.path(expr).filter(|_| presumes) {
            return Some(if place.steps.is_empty() { place.root.into() } else { place.into() });
        }
        // An item in the body can give a name another meaning in the reverse sweep.
        let names_last = !self.surroundings.survey.has_items;
        let part = |expr: &Expr| self.scalar_code(expr, presumes).map(Box::new);
        Some(match bare(expr) {
            Expr::Lit(literal) => ir::Expr::Literal(Literal::Written(literal.lit.clone())),
            Expr::Path(path) => match self.variable(expr) {
                Some(var) => matches!(var.ty(), Ty::Real | Ty::Discrete).then_some(var)?.into(),
                None if names_last
                    && self.binding(expr).is_none()
                    && names::is_capitalised(&names::last(&path.path)) =>
                {
                    Opaque::constant(path.to_token_stream(), &self.vars).into()
                }
                None => return None,
            },
            Expr::Unary(syn::ExprUnary { op: UnOp::Neg(_), expr, .. }) => ir::Expr::Unary("-", part(expr)?),
            Expr::Unary(syn::ExprUnary { op: UnOp::Not(_), expr, .. }) => ir::Expr::Unary("!", part(expr)?),
            Expr::Cast(cast) if names_last => ir::Expr::Cast(part(&cast.expr)?, cast.ty.clone()),
            Expr::Binary(binary) => ir::Expr::Binary(symbol(&binary.op)?, part(&binary.left)?, part(&binary.right)?),
            _ => return None,
        })
    }
}

/// That of an operator which changes nothing, and evaluates both operands.
pub(super) fn symbol(operator: &BinOp) -> Option<&'static str> {
    let written = matches!(operation(operator), Operation::Arithmetic(_) | Operation::Comparison)
        .then(|| operator.to_token_stream().to_string())?;
    "+ - * / % & | ^ << >> == != < <= > >=".split(' ').find(|symbol| *symbol == written)
}
