//! One vector loop for each operation, type and instruction set.
//!
//! # Safety argument
//! The schedule gives a loop rows of the types that it was chosen for, aligned and with enough groups, and a result
//! that overlaps no operand. [`table`] picks an instruction set that the processor has.

use num_traits::{AsPrimitive, PrimInt, WrappingAdd, WrappingMul, WrappingSub};

use crate::kernel::ir::{Binary, Comparison, Function, Op, Ty, with_functions};
use crate::scalar::Math;
use crate::scalar::{Guard, Rule, rules};
use crate::simd::{Exact, Isa, Level, Portable, SmallAngle, Wide, Widest, level};
use crate::tangent::Floating;

/// The lanes that a loop does at once. A value that is the same for all items has only one group.
pub(super) const GROUP: usize = 32;

/// Where a value starts in a machine's registers, and how far apart its groups are, in bytes.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Row {
    pub(super) start: usize,
    pub(super) stride: usize,
}

/// The result, then the operands.
pub(super) type Rows = [Row; 4];

/// Takes the registers, the rows and the number of groups.
pub(super) type Loop = unsafe fn(*mut u8, &Rows, usize);

/// What a loop computes.
#[derive(Clone, Copy)]
pub(super) enum Work {
    Single(Op),
    /// `[a, b, c]`: `c` plus or minus the product, or the guarded product, of the others. Each is rounded.
    Product {
        is_guarded: bool,
        subtracts: bool,
    },
}

/// Takes numbers, and a mask for each or one group of masks for all.
pub(super) type Total<T> = unsafe fn(&[T], &[u8]) -> f64;

/// The code for one instruction set.
#[derive(Clone, Copy)]
pub(super) struct Table {
    /// Gives the loop for some work, by the types of its last operand and its result.
    pub(super) choose: fn(Work, Ty, Ty) -> Loop,
    pub(super) totals: (Total<f32>, Total<f64>),
}

#[inline]
pub(super) fn table<const VECTOR: bool>() -> Table {
    fn of<I: Isa, const VECTOR: bool>() -> Table {
        Table { choose: choose::<I, VECTOR>, totals: (total::<I, f32>, total::<I, f64>) }
    }
    // Without optimisation, wider instructions would only make the build take longer.
    if cfg!(debug_assertions) {
        return of::<Portable, VECTOR>();
    }
    match level() {
        Level::Widest => of::<Widest, VECTOR>(),
        Level::Wide => of::<Wide, VECTOR>(),
        Level::Portable => of::<Portable, VECTOR>(),
    }
}

/// The sum of the numbers whose mask is set, in the same order for every instruction set.
///
/// # Safety
/// The processor must have `I`.
unsafe fn total<I: Isa, T: Copy + Into<f64>>(values: &[T], masks: &[u8]) -> f64 {
    #[inline(always)]
    fn add<T: Copy + Into<f64>>(sums: &mut [f64; GROUP], values: &[T; GROUP], masks: &[u8; GROUP]) {
        for at in 0..GROUP {
            sums[at] += core::hint::select_unpredictable(masks[at] != 0, values[at].into(), 0.0);
        }
    }
    let ((whole, rest), (masks, _)) = (values.as_chunks::<GROUP>(), masks.as_chunks::<GROUP>());
    let masks = |group: usize| &masks[group.min(masks.len() - 1)];
    let tail = rest.iter().zip(masks(whole.len())).filter(|(_, mask)| **mask != 0).map(|(&value, _)| value.into());
    // SAFETY: the caller's contract.
    let groups = unsafe {
        I::run(
            #[inline(always)]
            || {
                let mut sums = [0.0; GROUP];
                for (group, values) in whole.iter().enumerate() {
                    add(&mut sums, values, masks(group));
                }
                core::hint::black_box(sums)
            },
        )
    };
    let eighths: [f64; 8] =
        core::array::from_fn(|at| (groups[at] + groups[at + 8]) + (groups[at + 16] + groups[at + 24]));
    eighths.into_iter().chain(tail).sum()
}

#[inline(always)]
fn group<A: Copy, B: Copy, C: Copy, R>(
    out: &mut [R; GROUP],
    (a, b, c): (&[A; GROUP], &[B; GROUP], &[C; GROUP]),
    lane: impl Fn(A, B, C) -> R,
) {
    for at in 0..GROUP {
        out[at] = lane(a[at], b[at], c[at]);
    }
}

/// # Safety
/// See the module's argument.
#[inline(always)]
unsafe fn run<I: Isa, A: Copy, B: Copy, C: Copy, R>(
    registers: *mut u8,
    &rows: &Rows,
    groups: usize,
    lane: impl Fn(A, B, C) -> R + Copy,
) {
    // SAFETY: the caller's contract.
    unsafe {
        I::run(
            #[inline(always)]
            move || {
                for at in 0..groups {
                    let start = |row: usize| registers.add(rows[row].start + at * rows[row].stride);
                    group(&mut *start(0).cast(), (&*start(1).cast(), &*start(2).cast(), &*start(3).cast()), lane);
                }
            },
        );
    }
}

/// The loop that applies a closure of up to three operands, at the level `I`.
macro_rules! lanes {
    ($isa:ty, |$a:ident: $first:ty| $body:expr) => {
        lanes!($isa, |$a: $first, _b: ()| $body)
    };
    ($isa:ty, |$a:ident: $first:ty, $b:ident: $second:ty| $body:expr) => {
        lanes!($isa, |$a: $first, $b: $second, _c: ()| $body)
    };
    ($isa:ty, |$a:ident: $first:ty, $b:ident: $second:ty, $c:ident: $third:ty| $body:expr) => {
        |registers, rows, groups| {
            // SAFETY: see the module's argument.
            unsafe {
                run::<$isa, _, _, _, _>(
                    registers,
                    rows,
                    groups,
                    #[inline(always)]
                    |$a: $first, $b: $second, $c: $third| $body,
                )
            }
        }
    };
}

/// Evaluates `$body` with `$name` as the Rust type of `$ty`. Masks are bytes.
macro_rules! typed {
    ($ty:expr, $name:ident => $real:expr, $integer:expr) => {
        match $ty {
            Ty::F32 => {
                type $name = f32;
                $real
            }
            Ty::F64 => {
                type $name = f64;
                $real
            }
            Ty::Bool => {
                type $name = u8;
                $integer
            }
            Ty::I32 => {
                type $name = i32;
                $integer
            }
            Ty::U32 => {
                type $name = u32;
                $integer
            }
            Ty::I64 | Ty::Isize => {
                type $name = i64;
                $integer
            }
            Ty::U64 | Ty::Usize => {
                type $name = u64;
                $integer
            }
        }
    };
}

fn choose<I: Isa, const VECTOR: bool>(work: Work, from: Ty, to: Ty) -> Loop {
    match work {
        Work::Single(Op::Cast) => typed!(from, T => cast::<I, T>(to), cast::<I, T>(to)),
        Work::Single(Op::Not) if to == Ty::Bool => lanes!(I, |a: u8| a ^ 1),
        Work::Single(Op::Select) => match to {
            Ty::Bool => select::<I, u8>(),
            Ty::F32 | Ty::I32 | Ty::U32 => select::<I, u32>(),
            _ => select::<I, u64>(),
        },
        Work::Single(Op::Powi) if to == Ty::F32 => lanes!(Portable, |x: f32, n: i32| x.powi(n)),
        Work::Single(Op::Powi) => lanes!(Portable, |x: f64, n: i32| x.powi(n)),
        Work::Single(Op::Function(Function::sin)) if VECTOR => {
            typed!(from, T => wave::<I, T, false>(), integer::<I, T>(work))
        }
        Work::Single(Op::Function(Function::cos)) if VECTOR => {
            typed!(from, T => wave::<I, T, true>(), integer::<I, T>(work))
        }
        Work::Single(Op::Function(name)) if VECTOR => {
            typed!(from, T => function::<I, I, T>(name), integer::<I, T>(work))
        }
        Work::Single(Op::Function(name)) => typed!(from, T => function::<I, Exact, T>(name), integer::<I, T>(work)),
        _ => typed!(from, T => real::<I, T>(work), integer::<I, T>(work)),
    }
}

/// The vector sine or cosine, which is much faster if all angles of the row are small.
fn wave<I: Isa, T: Floating + SmallAngle, const COS: bool>() -> Loop {
    |registers, rows, groups| {
        let small: Loop = lanes!(I, |x: T| x.small_wave::<I, COS>());
        let any: Loop = lanes!(I, |x: T| if COS { x.vector_cos::<I>() } else { x.vector_sin::<I>() });
        // SAFETY: see the module's argument. The operand has as many groups as the result.
        unsafe {
            let angles = core::slice::from_raw_parts(registers.add(rows[1].start).cast::<T>(), groups * GROUP);
            let are_small = I::run(
                #[inline(always)]
                || angles.iter().fold(true, |all, angle| all & angle.is_small_angle()),
            );
            if are_small { small(registers, rows, groups) } else { any(registers, rows, groups) }
        }
    }
}

fn select<I: Isa, T: Copy>() -> Loop {
    lanes!(I, |mask: u8, yes: T, no: T| core::hint::select_unpredictable(mask != 0, yes, no))
}

fn cast<I: Isa, T>(to: Ty) -> Loop
where
    T: AsPrimitive<f32> + AsPrimitive<f64> + AsPrimitive<u8> + AsPrimitive<i32> + AsPrimitive<u32>,
    T: AsPrimitive<i64> + AsPrimitive<u64>,
{
    typed!(to, R => lanes!(I, |a: T| AsPrimitive::<R>::as_(a)), lanes!(I, |a: T| AsPrimitive::<R>::as_(a)))
}

fn compare<I: Isa, T: Copy + PartialOrd>(comparison: Comparison) -> Loop {
    match comparison {
        Comparison::Less => lanes!(I, |a: T, b: T| u8::from(a < b)),
        Comparison::LessOrEqual => lanes!(I, |a: T, b: T| u8::from(a <= b)),
        Comparison::Equal => lanes!(I, |a: T, b: T| u8::from(a == b)),
    }
}

fn real<I: Isa, T: Floating>(work: Work) -> Loop {
    macro_rules! product {
        ($guard:ident, $subtracts:expr) => {
            match $subtracts {
                Some(false) => lanes!(I, |a: T, b: T, c: T| c + Guard::$guard.scale_lane(a, b)),
                Some(true) => lanes!(I, |a: T, b: T, c: T| c - Guard::$guard.scale_lane(a, b)),
                None => lanes!(I, |a: T, b: T| Guard::$guard.scale_lane(a, b)),
            }
        };
    }
    let (is_guarded, subtracts) = match work {
        Work::Single(Op::Neg) => return lanes!(I, |a: T| -a),
        Work::Single(Op::IsNan) => return lanes!(I, |a: T| u8::from(a.is_nan())),
        Work::Single(Op::Compare(comparison)) => return compare::<I, T>(comparison),
        Work::Single(Op::Binary(Binary::Add)) => return lanes!(I, |a: T, b: T| a + b),
        Work::Single(Op::Binary(Binary::Sub)) => return lanes!(I, |a: T, b: T| a - b),
        Work::Single(Op::Binary(Binary::Div)) => return lanes!(I, |a: T, b: T| a / b),
        Work::Single(Op::Binary(Binary::Mul)) => (false, None),
        Work::Single(Op::Scale) => (true, None),
        Work::Product { is_guarded, subtracts } => (is_guarded, Some(subtracts)),
        Work::Single(op) => unreachable!("{op:?} is not an operation on real numbers"),
    };
    if is_guarded { product!(Singular, subtracts) } else { product!(Smooth, subtracts) }
}

/// `Allowed` says whether the table's vector math is allowed.
fn function<I: Isa, Allowed: Isa, T: Floating>(function: Function) -> Loop {
    macro_rules! arms {
        (vector: $($vector:ident($($a:ident),*))*; library: $($library:ident($($b:ident),*))*;) => {
            match function {
                $(Function::$vector => lanes!(I, |$($a: T),*| rules::$vector.value::<T, Allowed>([$($a),*])),)*
                $(Function::$library => lanes!(Portable, |$($b: T),*| rules::$library.value::<T, Exact>([$($b),*])),)*
            }
        };
    }
    with_functions!(arms)
}

fn integer<I: Isa, T: PrimInt + WrappingAdd + WrappingSub + WrappingMul + AsPrimitive<usize>>(work: Work) -> Loop {
    let Work::Single(op) = work else { unreachable!("only real products are fused") };
    match op {
        Op::Not => lanes!(I, |a: T| !a),
        Op::Compare(comparison) => compare::<I, T>(comparison),
        Op::Binary(Binary::Add) => lanes!(I, |a: T, b: T| a.wrapping_add(&b)),
        Op::Binary(Binary::Sub) => lanes!(I, |a: T, b: T| a.wrapping_sub(&b)),
        Op::Binary(Binary::Mul) => lanes!(I, |a: T, b: T| a.wrapping_mul(&b)),
        Op::Binary(Binary::And) => lanes!(I, |a: T, b: T| a & b),
        Op::Binary(Binary::Or) => lanes!(I, |a: T, b: T| a | b),
        Op::Binary(Binary::Xor) => lanes!(I, |a: T, b: T| a ^ b),
        Op::Binary(Binary::Shl) => lanes!(I, |a: T, b: T| a << (b.as_() % (8 * size_of::<T>()))),
        Op::Binary(Binary::Shr) => lanes!(I, |a: T, b: T| a >> (b.as_() % (8 * size_of::<T>()))),
        Op::Binary(Binary::Div) => lanes!(Portable, |a: T, b: T| a.checked_div(&b).unwrap_or(a)),
        Op::Binary(Binary::Rem) => lanes!(Portable, |a: T, b: T| a.checked_div(&b).map_or(a, |_| a % b)),
        Op::Overflows(Binary::Add) => lanes!(I, |a: T, b: T| u8::from((a.wrapping_add(&b) < a) != (b < T::zero()))),
        Op::Overflows(Binary::Sub) => lanes!(I, |a: T, b: T| u8::from((a < b) != (a.wrapping_sub(&b) < T::zero()))),
        Op::Overflows(Binary::Mul) => lanes!(Portable, |a: T, b: T| u8::from(a.checked_mul(&b).is_none())),
        op => unreachable!("{op:?} is not an operation on integers"),
    }
}
