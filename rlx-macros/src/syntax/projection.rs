//! Bodies that only return a field of `self`, as those of `Deref` usually do.

use syn::{Block, Expr, Ident, Stmt, UnOp};

use crate::names::field_key;

/// The keys of the fields that lead from `self` to what `body` borrows whole.
/// In a `method` that starts a loop, they lead to what it goes through.
pub(crate) fn projection(method: &Ident, body: &Block) -> Option<Vec<u64>> {
    let [Stmt::Expr(expr, None)] = &body.stmts[..] else { return None };
    match expr {
        _ if !is_traversal(method) && method != "into_iter" => fields(viewed(expr)),
        Expr::MethodCall(call) if is_traversal(&call.method) && call.args.is_empty() => fields(&call.receiver),
        _ => None,
    }
}

/// Whether `method` is `iter` or `iter_mut`.
pub(crate) fn is_traversal(method: &Ident) -> bool {
    method == "iter" || method == "iter_mut"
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
