//! How far the integers and places in a loop move from one iteration to the next.

use std::collections::HashMap;

use proc_macro2::{Ident, TokenStream};
use syn::{BinOp, Expr, Lit};

use crate::ir::{Op, Place, Step, Stmt, Ty, Var, Vars};

pub(super) struct Strides<'a> {
    vars: &'a Vars,
    /// For each variable that the loop defines: the stride of the integer, if it is a constant one.
    integers: HashMap<Ident, Option<i64>>,
    /// For each reference that it defines: the variable from outside that it points into, and its stride.
    references: HashMap<usize, (Var, i64)>,
}

impl<'a> Strides<'a> {
    /// For a loop whose body is `stmts`.
    pub(super) fn of(counter: &Var, stmts: &[&Stmt], vars: &'a Vars) -> Self {
        let integers = HashMap::from([(counter.name.clone(), Some(1))]);
        let mut strides = Self { vars, integers, references: HashMap::new() };
        for stmt in stmts {
            let mut integer = None;
            match stmt {
                Stmt::Let { var, code: Some(code), op: Op::Constant { pure: true } } if !var.mutable.get() => {
                    integer = strides.integer(code);
                }
                Stmt::Let { var, op: Op::Borrow(place), .. } if !var.mutable.get() => {
                    strides.references.extend(strides.place(place).map(|found| (var.id, found)));
                }
                _ => {}
            }
            strides.integers.extend(stmt.defines().iter().map(|var| (var.name.clone(), integer)));
        }
        strides
    }

    /// The variable from outside that `place` is in, and how many elements it moves.
    pub(super) fn place(&self, place: &Place) -> Option<(Var, i64)> {
        let (root, mut stride) = match self.integers.contains_key(&place.root.name) {
            true => self.references.get(&place.root.id)?.clone(),
            false => (place.root.clone(), 0),
        };
        for (position, step) in place.steps.iter().enumerate() {
            match step {
                Step::Index { offset, located: None, .. } => {
                    stride = stride.checked_add(self.integer(offset.as_ref()?)?)?
                }
                Step::Deref if position == 0 => {}
                Step::Elements(Ty::Slice(_)) => {}
                Step::Deref | Step::Elements(_) | Step::Field { .. } if stride == 0 => {}
                _ => return None,
            }
        }
        Some((root, stride))
    }

    pub(super) fn integer(&self, code: &TokenStream) -> Option<i64> {
        let stride = |var: &Var| self.integers.get(&var.name).copied().unwrap_or((!var.mutable.get()).then_some(0));
        if self.vars.read_by(code).iter().all(|var| stride(var) == Some(0)) {
            return Some(0);
        }
        let part = |expr: &Expr| self.integer(&quote::quote!(#expr));
        match syn::parse2(code.clone()).ok()? {
            Expr::Path(path) => *self.integers.get(path.path.get_ident()?)?,
            Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Group(syn::ExprGroup { expr, .. }) => part(&expr),
            Expr::Call(call)
                if call.args.len() == 2 && crate::tokens::mentions(&call.func, |it| it == "range_item") =>
            {
                part(&call.args[0])?.checked_add(part(&call.args[1])?)
            }
            Expr::Binary(binary) => match (binary.op, literal(&binary.left), literal(&binary.right)) {
                (BinOp::Add(_), ..) => part(&binary.left)?.checked_add(part(&binary.right)?),
                (BinOp::Sub(_), ..) => part(&binary.left)?.checked_sub(part(&binary.right)?),
                (BinOp::Mul(_), Some(factor), _) => part(&binary.right)?.checked_mul(factor),
                (BinOp::Mul(_), _, Some(factor)) => part(&binary.left)?.checked_mul(factor),
                _ => None,
            },
            _ => None,
        }
    }
}

fn literal(expr: &Expr) -> Option<i64> {
    match expr {
        Expr::Lit(syn::ExprLit { lit: Lit::Int(number), .. }) => number.base10_parse().ok(),
        Expr::Paren(inner) => literal(&inner.expr),
        _ => None,
    }
}
