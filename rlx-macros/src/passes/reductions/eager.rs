//! Eager reversal: the code of a round that is reversed early.
//!
//! Where a loop has no scratch, each iteration is reversed as soon as it has run, so that its frame and its cells stay in
//! registers. That reaches into the loop that ends the body, if that adds to the same total, since the total's adjoint is
//! the seed there too.

use std::collections::{HashMap, HashSet};

use proc_macro2::Span;

use super::sums::Sum;
use crate::ir::{
    Arm, Block, Define, Expr, Frame, Function, Linear, Literal, Loop, Stability, Stmt, Ty, Var, Vars, intrinsic,
};
use crate::passes::tangent::each_housing;

/// Before the tangent pass: marks `stmt`, a loop that adds to `total`, and the loops that it reaches into.
pub(super) fn mark(stmt: &mut Stmt, total: &Var, cells: &HashSet<usize>, is_outermost: bool) {
    let can_exit = stmt.can_exit();
    let body = match stmt {
        Stmt::Loop(looped) => {
            let sum = Sum::of(looped, cells)
                .filter(|sum| sum.totals == [total.clone()] && sum.scratch.is_empty() && sum.receivers.is_empty());
            let is_whole = if looped.limit.is_some() { !can_exit } else { is_outermost && is_while(&looped.body) };
            looped.is_immediate = sum.is_some() && is_whole && looped.body.can_be_copied();
            if !looped.is_immediate || can_exit {
                return;
            }
            &mut looped.body
        }
        Stmt::Scope { body, end: None, .. } | Stmt::NonEmpty { body, .. } => body,
        _ => return,
    };
    if !body.stmts.iter().any(Stmt::can_exit) {
        body.stmts.last_mut().into_iter().for_each(|last| mark(last, total, cells, false));
    }
}

/// Whether `body` is a test, after which the iteration either runs whole or ends the loop and does nothing else.
fn is_while(body: &Block) -> bool {
    let [Stmt::Branch { arms, .. }] = &body.stmts[..] else { return false };
    let [repeats, ends] = &arms[..] else { return false };
    !repeats.body.stmts.iter().any(Stmt::can_exit) && matches!(ends.body.stmts[..], [Stmt::Exit(_)])
}

/// After the other passes: gives each loop's forward sweep the reverse of one round.
pub(in crate::passes) fn run(function: &mut Function) {
    let mut reverses = HashMap::new();
    function.reverse.walk(&mut |stmt| {
        if let Stmt::Rewind(rewind) = stmt {
            reverses.insert(rewind.body.id, &rewind.body);
        }
    });
    function.forward.rewrite(&mut |block| {
        for stmt in &mut block.stmts {
            if let Stmt::Rounds(rounds) = stmt
                && let Some(reverse) = reverses.get(&rounds.body.id)
            {
                let mut merger = Merger { vars: &mut function.vars, seed: &rounds.seeds[0] };
                let inner = merger.nested(&rounds.body, reverse);
                rounds.is_immediate = inner.is_some();
                rounds.early.stmts.extend(match inner {
                    Some(_) => merger.merged(&rounds.body, reverse, inner),
                    None => reverse.stmts.clone(),
                });
                if rounds.is_immediate {
                    send_unmarked(&mut rounds.early.stmts);
                }
            }
        }
    });
    super::recursion::run(function);
}

fn marked_loop(stmt: &Stmt) -> Option<&Loop> {
    match stmt {
        Stmt::Loop(looped) => Some(&**looped).filter(|looped| looped.is_immediate),
        Stmt::Scope { body, .. } | Stmt::NonEmpty { body, .. } => body.stmts.iter().find_map(marked_loop),
        _ => None,
    }
}

/// Joins the two sweeps of a round's iterations.
struct Merger<'a> {
    vars: &'a mut Vars,
    /// The adjoint of the total.
    seed: &'a Var,
}

impl Merger<'_> {
    /// The statement in `forward` that leads to a marked loop and its mirror in `reverse`, by position, and the two as one.
    fn nested(&mut self, forward: &Block, reverse: &Block) -> Option<(usize, usize, Stmt)> {
        let at = forward.stmts.iter().position(|stmt| marked_loop(stmt).is_some())?;
        let inner = forward.stmts[at].blocks()[0];
        let mirrors = |stmt: &Stmt| stmt.blocks().first().is_some_and(|block| block.id == inner.id);
        let back = reverse.stmts.iter().position(mirrors)?;
        let mirror = reverse.stmts[back].blocks()[0];
        if let (Stmt::Loop(looped), Stmt::Loop(mirror)) = (&forward.stmts[at], &reverse.stmts[back])
            && looped.limit.is_none()
        {
            return Some((at, back, self.merged_while(looped, mirror)?));
        }
        let innermost = self.nested(inner, mirror);
        let body = Block { id: inner.id, stmts: self.merged(inner, mirror, innermost) };
        let both = match (&forward.stmts[at], &reverse.stmts[back]) {
            (Stmt::Loop(looped), Stmt::Loop(mirror)) if mirror.later.is_empty() && looped.later.is_empty() => {
                Stmt::Loop(Box::new(Loop {
                    round: looped.round.clone(),
                    split: looped.split.iter().chain(&mirror.split).cloned().collect(),
                    fits: looped.fits.clone(),
                    ..Loop::new(looped.counter.clone(), looped.limit.clone(), body)
                }))
            }
            (Stmt::NonEmpty { count, .. }, _) => Stmt::NonEmpty { count: count.clone(), body },
            (Stmt::Scope { label, .. }, _) => Stmt::Scope { label: label.clone(), end: None, body },
            _ => return None,
        };
        Some((at, back, both))
    }

    /// A `while` loop, whose arm that repeats has its `mirror` in it.
    fn merged_while(&mut self, looped: &Loop, mirror: &Loop) -> Option<Stmt> {
        let (mut looped, has_lanes) = (looped.clone(), !mirror.split.is_empty());
        let ([Stmt::Scope { body: mirror, .. }], []) = (&mirror.body.stmts[..], &mirror.later[..]) else { return None };
        let arms = looped.body.stmts.iter_mut().find(|stmt| matches!(stmt, Stmt::Branch { .. }))?.blocks_mut();
        let [repeats, ends] = <[_; 2]>::try_from(arms).ok().filter(|[repeats, _]| repeats.id == mirror.id)?;
        // The count of its trips stays zero, so that nothing is reversed again when it ends within a round.
        let mut own = HashSet::new();
        repeats.walk(&mut |stmt| own.extend(stmt.defines().iter().map(|var| var.id)));
        repeats.stmts.retain(|stmt| !matches!(stmt, Stmt::Save { frame, .. } if !own.contains(&frame.id)));
        repeats.stmts = self.merged(repeats, mirror, None);
        // Only the mirror is counted. If it has lanes, it has no loop in it.
        repeats.rewrite(&mut |block| {
            for stmt in &mut block.stmts {
                if let Stmt::Add(add) = stmt {
                    add.split &= !has_lanes;
                }
            }
        });
        // Within a round, each partial derivative is that of one total.
        for stmt in &mut ends.stmts {
            if let Stmt::Do(_, Expr::Intrinsic(call)) = stmt
                && let (".keep", [.., partial]) = (call.name, &mut call.args[..])
            {
                *partial = Expr::array([&*partial]);
            }
        }
        Some(Stmt::Loop(Box::new(looped)))
    }

    /// `forward` and then `reverse`, which finds the block's frames where they were filled.
    fn merged(&mut self, forward: &Block, reverse: &Block, inner: Option<(usize, usize, Stmt)>) -> Vec<Stmt> {
        let (at, back, mut both) = inner.map_or((None, None, None), |it| (Some(it.0), Some(it.1), Some(it.2)));
        let unused_rows = at.into_iter().flat_map(|at| match &forward.stmts[at] {
            Stmt::Loop(looped) => &looped.body.stmts[..],
            _ => &[],
        });
        let unused_rows: Vec<&Var> = unused_rows
            .filter_map(|stmt| {
                if let Stmt::Push(frame @ Frame { row: Some((rows, _)), .. }) = stmt
                    && !frame.has_few_rows()
                {
                    Some(rows)
                } else {
                    None
                }
            })
            .collect();
        // The inner loop adds to the adjoints that the reverse block starts at zero.
        let starts_early = |position: usize, stmt: &Stmt| {
            Some(position) < back && matches!(stmt, Stmt::Define(define) if define.replay.is_none())
        };
        let mut out = Vec::new();
        for (position, stmt) in forward.stmts.iter().enumerate() {
            match stmt {
                _ if Some(position) == at => {
                    let early =
                        reverse.stmts.iter().enumerate().filter(|(position, stmt)| starts_early(*position, stmt));
                    out.extend(early.map(|(_, stmt)| stmt.clone()).chain(both.take()));
                }
                Stmt::Define(define) if unused_rows.contains(&&define.var) => {
                    out.push(Define::plain(&define.var, Expr::Constant("Rows::NONE")).into());
                }
                Stmt::Push(_) => {}
                other => out.push(other.clone()),
            }
        }
        // Both sweeps share the forward sweep's locals.
        let is_room =
            |stmt: &Stmt| matches!(stmt, Stmt::Define(it) if it.var.is_local.get() && it.var.ty() == Ty::Inert);
        let is_left = |(position, stmt): &(usize, &Stmt)| {
            Some(*position) != back && !starts_early(*position, stmt) && !matches!(stmt, Stmt::Pop(_)) && !is_room(stmt)
        };
        let mut rest: Vec<Stmt> =
            reverse.stmts.iter().enumerate().filter(is_left).map(|(_, stmt)| stmt.clone()).collect();
        let mut rooms = Vec::new();
        each_housing(&mut out, &mut |housing, _| {
            if !matches!(housing, Expr::Address(_)) {
                let room = self.vars.auxiliary("room", Ty::Inert, Span::call_site());
                rooms.push(Define::plain(&room, intrinsic!("zero")).into());
                *housing = Expr::Address(room);
            }
        });
        let mut holder = Holder::default();
        holder.hold(&mut out, self.vars);
        holder.hold(&mut rest, self.vars);
        rooms.extend(holder.rooms);
        let mut pushes = false;
        let may_push =
            |stmt: &Stmt| matches!(stmt, Stmt::Push(_) | Stmt::Loop(_) | Stmt::Linear(_, Linear::Call { .. }));
        out.iter().for_each(|stmt| stmt.walk(&mut |stmt| pushes |= may_push(stmt)));
        let height = pushes.then(|| self.vars.auxiliary("height", Ty::Discrete, Span::call_site()));
        if at.is_none() && self.skip_without_term(&mut rest, height.as_ref()).is_some() {
            rooms.extend(height.map(|height| Define::plain(&height, intrinsic!("Tape::height", Expr::Tape)).into()));
        }
        [rooms, out, rest].concat()
    }

    /// Ends the `reverse` of an iteration early if that has added no term, as one beyond a cutoff. All its adjoints are zero.
    ///
    /// What it has pushed is then dropped, by going back to the `height` from before it.
    fn skip_without_term(&mut self, reverse: &mut Vec<Stmt>, height: Option<&Var>) -> Option<()> {
        let reads_seed = |stmt: &Stmt| {
            let mut reads = false;
            stmt.mentions(&mut |var| reads |= var == self.seed);
            reads
        };
        let at = reverse.iter().position(reads_seed).filter(|at| !reverse[at + 1..].iter().any(reads_seed))?;
        let taken = match &mut reverse[at..] {
            [Stmt::Scope { body, .. }] => return self.skip_without_term(&mut body.stmts, height),
            [Stmt::Branch { scrutinee, arms }, _, ..]
                if matches!(arms[0].pattern, Some(Expr::Literal(Literal::Byte(_)))) =>
            {
                scrutinee.clone()
            }
            _ => return None,
        };
        let dropped = height.map(|height| intrinsic!("Tape::truncate", Expr::Tape, height).into());
        let arms = [(Some(Expr::Literal(Literal::Byte(0))), Vec::from_iter(dropped)), (None, reverse.split_off(at))]
            .map(|(pattern, stmts)| Arm { pattern, body: Block { id: self.vars.block_id(), stmts } });
        reverse.push(Stmt::Branch { scrutinee: taken, arms: arms.into() });
        Some(())
    }
}

/// Leaves frames in variables, instead of on the stack.
#[derive(Default)]
pub(super) struct Holder {
    /// Whether each frame in a loop is pushed at most once.
    pub(super) enters_loops: bool,
    /// The definitions of those variables.
    pub(super) rooms: Vec<Stmt>,
    pub(super) held: HashMap<usize, Var>,
}

impl Holder {
    pub(super) fn hold(&mut self, stmts: &mut [Stmt], vars: &mut Vars) {
        for stmt in stmts {
            match stmt {
                Stmt::Loop(_) | Stmt::Rounds(_) | Stmt::Rewind(_) if !self.enters_loops => {}
                Stmt::Push(Frame { var, row: None, .. }) => {
                    let room = self.held.entry(var.id).or_insert_with(|| {
                        let room = vars.auxiliary("held", Ty::Inert, Span::call_site());
                        self.rooms.push(Define::plain(&room, intrinsic!("blank")).into());
                        room
                    });
                    *stmt = Expr::binary("=", &*room, &*var).into();
                }
                Stmt::Pop(Frame { var, .. }) if let Some(room) = self.held.get(&var.id) => {
                    *stmt = Define::plain(var, room).into();
                }
                other => other.blocks_mut().into_iter().for_each(|inner| self.hold(&mut inner.stmts, vars)),
            }
        }
    }
}

/// Lets the adjoints in `stmts` leave no mark, outside of other sums. They all come from a seed of one, and go to no scratch.
fn send_unmarked(stmts: &mut [Stmt]) {
    for stmt in stmts {
        match stmt {
            Stmt::Send { is_unwatched, .. } => *is_unwatched = Stability::Always,
            Stmt::Rounds(_) | Stmt::Rewind(_) => {}
            other => other.blocks_mut().into_iter().for_each(|inner| send_unmarked(&mut inner.stmts)),
        }
    }
}
