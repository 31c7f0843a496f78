//! Tells the reverse sweep which iterations to mirror, where the loop's limit does not.

use proc_macro2::Span;
use quote::quote;

use crate::ir::{Arm, Block, BlockId, Linear, Loop, Order, Stmt, Target, Ty, Var, Vars};

/// The mirror of the one arm that has a reverse, if a branch on which arm has run is all that is in `mirror`.
fn only_arm(mirror: &Block) -> Option<&Block> {
    match &mirror.stmts[..] {
        [Stmt::Scope { body, .. }] => only_arm(body),
        [Stmt::Branch { arms, .. }] if arms.len() == 2 => Some(&arms[0].body),
        _ => None,
    }
}

/// Whether a counted loop's iterations need no reverse unless they take a branch that sets a variable, as a search
/// for a maximum does. Such a loop cannot be vectorised, and seldom takes the branch.
pub(super) fn is_sparse(forward: &Block, mirror: &Block) -> bool {
    let (arm, mut sets) = (only_arm(mirror).map(|arm| arm.id), false);
    forward.walk(&mut |stmt| {
        let own = stmt.blocks().into_iter().filter(|block| Some(block.id) == arm).flat_map(|block| &block.stmts);
        let mut targets = own.filter_map(|it| if let Stmt::Linear(_, Linear::Assign { target, .. }) = it { Some(target) } else { None });
        sets |= targets.any(|target| matches!(target, Target::Variable(_)));
    });
    sets
}

/// Runs the one arm in `mirror` without asking, and puts `instead` in place of the mark that its `arm` would set.
fn always_take(arm: BlockId, forward: &mut Block, mirror: &mut Block, instead: Stmt) {
    let mut instead = Some(instead);
    forward.rewrite(&mut |block| {
        if let Some(instead) = instead.take_if(|_| block.id == arm) {
            block.stmts[0] = instead;
        }
    });
    mirror.rewrite(&mut |block| {
        if let [Stmt::Branch { arms, .. }] = &mut block.stmts[..]
            && arms[0].body.id == arm
        {
            block.stmts = vec![Stmt::Scope { label: None, end: None, body: std::mem::take(&mut arms[0].body) }];
        }
    });
}

/// Makes a counted loop push the counters of the iterations that take the branch, and count them in `trips`.
/// The loop's body then ends in the branch that does so. Returns the statements that go before and after it.
pub(super) fn list(forward: &mut Loop, mirror: &mut Loop, trips: &Var, vars: &mut Vars) -> Option<(Stmt, Stmt)> {
    let (arm, count) = (only_arm(&mirror.body)?.id, vars.fresh("count", Ty::Discrete, Span::call_site()));
    let (taken, counter) = (vars.fresh("listed", Ty::Discrete, Span::call_site()), &forward.counter);
    always_take(arm, &mut forward.body, &mut mirror.body, Stmt::Run(quote!(#taken = true;)));
    forward.body.stmts.insert(0, Stmt::Run(quote!(let mut #taken = false;)));
    let note = Block { id: vars.block_id(), stmts: vec![Stmt::Run(quote!(__rt::Tape::push(__tape, #counter); #count += 1;))] };
    let arms = vec![Arm { pattern: quote!(true), body: note }, Arm { pattern: quote!(false), body: Block::default() }];
    forward.body.stmts.push(Stmt::Branch { scrutinee: quote!(#taken), arms });
    mirror.order = Order::Listed;
    Some((Stmt::Run(quote!(let mut #count = 0usize;)), Stmt::Mark { var: trips.clone(), value: quote!(#count) }))
}

/// Makes a loop that an exit can end count its iterations in `trips`.
pub(super) fn count(forward: &mut Loop, mirror: &mut Loop, trips: &Var) {
    let position = forward.position();
    let mark = Stmt::Mark { var: trips.clone(), value: quote!(#position + 1) };
    // In `while`, every iteration but the last takes the same branch, and the last has nothing to reverse.
    let arm = only_arm(&mirror.body).map(|arm| arm.id).filter(|&arm| match &forward.body.stmts[..] {
        [Stmt::Let { .. }, Stmt::Branch { arms, .. }] => {
            arms.iter().all(|other| other.body.id == arm || matches!(other.body.stmts[..], [Stmt::Exit(_)]))
        }
        _ => false,
    });
    match arm {
        Some(arm) => always_take(arm, &mut forward.body, &mut mirror.body, mark),
        None => forward.body.stmts.insert(0, mark),
    }
}
