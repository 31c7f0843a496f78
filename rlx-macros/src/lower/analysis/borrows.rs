//! What the value of an expression that stays as it was written borrows.

use syn::{Expr, Item, Stmt};

use super::{bare, is_dereference, names};
use crate::ir::{Lending, Stability, Ty, Var};
use crate::lower::Lowerer;
use crate::walk::visit::{self, Visit};

impl Lowerer {
    /// Whether the shared references in the value stay valid, with their targets unchanged, until the call ends.
    pub(in crate::lower) fn stability(&self, expr: &Expr) -> Stability {
        match bare(expr) {
            Expr::Reference(reference)
                if reference.mutability.is_none() && self.variable(&reference.expr).is_none() =>
            {
                self.stability_behind(&reference.expr)
            }
            Expr::MethodCall(call) => {
                let name = call.method.to_string();
                let own = || self.stability(&call.receiver);
                match call.args.first() {
                    Some(other) if (name == "zip" || name == "chain") && self.stability(other) == own() => own(),
                    _ if !self.borrows_only_receiver(call) => Stability::Never,
                    _ if names::is_view(&name) && !name.contains("_mut") => self.stability_behind(&call.receiver),
                    _ if names::is_selection(&name) && matches!(bare(&call.receiver), Expr::MethodCall(_)) => own(),
                    _ => Stability::Never,
                }
            }
            other => self.root_of(other).map_or(Stability::Never, |root| root.stability.get()),
        }
    }

    /// Whether the result of `call`, whatever its method is, can borrow numbers from nothing but its receiver.
    pub(in crate::lower) fn borrows_only_receiver(&self, call: &syn::ExprMethodCall) -> bool {
        call.args.iter().all(|arg| match bare(arg) {
            Expr::Closure(_) => self.infer(&call.receiver) == Ty::Iterator,
            Expr::Range(_) => true,
            other => self.infer(other).is_inert() || self.stability(other) == self.stability(&call.receiver),
        })
    }

    /// The stability of the memory that `place` is in, or that it points to if it is a whole variable.
    fn stability_behind(&self, place: &Expr) -> Stability {
        let root = self.root_of(place).filter(|root| matches!(root.ty(), Ty::Ref { mutable: false, .. }));
        root.map_or(Stability::Never, |root| root.stability.get())
    }

    /// Whether the value gives mutable access to variables, and to which.
    pub(in crate::lower) fn lenders(&self, expr: &Expr) -> (Lending, Vec<Var>) {
        let mut search = Owners { lowerer: self, found: Vec::new() };
        search.visit_expr(expr);
        let maybe = if search.found.is_empty() { Lending::No } else { Lending::Maybe };
        (if self.surely_lends(expr) { Lending::Yes } else { maybe }, search.found)
    }

    pub(in crate::lower) fn surely_lends(&self, expr: &Expr) -> bool {
        let ends_lending =
            |block: &syn::Block| matches!(block.stmts.last(), Some(Stmt::Expr(tail, None)) if self.surely_lends(tail));
        match bare(expr) {
            Expr::Reference(reference) => reference.mutability.is_some(),
            Expr::Path(_) => self.variable(expr).is_some_and(|var| var.lending.get() == Lending::Yes),
            Expr::Tuple(syn::ExprTuple { elems, .. }) | Expr::Array(syn::ExprArray { elems, .. }) => {
                elems.iter().any(|part| self.surely_lends(part))
            }
            Expr::Struct(literal) => literal.fields.iter().any(|field| self.surely_lends(&field.expr)),
            Expr::Call(call) => names::is_constructor(&call.func) && call.args.iter().any(|arg| self.surely_lends(arg)),
            Expr::MethodCall(call) => {
                let name = call.method.to_string();
                let passes_on = names::is_selection(&name)
                    || matches!(&*name, "zip" | "chain" | "flatten" | "into_iter" | "unwrap" | "expect");
                name.contains("_mut")
                    || passes_on && call.args.iter().chain([&*call.receiver]).any(|part| self.surely_lends(part))
            }
            Expr::Block(block) => ends_lending(&block.block),
            Expr::If(branch) => ends_lending(&branch.then_branch),
            Expr::Match(selection) => selection.arms.iter().any(|arm| self.surely_lends(&arm.body)),
            _ => false,
        }
    }
}

struct Owners<'a> {
    lowerer: &'a Lowerer,
    found: Vec<Var>,
}

impl Visit<'_> for Owners<'_> {
    fn visit_expr(&mut self, expr: &Expr) {
        let changeable = |place: &Expr| {
            self.lowerer.root_of(place).filter(|root| root.mutable.get() || root.lending.get() != Lending::No)
        };
        let owner = match expr {
            Expr::Reference(reference) if reference.mutability.is_none() => return,
            Expr::Binary(_) | Expr::Cast(_) => return,
            Expr::Reference(reference) => changeable(&reference.expr),
            Expr::MethodCall(call) if self.lowerer.seems_harmless(call) && self.lowerer.is_place(&call.receiver) => {
                return call.args.iter().for_each(|arg| self.visit_expr(arg));
            }
            Expr::MethodCall(call) => changeable(&call.receiver),
            Expr::Index(_) => return,
            _ if is_dereference(expr) => return,
            _ => self.lowerer.variable(expr).filter(|var| var.lending.get() != Lending::No),
        };
        self.found.extend(owner.cloned());
        visit::visit_expr(self, expr);
    }

    fn visit_item(&mut self, _: &Item) {}
}
