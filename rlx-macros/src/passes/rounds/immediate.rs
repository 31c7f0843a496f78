//! An early round in which each iteration is reversed as soon as it has run, so that its frame stays in registers.
//!
//! That is possible where a loop has no scratch. It reaches into the loop that ends the body, if that adds to the same
//! total, since the total's adjoint is the seed there too.

use std::collections::HashSet;

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};

use super::sums::Sum;
use crate::ir::{Block, Frame, Loop, Stmt, Var, Vars};

/// Before the tangent pass: marks `stmt`, a loop that adds to `total`, and the loops that it reaches into.
pub(super) fn mark(stmt: &mut Stmt, total: &Var, vars: &Vars, cells: &HashSet<usize>) {
    let can_exit = stmt.can_exit();
    let body = match stmt {
        Stmt::Loop(looped) => {
            let sum = Sum::of(looped, vars, cells).filter(|sum| sum.total == *total && sum.scratch.is_empty());
            looped.is_immediate = sum.is_some() && !can_exit && looped.limit.is_some() && can_be_copied(&looped.body);
            if !looped.is_immediate {
                return;
            }
            &mut looped.body
        }
        Stmt::Scope { body, end: None, .. } | Stmt::NonEmpty { body, .. } => body,
        _ => return,
    };
    if !body.stmts.iter().any(Stmt::can_exit) {
        body.stmts.last_mut().into_iter().for_each(|last| mark(last, total, vars, cells));
    }
}

/// Whether a second copy of `body` has the same types. Those of closures and items would be new.
fn can_be_copied(body: &Block) -> bool {
    fn has_bar(code: TokenStream) -> bool {
        code.into_iter().any(|token| match token {
            TokenTree::Group(group) => has_bar(group.stream()),
            other => matches!(other, TokenTree::Punct(punct) if punct.as_char() == '|'),
        })
    }
    let mut can = true;
    body.walk(&mut |stmt| {
        can &= match stmt {
            Stmt::Run(code) => !has_bar(code.clone()) && syn::parse2::<syn::Item>(code.clone()).is_err(),
            Stmt::Let { code: Some(code), .. } => !has_bar(code.clone()),
            Stmt::Call(call) => call.callbacks.is_empty() && !has_bar(call.original.clone()),
            _ => true,
        }
    });
    can
}

fn marked_loop(stmt: &Stmt) -> Option<&Loop> {
    match stmt {
        Stmt::Loop(looped) => Some(&**looped).filter(|looped| looped.is_immediate),
        Stmt::Scope { body, .. } | Stmt::NonEmpty { body, .. } => body.stmts.iter().find_map(marked_loop),
        _ => None,
    }
}

/// After the other passes: the code of a round, if its loop is marked.
pub(super) fn round(forward: &Block, reverse: &Block) -> Option<TokenStream> {
    let inner = nested(forward, reverse)?;
    Some(merged(forward, reverse, Some(inner)))
}

/// The statement in `forward` that leads to a marked loop and its mirror in `reverse`, by position, and the two as one.
fn nested(forward: &Block, reverse: &Block) -> Option<(usize, usize, Stmt)> {
    let at = forward.stmts.iter().position(|stmt| marked_loop(stmt).is_some())?;
    let inner = forward.stmts[at].blocks()[0];
    let mirrors = |stmt: &Stmt| stmt.blocks().first().is_some_and(|block| block.id == inner.id);
    let back = reverse.stmts.iter().position(mirrors)?;
    let mirror = reverse.stmts[back].blocks()[0];
    let body = Block { id: inner.id, stmts: vec![Stmt::Run(merged(inner, mirror, nested(inner, mirror)))] };
    let both = match (&forward.stmts[at], &reverse.stmts[back]) {
        (Stmt::Loop(looped), Stmt::Loop(mirror)) if mirror.put_off.is_empty() => Stmt::Loop(Box::new(Loop {
            round: looped.round.clone(),
            split: looped.split.iter().chain(&mirror.split).cloned().collect(),
            fits: looped.fits.clone(),
            ..Loop::new(looped.counter.clone(), looped.limit.clone(), body)
        })),
        (Stmt::NonEmpty { count, .. }, _) => Stmt::NonEmpty { count: count.clone(), body },
        (Stmt::Scope { label, .. }, _) => Stmt::Scope { label: label.clone(), end: None, body },
        _ => return None,
    };
    Some((at, back, both))
}

/// `forward` and then `reverse`, which finds the block's frames where they were filled.
fn merged(forward: &Block, reverse: &Block, inner: Option<(usize, usize, Stmt)>) -> TokenStream {
    let (at, back, both) = inner.map_or((None, None, None), |it| (Some(it.0), Some(it.1), Some(it.2)));
    let unused_rows = at.into_iter().flat_map(|at| match &forward.stmts[at] {
        Stmt::Loop(looped) => &looped.body.stmts[..],
        _ => &[],
    });
    let unused_rows: Vec<&Var> = unused_rows
        .filter_map(|stmt| if let Stmt::Push(Frame { row: Some((rows, _)), .. }) = stmt { Some(rows) } else { None })
        .collect();
    // The inner loop adds to the adjoints that the reverse block starts at zero.
    let starts_early = |position: usize, stmt: &Stmt| {
        Some(position) < back && matches!(stmt, Stmt::Define(define) if define.replay.is_none())
    };
    let mut code = TokenStream::new();
    for (position, stmt) in forward.stmts.iter().enumerate() {
        match stmt {
            _ if Some(position) == at => {
                let early = reverse.stmts.iter().enumerate().filter(|(position, stmt)| starts_early(*position, stmt));
                early.for_each(|(_, stmt)| stmt.to_tokens(&mut code));
                both.to_tokens(&mut code);
            }
            Stmt::Define(define) if unused_rows.contains(&&define.var) => {
                let rows = &define.var;
                code.extend(quote!(let #rows: __rt::Rows = __rt::blank();));
            }
            Stmt::Push(_) => {}
            other => other.to_tokens(&mut code),
        }
    }
    for (position, stmt) in reverse.stmts.iter().enumerate() {
        if Some(position) != back && !starts_early(position, stmt) && !matches!(stmt, Stmt::Pop(_)) {
            stmt.to_tokens(&mut code);
        }
    }
    code
}
