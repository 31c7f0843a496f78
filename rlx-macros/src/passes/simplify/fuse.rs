//! Joins an elementwise loop to the one before it, if it uses what that one writes and has the same iterations.
//!
//! The numbers that pass between the two then stay in registers, on the way back too.

use std::collections::HashMap;

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::Expr;

use super::effects::can_change;
use crate::ir::{Block, Function, Loop, Op, Place, Stmt, Ty, Var, Vars};
use crate::passes::copy::Copier;
use crate::passes::stages::is_costly;
use crate::passes::strides::Strides;
use crate::tokens::replace_idents;

/// A longer body would run out of registers.
const MAX_STATEMENTS: usize = 64;

pub(in crate::passes) fn run(function: &mut Function) {
    if function.fuses {
        let params = function.params.iter().map(|param| param.value.name.clone()).collect();
        let mut fuser = Fuser { vars: &mut function.vars, params, meanings: HashMap::new(), epoch: 0 };
        fuser.block(&mut function.forward);
        function.values = function.vars.len();
    }
}

struct Fuser<'a> {
    vars: &'a mut Vars,
    params: Vec<Ident>,
    /// For each integer that is computed from others: a number that all with the same value share.
    meanings: HashMap<String, usize>,
    /// Counts the statements that may have changed a length.
    epoch: usize,
}

/// A counted loop that only computes numbers and stores them in elements.
struct Elementwise<'a> {
    looped: &'a Loop,
    stmts: Vec<&'a Stmt>,
    /// The elements that it uses, and whether it writes to them.
    places: Vec<(&'a Place, bool)>,
}

impl<'a> Elementwise<'a> {
    fn of(stmt: &'a Stmt) -> Option<Self> {
        let looped = match stmt {
            Stmt::Scope { end: None, body, .. } if body.stmts.len() == 1 => return Self::of(&body.stmts[0]),
            Stmt::Loop(looped) if looped.limit.is_some() => looped,
            _ => return None,
        };
        let (stmts, mut places) = (looped.body.straight()?, Vec::new());
        for stmt in &stmts {
            match stmt {
                Stmt::Let { op: Op::Rule { .. } | Op::Constant { pure: true }, .. } => {}
                Stmt::Let { op: Op::Read(place), .. } if place.ty == Ty::Real => places.push((place, false)),
                Stmt::Store { place, .. } | Stmt::Accumulate { place, .. }
                    if place.ty == Ty::Real && place.is_indexed() =>
                {
                    places.push((place, true));
                }
                _ => return None,
            }
        }
        Some(Self { looped, stmts, places })
    }

    fn writes(&self, root: &Var) -> bool {
        self.places.iter().any(|(place, writes)| *writes && place.root.name == root.name)
    }

    fn uses(&self, root: &Var) -> bool {
        self.places.iter().any(|(place, _)| place.root.name == root.name)
    }

    /// Without `simd` such a function is a call, which keeps the whole loop from being vectorised.
    fn calls(&self) -> bool {
        self.stmts.iter().any(|stmt| is_costly(stmt))
    }
}

fn innermost(stmt: &mut Stmt) -> &mut Block {
    match stmt {
        Stmt::Scope { body, .. } => innermost(&mut body.stmts[0]),
        other => other.blocks_mut().remove(0),
    }
}

impl Fuser<'_> {
    fn block(&mut self, block: &mut Block) {
        let mut open: Option<usize> = None;
        for mut stmt in std::mem::take(&mut block.stmts) {
            self.note(&stmt);
            let first = open.and_then(|at| Elementwise::of(&block.stmts[at]));
            match (first, Elementwise::of(&stmt)) {
                (Some(first), Some(second)) if self.can_join(&first, &second) => {
                    let at = open.unwrap_or_default();
                    let stmts = self.joined(&first, &second, &block.stmts[at + 1..]);
                    let mut fused = block.stmts.remove(at);
                    innermost(&mut fused).stmts = stmts;
                    if let Some(Elementwise { stmts, .. }) = Elementwise::of(&fused) {
                        stmts.iter().for_each(|stmt| self.note(stmt));
                    }
                    open = Some(block.stmts.len());
                    stmt = fused;
                }
                (_, Some(_)) => open = Some(block.stmts.len()),
                (Some(first), None) if self.can_precede(&stmt, &first) => {}
                (_, None) => {
                    open = None;
                    stmt.blocks_mut().into_iter().for_each(|inner| self.block(inner));
                    self.epoch += usize::from(length_of(&stmt, self.vars).is_none() && !is_pure(&stmt));
                }
            }
            block.stmts.push(stmt);
        }
    }

    /// Records the meanings of the integers that `stmt` defines, or the elementwise loop that it is.
    fn note(&mut self, stmt: &Stmt) {
        if let Some(Elementwise { looped, stmts, .. }) = Elementwise::of(stmt) {
            self.mean(&looped.counter, "counter".to_owned());
            stmts.iter().for_each(|stmt| self.note(stmt));
        } else if let Stmt::Let { var, code: Some(code), .. } = stmt
            && var.ty() == Ty::Discrete
            && !var.mutable.get()
        {
            match length_of(stmt, self.vars) {
                Some(root) if can_change(&root) => self.mean(var, format!("{code} {}", self.epoch)),
                Some(_) => self.mean(var, code.to_string()),
                None if is_pure(stmt) => self.mean(var, self.spelled(code)),
                None => {}
            }
        }
    }

    fn mean(&mut self, var: &Var, expression: String) {
        let next = self.meanings.len();
        let meaning = *self.meanings.entry(format!("= {expression}")).or_insert(next);
        self.meanings.insert(var.name.to_string(), meaning);
    }

    fn spelled(&self, code: &impl quote::ToTokens) -> String {
        let meaning = |name: &Ident| self.meanings.get(&name.to_string()).map(|meaning| quote!(@ #meaning));
        replace_idents(quote!(#code), &mut |_, name, _| meaning(name)).to_string()
    }

    /// Whether `stmt` does the same before the loop `first` as after it.
    fn can_precede(&self, stmt: &Stmt, first: &Elementwise) -> bool {
        match stmt {
            _ if is_pure(stmt) || length_of(stmt, self.vars).is_some() => true,
            Stmt::Let { var, code: None, op: Op::Constant { .. } } => !first.uses(var),
            Stmt::Let { code: Some(code), op: Op::Constant { .. }, .. } => is_filled(code, self.vars),
            _ => false,
        }
    }

    fn can_join(&self, first: &Elementwise, second: &Elementwise) -> bool {
        let places = || first.places.iter().chain(&second.places).map(|(place, _)| *place);
        let is_shared = |root: &Var| first.writes(root) && second.uses(root) || second.writes(root) && first.uses(root);
        let strides = Strides::of(&first.looped.counter, &first.stmts, self.vars);
        // Each iteration then has an element of its own, which is the same in both loops.
        let is_private = |place: &Place| {
            let mut same_root = places().filter(|other| other.root.name == place.root.name);
            strides.place(place).is_some_and(|(_, stride)| stride != 0)
                && same_root.all(|other| self.spelled(&other.code) == self.spelled(&place.code))
        };
        self.spelled(&first.looped.limit) == self.spelled(&second.looped.limit)
            && first.stmts.len() + second.stmts.len() <= MAX_STATEMENTS
            && first.calls() == second.calls()
            && second.places.iter().any(|(place, _)| place.root.is_active() && first.writes(&place.root))
            && places().all(|place| self.is_no_loan(&place.root))
            && first.places.iter().all(|(place, _)| !is_shared(&place.root) || is_private(place))
    }

    /// Whether `root` cannot borrow from another variable that a loop may write to.
    fn is_no_loan(&self, root: &Var) -> bool {
        fn is_owned(ty: &Ty) -> bool {
            matches!(ty, Ty::Real) || matches!(ty, Ty::Vec(inner) | Ty::Array(inner) if is_owned(inner))
        }
        is_owned(&root.ty()) || root.is_stable() || self.params.contains(&root.name) && !root.mutable.get()
    }

    /// The body of both loops. `between` defines the start of the second's range.
    fn joined(&mut self, first: &Elementwise, second: &Elementwise, between: &[Stmt]) -> Vec<Stmt> {
        let starts = |it: &Elementwise| match it.stmts.first() {
            Some(Stmt::Let { code: Some(code), op: Op::Constant { .. }, .. }) => {
                (self.spelled(code), self.vars.read_by(code))
            }
            _ => Default::default(),
        };
        let ((ours, kept), (theirs, replaced)) = (starts(first), starts(second));
        let (mut copier, mut stmts) = (Copier::new(self.vars), Vec::new());
        copier.block(&first.looped.body, &mut stmts);
        let is_local = |var: &Var| between.iter().any(|stmt| stmt.defines().contains(&var));
        for (old, new) in replaced.iter().zip(&kept).filter(|(old, _)| ours == theirs && is_local(old)) {
            copier.rename(old, new);
        }
        copier.rename(&second.looped.counter, &first.looped.counter);
        copier.block(&second.looped.body, &mut stmts);
        stmts
    }
}

fn is_pure(stmt: &Stmt) -> bool {
    matches!(stmt, Stmt::Let { op: Op::Constant { pure: true }, .. })
}

/// The slice, array or vector whose length `stmt` takes.
fn length_of(stmt: &Stmt, vars: &Vars) -> Option<Var> {
    let Stmt::Let { code: Some(code), op: Op::Constant { .. }, .. } = stmt else { return None };
    let [root] = <[Var; 1]>::try_from(vars.read_by(code)).ok()?;
    let spellings = [quote!(#root.len()), quote!(__rt::inert(#root.len())), quote!(__rt::inert((*&#root).len()))];
    (root.ty().element().is_some() && spellings.iter().any(|length| crate::tokens::is_same(length, code)))
        .then_some(root)
}

/// Whether `code` makes an array or a vector of one literal, with a length that cannot change.
fn is_filled(code: &TokenStream, vars: &Vars) -> bool {
    let repeat = match syn::parse2(code.clone()) {
        Ok(Expr::Macro(syn::ExprMacro { mac, .. })) if mac.path.is_ident("vec") => {
            let inside = mac.tokens;
            syn::parse2(quote!([#inside]))
        }
        other => other,
    };
    matches!(repeat, Ok(Expr::Repeat(it)) if matches!((&*it.expr, &*it.len), (Expr::Lit(_), Expr::Lit(_) | Expr::Path(_))))
        && !vars.read_by(code).iter().any(can_change)
}
