//! Which variables a statement may change.

use std::collections::HashSet;

use proc_macro2::TokenStream;
use quote::quote;
use syn::Expr;

use crate::ir::{Callee, Lending, Op, Place, Stmt, Ty, Var, Vars};
use crate::tokens::mentions;
use crate::walk::visit::{self, Visit};

/// Whether only statements that name `root` can change what it holds or points to.
///
/// Rust sees to that unless there are raw pointers, and none can point to what carries a derivative.
pub(in crate::passes) fn is_accounted_for(root: &Var) -> bool {
    root.is_active() || !can_change(root)
}

pub(super) fn can_change(root: &Var) -> bool {
    root.mutable.get() || root.lending.get() != Lending::No || matches!(root.ty(), Ty::Ref { mutable: true, .. })
}

/// The variables that `stmt` itself may change, apart from the blocks in it.
pub(in crate::passes) fn changes(stmt: &Stmt, vars: &Vars) -> Vec<Var> {
    let in_code = |code| vars.read_by(code);
    let root = |place: &Place| vec![place.root.clone()];
    let mut changed = match stmt {
        Stmt::Store { place, .. } | Stmt::Accumulate { place, .. } => return root(place),
        Stmt::Let { op: Op::Rule { .. } | Op::Constant { pure: true }, .. } => Vec::new(),
        Stmt::Let { var, op: Op::Read(_) | Op::Borrow(_), .. } if !var.ty().can_lend() => Vec::new(),
        Stmt::Let { var, op: Op::Read(place), .. } if place.is_indexed() && var.lending.get() == Lending::No => {
            Vec::new()
        }
        // A temporary need not be declared `mut` to be borrowed so.
        Stmt::Let { op: Op::Borrow(place), .. } => return root(place),
        Stmt::Let { op: Op::Read(place) | Op::Bind(place), .. } | Stmt::Locate { place, .. } => root(place),
        Stmt::Let { code, .. } => code.iter().flat_map(in_code).collect(),
        Stmt::Call(call) => match &call.callee {
            Callee::Method { receiver, .. } => root(receiver),
            _ => Vec::new(),
        },
        Stmt::Run(code) => in_code(code),
        Stmt::Branch { scrutinee, arms } => {
            [scrutinee].into_iter().chain(arms.iter().map(|arm| &arm.pattern)).flat_map(in_code).collect()
        }
        _ => Vec::new(),
    };
    if let Stmt::Call(call) = stmt {
        changed.extend(in_code(&call.original));
    }
    changed.extend(stmt.operands().into_iter().filter(|operand| operand.ty().can_lend()).cloned());
    changed.retain(can_change);
    changed
}

/// The names of the variables that `stmt` and all in it may change. A variable that has woken has two ids.
pub(in crate::passes) fn all_changes(stmt: &Stmt, vars: &Vars) -> HashSet<proc_macro2::Ident> {
    let mut all: HashSet<_> = changes(stmt, vars).iter().map(|var| var.name.clone()).collect();
    for block in stmt.blocks() {
        block.walk(&mut |inner| all.extend(changes(inner, vars).iter().map(|var| var.name.clone())));
    }
    all
}

/// Whether the Rust `code` does nothing but compute with std's numbers and slices, and assign to variables.
pub(in crate::passes) fn is_quiet(code: &TokenStream, vars: &Vars) -> bool {
    struct Check(bool);

    impl Visit<'_> for Check {
        fn visit_expr(&mut self, expr: &Expr) {
            self.0 &= match expr {
                Expr::Call(call) => {
                    mentions(&call.func, |name| name == "__rt") || quote!(#call).to_string().starts_with(":: core")
                }
                Expr::MethodCall(call) => is_quiet_method(&call.method.to_string()),
                Expr::Path(_) => true,
                Expr::Assign(_) | Expr::Binary(_) | Expr::Unary(_) | Expr::Cast(_) | Expr::Lit(_) | Expr::Index(_) => {
                    true
                }
                Expr::Array(_) | Expr::Block(_) | Expr::Group(_) | Expr::Paren(_) | Expr::If(_) => true,
                Expr::Field(_) | Expr::Range(_) | Expr::Reference(_) => true,
                _ => false,
            };
            visit::visit_expr(self, expr);
        }

        fn visit_stmt(&mut self, stmt: &syn::Stmt) {
            self.0 &= matches!(stmt, syn::Stmt::Expr(..));
            visit::visit_stmt(self, stmt);
        }
    }

    let mut check = Check(vars.read_by(code).iter().all(|var| var.ty().is_known()));
    syn::parse2(quote!({ #code })).map(|block| check.visit_block(&block)).is_ok() && check.0
}

fn is_quiet_method(name: &str) -> bool {
    matches!(name, "len" | "iter" | "sequence") || crate::names::real_operands(name).is_some()
}
