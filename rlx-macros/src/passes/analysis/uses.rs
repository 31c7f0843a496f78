//! How statements use places, and which shadows therefore need an address.

use std::collections::{HashMap, HashSet};

use crate::ir::{Block, Callee, Op, Place, Step, Stmt, Var};

/// How a statement uses a place.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::passes) enum Use {
    Read,
    /// Borrowed or bound by a pattern, mutably or not.
    Borrow {
        mutable: bool,
    },
    Receiver,
    Write,
}

/// The place that an active statement works on.
pub(in crate::passes) fn place_of(stmt: &Stmt) -> Option<(&Place, Use)> {
    let (place, used) = match stmt {
        Stmt::Let { var, op, .. } if var.is_active() => {
            let mutable = var.lending.get() != crate::ir::Lending::No;
            match op {
                Op::Read(place) => (place, Use::Read),
                Op::Borrow(place) | Op::Bind(place) => (place, Use::Borrow { mutable }),
                _ => return None,
            }
        }
        Stmt::Store { place, .. } | Stmt::Accumulate { place, .. } => (place, Use::Write),
        Stmt::Locate { place, .. } => (place, Use::Borrow { mutable: false }),
        Stmt::Call(call) => match &call.callee {
            Callee::Method { receiver, .. } => (receiver, Use::Receiver),
            _ => return None,
        },
        _ => return None,
    };
    place.root.is_active().then_some((place, used))
}

/// The ids of the variables whose shadow lives in the arena. The others are locals, which stay in registers.
pub(in crate::passes) fn addressed(body: &Block) -> HashSet<usize> {
    let mut cells = HashSet::new();
    body.walk(&mut |stmt| {
        let Some((place, used)) = place_of(stmt) else { return };
        let unchanging = !place.root.mutable.get();
        let direct = match (used, &place.steps[..]) {
            _ if place.is_behind_reference() => true,
            (Use::Read | Use::Write, []) => true,
            (Use::Receiver, []) | (Use::Read, [Step::Field { variant: 0, .. }]) => unchanging,
            _ => false,
        };
        if !direct {
            cells.insert(place.root.id);
        }
    });
    cells
}

/// After the tangent pass: how often each shadow's tangent is taken.
pub(in crate::passes) fn count_shadow_uses(forward: &Block, result: Option<&Var>) -> HashMap<usize, usize> {
    let mut uses: HashMap<usize, usize> = result.iter().map(|result| (result.id, 1)).collect();
    forward.walk(&mut |stmt| {
        if let Stmt::Linear(_, linear) = stmt {
            linear.sources().iter().for_each(|source| *uses.entry(source.id).or_default() += 1);
        }
    });
    uses
}
