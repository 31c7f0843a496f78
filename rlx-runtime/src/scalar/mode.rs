//! What one run of generated code computes. Each function is generated once and instantiated for every mode.

use core::marker::PhantomData;

use super::{Algebra, Direction};
use crate::flag::{Flag, No, Yes};
use crate::simd::Isa;

/// A choice of what flows forward, whether a reverse sweep follows, and the instruction set.
pub trait Mode: Copy + 'static {
    /// What a real number carries beside its value in the forward sweep.
    type Algebra: Algebra;
    /// Whether the forward sweep records for a reverse sweep. Its adjoints carry what the numbers do.
    type Reverse: Flag;
    /// The instruction set, which also says whether values may be approximated and reordered.
    type Isa: Isa;
    /// Whether every rule is guarded against zero times infinity. It is, unless `simd` comes without `nan_safe`.
    type NanSafe: Flag;
}

/// Every mode.
#[derive(Clone, Copy)]
pub struct Run<I, S, A, R>(PhantomData<(I, S, A, R)>);

impl<I: Isa, S: Flag, A: Algebra, R: Flag> Mode for Run<I, S, A, R> {
    type Algebra = A;
    type Reverse = R;
    type Isa = I;
    type NanSafe = S;
}

/// Forward mode, with one tangent unless another algebra is given.
pub type Forward<I, S = Yes, A = Direction> = Run<I, S, A, No>;

/// Reverse mode. With an algebra, it is forward over reverse.
pub type Reverse<I, S = Yes, A = ()> = Run<I, S, A, Yes>;

/// The options of `M`, with the algebra `A` and a reverse sweep if `R`.
pub type With<M, A, R> = Run<<M as Mode>::Isa, <M as Mode>::NanSafe, A, R>;

/// What a `T` carries in mode `M`.
pub type Tangents<T, M> = <<M as Mode>::Algebra as Algebra>::Of<T>;

/// Whether the forward sweep records in mode `M`.
#[inline]
pub const fn records<M: Mode>() -> bool {
    <M::Reverse as Flag>::ON
}

/// Whether mode `M` may reorder the sums of the value.
#[inline]
pub const fn reorders<M: Mode>() -> bool {
    <M::Isa as Isa>::VECTOR
}

/// Whether tangents flow forward in mode `M`.
#[inline]
pub const fn carries_tangents<M: Mode>() -> bool {
    <M::Algebra as Algebra>::LEN != 0
}

/// Whether each number carries first derivatives in mode `M`, and nothing else.
#[inline]
pub const fn has_plain_tangents<M: Mode>() -> bool {
    let are_all = size_of::<Tangents<f64, M>>() == <M::Algebra as Algebra>::LEN * size_of::<f64>();
    <M::Algebra as Algebra>::ORDER == 1 && !<M::Algebra as Algebra>::Higher::ON && are_all && !is_structural::<M>()
}

/// Whether it carries just one.
#[inline]
pub const fn has_one_tangent<M: Mode>() -> bool {
    <M::Algebra as Algebra>::LEN == 1 && has_plain_tangents::<M>()
}

/// Whether mode `M` finds a sparsity pattern instead of derivatives.
#[inline]
pub const fn is_structural<M: Mode>() -> bool {
    <M::Algebra as Algebra>::IS_STRUCTURAL
}

/// Whether the iterations of a loop may share vectors in mode `M`. Otherwise each number's tangents fill them.
#[inline]
pub const fn has_free_lanes<M: Mode>() -> bool {
    <M::Algebra as Algebra>::LEN <= 1
}

/// The highest order of derivative that mode `M` computes.
#[inline]
pub const fn order<M: Mode>() -> usize {
    <M::Algebra as Algebra>::ORDER + records::<M>() as usize
}
