//! A real number in each lane, with its tangent if the mode has one.
//!
//! Nothing here has a guard: a product that needs one leaves a NaN, and then the scalar loop runs.

use super::pack::{Mask, Pack, Vector};
use crate::flag::Keep;
use crate::scalar::Algebra;
use crate::scalar::mode::{Mode, carries_tangents};

type Carries<M> = <<M as Mode>::Algebra as Algebra>::Carries;

/// Sixteen numbers, or their adjoints.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Real<M: Mode> {
    pub(super) value: Pack,
    tangent: Keep<Carries<M>, Pack>,
}

/// A [`Real`], whose tangent is compiled only in a mode that has one.
macro_rules! real {
    ($value:expr, $tangent:expr) => {{
        let value = $value;
        if const { carries_tangents::<M>() } { Real::<M>::new(value, $tangent) } else { Real::constant(value) }
    }};
}

pub(super) use real;

impl<M: Mode> Real<M> {
    /// What changes no sum, so that the optimiser drops the first addition.
    #[inline(always)]
    pub(crate) fn nothing() -> Self {
        Self::constant(Vector::<M::Isa>::nothing())
    }

    #[inline(always)]
    pub(super) fn constant(value: Pack) -> Self {
        Self::new(value, if const { carries_tangents::<M>() } { Vector::<M::Isa>::nothing() } else { value })
    }

    #[inline(always)]
    pub(super) fn new(value: Pack, tangent: Pack) -> Self {
        // SAFETY: the field is a pack, or has no size.
        Self { value, tangent: unsafe { (&raw const tangent).cast::<Keep<Carries<M>, Pack>>().read() } }
    }

    /// In a mode without any, this is the value.
    #[inline(always)]
    pub(super) fn tangent(&self) -> &Pack {
        // SAFETY: in such a mode it is a pack.
        if const { carries_tangents::<M>() } { unsafe { &*(&raw const self.tangent).cast() } } else { &self.value }
    }
}

/// The operations on lanes in mode `M`.
#[derive(Clone, Copy)]
pub struct Arithmetic<M: Mode>(pub(super) Vector<M::Isa>);

macro_rules! comparisons {
    ($($name:ident)*) => {$(
        #[doc = concat!("The lanes in which `a.", stringify!($name), "(&b)`.")]
        #[inline(always)]
        pub fn $name(self, a: Real<M>, b: Real<M>) -> Mask {
            self.0.$name(a.value, b.value)
        }
    )*};
}

#[allow(clippy::should_implement_trait)]
impl<M: Mode> Arithmetic<M> {
    /// The same constant in every lane.
    #[inline(always)]
    pub fn all(self, x: f64) -> Real<M> {
        Real::constant(self.0.all(x))
    }

    /// `*real`, as registers.
    #[inline(always)]
    pub(super) fn load(self, real: &Real<M>) -> Real<M> {
        real!(self.0.load(&real.value), self.0.load(real.tangent()))
    }

    /// `a + b`.
    #[inline(always)]
    pub fn add(self, a: Real<M>, b: Real<M>) -> Real<M> {
        real!(self.0.add(a.value, b.value), self.0.add(*a.tangent(), *b.tangent()))
    }

    /// `a - b`.
    #[inline(always)]
    pub fn sub(self, a: Real<M>, b: Real<M>) -> Real<M> {
        real!(self.0.sub(a.value, b.value), self.0.sub(*a.tangent(), *b.tangent()))
    }

    /// `-a`.
    #[inline(always)]
    pub fn neg(self, a: Real<M>) -> Real<M> {
        real!(self.0.neg(a.value), self.0.neg(*a.tangent()))
    }

    /// `a * b`.
    #[inline(always)]
    pub fn mul(self, a: Real<M>, b: Real<M>) -> Real<M> {
        real!(
            self.0.mul(a.value, b.value),
            self.0.add_product(self.0.mul(*a.tangent(), b.value), a.value, *b.tangent())
        )
    }

    /// `a / b`.
    #[inline(always)]
    pub fn div(self, a: Real<M>, b: Real<M>) -> Real<M> {
        let (unit, value) = (self.0, self.0.div(a.value, b.value));
        real!(value, {
            let inverse = unit.div(unit.all(1.0), b.value);
            unit.add_product(unit.mul(*a.tangent(), inverse), unit.mul(*b.tangent(), inverse), unit.neg(value))
        })
    }

    /// `total + a * b`, for adjoints, whose rounding is free.
    #[inline(always)]
    pub fn add_product(self, total: Real<M>, a: Real<M>, b: Real<M>) -> Real<M> {
        let unit = self.0;
        real!(
            unit.add_product(total.value, a.value, b.value),
            unit.add_product(unit.add_product(*total.tangent(), *a.tangent(), b.value), a.value, *b.tangent())
        )
    }

    /// What the dividend and the `divisor` get of the `adjoint` of their `quotient`.
    #[inline(always)]
    pub fn pull_quotient(self, divisor: Real<M>, quotient: Real<M>, adjoint: Real<M>) -> [Real<M>; 2] {
        let inverse = self.div(self.all(1.0), divisor);
        [self.mul(adjoint, inverse), self.mul(self.mul(adjoint, self.neg(quotient)), inverse)]
    }

    /// `a.sqrt()`.
    #[inline(always)]
    pub fn sqrt(self, a: Real<M>) -> Real<M> {
        let root = self.0.sqrt(a.value);
        real!(root, self.0.mul(*a.tangent(), self.root_slope(Real::constant(root)).value))
    }

    /// The slope of a square `root`.
    #[inline(always)]
    pub fn root_slope(self, root: Real<M>) -> Real<M> {
        self.div(self.all(0.5), self.add(root, self.all(0.0)))
    }

    comparisons!(lt le eq);

    /// `yes` in the lanes of `mask`, and `no` in the others.
    #[inline(always)]
    pub fn choose(self, mask: Mask, yes: Real<M>, no: Real<M>) -> Real<M> {
        real!(self.0.choose(mask, yes.value, no.value), self.0.choose(mask, *yes.tangent(), *no.tangent()))
    }

    /// `a` in the lanes of `mask`, and nothing in the others.
    #[inline(always)]
    pub fn only(self, mask: Mask, a: Real<M>) -> Real<M> {
        self.choose(mask, a, Real::nothing())
    }

    /// Whether all its lanes are zero.
    #[inline(always)]
    pub fn is_zero(self, a: Real<M>) -> bool {
        self.0.eq(a.value, Vector::<M::Isa>::nothing()) & self.0.eq(*a.tangent(), Vector::<M::Isa>::nothing())
            == Mask::ALL
    }
}
