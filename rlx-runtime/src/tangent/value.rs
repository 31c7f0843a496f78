//! The shadow that a value's own type asks for, found by method resolution so that any type is accepted.

use super::{Differentiable, Linker, ShadowOf, constant_shadow};
use crate::memory::Tape;
use crate::scalar::mode::Mode;
use crate::shadow::{Bind, Coerce, Fields, Link, Opaque, Ptr, Shadow, Underived, recast};

/// A value of the user's program. Its inherent methods apply if it is [`Differentiable`], else [`Unshadowed`]'s do.
pub struct Value<'a, T, M> {
    pub(crate) tape: Tape<M>,
    pub(crate) value: &'a T,
}

/// Starts the choice of a shadow for `value`.
#[inline]
pub fn value<T, M>(tape: Tape<M>, value: &T) -> Value<'_, T, M> {
    Value { tape, value }
}

impl<T: Differentiable, M: Mode> Value<'_, T, M> {
    /// The shadow of `source` if that is `tracked`, else that of a constant.
    #[inline]
    pub fn adapt(self, tracked: bool, source: impl Coerce<ShadowOf<T, M>>) -> ShadowOf<T, M> {
        match if tracked { source.coerce() } else { None } {
            Some(shadow) => shadow,
            None => constant_shadow(self.tape, self.value),
        }
    }

    /// The shadow of a variable that a pattern binds to `place`.
    #[inline]
    pub fn bind<L: Bind<ShadowOf<T, M>>>(self, place: L) -> L::Out {
        place.bind()
    }

    /// For a value that has just been built from parts with derivatives: panics if its destructor could lose one.
    #[inline]
    pub fn check_destructor(self, _exists: bool) {
        T::check_destructor();
    }

    /// A shadow for [`put`] to fill.
    #[inline]
    pub fn empty(self) -> ShadowOf<T, M> {
        Shadow::ZERO
    }

    /// Gives the field `name` the shadow of a constant, unless [`put`] has `filled` it.
    #[inline]
    pub fn fill(self, shadow: &mut ShadowOf<T, M>, name: u64, filled: bool) {
        if !filled {
            self.value.link_field_shadow(name, shadow, &mut Linker::constant(self.tape));
        }
    }
}

/// [`Value::adapt`] for a type without a tangent.
pub trait Unadapted: Sized {
    /// Compiles only if `_source` can carry no derivative.
    #[inline]
    fn adapt(self, _tracked: bool, _source: impl Coerce<Underived>) -> Opaque {
        Opaque
    }
}

impl<T, M> Unadapted for Value<'_, T, M> {}

/// [`Value`]'s other methods for a type without a tangent.
pub trait Unshadowed: Sized {
    /// See [`Value::bind`].
    #[inline]
    fn bind(self, _place: impl Coerce<Underived>) -> Opaque {
        Opaque
    }

    /// See [`Value::is_number`].
    #[inline]
    #[allow(clippy::wrong_self_convention)]
    fn is_number(self) -> bool {
        false
    }

    /// See [`Value::check_destructor`].
    #[inline]
    fn check_destructor(self, exists: bool) {
        assert!(!exists, "#[differentiate] cannot follow a derivative into a type that has a `Drop` and no tangent");
    }

    /// See [`Value::trace`].
    #[inline]
    fn trace(self) {}

    /// See [`Value::empty`].
    #[inline]
    fn empty(self) -> Opaque {
        Opaque
    }

    /// See [`Value::fill`].
    #[inline]
    fn fill(self, _shadow: &mut Opaque, _name: u64, _filled: bool) {}
}

impl<T, M> Unshadowed for Value<'_, T, M> {}

/// Gives a field of a new value the shadow `source`. Returns false if that is a constant.
#[inline]
pub fn put<const VARIANT: u64, const NAME: u64, S: Fields<VARIANT, NAME, Out>, Out: Link>(
    shadow: &mut S,
    tracked: bool,
    source: impl Coerce<Out::Target>,
) -> bool {
    let source = if tracked { source.coerce() } else { None };
    S::field(Ptr::to(shadow)).write(source.unwrap_or(Shadow::ZERO));
    source.is_some()
}

/// The reverse of [`put`]: takes a field's adjoint out of `adjoint`.
#[inline]
pub fn take_field<const VARIANT: u64, const NAME: u64, S: Fields<VARIANT, NAME, Out>, Out: Link, To: Shadow>(
    adjoint: &mut S,
) -> To {
    recast(S::field(Ptr::to(adjoint)).drain())
}

/// A real number, or a reference to one.
pub trait IsNumber {}

impl<T: IsNumber> IsNumber for &T {}

impl<T: IsNumber, M> Value<'_, T, M> {
    /// Whether its operators and methods are std's.
    #[inline]
    pub fn is_number(self) -> bool {
        true
    }
}
