//! Loop fusion: joins an elementwise loop to the one before it, if it uses what that one writes and has the same iterations.
//!
//! The numbers that pass between the two then stay in registers, on the way back too.

use crate::ir::{Block, Effect, Expr, Function, Loop, Op, Place, Stmt, Ty, Var, Vars};
use crate::passes::analysis::indices::{Numbering, Strides};
use crate::passes::copy::Copier;

/// A longer body would run out of registers.
const MAX_STATEMENTS: usize = 64;

pub(in crate::passes) fn run(function: &mut Function) {
    if function.fuses {
        let params = function.params.iter().map(|param| param.value.slot).collect();
        Fuser { vars: &mut function.vars, params, numbering: Numbering::default() }.block(&mut function.forward);
    }
}

struct Fuser<'a> {
    vars: &'a mut Vars,
    params: Vec<usize>,
    numbering: Numbering,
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
                Stmt::Let { op: Op::Rule { .. }, .. } => {}
                _ if stmt.pure().is_some() => {}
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
        self.places.iter().any(|(place, writes)| *writes && place.root.slot == root.slot)
    }

    fn uses(&self, root: &Var) -> bool {
        self.places.iter().any(|(place, _)| place.root.slot == root.slot)
    }

    /// Without `simd` such a function is a call, which keeps the whole loop from being vectorised.
    fn calls(&self) -> bool {
        self.stmts.iter().any(|stmt| stmt.is_transcendental())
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
                    let (mut copier, mut stmts) = (Copier::new(self.vars), Vec::new());
                    copier.block(&first.looped.body, &mut stmts);
                    copier.rename(&second.looped.counter, &first.looped.counter);
                    copier.block(&second.looped.body, &mut stmts);
                    stmt = block.stmts.remove(open.unwrap_or_default());
                    innermost(&mut stmt).stmts = stmts;
                    self.note(&stmt);
                    open = Some(block.stmts.len());
                }
                (_, Some(_)) => open = Some(block.stmts.len()),
                (Some(first), None) if can_precede(&stmt, &first) => {}
                (_, None) => {
                    open = None;
                    stmt.walk(&mut |inner| self.numbering.forget(inner));
                    stmt.blocks_mut().into_iter().for_each(|inner| self.block(inner));
                }
            }
            block.stmts.push(stmt);
        }
    }

    /// Numbers the integers that `stmt` defines. The counters of all elementwise loops are the same.
    fn note(&mut self, stmt: &Stmt) {
        self.numbering.define(stmt);
        if let Some(Elementwise { looped, stmts, .. }) = Elementwise::of(stmt) {
            let counter = self.numbering.value(&Expr::Constant("counter"), true);
            self.numbering.equate(&looped.counter, counter);
            stmts.iter().for_each(|stmt| self.numbering.define(stmt));
        }
    }

    fn can_join(&mut self, first: &Elementwise, second: &Elementwise) -> bool {
        let places = || first.places.iter().chain(&second.places).map(|(place, _)| *place);
        let is_shared = |root: &Var| first.writes(root) && second.uses(root) || second.writes(root) && first.uses(root);
        let [ours, theirs] =
            [first, second].map(|it| it.looped.limit.as_ref().map(|limit| self.numbering.variable(limit)));
        let are_alike = ours == theirs
            && first.stmts.len() + second.stmts.len() <= MAX_STATEMENTS
            && first.calls() == second.calls()
            && second.places.iter().any(|(place, _)| place.root.is_active() && first.writes(&place.root))
            && places().all(|place| self.is_no_loan(&place.root));
        let mut strides = Strides::of(first.looped, &first.stmts);
        // Each iteration then has an element of its own, which is the same in both loops.
        let mut is_private = |place: &Place| {
            let mut same_root = places().filter(|other| other.root.slot == place.root.slot);
            strides.place(place).is_some_and(|(_, stride)| stride != 0)
                && same_root.all(|other| self.numbering.address(other) == self.numbering.address(place))
        };
        are_alike && first.places.iter().all(|(place, _)| !is_shared(&place.root) || is_private(place))
    }

    /// Whether `root` cannot borrow from another variable that a loop may write to.
    fn is_no_loan(&self, root: &Var) -> bool {
        fn is_owned(ty: &Ty) -> bool {
            matches!(ty, Ty::Real) || matches!(ty, Ty::Vec(inner) | Ty::Array(inner) if is_owned(inner))
        }
        is_owned(&root.ty()) || root.is_stable() || self.params.contains(&root.slot) && !root.mutable.get()
    }
}

/// Whether `stmt` does the same before the loop `first` as after it.
fn can_precede(stmt: &Stmt, first: &Elementwise) -> bool {
    match stmt {
        Stmt::Let { var, value: None, op: Op::Constant } => !first.uses(var),
        Stmt::Let { value: Some(Expr::Len(_)), .. } => true,
        Stmt::Let { value: Some(value), op: Op::Constant, .. } => {
            stmt.effect() == Effect::Computes && !value.variables().into_iter().any(Var::can_change)
        }
        _ => false,
    }
}
