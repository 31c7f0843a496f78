//! Bodies that only return a field of `self`, as those of `Deref` usually do.

use syn::{Block, Expr, Ident, Stmt, UnOp};

use crate::names::field_key;

/// The keys of the fields that lead from `self` to what `body` borrows whole.
/// In the method `iter` or `iter_mut`, they lead to what it calls its namesake on.
pub(crate) fn projection(method: &Ident, body: &Block) -> Option<Vec<u64>> {
    let [Stmt::Expr(expr, None)] = &body.stmts[..] else { return None };
    match expr {
        _ if method != "iter" && method != "iter_mut" => fields(viewed(expr)),
        Expr::MethodCall(call) if call.method == *method => fields(&call.receiver),
        _ => None,
    }
}

/// `expr` without the steps that only view the same thing in another way.
fn viewed(expr: &Expr) -> &Expr {
    match expr {
        Expr::Reference(reference) => viewed(&reference.expr),
        Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => viewed(&unary.expr),
        Expr::MethodCall(call) if call.method == "as_slice" => viewed(&call.receiver),
        Expr::Index(index) if matches!(&*index.index, Expr::Range(syn::ExprRange { start: None, end: None, .. })) => {
            viewed(&index.expr)
        }
        other => other,
    }
}

/// The keys of the fields that lead from `self` to `expr`.
pub(super) fn fields(expr: &Expr) -> Option<Vec<u64>> {
    match expr {
        Expr::Path(path) if path.path.is_ident("self") => Some(Vec::new()),
        Expr::Field(field) => Some([fields(&field.base)?, vec![field_key(&field.member)]].concat()),
        _ => None,
    }
}
