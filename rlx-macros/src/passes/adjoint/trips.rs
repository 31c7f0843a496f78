//! Tells the reverse sweep which iterations to mirror, where the loop's limit does not.

use proc_macro2::Span;

use crate::ir::{Arm, Block, BlockId, Define, Expr, Linear, Loop, Stmt, Target, Ty, Var, Vars, intrinsic};

/// An arm that sets a variable, as in a search for a maximum, if an iteration that misses it needs no reverse.
///
/// Such a loop cannot be vectorised, and seldom takes the branch.
pub(super) fn seldom_arm(body: &Block) -> Option<BlockId> {
    fn marked<'a>(block: &'a Block, arms: &mut Vec<&'a Block>) -> bool {
        if let Some(Stmt::Mark { .. }) = block.stmts.first() {
            arms.push(block);
            return true;
        }
        block.stmts.iter().all(|stmt| match stmt {
            Stmt::Linear(_, linear) => {
                matches!(linear, Linear::Rule { .. } | Linear::Copy { .. } | Linear::Adapt { .. } | Linear::Read { .. })
            }
            other => !matches!(other, Stmt::Loop(_)) && other.blocks().into_iter().all(|inner| marked(inner, arms)),
        })
    }
    let sets = |stmt: &Stmt| matches!(stmt, Stmt::Linear(_, Linear::Assign { target: Target::Variable(_), .. }));
    let mut arms = Vec::new();
    match (marked(body, &mut arms), &arms[..]) {
        (true, [arm]) if arm.stmts.iter().any(sets) => Some(arm.id),
        _ => None,
    }
}

/// Makes a counted loop push the counters of the iterations that take `arm`, and count them in `trips`.
///
/// The loop's body then ends in the branch that does so. Returns the statements that go before and after the loop.
pub(super) fn list(looped: &mut Loop, arm: BlockId, trips: &Var, vars: &mut Vars) -> (Stmt, Stmt) {
    let [listed, count] = ["listed", "count"].map(|stem| vars.auxiliary(stem, Ty::Discrete, Span::call_site()));
    [&listed, &count].into_iter().for_each(|var| var.mutable.set(true));
    let Loop { counter, body, .. } = looped;
    body.rewrite(&mut |block| {
        if block.id == arm {
            block.stmts.insert(1, Expr::binary("=", &listed, true).into());
        }
    });
    body.stmts.insert(0, Define::plain(&listed, false).into());
    let stmts = vec![intrinsic!("Tape::push", Expr::Tape, &*counter).into(), Expr::binary("+=", &count, 1).into()];
    let yes = Arm { pattern: Some(true.into()), body: Block { id: vars.block_id(), stmts } };
    let no = Arm { pattern: Some(false.into()), body: Block::default() };
    body.stmts.push(Stmt::Branch { scrutinee: listed.into(), arms: vec![yes, no] });
    (Define::plain(&count, 0).into(), Stmt::Mark { var: trips.clone(), value: count.into() })
}

/// Makes a loop that an exit can end count its iterations in `trips`.
pub(super) fn count(forward: &mut Loop, mirror: &mut Loop, trips: &Var) {
    let mark = Stmt::Mark { var: trips.clone(), value: forward.position() + 1 };
    // In `while`, every iteration but the last takes the same arm, and the last has nothing to reverse.
    if let ([Stmt::Let { .. }, Stmt::Branch { arms, .. }], [Stmt::Branch { arms: mirrors, .. }]) =
        (&mut forward.body.stmts[..], &mut mirror.body.stmts[..])
        && let [repeats, ends] = &mut arms[..]
        && matches!((&repeats.body.stmts[..], &ends.body.stmts[..]), ([Stmt::Mark { .. }, ..], [Stmt::Exit(_)]))
    {
        repeats.body.stmts[0] = mark;
        mirror.body.stmts = vec![Stmt::Scope { label: None, end: None, body: std::mem::take(&mut mirrors[0].body) }];
    } else {
        forward.body.stmts.insert(0, mark);
    }
}
