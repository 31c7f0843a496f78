//! Makes sure that no index goes past the end of a shadow, even if some rule has missed a resize.
//!
//! A container whose length cannot change is compared with its shadow once: where its variable is defined, or else
//! before the loop that leaves it alone. Any other index is checked by itself.

use std::collections::{HashMap, HashSet};

use super::Tangent;
use super::links::prefix;
use crate::ir::{Block, Expr, Lending, Op, Place, Step, Stmt, Ty, Var, intrinsic};
use crate::passes::analysis::uses::place_of;

/// The position of a place's first index, unless that is into an array.
fn first_index(place: &Place) -> Option<usize> {
    let position = place.steps.iter().position(|step| matches!(step, Step::Index { .. }))?;
    (!matches!(place.steps[position - 1], Step::Elements(Ty::Array(_)))).then_some(position)
}

/// Whether it is the item of an iterator, which holds the container for as long as it lives.
fn is_item(place: &Place) -> bool {
    place
        .steps
        .iter()
        .find(|step| matches!(step, Step::Index { .. }))
        .is_some_and(|first| matches!(first, Step::Index { written: None, .. }))
}

fn is_in_root(place: &Place, index: usize) -> bool {
    place.steps[..index - 1].iter().all(|step| matches!(step, Step::Deref { .. }))
}

/// A place in each variable that is or refers to a container that keeps its length.
pub(super) fn fixed(body: &Block) -> HashMap<usize, Place> {
    let (mut found, mut opened) = (HashMap::new(), HashSet::new());
    body.walk(&mut |stmt| {
        // The receiver of a `map` keeps its shadow, but its value is no container any more.
        if let Stmt::Let { var, value: Some(Expr::Opaque(_)), op: Op::Read(place) } = stmt
            && !is_item(place)
        {
            opened.insert(var.id);
        }
        let Some((place, _)) = place_of(stmt) else { return };
        let root = &place.root;
        let is_slice = matches!(root.ty(), Ty::Ref { to, .. } if matches!(*to, Ty::Slice(_)));
        if first_index(place).is_some_and(|index| is_in_root(place, index))
            && !root.mutable.get()
            && root.inline.is_none()
            && !opened.contains(&root.id)
            && (root.lending.get() == Lending::No || is_slice || is_item(place))
        {
            found.entry(root.id).or_insert_with(|| place.clone());
        }
    });
    found
}

impl Tangent<'_> {
    /// After the definition of `var`.
    pub(super) fn compare_if_fixed(&mut self, var: &Var) {
        if let Some(place) = self.fixed.remove(&var.id) {
            self.compare(&place, var.into());
        }
    }

    /// Before a loop that cannot change the links of `place`, and has no early exit.
    ///
    /// An exit could come after the last use of a mutable borrow, with which a comparison out here would conflict.
    pub(super) fn compare_before_loop(&mut self, place: &Place) {
        let index = prefix(place).len();
        if first_index(place) == Some(index)
            && !is_item(place)
            && !place.root.is_filled_in_order.get()
            && !self.is_compared(place)
        {
            self.compare(place, place.container(index).into());
        }
    }

    fn compare(&mut self, place: &Place, container: Expr) {
        let Some(index) = first_index(place) else { return };
        let (link, active) = (self.link_through(place, index), place.root.activity.get());
        self.out.push(Stmt::Do(active, intrinsic!(link.span()=> "Meets::meet", &link, Expr::shared(container))));
        self.compared.push((place.root.id, prefix(place)));
    }

    fn is_compared(&self, place: &Place) -> bool {
        self.compared.contains(&(place.root.id, prefix(place)))
    }

    /// Whether the index at `position` among the steps of `place` needs a check of its own.
    pub(super) fn needs_check(&self, place: &Place, position: usize) -> bool {
        let is_covered = position == prefix(place).len() && self.is_compared(place);
        !is_covered && !matches!(place.steps[position - 1], Step::Elements(Ty::Array(_)))
    }
}
