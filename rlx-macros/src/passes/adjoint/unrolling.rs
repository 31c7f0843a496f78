//! Unrolls the reverse of a short loop, so that small arrays stay in registers. Its guards keep LLVM from that.

use crate::ir::{Block, Bound, Expr, Loop, Stmt, Ty, Vars, intrinsic};

/// The most iterations that are unrolled if the count is written out, and if only rustc knows it.
const MOST_WRITTEN: usize = 9;
const MOST_PRESUMED: usize = 4;

/// The most statements that a nest of loops may come to.
const MAX_STATEMENTS: usize = 640;

pub(super) fn plan(mirror: &mut Loop, bound: &Bound, vars: &mut Vars) {
    let most = mirror.trips.unwrap_or(MOST_PRESUMED);
    if most <= MOST_WRITTEN && size(&mirror.body).is_some_and(|size| most * size <= MAX_STATEMENTS) {
        mirror.limit = Some(vars.inline(intrinsic!("size", &bound.count), Ty::Discrete, mirror.counter.span()));
        mirror.unrolled = Some((bound.length.clone(), most));
    }
}

/// How many statements `block` comes to, unless a loop stays in it.
fn size(block: &Block) -> Option<usize> {
    let of = |stmt: &Stmt| {
        let inner = stmt.blocks().into_iter().map(size).collect::<Option<Vec<usize>>>()?;
        Some(match stmt {
            Stmt::Loop(looped) => looped.unrolled.as_ref()?.1 * inner[0],
            Stmt::Branch { scrutinee: Expr::Confirmed(_), .. } => inner.into_iter().min()?,
            Stmt::Rewind(_) => return None,
            _ => inner.into_iter().sum::<usize>().max(1),
        })
    };
    block.stmts.iter().map(of).sum()
}
