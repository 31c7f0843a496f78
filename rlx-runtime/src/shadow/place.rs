//! Places: from the link to a value to the link to one of its parts, with Rust's automatic dereferencing.

use core::ops::{Bound, Range, RangeBounds, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive};

use super::{
    Boxed, Buffer, Coerce, Custom, Link, Nil, Opaque, Payload, Ptr, Shadow, Slice, Through, Tracked, recast, varies,
};
use crate::flag::{Flag, Keep};

/// The shadow of something that `*` applies to.
#[diagnostic::on_unimplemented(
    message = "#[differentiate] cannot dereference this value",
    note = "references, `Box`, `Vec` and types with an annotated `Deref` to a field can be; else name the field"
)]
pub trait Points: Shadow {
    /// The link to the referent.
    type To: Link;
    /// Follows the pointer at `place`.
    fn target(place: Ptr<Self>) -> Self::To;
}

macro_rules! pointers {
    ($([$($generics:tt)*] $from:ty => $to:ty = |$this:pat_param| $target:expr;)*) => {$(
        impl<$($generics)*> Points for $from {
            type To = $to;

            #[inline]
            fn target(place: Ptr<Self>) -> $to {
                let $this = place.read();
                $target
            }
        }
    )*};
}

pointers! {
    [S: Shadow] Ptr<S> => Ptr<S> = |link| link;
    [S: Shadow] Slice<S> => Slice<S> = |link| link;
    [S: Shadow] Boxed<S> => Ptr<S> = |boxed| boxed.0;
    [S: Shadow] Buffer<S> => Slice<S> = |buffer| buffer.items;
    [] Nil => Opaque = |_| Opaque;
    [] Opaque => Opaque = |_| Opaque;
}

/// The place `*place`.
#[inline]
pub fn deref<L: Link<Target: Points>>(place: L) -> <L::Target as Points>::To {
    Points::target(place.place())
}

/// A shadow with the field `NAME` in `VARIANT`, both given as keys. A struct has its fields in every variant.
///
/// `Out` is a parameter and not an associated type so that a public type may have fields of private types.
#[diagnostic::on_unimplemented(
    message = "#[differentiate] cannot find this field in the value's derivative",
    note = "the field must belong to a tuple or to a type with `#[derive(Differentiable)]`, which an annotated `Deref` may lead to"
)]
pub trait Fields<const VARIANT: u64, const NAME: u64, Out>: Shadow {
    /// The link to the field.
    fn field(place: Ptr<Self>) -> Out;
}

impl<const VARIANT: u64, const NAME: u64, Out, S: Fields<VARIANT, NAME, Out>> Fields<VARIANT, NAME, Out> for Ptr<S> {
    #[inline]
    fn field(place: Ptr<Self>) -> Out {
        S::field(place.read())
    }
}

impl<const VARIANT: u64, const NAME: u64, Out, S: Fields<VARIANT, NAME, Out>> Fields<VARIANT, NAME, Out> for Boxed<S> {
    #[inline]
    fn field(place: Ptr<Self>) -> Out {
        S::field(place.read().0)
    }
}

impl<const VARIANT: u64, const NAME: u64> Fields<VARIANT, NAME, Opaque> for Nil {
    #[inline]
    fn field(_: Ptr<Self>) -> Opaque {
        Opaque
    }
}

impl<const VARIANT: u64, const NAME: u64> Fields<VARIANT, NAME, Opaque> for Opaque {
    #[inline]
    fn field(_: Ptr<Self>) -> Opaque {
        Opaque
    }
}

/// An array's elements are its fields while a literal builds it.
impl<const VARIANT: u64, const NAME: u64, S: Tracked, const N: usize> Fields<VARIANT, NAME, Ptr<S>> for [S; N] {
    #[inline]
    fn field(place: Ptr<Self>) -> Ptr<S> {
        place.items().at(NAME as usize)
    }
}

/// What [`Fields`] gives.
pub trait FieldLink {
    /// The link.
    type Link: Link;
    /// Takes it out.
    fn unwrapped(self) -> Self::Link;
}

impl<L: Link> FieldLink for L {
    type Link = L;
    #[inline(always)]
    fn unwrapped(self) -> L {
        self
    }
}

impl<L: FieldLink> FieldLink for Through<L> {
    type Link = L::Link;
    #[inline(always)]
    fn unwrapped(self) -> L::Link {
        self.0.unwrapped()
    }
}

/// The place `place.name`.
#[inline]
pub fn field<const VARIANT: u64, const NAME: u64, L: Fields<VARIANT, NAME, Out>, Out: FieldLink>(
    mut place: L,
) -> Out::Link {
    L::field(Ptr::to(&mut place)).unwrapped()
}

/// Where the reverse of [`pick`] sends the adjoint, if not into the variable itself.
#[derive(Clone, Copy)]
pub struct Picked<S: Shadow, Out: Copy>(Keep<S::Indirect, Out>);

/// Reads `variable.name` from a variable that has no address.
#[inline]
pub fn pick<const NAME: u64, S: Fields<0, NAME, Out>, Out: FieldLink>(
    mut variable: S,
) -> (<Out::Link as Link>::Target, Picked<S, Out::Link>) {
    let place = S::field(Ptr::to(&mut variable)).unwrapped();
    (place.read(), Picked(S::Indirect::keep(place)))
}

/// The reverse of [`pick`].
#[inline]
pub fn unpick<const NAME: u64, S: Fields<0, NAME, Out>, Out: FieldLink>(
    variable: &mut S,
    picked: Picked<S, Out::Link>,
    adjoint: <Out::Link as Link>::Target,
) {
    match S::Indirect::kept(picked.0) {
        Some(place) => place.accumulate(adjoint),
        None => S::field(Ptr::to(variable)).unwrapped().update(|field| field.add(&adjoint)),
    }
}

/// The link to something that can be indexed or iterated.
#[diagnostic::on_unimplemented(
    message = "#[differentiate] cannot index or iterate this value",
    note = "slices, arrays, `Vec`, `VecDeque` and maps are supported; index the field that holds the numbers instead"
)]
pub trait Elements: Link {
    /// The link to all elements.
    type Items: Link;
    /// Follows references down to the elements.
    fn elements(self) -> Self::Items;
}

impl<S: Shadow> Elements for Slice<S> {
    type Items = Self;

    #[inline]
    fn elements(self) -> Self {
        self
    }
}

impl Elements for Opaque {
    type Items = Self;

    #[inline]
    fn elements(self) -> Self {
        self
    }
}

#[diagnostic::do_not_recommend]
impl<S: Container> Elements for Ptr<S> {
    type Items = S::Items;

    #[inline]
    fn elements(self) -> S::Items {
        S::items(self)
    }
}

/// A shadow that holds [`Elements`], or points to them.
pub trait Container: Shadow {
    /// The link to all elements.
    type Items: Link;
    /// Those of the container at `place`.
    fn items(place: Ptr<Self>) -> Self::Items;
}

macro_rules! containers {
    ($([$($generics:tt)*] $from:ty => $to:ty = |$place:pat_param| $items:expr;)*) => {$(
        impl<$($generics)*> Container for $from {
            type Items = $to;

            #[inline]
            fn items($place: Ptr<Self>) -> $to {
                $items
            }
        }
    )*};
}

containers! {
    [S: Tracked, const N: usize] [S; N] => Slice<S> = |array| array.items();
    [S: Tracked] Payload<S> => Slice<S> = |option| option.payload().as_slice();
    [S: Shadow] Slice<S> => Slice<S> = |place| place.read();
    [S: Shadow] Buffer<S> => Slice<S> = |place| place.read().items;
    [S: Container] Ptr<S> => S::Items = |place| S::items(place.read());
    [S: Container] Boxed<S> => S::Items = |place| S::items(place.read().0);
    [] Nil => Opaque = |_| Opaque;
    [] Opaque => Opaque = |_| Opaque;
}

impl<S: super::Derived> Container for S {
    type Items = Custom;

    #[inline]
    fn items(_: Ptr<S>) -> Custom {
        Custom
    }
}

/// Elements that can be indexed by an `I`.
#[diagnostic::on_unimplemented(
    message = "#[differentiate] cannot index or iterate this value",
    note = "slices, arrays and `Vec` are supported; name the field that holds the numbers instead"
)]
pub trait Index<I>: Link {
    /// The link to the element or the sub-slice.
    type Out: Link;
    /// The place `self[index]`.
    fn index(self, index: &I) -> Self::Out;

    /// The same, for a container whose length has not been compared with its shadow's.
    #[inline]
    fn checked_index(self, index: &I) -> Self::Out {
        self.index(index)
    }

    /// The same, for the reverse sweep, when the container may be gone.
    #[inline]
    fn index_again(self, index: &I) -> Self::Out {
        self.index(index)
    }
}

impl<I> Index<I> for Opaque {
    type Out = Opaque;

    #[inline]
    fn index(self, _: &I) -> Opaque {
        Opaque
    }
}

impl<S: Shadow> Slice<S> {
    /// Itself, if it has at least `len` elements.
    #[inline]
    fn reaching(self, len: usize) -> Self {
        if varies::<S>() && len > self.len() {
            lost_track();
        }
        self
    }
}

#[cold]
pub(crate) fn lost_track() -> ! {
    panic!("#[differentiate] lost track of a container's length: code that it does not follow has changed it")
}

impl<S: Shadow> Index<usize> for Slice<S> {
    type Out = Ptr<S>;

    #[inline]
    fn index(self, index: &usize) -> Ptr<S> {
        self.at(*index)
    }

    #[inline]
    fn checked_index(self, index: &usize) -> Ptr<S> {
        self.reaching(index.saturating_add(1)).at(*index)
    }

    #[inline]
    fn index_again(self, index: &usize) -> Ptr<S> {
        self.adjoint_at(*index)
    }
}

/// An element counted from the end, in a slice pattern: 1 is the last.
pub struct FromEnd(pub usize);

impl<S: Shadow> Index<FromEnd> for Slice<S> {
    type Out = Ptr<S>;

    #[inline]
    fn index(self, index: &FromEnd) -> Ptr<S> {
        self.at(self.len().wrapping_sub(index.0))
    }

    #[inline]
    fn checked_index(self, index: &FromEnd) -> Ptr<S> {
        self.reaching(index.0).index(index)
    }

    #[inline]
    fn index_again(self, index: &FromEnd) -> Ptr<S> {
        self.adjoint_at(self.len().wrapping_sub(index.0))
    }
}

/// The `..` of a slice pattern, with this many elements before and after it.
pub struct Between(pub usize, pub usize);

impl<S: Shadow> Index<Between> for Slice<S> {
    type Out = Self;

    #[inline]
    fn index(self, index: &Between) -> Self {
        self.part(index.0, self.len().wrapping_sub(index.1))
    }

    #[inline]
    fn checked_index(self, index: &Between) -> Self {
        self.reaching(index.0 + index.1).index(index)
    }
}

macro_rules! ranges {
    ($($range:ty),*) => {$(
        impl<S: Shadow> Index<$range> for Slice<S> {
            type Out = Self;

            #[inline]
            fn index(self, range: &$range) -> Self {
                let range = bounded(range, self.len());
                self.part(range.start, range.end)
            }

            #[inline]
            fn checked_index(self, range: &$range) -> Self {
                let range = bounded(range, self.len());
                self.reaching(range.start.max(range.end)).part(range.start, range.end)
            }
        }
    )*};
}

ranges!(Range<usize>, RangeInclusive<usize>, RangeFrom<usize>, RangeTo<usize>, RangeToInclusive<usize>, RangeFull);

/// Both ends of `range`, in a slice of length `len`.
#[inline]
pub(crate) fn bounded(range: &impl RangeBounds<usize>, len: usize) -> Range<usize> {
    let start = match range.start_bound() {
        Bound::Included(&start) => start,
        Bound::Excluded(&start) => start.wrapping_add(1),
        Bound::Unbounded => 0,
    };
    let end = match range.end_bound() {
        Bound::Included(&end) => end.wrapping_add(1),
        Bound::Excluded(&end) => end,
        Bound::Unbounded => len,
    };
    start..end
}

/// A place that a pattern binds to a variable with the shadow `To`, by value or by reference.
#[diagnostic::on_unimplemented(
    message = "#[differentiate] cannot tell how this variable relates to the value that it is taken from",
    note = "bind it by reference, or index the value instead"
)]
pub trait Bind<To>: Link {
    /// The variable's shadow.
    type Out: Shadow;
    /// Reads or borrows the place.
    fn bind(self) -> Self::Out;
    /// The reverse of that. A variable that is bound by reference has no adjoint of its own.
    #[inline]
    fn unbind(self, adjoint: impl Shadow) {
        accumulate_numbers(self, adjoint);
    }
}

#[inline]
fn accumulate_numbers<L: Link, S: Shadow>(place: L, adjoint: S) {
    if S::NUMBERS {
        place.accumulate(recast(adjoint));
    }
}

/// A pair that a map gives up.
impl<K: Tracked, V: Tracked> Bind<(K, V)> for Ptr<(Ptr<K>, Ptr<V>)> {
    type Out = (K, V);

    fn bind(self) -> (K, V) {
        (self.read().0.read(), self.read().1.read())
    }

    fn unbind(self, adjoint: impl Shadow) {
        accumulate_numbers(self.read().1, recast::<_, (K, V)>(adjoint).1);
    }
}

macro_rules! bindings {
    ($([$($generics:tt)*] $place:ty, $to:ty => $out:ty = |$this:pat_param| $bound:expr;)*) => {$(
        impl<$($generics)*> Bind<$to> for $place {
            type Out = $out;

            #[inline]
            fn bind(self) -> $out {
                let $this = self;
                $bound
            }
        }
    )*};
}

bindings! {
    [S: Tracked] Ptr<S>, S => S = |place| place.read();
    [S: Tracked] Ptr<S>, Ptr<S> => Ptr<S> = |place| place;
    [S: Tracked] Slice<S>, Slice<S> => Slice<S> = |place| place;
    [S: Tracked, const N: usize] Slice<S>, Ptr<[S; N]> => Ptr<[S; N]> = |place| place.as_array();
    [To] Opaque, To => Opaque = |_| Opaque;
}

/// [`Bind::unbind`].
#[inline]
pub fn unbind<L: Bind<S>, S: Shadow>(place: L, adjoint: S) {
    place.unbind(adjoint);
}

/// Stores `shadow`, which was made from `source`. Compiles only if an untracked place loses no derivative.
#[inline]
pub fn store<L: Link, S: Shadow>(place: L, shadow: S, _tracked: bool, _source: impl Coerce<L::Target>) {
    if let Some(shadow) = (&shadow as &dyn core::any::Any).downcast_ref() {
        place.write(*shadow);
    }
}
