//! From a place to the link to its shadow.

use std::collections::HashSet;

use proc_macro2::Span;

use super::Tangent;
use crate::ir::{Activity, Block, Define, Expr, Place, Replay, Step, Subscript, Target, Ty, Var, intrinsic};
use crate::passes::analysis::uses::{Use, place_of};

/// The steps of a place before its first index, in a form that can be compared.
pub(super) type Prefix = Vec<(u8, u64)>;

pub(super) fn prefix(place: &Place) -> Prefix {
    let comparable = |step: &Step| match step {
        Step::Deref { .. } => Some((0, 0)),
        Step::Field { variant: 0, key, .. } => Some((1, *key)),
        Step::Elements(_) => Some((2, 0)),
        // The links in a variant that is not the current one lead nowhere.
        Step::Field { .. } | Step::Index { .. } | Step::View { .. } => None,
    };
    place.steps.iter().map_while(comparable).collect()
}

impl Tangent<'_> {
    pub(super) fn link_var(&mut self, activity: Activity, span: Span) -> Var {
        let link = self.vars.auxiliary("link", Ty::Unknown.reference(false), span);
        link.activity.set(activity);
        link
    }

    /// The link to the shadow at `place`, whose root is active.
    pub(super) fn link(&mut self, place: &Place) -> Var {
        self.link_through(place, place.steps.len())
    }

    pub(super) fn link_through(&mut self, place: &Place, steps: usize) -> Var {
        let span = place.span;
        let wanted = prefix(place);
        let hoisted =
            self.hoisted.iter().filter(|(root, known, _)| *root == place.root.id && wanted.starts_with(known));
        let (mut link, done) = match (hoisted.max_by_key(|(_, known, _)| known.len()), &self.homes[&place.root.id]) {
            (Some((_, known, link)), _) => (link.clone(), known.len()),
            (None, Target::Link(cell)) => (cell.clone(), 0),
            (None, Target::Variable(reference)) if !reference.mutable.get() => (reference.clone(), 1),
            (None, Target::Variable(reference)) => {
                let reference = reference.clone();
                (self.define_link(&place.root, reference.into(), None, span), 1)
            }
        };
        for (position, step) in place.steps.iter().enumerate().take(steps).skip(done) {
            link = self.step(place, position, step, link);
        }
        link
    }

    /// The link that the `step` at `position` in `place` leads to from `link`.
    ///
    /// A step that reads shadow memory cannot be replayed, since that may have changed by then. Where only the types can
    /// tell whether it does, it leaves a receipt.
    fn step(&mut self, place: &Place, position: usize, step: &Step, link: Var) -> Var {
        let (span, root, mut receipt) = (place.span, &place.root, None);
        let mut kept = |this: &mut Self| receipt.insert(this.vars.auxiliary("crossed", Ty::Receipt, span)).clone();
        let (next, again) = match step {
            Step::Deref { .. } => (intrinsic!(span=> "deref", &link), None),
            Step::View { guess, container } => {
                let leaves = container.as_ref().map(|it| intrinsic!("strided_link", it, Expr::Tape, &link));
                (intrinsic!("view_link", guess, Expr::Tape, leaves.unwrap_or((&link).into())), None)
            }
            Step::Field { variant, key, .. } => (
                intrinsic!(span=> "field"; [*variant, *key], 2, &link),
                Some(intrinsic!(span=> "field_again"; [*variant, *key], 2, &link, kept(self))),
            ),
            Step::Elements(Ty::Slice(_)) => return link,
            Step::Elements(container) => {
                let next = intrinsic!(span=> "Elements::elements", &link);
                let again = match container {
                    Ty::Array(_) => Some(next.clone()),
                    Ty::Vec(_) => None,
                    _ => Some(intrinsic!(span=> "elements_again", &link, kept(self))),
                };
                (next, again)
            }
            Step::Index { index, located, .. } => {
                let at = subscript(index);
                let [unchecked, checked, again] = match located {
                    Some(located) => ["Located::index", "Located::checked_index", "Located::index_again"]
                        .map(|name| intrinsic!(span=> name, located, &link, &at)),
                    None => ["Index::index", "Index::checked_index", "Index::index_again"]
                        .map(|name| intrinsic!(span=> name, &link, &at)),
                };
                (if self.needs_check(place, position) { checked } else { unchecked }, index.offset().map(|_| again))
            }
        };
        let is_local = link.is_local.get() && again.is_some();
        let next = self.define_link(root, next, again, span);
        next.is_local.set(is_local);
        if matches!(step, Step::View { .. } | Step::Elements(_)) {
            next.ty.replace(Ty::Slice(Box::new(Ty::Unknown)).reference(false));
        }
        if let Some(receipt) = receipt {
            let crossed = Define::plain(&receipt, intrinsic!("crossed", link, &next));
            self.out.push(Define { when: root.activity.get().into(), optional: true, ..crossed }.into());
        }
        next
    }

    pub(super) fn locate(&mut self, var: &Var, place: &Place, index: &Subscript, writes: bool) {
        if place.root.is_active() {
            self.check_bounds(place);
            let (link, container, index, span) =
                (self.link(place), Expr::shared(place.clone()), subscript(index), var.span());
            let locator =
                (0..3).fold(intrinsic!(span=> "locator", &container, &index), |it, _| intrinsic!(span=> ".strip", it));
            if writes {
                self.out.push(intrinsic!(span=> ".confirm", &locator).into());
            }
            let found = intrinsic!(span=> ".locate", locator, Expr::Tape, container, index, link);
            self.out.push(Define { when: place.root.activity.get().into(), ..Define::plain(var, found) }.into());
        }
    }

    fn define_link(&mut self, root: &Var, value: Expr, replayed: Option<Expr>, span: Span) -> Var {
        let (link, active) = (self.link_var(root.activity.get(), span), root.activity.get());
        // A number's replay mentions its link even where that is inactive, and then leads nowhere.
        let replay =
            replayed.map(|it| Replay { is_address: true, ..Replay::of(it.only_if(active, intrinsic!("blank"))) });
        self.out.push(Define { when: active.into(), replay, ..Define::plain(&link, value) }.into());
        link
    }

    /// Computes, before a loop, the links that its `body` cannot change.
    ///
    /// By Rust's aliasing rules, the links on a path change only through a write or a mutable borrow of that same
    /// variable, at or above the path. Anything done below an index leaves them alone.
    pub(super) fn hoist(&mut self, body: &Block, can_exit: bool) {
        let (mut places, mut changed) = (Vec::new(), Vec::new());
        body.walk(&mut |stmt| {
            let Some((place, used)) = place_of(stmt) else { return };
            let can_change = place.root.mutable.get() || place.root.lending.get() != crate::ir::Lending::No;
            let changes = match used {
                Use::Write => place.ty != Ty::Real,
                Use::Borrow { mutable } => mutable,
                // Reading a `&mut` hands it on.
                Use::Read | Use::Receiver => can_change && place.ty != Ty::Real,
            };
            if changes && !place.is_indexed() {
                changed.push((place.root.id, fields(&prefix(place))));
            }
            places.push(place);
        });
        // A `&mut` variable that is passed on whole is an operand, and not a place.
        let mut lent = HashSet::new();
        body.walk(&mut |stmt| {
            lent.extend(
                stmt.operands().iter().filter(|var| var.lending.get() != crate::ir::Lending::No).map(|var| var.id),
            )
        });

        // On its way out, a loop may use a variable that was lent to a local all along.
        let lenders =
            places.iter().map(|place| &place.root).filter(|root| root.lending.get() != crate::ir::Lending::No);
        let mut borrowers: HashSet<usize> = lenders.map(|root| root.id).chain(lent.iter().copied()).collect();
        body.walk(&mut |stmt| stmt.defines().iter().for_each(|var| _ = borrowers.remove(&var.id)));
        borrowers.retain(|id| can_exit && !self.params.contains(id));

        for place in places {
            let may_be_lent = (place.root.mutable.get() || place.root.lending.get() != crate::ir::Lending::No)
                && borrowers.iter().any(|id| *id != place.root.id);
            let (root, steps) = (place.root.id, prefix(place));
            let path = fields(&steps);
            let known = self.hoisted.iter().any(|(other, known, _)| (*other, known) == (root, &steps));
            let overlaps = |other: &Vec<u64>| path.starts_with(other) || other.starts_with(&path);
            let unstable =
                may_be_lent || lent.contains(&root) || changed.iter().any(|(other, at)| *other == root && overlaps(at));
            if !(steps.is_empty() || known || unstable) && self.homes.contains_key(&root) {
                let link = self.link_through(place, steps.len());
                self.hoisted.push((root, steps, link));
            }
            if !(unstable || can_exit) && self.homes.contains_key(&root) {
                self.compare_before_loop(place);
            }
        }
    }
}

/// The fields of a prefix. Dereferences are left out, since the user may or may not spell them.
fn fields(prefix: &Prefix) -> Vec<u64> {
    prefix.iter().filter(|(kind, _)| *kind == 1).map(|(_, key)| *key).collect()
}

fn subscript(index: &Subscript) -> Expr {
    Expr::shared(Expr::Subscript(Box::new(index.clone())))
}
