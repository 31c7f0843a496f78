//! Numbers the expressions of a body, so that the IR can say which of them rustc has to resolve for a kernel or for lanes.

use syn::{Arm, Attribute, Block, Expr, Item, Pat, Path, Type, UnOp, parse_quote};

use super::is_resolved;
use crate::walk::visit_mut::{self, VisitMut};

/// Gives `visit` each expression that runs, with its number, inner ones first.
pub(crate) fn each(body: &mut Block, visit: &mut dyn FnMut(usize, &mut Expr)) {
    Walk { count: 0, visit }.visit_block_mut(body);
}

/// Writes the numbers into `body`, as attributes that stay in place when lowering prints and parses a part of it.
pub(crate) fn mark(body: &mut Block) {
    each(body, &mut |number, expr| {
        let mark: Attribute = parse_quote!(#[site = #number]);
        match expr {
            Expr::Path(_) if is_variable(expr) => {}
            // An attribute in front of these would go to their first operand anyway.
            Expr::Binary(syn::ExprBinary { left: first, .. }) | Expr::Cast(syn::ExprCast { expr: first, .. }) => {
                enclose(first, vec![mark]);
                enclose(first, Vec::new());
            }
            _ => {
                if let Some(attributes) = attributes(expr) {
                    attributes.push(mark);
                    enclose(expr, Vec::new());
                }
            }
        }
    });
}

/// The number among the `attributes` of an expression.
pub(crate) fn among(attributes: &[Attribute]) -> Option<usize> {
    let mark = attributes.iter().find(|attribute| attribute.path().is_ident("site"))?;
    number(&mark.meta.require_name_value().ok()?.value)
}

/// The value of `expr`, if it is an integer literal.
pub(crate) fn number(expr: &Expr) -> Option<usize> {
    let Expr::Lit(syn::ExprLit { lit: syn::Lit::Int(number), .. }) = expr else { return None };
    number.base10_parse().ok()
}

/// The number of the operator or cast that has this `first` operand.
pub(crate) fn after(first: &Expr) -> Option<usize> {
    let Expr::Paren(outer) = first else { return None };
    if let Expr::Paren(marked) = &*outer.expr { among(&marked.attrs) } else { None }
}

/// Whether `expr` is a literal, perhaps negated or cast. Its type comes from its place, so it is never taken apart.
pub(crate) fn is_literal(expr: &Expr) -> bool {
    match expr {
        Expr::Paren(syn::ExprParen { expr, .. })
        | Expr::Group(syn::ExprGroup { expr, .. })
        | Expr::Cast(syn::ExprCast { expr, .. })
        | Expr::Unary(syn::ExprUnary { op: UnOp::Neg(_), expr, .. }) => is_literal(expr),
        other => matches!(other, Expr::Lit(_)),
    }
}

fn is_variable(expr: &Expr) -> bool {
    matches!(expr, Expr::Path(path) if path.path.get_ident().is_some_and(is_resolved))
}

fn attributes(expr: &mut Expr) -> Option<&mut Vec<Attribute>> {
    macro_rules! of {
        ($($kind:ident)*) => {
            match expr {
                $(Expr::$kind(it) => Some(&mut it.attrs),)*
                _ => None,
            }
        };
    }
    of!(Lit Path Macro Unary Index Call MethodCall Struct Repeat)
}

fn enclose(expr: &mut Expr, attrs: Vec<Attribute>) {
    let inner = Box::new(std::mem::replace(expr, Expr::PLACEHOLDER));
    *expr = Expr::Paren(syn::ExprParen { attrs, paren_token: Default::default(), expr: inner });
}

struct Walk<'a> {
    count: usize,
    visit: &'a mut dyn FnMut(usize, &mut Expr),
}

impl VisitMut for Walk<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Cast(_) | Expr::Unary(_) if is_literal(expr) => {}
            Expr::Call(call) => {
                if !matches!(*call.func, Expr::Path(_)) {
                    self.visit_expr_mut(&mut call.func);
                }
                call.args.iter_mut().for_each(|arg| self.visit_expr_mut(arg));
            }
            Expr::MethodCall(call) => {
                [&mut *call.receiver].into_iter().chain(&mut call.args).for_each(|part| self.visit_expr_mut(part));
            }
            Expr::Repeat(repeat) => self.visit_expr_mut(&mut repeat.expr),
            _ => visit_mut::visit_expr_mut(self, expr),
        }
        self.count += 1;
        (self.visit)(self.count, expr);
    }

    fn visit_arm_mut(&mut self, arm: &mut Arm) {
        arm.comma.get_or_insert_default();
        visit_mut::visit_arm_mut(self, arm);
    }

    fn visit_pat_mut(&mut self, pattern: &mut Pat) {
        if let Pat::Guard(guarded) = pattern {
            self.visit_expr_mut(&mut guarded.guard);
        }
    }

    fn visit_path_mut(&mut self, _: &mut Path) {}

    fn visit_type_mut(&mut self, _: &mut Type) {}

    fn visit_item_mut(&mut self, _: &mut Item) {}
}
