//! Running totals in their other spellings. Later passes can split or reverse early only what is a `+=` on a number.

use syn::{BinOp, Expr};

use super::analysis::bare;
use super::closure::Closure;
use super::{Binding, Item, Lowerer};
use crate::ir::{Callee, Op, Place, Stmt, Ty, Var};
use crate::names::key;
use crate::tokens::mentions;

/// What is added to a total, in order, each with the name of its rule.
type Terms<'e> = Vec<(&'static str, &'e Expr)>;

/// The terms, if `sum` is `total + a - b ..` or `a + total`, and none of them names `total`.
pub(super) fn terms<'e>(total: &syn::Ident, sum: &'e Expr) -> Option<Terms<'e>> {
    let is_total = |expr: &Expr| matches!(bare(expr), Expr::Path(path) if path.path.is_ident(total));
    let (mut terms, mut rest) = (Vec::new(), sum);
    while !is_total(rest) {
        let Expr::Binary(binary) = bare(rest) else { return None };
        let (term, before) = match binary.op {
            BinOp::Add(_) if is_total(&binary.right) => (("add", &*binary.left), &binary.right),
            BinOp::Add(_) => (("add", &*binary.right), &binary.left),
            BinOp::Sub(_) => (("sub", &*binary.right), &binary.left),
            _ => return None,
        };
        terms.insert(0, term);
        rest = before;
    }
    (!terms.is_empty() && !terms.iter().any(|(_, term)| mentions(term, |word| word == total))).then_some(terms)
}

impl Lowerer {
    /// Lowers `left = right` if it adds terms to a variable that is a number.
    pub(super) fn sum_assignment(&mut self, left: &Expr, right: &Expr) -> Option<()> {
        let total = self.variable(left).filter(|total| total.ty() == Ty::Real)?.clone();
        let Expr::Path(name) = bare(left) else { return None };
        // A closure can change the total without naming it.
        let is_closure = |word: &syn::Ident| !matches!(self.env.get(&word.to_string()), None | Some(Binding::Var(_)));
        let terms = terms(name.path.get_ident()?, right).filter(|_| !mentions(right, is_closure))?;
        self.add_terms(&total, terms);
        Some(())
    }

    /// One step of a `fold`, if `function` adds terms to a `total` that is a number.
    pub(super) fn sum_step(&mut self, total: &Var, function: &Closure, item: Item) -> Option<()> {
        let (name, body) = function.first_parameter_and_body().filter(|_| total.ty() == Ty::Real)?;
        let terms = terms(name, body).filter(|_| !self.reach(body).escapes)?;
        let old = Item::Value(self.read(Place::whole(total), total.span()));
        self.inline(function, vec![old, item], |this, _| this.add_terms(total, terms));
        Some(())
    }

    /// All terms are evaluated first, since one may leave the loop or the function.
    fn add_terms(&mut self, total: &Var, terms: Terms) {
        let values: Vec<_> = terms.into_iter().map(|(rule, term)| (rule, self.value(term))).collect();
        for (rule, value) in values {
            let value = self.scalar(value, Ty::Real);
            self.update_real(Place::whole(total), rule, value);
        }
    }

    /// Notes the calls that give `expr` its value, if its type `ty` makes them numbers. `expr` must outlive the note.
    pub(super) fn expect(&mut self, ty: &Ty, expr: &Expr) {
        match (bare(expr), ty) {
            (Expr::MethodCall(call), Ty::Real) => self.real_calls.push(call),
            (Expr::Call(call), Ty::Fallible(payload)) if matches!(self.infer(expr), Ty::Fallible(_)) => {
                call.args.iter().for_each(|arg| self.expect(payload, arg));
            }
            (Expr::Block(block), _) => self.expect_of_tail(ty, &block.block),
            (Expr::If(branch), _) => {
                self.expect_of_tail(ty, &branch.then_branch);
                branch.else_branch.iter().for_each(|(_, otherwise)| self.expect(ty, otherwise));
            }
            (Expr::Match(selection), _) => selection.arms.iter().for_each(|arm| self.expect(ty, &arm.body)),
            _ => {}
        }
    }

    pub(super) fn expect_of_tail(&mut self, ty: &Ty, block: &syn::Block) {
        if let Some(syn::Stmt::Expr(tail, None)) = block.stmts.last() {
            self.expect(ty, tail);
        }
    }

    /// `value` has turned out to be a number. Then so is a total that it was just made from by scaling or shifting.
    pub(super) fn learn_real(&mut self, value: &Var) {
        let mut current = value;
        for stmt in self.out.iter().rev().take(16) {
            match stmt {
                _ if current.mutable.get() => break,
                Stmt::Let { var, op: Op::Read(place), .. } if var == current && place.steps.is_empty() => {
                    current = &place.root;
                }
                Stmt::Call(call) if call.result == *current => {
                    let is_arithmetic = matches!(call.callee, Callee::Operator(operator)
                        if ["add", "sub", "mul", "div", "neg"].map(key).contains(&operator));
                    let mut unknown = call.args.iter().filter(|(arg, _)| arg.ty() != Ty::Real);
                    match (is_arithmetic, unknown.next(), unknown.next()) {
                        (true, Some((only, _)), None) => current = only,
                        _ => return,
                    }
                }
                _ => {}
            }
        }
        self.tracker.treat_total_as_real(current);
    }
}
