//! A `move` closure in a function that is made of a closure, a loop or a task.
//!
//! There a variable from outside is spelled `(*name)`. The closure must copy that, and not the reference.

use proc_macro2::Ident;
use quote::ToTokens;
use syn::{Expr, parse_quote};

use super::Lowerer;
use super::analysis::{bare, is_dereference};
use crate::ir::Ty;
use crate::walk::visit::{self, Visit};
use crate::walk::visit_mut::{self, VisitMut};

impl Lowerer {
    /// Copies what `closure` moves of the variables from outside that can change, and makes it use the copies.
    pub(super) fn copy_moved_places(&mut self, closure: &mut Expr) {
        let mut search = Search { lowerer: self, found: Vec::new() };
        search.visit_expr(closure);
        let places = search.found;
        for place in &places {
            let is_part = std::iter::successors(whole_of(place), |part| whole_of(part)).any(|it| is_among(it, &places));
            if !is_part {
                let value = self.value(place);
                let copy = self.accumulator("moved", &value);
                Replace(place, &self.name(&copy)).visit_expr_mut(closure);
            }
        }
    }

    /// Whether `place` is such a variable, or a field of one. A vector that is moved cannot be seen again.
    fn is_outer_place(&self, place: &Expr) -> bool {
        match (whole_of(place), bare(place)) {
            (Some(whole), _) => self.is_outer_place(whole),
            (None, pointer @ Expr::Unary(unary)) if is_dereference(pointer) => (self.variable(&unary.expr))
                .is_some_and(|var| var.stands_for_target.get() && !matches!(var.ty().target(), Ty::Vec(_))),
            _ => false,
        }
    }
}

fn whole_of(place: &Expr) -> Option<&Expr> {
    if let Expr::Field(field) = bare(place) { Some(bare(&field.base)) } else { None }
}

fn is_among(expr: &Expr, places: &[Expr]) -> bool {
    let text = |place: &Expr| bare(place).to_token_stream().to_string();
    matches!(bare(expr), Expr::Field(_) | Expr::Unary(_)) && places.iter().any(|place| text(place) == text(expr))
}

struct Search<'a> {
    lowerer: &'a Lowerer,
    found: Vec<Expr>,
}

impl Visit<'_> for Search<'_> {
    fn visit_expr(&mut self, expr: &Expr) {
        if !self.lowerer.is_outer_place(expr) {
            return visit::visit_expr(self, expr);
        }
        if !is_among(expr, &self.found) {
            self.found.push(bare(expr).clone());
        }
    }
}

struct Replace<'a>(&'a Expr, &'a Ident);

impl VisitMut for Replace<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let name = self.1;
        if is_among(expr, std::slice::from_ref(self.0)) {
            *expr = parse_quote!(#name)
        } else {
            visit_mut::visit_expr_mut(self, expr)
        }
    }
}
