//! Matrix products.

use alloc::vec::Vec;

use super::guards::{Factors, Multiplies, by_constant, need_guard, tangents_need_guard, unguarded};
use super::{formula, times};
use crate::dense::Block;
use crate::dense::reads::Others;
use crate::flag::Flag;
use crate::scalar::mode::Mode;
use crate::scalar::{Algebra, Math, Number};
use crate::simd::Isa;
use crate::tangent::Floating;
#[cfg(feature = "products")]
use {
    super::guards::cannot_need_guard,
    crate::dense::{Origins, Reversal, operands::Recipients},
    crate::memory::Tape,
};

/// How many partial sums a long dot product has.
const SPLIT: usize = 8;

/// `a · b`, where `a` may be `TRANSPOSED`. The operands are `b` and `a` if they are `SWAPPED`.
#[derive(Clone, Copy, Default)]
pub struct Product<const TRANSPOSED: bool = false, const SWAPPED: bool = false>;

formula! {
    impl [const TRANSPOSED: bool, const SWAPPED: bool] 2 for Product<TRANSPOSED, SWAPPED>, reads Others;

    forward |_, [a, b], y, _| {
        let (a, b) = if SWAPPED { (b, a) } else { (a, b) };
        y.fill(Number::NEUTRAL);
        multiply(y, a.transposed_if(TRANSPOSED), b, Factors::Operands);
    }

    reverse |_, x, _, seed, [of_first, of_second]| {
        if x[0].varies {
            let (left, right, factors) = Self::factors_of_adjoint(0, x, seed);
            multiply(of_first, left, right, factors);
        }
        if x[1].varies {
            let (left, right, factors) = Self::factors_of_adjoint(1, x, seed);
            multiply(of_second, left, right, factors);
        }
    }

    also {
        /// Large products add straight to the adjoints, which saves clearing and adding copies.
        #[cfg(feature = "products")]
        #[cfg_attr(not(debug_assertions), inline(always))]
        fn send<T: Floating, M: Mode, O: Origins<T, M>>(self, tape: Tape<M>, from: Reversal<T, M, 2>, to: O) -> O::Adjoints {
            let (x, seed) = (from.x, &*from.seed);
            if const { O::VARIES && Recipients::<T, M>::ARE_NUMBERS }
                && x.iter().all(|x| x.rows.min(x.cols) >= blocked::SMALLEST)
                && is_contiguous(to, x)
                // What has been added cannot be computed again with the guard.
                && [&*x[0], &*x[1], seed].into_iter().all(cannot_need_guard)
            {
                return to.scatter(0, |operand, _, leaves| {
                    let (left, right, _) = Self::factors_of_adjoint(operand, x, seed);
                    leaves.lend(|adjoints| assert!(blocked::multiply(adjoints, left, right, true)));
                });
            }
            from.through_copies(self, tape, to)
        }
    }
}

type Factored<'a, T, M> = (Block<'a, T, M>, Block<'a, T, M>, Factors);

impl<const TRANSPOSED: bool, const SWAPPED: bool> Product<TRANSPOSED, SWAPPED> {
    /// The two matrices whose product is the adjoint of an `operand`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn factors_of_adjoint<'a, T: Floating, M: Mode>(
        operand: usize,
        [a, b]: [Block<'a, T, M>; 2],
        seed: &'a [Number<T, M>],
    ) -> Factored<'a, T, M> {
        let (a, b) = if SWAPPED { (b, a) } else { (a, b) };
        let seed = Block::new(seed, (a.transposed_if(TRANSPOSED).rows, b.cols));
        match (operand == usize::from(SWAPPED), TRANSPOSED) {
            (true, true) => (b, seed.transposed(), Factors::ChangeSecond),
            (true, false) => (seed, b.transposed(), Factors::ChangeFirst),
            (false, _) => (a.transposed_if(!TRANSPOSED), seed, Factors::ChangeSecond),
        }
    }
}

/// Whether the leaves of each active operand follow each other.
#[cfg(feature = "products")]
#[cfg_attr(not(debug_assertions), inline(always))]
fn is_contiguous<T: Floating, M: Mode>(origins: impl Origins<T, M>, x: [Block<T::WorkingReal, M>; 2]) -> bool {
    let is_contiguous = core::cell::Cell::new(true);
    origins.scatter(0, |operand, _, leaves| is_contiguous.update(|it| it && leaves.len() == x[operand].count()));
    is_contiguous.get()
}

/// `total += change * slopes`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn add_multiple<T: Floating, M: Mode>(
    total: &mut [Number<T, M>],
    change: Number<T, M>,
    slopes: &[Number<T, M>],
) {
    if change.is_ordinary() {
        return add_products(total, change, slopes, unguarded);
    }
    add_products(total, change, slopes, times);
}

/// `total += factor * terms`, with this kind of `product`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn add_products<T: Floating, M: Mode>(
    total: &mut [Number<T, M>],
    factor: Number<T, M>,
    terms: &[Number<T, M>],
    product: impl Multiplies<T, M>,
) {
    for (total, term) in total.iter_mut().zip(terms) {
        *total += product(factor, *term);
    }
}

/// The dot product of two operands.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn dot<T: Floating, M: Mode>(a: &[Number<T, M>], b: &[Number<T, M>]) -> Number<T, M> {
    dot_of(a, b, (true, true))
}

/// The same, where one of them may not vary.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn dot_of<T: Floating, M: Mode>(
    a: &[Number<T, M>],
    b: &[Number<T, M>],
    varies: (bool, bool),
) -> Number<T, M> {
    let total = sum_of_products(
        a,
        b,
        #[cfg_attr(not(debug_assertions), inline(always))]
        move |a, b| product(a, b, varies),
    );
    if tangents_need_guard(&[total]) {
        let mut total = Number::NEUTRAL;
        for at in 0..a.len() {
            total += a[at] * b[at];
        }
        return total;
    }
    total
}

/// A long sum is split, so that it can be vectorised.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn sum_of_products<T: Floating, M: Mode>(
    a: &[Number<T, M>],
    b: &[Number<T, M>],
    product: impl Multiplies<T, M>,
) -> Number<T, M> {
    let (((a, a_rest), (b, b_rest)), mut total) = ((a.as_chunks::<SPLIT>(), b.as_chunks::<SPLIT>()), Number::NEUTRAL);
    if !a.is_empty() {
        let mut lanes = [Number::NEUTRAL; SPLIT];
        for (a, b) in a.iter().zip(b) {
            for lane in 0..SPLIT {
                lanes[lane] += product(a[lane], b[lane]);
            }
        }
        total = lanes.into_iter().fold(total, |total, lane| total + lane);
    }
    for (a, b) in a_rest.iter().zip(b_rest) {
        total += product(*a, *b);
    }
    total
}

/// Makes `total`, which holds zeros, `a · b`. For two operands it may leave out the values.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn multiply<T: Floating, M: Mode>(
    total: &mut [Number<T, M>],
    a: Block<T, M>,
    b: Block<T, M>,
    factors: Factors,
) {
    let with_values = !matches!(factors, Factors::Operands);
    multiply_unguarded(total, a, b, with_values);
    if if with_values { need_guard(total) } else { tangents_need_guard(total) } {
        crate::simd::align_frame();
        // Only the copies need addresses, so small operands can stay in registers.
        let (left, right, mut product) = (copied(&a), copied(&b), copied(total));
        multiply_guarded(&mut product, Block { items: &left, ..a }, Block { items: &right, ..b }, factors);
        total.copy_from_slice(&product);
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn copied<T: Floating, M: Mode>(numbers: &[Number<T, M>]) -> Vec<Number<T, M>> {
    let mut copy = alloc::vec![Number::NEUTRAL; numbers.len()];
    for (copy, number) in copy.iter_mut().zip(numbers) {
        (copy.value, copy.tangent) = (number.value, number.tangent);
    }
    copy
}

#[cold]
#[inline(never)]
fn multiply_guarded<T: Floating, M: Mode>(
    total: &mut [Number<T, M>],
    a: Block<T, M>,
    b: Block<T, M>,
    factors: Factors,
) {
    for col in 0..b.cols {
        for row in 0..a.rows {
            let terms = (0..a.cols).map(|inner| factors.times(a.at(row, inner), b.at(inner, col)));
            total[row + col * a.rows] = terms.fold(Number::NEUTRAL, |sum, term| sum + term);
        }
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
#[cfg_attr(not(feature = "products"), allow(unused_variables))]
fn multiply_unguarded<T: Floating, M: Mode>(
    total: &mut [Number<T, M>],
    a: Block<T, M>,
    b: Block<T, M>,
    with_values: bool,
) {
    #[cfg(feature = "products")]
    if a.rows.min(a.cols).min(b.cols) >= blocked::SMALLEST && blocked::multiply(total, a, b, with_values) {
        return;
    }
    let varies = (a.varies, b.varies);
    for col in 0..b.cols {
        let total = &mut total[col * a.rows..][..a.rows];
        if a.steps.0 == 1 {
            for inner in 0..a.cols {
                let factor = b.at(inner, col);
                for (total, term) in total.iter_mut().zip(&a[inner * a.steps.1..][..a.rows]) {
                    add_product(total, *term, factor, varies);
                }
            }
        } else if b.steps.0 == 1 && a.cols >= SPLIT {
            let product = move |a, b| product(a, b, varies);
            for (row, total) in total.iter_mut().enumerate() {
                *total += sum_of_products(&a[row * a.steps.0..][..a.cols], &b[col * b.steps.1..][..a.cols], product);
            }
        } else {
            for (row, total) in total.iter_mut().enumerate() {
                for inner in 0..a.cols {
                    add_product(total, a.at(row, inner), b.at(inner, col), varies);
                }
            }
        }
    }
}

/// `a * b`, unguarded. The optimiser may not drop the products with a constant's zero tangents, so `varies` tells it.
#[cfg_attr(not(debug_assertions), inline(always))]
fn product<T: Floating, M: Mode>(a: Number<T, M>, b: Number<T, M>, varies: (bool, bool)) -> Number<T, M> {
    match varies {
        (_, false) => by_constant(a, b),
        (false, _) => by_constant(b, a),
        _ => unguarded(a, b),
    }
}

/// Adds that to `total`, fused where the CPU can. The function's own value never comes from here.
#[cfg_attr(not(debug_assertions), inline(always))]
fn add_product<T: Floating, M: Mode>(total: &mut Number<T, M>, a: Number<T, M>, b: Number<T, M>, varies: (bool, bool)) {
    if const { !M::Isa::FMA || <M::Algebra as Algebra>::Higher::ON || size_of::<T>() < size_of::<f32>() } {
        return *total += product(a, b, varies);
    }
    total.value = a.value.mul_add(b.value, total.value);
    if varies.0 || !varies.1 {
        total.tangent = M::Algebra::fused::<T, M>(total.tangent, a.tangent, b.value);
    }
    if varies.1 {
        total.tangent = M::Algebra::fused::<T, M>(total.tangent, b.tangent, a.value);
    }
}

/// Large products, by the crate `matrixmultiply`.
#[cfg(feature = "products")]
mod blocked {
    use core::any::TypeId;
    use core::mem::offset_of;

    use crate::dense::Block;
    use crate::flag::Flag;
    use crate::scalar::mode::Mode;
    use crate::scalar::{Algebra, Number};
    use crate::tangent::Floating;

    /// Below this length of any side, packing the operands costs more than it gains.
    pub(super) const SMALLEST: usize = 8;

    /// One product for the values and two for each tangent. Returns false where the numbers are not of that kind.
    pub(super) fn multiply<T: Floating, M: Mode>(
        total: &mut [Number<T, M>],
        a: Block<T, M>,
        b: Block<T, M>,
        with_values: bool,
    ) -> bool {
        let is = |id| TypeId::of::<T>() == id;
        let (width, is_double) = (<M::Algebra as Algebra>::LEN, is(TypeId::of::<f64>()));
        let is_packed = size_of::<Number<T, M>>() == (width + 1) * size_of::<T>();
        if <M::Algebra as Algebra>::Higher::ON || !is_packed || !(is_double || is(TypeId::of::<f32>())) {
            return false;
        }
        assert!(a.cols == b.rows);
        assert!(total.len() == a.rows * b.cols && a.len() == a.count() && b.len() == b.count());
        let (out, stride) = (total.as_mut_ptr(), |step: usize| (step * (width + 1)) as isize);
        macro_rules! product {
            ($function:ident, $out:expr, $left:expr, $right:expr) => {
                // SAFETY: a number of the first order is a value and its tangents, all of the type that was checked.
                // The offsets lead to one of them, and the steps of a block stay within its items.
                unsafe {
                    matrixmultiply::$function(
                        a.rows,
                        a.cols,
                        b.cols,
                        1.0,
                        a.as_ptr().byte_add($left).cast(),
                        stride(a.steps.0),
                        stride(a.steps.1),
                        b.as_ptr().byte_add($right).cast(),
                        stride(b.steps.0),
                        stride(b.steps.1),
                        1.0,
                        out.byte_add($out).cast(),
                        stride(1),
                        stride(a.rows),
                    )
                }
            };
        }
        let add = |out, left, right| {
            if is_double { product!(dgemm, out, left, right) } else { product!(sgemm, out, left, right) }
        };
        let value = offset_of!(Number<T, M>, value);
        if with_values {
            add(value, value, value);
        }
        for tangent in (0..width).map(|lane| offset_of!(Number<T, M>, tangent) + lane * size_of::<T>()) {
            a.varies.then(|| add(tangent, tangent, value));
            b.varies.then(|| add(tangent, value, tangent));
        }
        true
    }
}
