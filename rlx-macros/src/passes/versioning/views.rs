//! The places of the fast version. What has an unknown type is reached through a *view*: a slice of numbers that is
//! borrowed before the loop.

use std::collections::HashSet;

use super::strided::Strided;
use super::{Converter, Stand};
use crate::ir::{Expr, Lending, Op, Place, Stability, Step, Stmt, Subscript, Ty, Var, intrinsic};
use crate::passes::analysis::indices::Value;

pub(super) struct View {
    pub(super) var: Var,
    pub(super) guess: Var,
    key: Value,
    /// Where the shadow is. That of a container ends in its elements.
    place: Place,
    /// What is borrowed for the values: that container, or the sequence of its items.
    pub(super) lender: Place,
    /// For a container that may have an `Index` of its own.
    pub(super) strided: Option<Strided>,
    /// For a variable that is one number: its copy, which stands for it during the loop.
    local: Option<Var>,
    is_read: bool,
    pub(super) is_written: bool,
}

/// What pointers `borrow` leads through.
pub(super) fn inspected(borrow: Expr) -> Expr {
    (0..3).fold(intrinsic!("inspected", borrow), |it, _| intrinsic!(".strip", it))
}

/// The keys of the fields that lead to `place`, up to its first index.
fn fields(place: &Place) -> Vec<u64> {
    let path = place.steps.iter().take_while(|step| !matches!(step, Step::Index { .. }));
    path.filter_map(|step| if let Step::Field { key, .. } = step { Some(*key) } else { None }).collect()
}

pub(super) fn element(view: &Var, position: &Var) -> Place {
    Place::whole(view).element(position, Ty::Real)
}

impl Converter<'_> {
    /// The number at `place`, which is active.
    pub(super) fn place(&mut self, place: &Place) -> Option<Place> {
        match (self.stands.get(&place.root.slot), &place.steps[..]) {
            (Some(Stand::Number(number)), []) => return Some(Place::whole(number)),
            (Some(Stand::Reference(target)), [Step::Deref { .. }]) => return Some(target.clone()),
            (Some(_), _) => return None,
            _ => {}
        }
        let [path @ .., Step::Elements(container), Step::Index { index, located, .. }] = &place.steps[..] else {
            return if place.ty == Ty::Real { self.known(place) } else { self.scalar(place) };
        };
        // The link to a row is worth finding only once.
        let is_row = !matches!(container, Ty::Array(_)) && path.iter().any(|step| matches!(step, Step::Index { .. }));
        let (Subscript::Position(position) | Subscript::Other(position)) = index else { return None };
        // A call may give a range.
        (position.ty() == Ty::Discrete).then_some(())?;
        if place.ty == Ty::Real && !(is_row && self.is_invariant(&place.container(path.len() + 1))) {
            let mut known = self.known(place)?;
            if let Some(Step::Index { index, .. }) = known.steps.last_mut() {
                *index = Subscript::Position(self.index(position)?);
            }
            return Some(known);
        }
        let container = place.container(path.len() + 1);
        self.gains = true;
        if located.is_some() {
            return self.strided_element(place, container, position);
        }
        let position = self.index(position)?;
        self.viewed_element(place, container, &position)
    }

    /// A place whose type is known, and all of whose indices but the last have copies.
    fn known(&self, place: &Place) -> Option<Place> {
        let earlier =
            place.indices().count().saturating_sub(usize::from(matches!(place.steps.last(), Some(Step::Index { .. }))));
        let mut operands = place.indices().take(earlier).flat_map(Subscript::operands);
        let mut copy = operands.all(|it| !self.stands.contains_key(&it.slot)).then(|| place.clone())?;
        copy.rename(&|var| *var = self.copier.var(var));
        Some(copy)
    }

    /// The item at `place`, which comes from `sequence`. No other may come from that, since the view has them all.
    pub(super) fn item(&mut self, place: &Place, sequence: &Var) -> Option<Place> {
        let Some(Step::Index { index: Subscript::Position(position), .. }) = place.steps.last() else { return None };
        (self.survey.mentions.get(&sequence.slot) == Some(&2) && !self.inside.contains(&sequence.slot)).then_some(())?;
        let position = self.copier.var(position);
        self.viewed_element(place, Place::whole(sequence), &position)
    }

    fn viewed_element(&mut self, place: &Place, lender: Place, position: &Var) -> Option<Place> {
        let view = self.view(place, lender)?;
        Some(element(&self.views[view].var, position))
    }

    /// A place of an unknown type that is no element.
    fn scalar(&mut self, place: &Place) -> Option<Place> {
        (*place.ty.peeled() == Ty::Unknown && place.root.is_active() && !place.is_indexed()).then_some(())?;
        let (first, count) = (self.copier.vars.inline(0, Ty::Discrete, place.span), self.views.len());
        let view = self.view(place, place.clone())?;
        // Through any other place, a destructor could see the number after a panic.
        if place.steps.is_empty() && view == count {
            self.views[view].local = self.number(&place.root, &place.root);
        }
        let View { var, local, .. } = &self.views[view];
        let local = local.as_ref().inspect(|local| local.mutable.set(place.root.mutable.get()));
        Some(local.map_or_else(|| element(var, &first), Place::whole))
    }

    /// Whether all iterations find the same at `place`, and it can be looked for before the first.
    fn is_invariant(&self, place: &Place) -> bool {
        let is_fixed = |var: &Var| !self.inside.contains(&var.slot) && !var.mutable.get();
        !self.inside.contains(&place.root.slot)
            && place.root.inline.is_none()
            && place.indices().all(|index| self.depth == 1 && index.operands().all(is_fixed))
    }

    /// Which of the views has `place`, or the container that this is an element of.
    pub(super) fn view(&mut self, place: &Place, lender: Place) -> Option<usize> {
        let mut place = place.clone();
        place.steps.pop_if(|step| matches!(step, Step::Index { .. }));
        self.is_invariant(&place).then_some(())?;
        let key = self.numbering.address(&lender);
        if self.views.iter().all(|view| view.key != key) {
            self.locate(&mut place);
            let (root, ty) = (&place.root, Ty::Slice(Box::new(Ty::Real)).reference(false));
            let (var, guess) = (self.copier.vars.fresh(&root.stem(), ty, place.span), self.guess());
            var.activity.set(root.activity.get());
            var.stability.set(if place.is_behind_reference() { root.stability.get() } else { Stability::Never });
            self.open.insert(var.id);
            self.views.push(View {
                var,
                guess,
                key: key.clone(),
                place,
                lender,
                strided: None,
                local: None,
                is_read: false,
                is_written: false,
            });
        }
        self.views.iter().position(|view| view.key == key)
    }

    /// Asks anew, before the loop, how the containers on the way to `place` are indexed.
    fn locate(&mut self, place: &mut Place) {
        for position in 0..place.steps.len() {
            let container = place.container(position.max(1));
            if let Step::Index { index, located: Some(answer), .. } = &mut place.steps[position] {
                *answer = self.copier.vars.like(answer);
                self.entry.push(Stmt::Locate {
                    var: answer.clone(),
                    place: container,
                    index: index.clone(),
                    writes: false,
                });
            }
        }
    }

    fn view_of(&mut self, place: &Place) -> Option<&mut View> {
        self.views.iter_mut().find(|view| view.var == place.root || view.local.as_ref() == Some(&place.root))
    }

    pub(super) fn note_read(&mut self, place: &Place) {
        self.view_of(place).into_iter().for_each(|view| view.is_read = true);
    }

    /// What the loop `overwrites` before it reads it may hold no value yet, and then cannot be borrowed.
    pub(super) fn note_write(&mut self, place: &Place, overwrites: bool) -> Option<()> {
        let Some(view) = self.view_of(place) else { return Some(()) };
        let is_whole = !matches!(view.place.steps.last(), Some(Step::Elements(_)));
        let may_be_empty = overwrites && is_whole && !view.is_read && !view.place.is_behind_reference();
        // A pattern's variable cannot always be declared `mut`.
        let root = &view.lender.root;
        let is_frozen = root.is_bound.get() && !root.mutable.get() && !view.lender.is_behind_reference();
        (view.is_read, view.is_written) = (true, true);
        view.var.ty.replace(Ty::Slice(Box::new(Ty::Real)).reference(true));
        view.var.lending.set(Lending::Yes);
        view.var.stability.set(Stability::Never);
        (!may_be_empty && !is_frozen).then_some(())
    }

    /// The statements before and after the `fast` loop, unless Rust would not let it hold its borrows throughout.
    pub(super) fn open_views(&mut self, fast: &Stmt) -> Option<[Vec<Stmt>; 2]> {
        let (changed, mut named) = (fast.all_writes(), HashSet::new());
        fast.mentions(&mut |var| named.extend([var.slot]));
        self.hoisted_roots.iter().all(|root| !changed.contains(&root.slot)).then_some(())?;
        let (mut before, mut after) = (Vec::new(), Vec::new());
        for view @ View { var, guess, place, lender, strided, local, is_written, .. } in &self.views {
            let overlaps = |other: &View| {
                let [ours, theirs] = [view, other].map(|it| fields(&it.lender));
                other.var != *var
                    && other.lender.root == lender.root
                    && (ours.starts_with(&theirs) || theirs.starts_with(&ours))
            };
            let slot = lender.root.slot;
            if changed.contains(&slot) || *is_written && (named.contains(&slot) || self.views.iter().any(overlaps)) {
                return None;
            }
            let mut found = if *is_written { Expr::exclusive(lender.clone()) } else { Expr::shared(lender.clone()) };
            if matches!(place.steps.last(), Some(Step::Elements(_))) {
                found = intrinsic!(".elements", inspected(found));
            }
            let mut place = place.clone();
            if let Some(strided) = strided {
                found = intrinsic!(".numbers", strided.subscripted(intrinsic!("inspected", found)));
                place.steps.pop();
                before.extend(strided.layout());
            }
            let value = Some(intrinsic!(if *is_written { "view_mut" } else { "view" }, guess, found));
            let step = Step::View { guess: guess.clone(), container: strided.as_ref().map(|it| it.guess.clone()) };
            let op = Op::Borrow(place.clone().then(step, Ty::Slice(Box::new(Ty::Real))));
            before.push(Stmt::Let { var: var.clone(), value, op });
            self.guesses.push(intrinsic!("is_viewed", guess, Expr::Tape, *is_written));
            let Some(local) = local else { continue };
            let first = element(var, &self.copier.vars.inline(0, Ty::Discrete, place.span));
            before.push(Stmt::Let {
                var: local.clone(),
                value: Some(first.clone().into()),
                op: Op::Read(first.clone()),
            });
            after.extend(is_written.then(|| Stmt::Store { place: first, value: local.clone() }));
        }
        Some([before, after])
    }
}
