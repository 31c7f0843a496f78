//! Between the user's tangents and the shadows of the sweeps.

use core::borrow::BorrowMut;

use crate::memory::Tape;
use crate::mode::Mode;
use crate::shadow::{Opaque, Route, Shadow, ShadowOf, Value};
use crate::tangent::{Differentiable, Linker, Mismatch, Part};

/// Panics unless `tangent`, which the caller passed as the `role` of `name`, has the shape of `value`.
#[inline]
#[track_caller]
pub fn check<T: Differentiable>(role: &str, name: &str, value: &T, tangent: &T::Buffer) {
    if let Err(Mismatch { path, value, tangent }) = value.check_shape(tangent) {
        panic!("`{name}{path}` has {value}, but its {role} has {tangent}");
    }
}

/// Zeros, with memory of their own behind every link.
#[inline(always)]
pub fn fresh_shadow<T: Differentiable, M: Mode>(tape: Tape<M>, value: &T) -> ShadowOf<T, M> {
    let mut shadow = Shadow::ZERO;
    value.link(&mut shadow, &mut Linker::input(tape));
    shadow
}

/// Adds `tangent`, whose shape has been checked against `_value`, to a part of `shadow`.
#[inline(always)]
pub fn import<T: Differentiable, M: Mode>(
    _: Tape<M>,
    _value: &T,
    tangent: &T::Buffer,
    shadow: &mut ShadowOf<T, M>,
    part: Part,
) {
    T::import::<M>(tangent, shadow, part);
}

/// The tangent of a result.
#[inline(always)]
pub fn tangent_of<T: Differentiable, M: Mode>(_: Tape<M>, value: &T, shadow: ShadowOf<T, M>) -> T::Tangent {
    let mut tangent = value.zero_tangent();
    T::export::<M>(&shadow, tangent.borrow_mut(), Part::Tangent);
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
    T::export::<M>(&shadow, tangent, Part::Tangent);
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
    T::export::<M>(&shadow, tangent.borrow_mut(), Part::Tangent);
}

/// An input of a reverse sweep. The function works on a copy of whatever it could resize, so that the gradient has
/// the shape that the input had at the start.
pub struct Origin<S, Buffer: ?Sized> {
    initial: S,
    /// The shadow to pass to the function.
    pub working: S,
    route: Route,
    export: fn(&S, &mut Buffer, Part),
}

/// Prepares `value`, whose shadow is `initial`, as an input.
#[inline(always)]
pub fn origin<T: Differentiable, M: Mode>(
    tape: Tape<M>,
    value: &T,
    initial: ShadowOf<T, M>,
) -> Origin<ShadowOf<T, M>, T::Buffer> {
    let (mut working, mut linker) = (initial, Linker::copying(tape));
    value.link(&mut working, &mut linker);
    Origin { initial, working, route: linker.router.finish(), export: T::export::<M> }
}

impl<S: Shadow, Buffer: ?Sized> Origin<S, Buffer> {
    /// Takes the `adjoint` that the reverse sweep returned. Inputs are settled last to first.
    #[inline(always)]
    pub fn settle<M: Mode>(&mut self, tape: Tape<M>, adjoint: S) {
        self.route.undo(tape);
        self.initial.add(&adjoint);
    }

    /// Overwrites `gradient`, with zeros if no reverse sweep has run.
    #[inline(always)]
    pub fn write(&self, gradient: &mut Buffer, part: Part) {
        (self.export)(&self.initial, gradient, part);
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
