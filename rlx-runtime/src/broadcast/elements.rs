//! The elements of operands, which are real or complex, and the operations that are not Rust's own.

use core::marker::PhantomData;

use crate::call::{Back, Indivisible, List};
use crate::library::declare::functions;
use crate::memory::Tape;
use crate::scalar::mode::Mode;
use crate::scalar::{Math, cast, neutral};
use crate::shadow::{Leaf, Shadow, Shape, cast_leaf, recast};
use crate::steps::negated;
use crate::tangent::{Differentiable, Floating};

/// The real and the imaginary part of a shadow. `f64` holds those of every precision exactly.
pub type Pair<M> = [Leaf<f64, M>; 2];

/// The shape of an [`Element`].
pub trait Planar: Shape {
    /// Both parts.
    fn split<M: Mode>(shadow: Self::In<M>) -> Pair<M>;
    /// A real number drops the imaginary one.
    fn join<M: Mode>(parts: Pair<M>) -> Self::In<M>;
}

/// A real or complex number.
#[diagnostic::on_unimplemented(
    message = "`broadcast!` cannot compute with `{Self}`",
    note = "its operands are real or complex numbers, and tuples, arrays, slices and vectors of them"
)]
pub trait Element: Copy + Differentiable<ShadowShape: Planar> {
    /// The type of its parts.
    type Precision: Floating;
    /// The same kind of number with other parts.
    type With<P: Floating>: Element<Precision = P>;

    /// Both parts.
    fn split(number: Self) -> [Self::Precision; 2];
    /// A real number drops the imaginary one.
    fn join(parts: [Self::Precision; 2]) -> Self;
}

impl<T: Floating> Planar for PhantomData<T> {
    #[inline(always)]
    fn split<M: Mode>(leaf: Leaf<T, M>) -> Pair<M> {
        [cast_leaf(leaf), Leaf::ZERO]
    }

    #[inline(always)]
    fn join<M: Mode>([re, _]: Pair<M>) -> Leaf<T, M> {
        cast_leaf(re)
    }
}

#[diagnostic::do_not_recommend]
impl<T: Floating> Element for T {
    type Precision = T;
    type With<P: Floating> = P;

    #[inline(always)]
    fn split(number: T) -> [T; 2] {
        [number, T::zero()]
    }

    #[inline(always)]
    fn join([re, _]: [T; 2]) -> T {
        re
    }
}

/// Two precisions, of which one holds the other.
#[diagnostic::on_unimplemented(
    message = "`broadcast!` cannot tell whether `{Self}` or `{Other}` is wider: cast one to the other"
)]
pub trait Widens<Other> {
    /// That one.
    type Widest: Floating;
}

impl<T: Floating> Widens<T> for T {
    type Widest = T;
}

impl Widens<f64> for f32 {
    type Widest = f64;
}

impl Widens<f32> for f64 {
    type Widest = f64;
}

/// Names a precision.
#[inline(always)]
pub fn precision<P: Floating>() -> PhantomData<P> {
    PhantomData
}

/// Names the wider precision of two elements.
#[inline(always)]
pub fn widest<A: Element, B: Element>(_: &A, _: &B) -> PhantomData<<A::Precision as Widens<B::Precision>>::Widest>
where
    A::Precision: Widens<B::Precision>,
{
    PhantomData
}

/// Where a sum of elements starts.
#[inline(always)]
pub fn total<E: Element>() -> E {
    E::join([neutral(); 2])
}

/// `number` as another kind of element.
#[inline(always)]
pub(super) fn recasted<From: Element, To: Element>(number: From) -> To {
    let [re, im] = From::split(number);
    To::join([cast(re), cast(im)])
}

/// `number` in another precision.
#[inline(always)]
pub fn converted<E: Element, P: Floating>(number: E, _: PhantomData<P>) -> E::With<P> {
    recasted(number)
}

/// The conjugate.
#[inline(always)]
pub fn conj<E: Element>(number: E) -> E {
    let [re, im] = E::split(number);
    E::join([re, -im])
}

/// The real part.
#[inline(always)]
pub fn real_part<E: Element>(number: E) -> E::Precision {
    E::split(number)[0]
}

/// The imaginary part.
#[inline(always)]
pub fn imaginary_part<E: Element>(number: E) -> E::Precision {
    E::split(number)[1]
}

const KEEP: u8 = 0;
const MIRROR: u8 = 1;
const SWAP: u8 = 2;

/// Takes the parts of an element with the shape `From` to one with the shape `To`. Each way is its own transpose.
pub struct Moved<From, To, const WAY: u8>(PhantomData<(From, To)>);

impl<From, To, const WAY: u8> Clone for Moved<From, To, WAY> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<From, To, const WAY: u8> Copy for Moved<From, To, WAY> {}

impl<From: Planar, To: Planar, const WAY: u8> Moved<From, To, WAY> {
    #[inline(always)]
    fn sweep<M: Mode>(shadow: From::In<M>) -> (To::In<M>, Self) {
        let [re, im] = From::split(shadow);
        let parts = match WAY {
            KEEP => [re, im],
            MIRROR => [re, negated(im)],
            _ => [im, re],
        };
        (To::join(parts), Self(PhantomData))
    }
}

impl<From: Planar, To: Planar, const WAY: u8> Indivisible for Moved<From, To, WAY> {}

impl<From: Planar, To: Planar, const WAY: u8, M: Mode> Back<M> for Moved<From, To, WAY> {
    #[inline(always)]
    fn reverse<Seed: Shadow, Out: List>(self, _: Tape<M>, seed: Seed) -> Out {
        Out::from_list((Moved::<To, From, WAY>::sweep::<M>(recast(seed)).0, ()))
    }
}

functions! {
    impl [E: Element] |_, _|

    fn converted[P: Floating](number: E => input, to: PhantomData<P>)
        -> E::With<P>, Moved<E::ShadowShape, <E::With<P> as Differentiable>::ShadowShape, KEEP>
    {
        (converted(number, to), Moved::sweep(input.shadow))
    }

    fn conj(number: E => input) -> E, Moved<E::ShadowShape, E::ShadowShape, MIRROR> {
        (conj(number), Moved::sweep(input.shadow))
    }

    fn real_part(number: E => input) -> E::Precision, Moved<E::ShadowShape, PhantomData<E::Precision>, KEEP> {
        (real_part(number), Moved::sweep(input.shadow))
    }

    fn imaginary_part(number: E => input) -> E::Precision, Moved<E::ShadowShape, PhantomData<E::Precision>, SWAP> {
        (imaginary_part(number), Moved::sweep(input.shadow))
    }
}
