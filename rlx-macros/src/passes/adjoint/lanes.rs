//! Chooses the cheapest guard against zero times infinity for each product in the reverse of a loop.
//!
//! In scalar code that is a branch on the product. A vector loop needs a mask instead, unless all iterations share one
//! of the factors: if that is neither zero nor infinite, no iteration needs a guard.

use std::collections::{HashMap, HashSet};

use super::scaling::Guarding;
use crate::ir::{Linear, Loop, Operand, Rule, Stmt, Target, Var};

/// What is known of a loop whose reverse may be vectorised.
pub(super) struct Lanes {
    /// The variables that each iteration defines.
    own: HashSet<usize>,
    /// The shadows whose adjoint is the same in every iteration.
    shared: HashSet<usize>,
    /// Whether each iteration has its own leaves in all that it reads and writes.
    is_elementwise: bool,
}

impl Lanes {
    /// `uses` counts the uses of each shadow.
    pub(super) fn of(looped: &Loop, uses: &HashMap<usize, usize>) -> Option<Self> {
        let is_scalar = looped.is_serial || looped.is_scattered || looped.trips.is_some_and(|trips| trips < 4);
        let stmts = looped.straight().filter(|_| !is_scalar)?;
        let own: HashSet<usize> = stmts.iter().flat_map(|stmt| stmt.defines()).map(|var| var.id).collect();
        let mut shared = HashSet::new();
        for stmt in stmts.iter().rev() {
            let Stmt::Linear(_, linear) = stmt else { continue };
            let passes_on = match linear {
                Linear::Call { .. } => return None,
                Linear::Sum { target: Target::Variable(total), .. } => !own.contains(&total.id),
                Linear::Rule { to, operands, .. } => {
                    shared.contains(&to.id) && operands.iter().all(|operand| operand.slope.is_none())
                }
                Linear::Copy { to, .. } | Linear::Adapt { to, .. } => shared.contains(&to.id),
                _ => false,
            };
            let only_here = linear.sources().into_iter().filter(|from| passes_on && uses.get(&from.id) == Some(&1));
            shared.extend(only_here.map(|from| from.id));
        }
        let is_put_off =
            |stmt: &&Stmt| matches!(stmt, Stmt::Linear(_, Linear::Read { link, .. }) if link.is_put_off.get());
        let is_elementwise = looped.is_independent && !looped.is_indirect && !stmts.iter().any(is_put_off);
        Some(Self { own, shared, is_elementwise })
    }

    /// Whether the iterations go along memory with this `link`.
    pub(super) fn walks(&self, link: &Var) -> bool {
        self.is_elementwise && self.own.contains(&link.id)
    }

    /// For the operand at `position` of the `rule` that defines the shadow `to`.
    pub(super) fn guarding(&self, to: &Var, rule: &Rule, operands: &[Operand], position: usize) -> Guarding {
        let is_outside = |value: &Var| !self.own.contains(&value.id) && !value.mutable.get();
        match (&*rule.name, position) {
            _ if self.shared.contains(&to.id) => Guarding::SharedAdjoint,
            ("mul", _) | ("div", 0) if is_outside(&operands[1 - position].value) => Guarding::SharedSlope,
            _ => Guarding::Mask,
        }
    }
}
