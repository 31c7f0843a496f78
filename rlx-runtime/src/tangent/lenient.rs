//! How a function that is only differentiated on demand builds values. One without a tangent may take what is constant in this call.

use super::Value;
use crate::shadow::{Coerce, Fields, Link, Opaque, Ptr, Shadow, Tracked, varies};

#[inline]
fn check_constant<S: Shadow>(tracked: bool) {
    assert!(
        !tracked || !varies::<S>(),
        "#[differentiate] cannot follow a derivative into a type or a field without a tangent"
    );
}

/// Stands in for `Unadapted`.
pub trait Unadapted: Sized {
    /// Panics if `_source` carries a derivative.
    #[inline]
    fn adapt<S: Shadow>(self, tracked: bool, _source: S) -> Opaque {
        check_constant::<S>(tracked);
        Opaque
    }
}

impl<T, M> Unadapted for Value<'_, T, M> {}

/// Stands in for `put`.
#[inline]
pub fn put<const VARIANT: u64, const NAME: u64, S: Fields<VARIANT, NAME, Out>, Out: Link>(
    shadow: &mut S,
    tracked: bool,
    source: impl Puts<Out::Target>,
) -> bool {
    let source = source.put(tracked);
    S::field(Ptr::to(shadow)).write(source.unwrap_or(Shadow::ZERO));
    source.is_some()
}

/// Stands in for `store`.
#[inline]
pub fn store<L: Link, S: Shadow>(place: L, shadow: S, tracked: bool, source: impl Puts<L::Target>)
where
    Opaque: Coerce<L::Target>,
{
    source.put(tracked);
    crate::shadow::store(place, shadow, false, Opaque);
}

/// Stands in for `Updated`.
pub trait Updated: Shadow {
    /// Panics if `_source` carries a derivative into a place without a shadow.
    #[inline]
    fn by<S: Shadow>(self, tracked: bool, _source: S) {
        check_constant::<S>(tracked && (&self as &dyn core::any::Any).is::<Opaque>());
    }
}

impl<L: Shadow> Updated for L {}

/// A shadow that can be given to a field with the shadow `To`.
pub trait Puts<To> {
    /// The field's shadow, unless that is one of a constant.
    fn put(self, tracked: bool) -> Option<To>;
}

impl<S: Coerce<To>, To: Tracked> Puts<To> for S {
    #[inline]
    fn put(self, tracked: bool) -> Option<To> {
        if tracked { self.coerce() } else { None }
    }
}

impl<S: Shadow> Puts<Opaque> for S {
    #[inline]
    fn put(self, tracked: bool) -> Option<Opaque> {
        check_constant::<S>(tracked);
        None
    }
}
