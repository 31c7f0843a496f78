//! The indices, constants and conditions of the fast version. Their arithmetic is done anew on converted operands, so
//! that the later passes can follow it, and the reverse sweep repeat it.

use std::collections::HashSet;

use super::views::inspected;
use super::{Converter, Stand};
use crate::ir::{Call, Callee, Expr, Literal, Op, Place, Step, Stmt, Subscript, Ty, Var, intrinsic};
use crate::names::key;
use crate::passes::analysis::uses::place_of;

/// The slots of the variables that the indices of active places in `looped` are computed from.
pub(super) fn integers(looped: &Stmt) -> HashSet<usize> {
    let (mut stmts, mut found) = (Vec::new(), HashSet::new());
    looped.walk(&mut |stmt| stmts.push(stmt));
    for stmt in stmts.into_iter().rev() {
        let indices = place_of(stmt).into_iter().flat_map(|(place, _)| place.indices()).flat_map(Subscript::operands);
        found.extend(indices.map(|var| var.slot));
        if stmt.defines().iter().any(|var| found.contains(&var.slot)) {
            found.extend(stmt.variables().iter().map(|var| var.slot));
        }
    }
    found
}

/// What `call` computes, if it applies an operator to integers.
pub(super) fn formula(call: &Call) -> Option<Expr> {
    let (Callee::Operator(operator), [(left, _), (right, _)]) = (&call.callee, &call.args[..]) else { return None };
    let symbols = [("add", "+"), ("sub", "-"), ("mul", "*"), ("div", "/"), ("rem", "%")];
    symbols.into_iter().find(|(name, _)| key(name) == *operator).map(|(_, symbol)| Expr::binary(symbol, left, right))
}

/// Whether `expr` is a literal that can be any integer, or else any float.
fn is_open_literal(expr: &Expr, is_integer: bool) -> bool {
    match expr {
        Expr::Var(var) => var.inline.as_ref().is_some_and(|inline| is_open_literal(inline, is_integer)),
        Expr::Literal(Literal::Written(syn::Lit::Int(it))) => is_integer && matches!(it.suffix(), "" | "usize"),
        Expr::Literal(Literal::Written(syn::Lit::Float(it))) => !is_integer && it.suffix().is_empty(),
        _ => false,
    }
}

/// What an expression is converted to.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Index,
    /// A number whose operands have not changed since it was defined.
    Constant,
    /// A number that is computed here.
    Compared,
}

impl Converter<'_> {
    /// `position`, as a `usize`.
    pub(super) fn index(&mut self, position: &Var) -> Option<Var> {
        let value = self.anew(position, Kind::Index).or_else(|| {
            let copy = (!self.stands.contains_key(&position.slot)).then(|| self.copier.var(position))?;
            Some(self.guessed("assumed_index", &copy.into()))
        })?;
        let var = self.copier.vars.fresh("index", Ty::Discrete, position.span());
        self.out.push(Stmt::Let { var: var.clone(), value: Some(value), op: Op::Constant });
        Some(var)
    }

    /// The exponent of `powi`.
    pub(super) fn exponent(&mut self, old: &Var) -> Option<Var> {
        let is_plain = |it: &Expr| is_open_literal(if let Expr::Unary("-", size) = it { size } else { it }, true);
        if old.inline.as_ref().is_some_and(|it| is_plain(it) && !it.label().ends_with("usize")) {
            return Some(old.clone());
        }
        let copy = (!self.stands.contains_key(&old.slot)).then(|| self.copier.var(old))?;
        let (var, value) =
            (self.copier.vars.fresh("power", Ty::Discrete, old.span()), self.guessed("assumed_exponent", &copy.into()));
        self.out.push(Stmt::Let { var: var.clone(), value: Some(value), op: Op::Constant });
        Some(var)
    }

    /// A constant of an unknown type, as a number.
    pub(super) fn constant(&mut self, old: &Var) -> Option<Var> {
        match self.anew(old, Kind::Constant) {
            Some(Expr::Var(var)) => Some(var),
            Some(value) => {
                let var = self.number(old, old)?;
                self.out.push(Stmt::Let { var: var.clone(), value: Some(value), op: Op::Constant });
                Some(var)
            }
            None => Some(self.assumed(&self.copier.var(old).into(), old)),
        }
    }

    /// What `copy` holds now, as a constant number.
    pub(super) fn assumed(&mut self, copy: &Expr, old: &Var) -> Var {
        let (var, value) = (self.copier.vars.fresh(&old.stem(), Ty::Real, old.span()), self.guessed("assumed", copy));
        self.open.insert(var.id);
        self.harmless.insert(self.copier.var(old).slot);
        self.out.push(Stmt::Let { var: var.clone(), value: Some(value), op: Op::Constant });
        var
    }

    pub(super) fn condition(&mut self, old: &Expr) -> Option<Expr> {
        if old.variables().iter().all(|var| !self.stands.contains_key(&var.slot)) {
            let mut copy = old.clone();
            copy.rename(&|var| *var = self.copier.var(var));
            return Some(copy);
        }
        let Expr::Opaque(code) = old else { return None };
        let Expr::Binary(symbol @ ("<" | "<=" | ">" | ">=" | "==" | "!="), left, right) =
            &**code.arithmetic.as_ref()?
        else {
            return None;
        };
        Some(Expr::binary(symbol, self.arithmetic(left, Kind::Compared)?, self.arithmetic(right, Kind::Compared)?))
    }

    fn guessed(&mut self, conversion: &'static str, of: &Expr) -> Expr {
        let guess = self.guess();
        self.guesses.push(intrinsic!("is_assumed", &guess));
        intrinsic!(conversion, guess, Expr::shared(of))
    }

    /// `old` from converted operands. If that fails, the guesses that it has made are taken back.
    fn anew(&mut self, old: &Var, kind: Kind) -> Option<Expr> {
        let lens =
            (self.guesses.len(), self.witnesses.len(), self.entry.len(), self.hoisted_roots.len(), self.indices.len());
        let (hoisted, replaced) = (self.hoisted.clone(), self.replaced.clone());
        self.arithmetic(&old.into(), kind).or_else(|| {
            self.guesses.truncate(lens.0);
            self.witnesses.truncate(lens.1);
            self.entry.truncate(lens.2);
            self.hoisted_roots.truncate(lens.3);
            self.indices.truncate(lens.4);
            (self.hoisted, self.replaced) = (hoisted, replaced);
            None
        })
    }

    fn arithmetic(&mut self, expr: &Expr, kind: Kind) -> Option<Expr> {
        match expr {
            _ if is_open_literal(expr, kind == Kind::Index) => Some(expr.clone()),
            Expr::Binary(symbol @ ("+" | "-" | "*" | "/" | "%"), left, right) => {
                Some(Expr::binary(symbol, self.arithmetic(left, kind)?, self.arithmetic(right, kind)?))
            }
            Expr::Unary("-", of) if kind != Kind::Index && is_open_literal(of, false) => Some(expr.clone()),
            Expr::Unary("-", of) if kind != Kind::Index => Some(intrinsic!("opposite", self.arithmetic(of, kind)?)),
            Expr::Opaque(code) if code.is_constant() => self.hoist(expr, kind),
            Expr::Opaque(code) => self.arithmetic(code.arithmetic.as_ref()?, kind),
            Expr::Var(var) if kind == Kind::Compared => self.real(var).map(Expr::from),
            Expr::Var(var) => self.variable(var, kind),
            Expr::Place(place) if place.steps.is_empty() => self.arithmetic(&(&place.root).into(), kind),
            Expr::Place(place) if kind == Kind::Compared && place.root.is_active() => {
                self.place(place).and_then(|place| self.read(place)).map(Expr::from)
            }
            Expr::Place(place) => self.field(place, kind),
            _ => None,
        }
    }

    fn variable(&mut self, var: &Var, kind: Kind) -> Option<Expr> {
        let (copy, formula) = (self.copier.var(var), self.formulas.get(&var.slot).cloned());
        let is_fixed = !var.mutable.get() && var.inline.is_none();
        match (self.stands.get(&var.slot), var.ty(), kind) {
            (Some(Stand::Number(_) | Stand::Reference(_)), ..) => return None,
            (None, Ty::Real, Kind::Constant) => return (is_fixed && !var.is_active()).then(|| copy.into()),
            (None, Ty::Discrete, Kind::Index) if is_fixed && formula.as_ref().is_none_or(Expr::is_pure) => {
                // A witness cannot see a counter, which is a `usize` anyway.
                self.indices.extend((!self.survey.counters.contains(&var.slot)).then(|| var.clone()));
                return Some(intrinsic!("as_index", copy));
            }
            _ => {}
        }
        if let Some(formula) = formula {
            self.replaced.insert(copy.slot);
            return self.arithmetic(&formula, kind);
        }
        let is_invariant = !self.inside.contains(&var.slot) && !self.changed.contains(&var.slot);
        (is_invariant && var.inline.is_none() && var.is_accounted_for()).then(|| self.hoist(&var.into(), kind))?
    }

    /// A field that the loop leaves alone.
    fn field(&mut self, place: &Place, kind: Kind) -> Option<Expr> {
        let is_field = |step: &Step| matches!(step, Step::Field { written: Some(_), .. } | Step::Deref { .. });
        let is_invariant = !self.inside.contains(&place.root.slot) && place.root.is_accounted_for();
        (is_invariant && place.steps.iter().all(is_field)).then_some(())?;
        for (position, step) in place.steps.iter().enumerate() {
            if matches!(step, Step::Field { .. } | Step::Deref { is_written: true }) {
                let (whole, guess) =
                    (Place { steps: place.steps[..position].to_vec(), ..place.clone() }, self.witness());
                let answer = intrinsic!("has_deref", &guess, intrinsic!(".directness", inspected(Expr::shared(whole))));
                let asked = self.unreached(answer, false.into());
                self.entry.push(asked.into());
                self.guesses.push(Expr::Unary("!", Box::new(intrinsic!("Witness::is_on", guess))));
            }
        }
        self.hoisted_roots.push(place.root.clone());
        self.hoist(&place.clone().into(), kind)
    }

    /// Converts `operand` before the loop.
    fn hoist(&mut self, operand: &Expr, kind: Kind) -> Option<Expr> {
        let (ty, conversion) =
            if kind == Kind::Index { (Ty::Discrete, "assumed_index") } else { (Ty::Real, "assumed") };
        let key = self.numbering.value(operand, false);
        if let Some(known) = self.hoisted.get(&key) {
            return (known.ty() == ty).then(|| known.into());
        }
        let var = self.copier.vars.fresh("fixed", ty, proc_macro2::Span::call_site());
        let value = Some(self.guessed(conversion, operand));
        self.entry.push(Stmt::Let { var: var.clone(), value, op: Op::Constant });
        self.open.insert(var.id);
        self.hoisted.insert(key, var.clone());
        Some(var.into())
    }
}
