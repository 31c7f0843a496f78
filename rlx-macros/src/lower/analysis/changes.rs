//! Whether later operands change an earlier one, which Rust allows only if it has taken that one by value.

use syn::{Expr, Item, Member};

use super::{Operation, bare, is_dereference, names, operation};
use crate::ir::{Lending, Ty, Var};
use crate::lower::Lowerer;
use crate::tokens::mentions;
use crate::walk::visit::{self, Visit};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::lower) enum Change {
    No,
    /// It depends on the signature of something that they call.
    Maybe,
    Yes,
}

impl Lowerer {
    /// Whether the spelling of `call` suggests that it leaves its receiver as it is. A whole variable of an unknown type
    /// is likely to be of the user's own.
    pub(in crate::lower) fn seems_harmless(&self, call: &syn::ExprMethodCall) -> bool {
        let name = call.method.to_string();
        names::is_harmless(&name)
            && name != "take"
            && (!self.is_place(&call.receiver)
                || match self.infer(&call.receiver) {
                    ty if *ty.peeled() != Ty::Unknown => names::is_harmless_for(&ty, &name),
                    _ => self.variable(&call.receiver).is_none() || names::is_conventionally_shared(&name),
                })
    }

    /// Whether it may matter which of two expressions is evaluated first.
    pub(in crate::lower) fn interfere(&self, first: &Expr, second: &Expr) -> bool {
        let changes = |changed: &Expr, by: &Expr| {
            self.variables_in(changed)
                .iter()
                .any(|(name, _)| self.change_of(&syn::parse_quote!(#name), [by]) != Change::No)
        };
        self.may_act(first) && self.may_act(second) || changes(first, second) || changes(second, first)
    }

    /// Whether `expr` calls something that is not known to compute with numbers.
    pub(in crate::lower) fn may_act(&self, expr: &Expr) -> bool {
        struct Calls<'a>(&'a Lowerer, bool);

        impl Visit<'_> for Calls<'_> {
            fn visit_expr(&mut self, expr: &Expr) {
                self.1 |= match expr {
                    Expr::MethodCall(call) => {
                        let name = call.method.to_string();
                        !names::is_conventionally_shared(&name)
                            && (*self.0.infer(&call.receiver).peeled() == Ty::Unknown || !self.0.seems_harmless(call))
                    }
                    Expr::Call(syn::ExprCall { func, .. }) => match bare(func) {
                        Expr::Path(callee) => {
                            !names::is_constructor(func)
                                && !names::is_helper(&callee.path)
                                && self.0.owner_type(callee) == Ty::Unknown
                        }
                        _ => true,
                    },
                    Expr::Macro(invocation) => {
                        names::last(&invocation.mac.path) != "vec"
                            || mentions(&invocation.mac.tokens, |word| !crate::syntax::is_resolved(word))
                    }
                    _ => false,
                };
                if !self.1 {
                    visit::visit_expr(self, expr);
                }
            }

            fn visit_item(&mut self, _: &Item) {}
        }

        let mut calls = Calls(self, false);
        calls.visit_expr(expr);
        calls.1
    }

    pub(in crate::lower) fn change_of<'e>(&self, place: &Expr, later: impl IntoIterator<Item = &'e Expr>) -> Change {
        let changeable = |root: &&Var| root.mutable.get() || root.lending.get() != Lending::No;
        let Some(root) = self.root_of(place).filter(changeable) else { return Change::No };
        let mut search = Search { lowerer: self, root, fields: fields(place), found: Change::No };
        later.into_iter().for_each(|operand| search.visit_expr(operand));
        search.found
    }
}

/// The fields on the way to a place. Elements are left out, since the borrow checker does not tell them apart.
fn fields(place: &Expr) -> Vec<&Member> {
    match bare(place) {
        Expr::Field(field) => [fields(&field.base), vec![&field.member]].concat(),
        Expr::Index(index) => fields(&index.expr),
        pointer @ Expr::Unary(unary) if is_dereference(pointer) => fields(&unary.expr),
        _ => Vec::new(),
    }
}

struct Search<'a> {
    lowerer: &'a Lowerer,
    root: &'a Var,
    fields: Vec<&'a Member>,
    found: Change,
}

impl Search<'_> {
    fn note(&mut self, place: &Expr, change: Change) {
        match bare(place) {
            Expr::Tuple(syn::ExprTuple { elems, .. }) | Expr::Array(syn::ExprArray { elems, .. }) => {
                elems.iter().for_each(|part| self.note(part, change));
            }
            _ if self.lowerer.root_of(place) != Some(self.root) => {}
            _ if fields(place).iter().zip(&self.fields).any(|(own, other)| own != other) => {}
            _ => self.found = self.found.max(change),
        }
    }

    /// A `&mut` variable that is passed on is reborrowed.
    fn note_passed<'e>(&mut self, args: impl Iterator<Item = &'e Expr>) {
        for arg in args {
            if self.lowerer.variable(arg).is_some_and(|var| var.lending.get() != Lending::No && var.ty().can_lend()) {
                self.note(arg, Change::Maybe);
            }
        }
    }
}

impl Visit<'_> for Search<'_> {
    fn visit_expr(&mut self, expr: &Expr) {
        match expr {
            Expr::Assign(assign) => self.note(&assign.left, Change::Yes),
            Expr::Binary(update) if matches!(operation(&update.op), Operation::Update(_)) => {
                self.note(&update.left, Change::Yes);
            }
            Expr::Reference(borrow) if borrow.mutability.is_some() => self.note(&borrow.expr, Change::Yes),
            Expr::MethodCall(call) if !self.lowerer.seems_harmless(call) => {
                self.note(&call.receiver, Change::Maybe);
                self.note_passed(call.args.iter());
            }
            Expr::Call(call) => self.note_passed(call.args.iter()),
            _ => {}
        }
        visit::visit_expr(self, expr);
    }

    fn visit_macro(&mut self, invocation: &syn::Macro) {
        let body = invocation.parse_body::<crate::syntax::MacroArgs>();
        body.iter().flat_map(|body| &body.args).for_each(|arg| self.visit_expr(arg));
    }

    fn visit_item(&mut self, _: &Item) {}
}
