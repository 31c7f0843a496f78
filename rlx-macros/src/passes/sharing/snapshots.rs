//! The slices that an inner loop reads from their start, and that the loop around it leaves alone. See the runtime's
//! `steps/snapshot.rs`.

use std::collections::HashMap;

use super::Sharing;
use super::invariants::Invariants;
use crate::ir::{Loop, Op, Place, Snapshot, Stability, Step, Stmt, Subscript, Ty};

impl Sharing<'_> {
    /// After the statements of `inner` have been numbered.
    pub(super) fn find_snapshots(&mut self, inner: &Loop, around: &Invariants) {
        // A short loop keeps its frames in registers.
        let Some(stmts) = inner.straight().filter(|_| inner.trips.is_none()) else { return };
        let (mut items, mut snapshots) = (HashMap::new(), Vec::<Snapshot>::new());
        for stmt in stmts {
            let Stmt::Let { var, op: op @ (Op::Read(place) | Op::Borrow(place)), .. } = stmt else { continue };
            let element = match &place.steps[..] {
                [Step::Deref { .. }] => items.get(&place.root.id).copied(),
                _ => self.is_current_element(place, inner, around).then_some(place),
            };
            let Some(element) = element.filter(|_| !var.can_change()) else { continue };
            if matches!(op, Op::Borrow(_)) {
                items.insert(var.id, element);
                continue;
            }
            match snapshots.iter_mut().find(|it| it.element.root == element.root) {
                Some(snapshot) => snapshot.readers.push(var.clone()),
                None => {
                    let state = self.vars.auxiliary("snapshot", Ty::Inert, var.span());
                    state.mutable.set(true);
                    self.states.entry(around.body).or_default().push(state.clone());
                    snapshots.push(Snapshot { state, element: element.clone(), readers: vec![var.clone()] });
                }
            }
        }
        self.snapshots.insert(inner.body.id, snapshots);
    }

    /// Whether `place` is the number at the counter of `inner`, in a slice that could not be read again.
    fn is_current_element(&mut self, place: &Place, inner: &Loop, around: &Invariants) -> bool {
        let [path @ .., Step::Elements(Ty::Slice(_) | Ty::Vec(_)), Step::Index { index, written, .. }] =
            &place.steps[..]
        else {
            return false;
        };
        // An iterator may have taken the container with it.
        let is_at_hand = written.is_some() || matches!(place.root.ty(), Ty::Ref { mutable: false, .. });
        let Subscript::Position(position) = index else { return false };
        place.ty == Ty::Real
            && is_at_hand
            && path.iter().all(|step| matches!(step, Step::Deref { .. }))
            && !place.is_located()
            && place.root.stability.get() != Stability::Always
            && around
                .variable(&place.root)
                .is_some_and(|provisos| provisos.pure.is_empty() && provisos.receivers.is_empty())
            && self.numbering.variable(position) == self.numbering.variable(&inner.counter)
    }
}
