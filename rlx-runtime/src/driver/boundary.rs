//! Between the user's tangents and the shadows of the sweeps.

use core::borrow::{Borrow, BorrowMut};

use crate::memory::Tape;
use crate::mode::Mode;
use crate::scalar::Algebra;
use crate::shadow::{Opaque, Route, Shadow, ShadowOf, Value};
use crate::tangent::{Differentiable, Linker, Mismatch, Part};

/// What a tangent is to the caller, such as `"seed"`, and the name of its value.
pub(super) type Label = (&'static str, &'static str);

/// Panics unless `tangent` has the shape of `value`.
#[inline]
#[track_caller]
pub fn check<T: Differentiable + ?Sized>((role, name): Label, value: &T, tangent: &T::Buffer) {
    if let Err(Mismatch { path, value, tangent }) = value.check_shape(tangent) {
        panic!("`{name}{path}` has {value}, but its {role} has {tangent}");
    }
}

/// The borrowed form of a tangent of `_value`.
#[inline(always)]
pub fn buffer<'a, T: Differentiable>(_value: &T, tangent: &'a T::Tangent) -> &'a T::Buffer {
    tangent.borrow()
}

/// Zeros, with memory of their own behind every link.
#[inline(always)]
pub fn fresh_shadow<T: Differentiable, M: Mode>(tape: Tape<M>, value: &T) -> ShadowOf<T, M> {
    let mut shadow = Shadow::ZERO;
    value.link(&mut shadow, &mut Linker::input(tape));
    shadow
}

/// Checks the shape of `tangent`, and adds it to a part of `shadow`.
#[inline(always)]
#[track_caller]
pub fn import<T: Differentiable, M: Mode>(
    tape: Tape<M>,
    label: Label,
    value: &T,
    tangent: &T::Buffer,
    shadow: &mut ShadowOf<T, M>,
    part: Part,
) {
    check(label, value, tangent);
    tape.run(
        #[inline(always)]
        || T::import::<M>(tangent, shadow, part),
    );
}

/// Gives the only number of `value` a tangent of one, if the mode has any.
#[inline]
pub fn import_unit<T: Differentiable, M: Mode>(_: Tape<M>, value: &T, shadow: &mut ShadowOf<T, M>) {
    if <M::Algebra as Algebra>::LEN != 0 {
        T::import::<M>(value.zero_tangent().borrow(), shadow, Part::Unit);
    }
}

/// The last coefficient of a result.
#[inline(always)]
pub fn tangent_of<T: Differentiable, M: Mode>(_: Tape<M>, value: &T, shadow: ShadowOf<T, M>) -> T::Tangent {
    let mut tangent = value.zero_tangent();
    if let Some(last) = <M::Algebra as Algebra>::LEN.checked_sub(1) {
        T::export::<M>(&shadow, tangent.borrow_mut(), Part::Tangent(last));
    }
    tangent
}

/// Overwrites the tangent of a `&mut` slice.
#[inline(always)]
pub fn refill_tangent<T: Differentiable, M: Mode>(
    _: Tape<M>,
    _value: &T,
    shadow: ShadowOf<T, M>,
    tangent: &mut T::Buffer,
) {
    T::export::<M>(&shadow, tangent, Part::Tangent(0));
}

/// Overwrites the tangent of any other `&mut` parameter, whose shape may have changed.
#[inline]
pub fn replace_tangent<T: Differentiable, M: Mode>(
    _: Tape<M>,
    value: &T,
    shadow: ShadowOf<T, M>,
    tangent: &mut T::Tangent,
) {
    if value.check_shape(BorrowMut::<T::Buffer>::borrow_mut(tangent)).is_err() {
        *tangent = value.zero_tangent();
    }
    T::export::<M>(&shadow, tangent.borrow_mut(), Part::Tangent(0));
}

/// An input of a reverse sweep. The function works on a copy of whatever it could resize, so that the gradient has
/// the shape that the input had at the start.
pub struct Origin<S, Buffer: ?Sized, M> {
    initial: S,
    route: Route,
    /// A pointer, since the input's own type may have lifetimes that end before the gradient is written.
    export: fn(Tape<M>, &S, &mut Buffer, Part),
}

/// Prepares `value` as an input, and replaces its `shadow` by the one that the function works on.
#[inline(always)]
pub fn origin<T: Differentiable, M: Mode>(
    tape: Tape<M>,
    value: &T,
    shadow: &mut ShadowOf<T, M>,
) -> Origin<ShadowOf<T, M>, T::Buffer, M> {
    let (initial, mut linker) = (*shadow, Linker::copying(tape));
    value.link(shadow, &mut linker);
    let export = |tape: Tape<M>, shadow: &_, gradient: &mut _, part| {
        tape.run(
            #[inline(always)]
            || T::export::<M>(shadow, gradient, part),
        );
    };
    Origin { initial, route: linker.router.finish(), export }
}

impl<S: Shadow, Buffer: ?Sized, M: Mode> Origin<S, Buffer, M> {
    /// Takes the `adjoint` that the reverse sweep returned. Inputs are settled last to first.
    #[inline(always)]
    pub fn settle(&mut self, tape: Tape<M>, adjoint: S) {
        self.route.undo(tape);
        self.initial.add(&adjoint);
    }

    /// Overwrites `gradient`, with zeros if no reverse sweep has run.
    #[inline(always)]
    pub fn write(&self, tape: Tape<M>, gradient: &mut Buffer, part: Part) {
        (self.export)(tape, &self.initial, gradient, part);
    }
}

impl<T: Differentiable, M: Mode> Value<'_, T, M> {
    /// The shadow of a workspace parameter.
    #[inline(always)]
    pub fn workspace(self) -> ShadowOf<T, M> {
        fresh_shadow(self.tape, self.value)
    }
}

/// [`Value::workspace`] for a type without a tangent.
pub trait UnshadowedWorkspace: Sized {
    /// No shadow.
    #[inline(always)]
    fn workspace(self) -> Opaque {
        Opaque
    }
}

impl<T, M> UnshadowedWorkspace for Value<'_, T, M> {}
