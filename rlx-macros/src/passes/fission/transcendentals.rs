//! With `simd`: gives each transcendental function at the end of a loop a stage of its own.
//!
//! A call or an inner loop keeps LLVM from vectorising the loop around it. If what follows is only arithmetic, it can
//! wait.

use super::stages::is_arithmetic;
use crate::ir::{Block, Function, Stmt};

/// Marks where the stages of each loop would start.
pub(super) fn mark(function: &mut Function) {
    let simd = function.simd;
    function.forward.rewrite_loops(|looped, can_exit| match looped.body.stmts.last_mut() {
        _ if !simd || can_exit || looped.limit.is_none() => {}
        Some(Stmt::Scope { body, end: None, .. }) => cut(body),
        _ => cut(&mut looped.body),
    });
}

fn cut(body: &mut Block) {
    let start = body.stmts.iter().rposition(|stmt| !is_arithmetic(stmt)).map_or(0, |last| last + 1);
    let hinders = body.stmts[..start].iter().any(|stmt| {
        matches!(stmt, Stmt::Call(_) | Stmt::Loop(_) | Stmt::Scope { .. } | Stmt::NonEmpty { .. } | Stmt::Rounds(_))
    });
    if !hinders || !body.stmts[start..].iter().any(Stmt::is_transcendental) || body.stmts.iter().any(Stmt::can_exit) {
        return;
    }
    let arithmetic = body.stmts.split_off(start);
    body.stmts.push(Stmt::Cut);
    for stmt in arithmetic {
        if stmt.is_transcendental() {
            body.stmts.extend([Stmt::Cut, stmt, Stmt::Cut]);
        } else {
            body.stmts.push(stmt);
        }
    }
}
