//! Between the user's tangents and the shadows of the sweeps.

use core::borrow::{Borrow, BorrowMut};

use crate::memory::Tape;
use crate::scalar::Algebra;
use crate::scalar::mode::Mode;
use crate::shadow::{Opaque, Route, Shadow};
use crate::tangent::{Differentiable, Label, Linker, Part, ShadowOf, Value, check, fresh_shadow};

/// The borrowed form of a tangent of `_value`.
#[inline(always)]
pub fn buffer<'a, T: Differentiable>(_value: &T, tangent: &'a T::Tangent) -> &'a T::TangentBuffer {
    tangent.borrow()
}

/// Checks the shape of `tangent`, and adds it to a part of `shadow`.
#[inline(always)]
#[track_caller]
pub fn import<T: Differentiable, M: Mode>(
    tape: Tape<M>,
    label: Label,
    value: &T,
    tangent: &T::TangentBuffer,
    shadow: &mut ShadowOf<T, M>,
    part: Part,
) {
    check(label, value, tangent);
    tape.run(
        #[inline(always)]
        || T::import_tangent::<M>(tangent, shadow, part),
    );
}

/// Gives the only number of `value` a tangent of one, if the mode has any.
#[inline]
pub fn import_unit<T: Differentiable, M: Mode>(_: Tape<M>, value: &T, shadow: &mut ShadowOf<T, M>) {
    if <M::Algebra as Algebra>::LEN != 0 {
        T::import_tangent::<M>(value.zero_tangent().borrow(), shadow, Part::Unit);
    }
}

/// The last coefficient of a result.
#[inline(always)]
pub fn tangent_of<T: Differentiable, M: Mode>(_: Tape<M>, value: &T, shadow: ShadowOf<T, M>) -> T::Tangent {
    let mut tangent = value.zero_tangent();
    if let Some(last) = <M::Algebra as Algebra>::LEN.checked_sub(1) {
        T::export_tangent::<M>(&shadow, tangent.borrow_mut(), Part::Tangent(last));
    }
    tangent
}

/// Overwrites the tangent of a `&mut` slice.
#[inline(always)]
pub fn refill_tangent<T: Differentiable, M: Mode>(
    _: Tape<M>,
    _value: &T,
    shadow: ShadowOf<T, M>,
    tangent: &mut T::TangentBuffer,
) {
    T::export_tangent::<M>(&shadow, tangent, Part::Tangent(0));
}

/// Overwrites the tangent of any other `&mut` parameter, whose shape may have changed.
#[inline]
pub fn replace_tangent<T: Differentiable, M: Mode>(
    _: Tape<M>,
    value: &T,
    shadow: ShadowOf<T, M>,
    tangent: &mut T::Tangent,
) {
    if value.check_tangent_shape(BorrowMut::<T::TangentBuffer>::borrow_mut(tangent)).is_err() {
        *tangent = value.zero_tangent();
    }
    T::export_tangent::<M>(&shadow, tangent.borrow_mut(), Part::Tangent(0));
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
) -> Origin<ShadowOf<T, M>, T::TangentBuffer, M> {
    let (initial, mut linker) = (*shadow, Linker::copying(tape));
    value.link_shadow(shadow, &mut linker);
    let export = |tape: Tape<M>, shadow: &_, gradient: &mut _, part| {
        tape.run(
            #[inline(always)]
            || T::export_tangent::<M>(shadow, gradient, part),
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
