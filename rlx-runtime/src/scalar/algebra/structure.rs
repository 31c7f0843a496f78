//! Which inputs a number depends on, whatever the slopes are.
//!
//! A run in this algebra does one of two things, by how its inputs are seeded. It records the unions of dependences in
//! a [`Graph`], from which a pattern can be read. Or it only adds up a *signature*: the sum, over all paths from an
//! input to the number, of a hash of that input. Equal signatures mean equal sets, so that cheap run tells whether a
//! known pattern still holds.
//!
//! # Safety argument
//! Only [`Graph::input`] makes a pointer to a graph, and its caller keeps the graph in place for as long as anything
//! made of that dependence is added to another. Structural runs keep to one thread.

use alloc::vec::Vec;
use core::cell::RefCell;
use core::ptr::NonNull;

use super::{Algebra, Perturbation};
use crate::flag::{Flag, No, Yes};
use crate::scalar::guard::IGNORED;
use crate::scalar::mode::{Mode, Run, With};
use crate::scalar::{Guard, Math, Number, Primitive, Rule, cast, unrolled};

/// The algebra of sparsity patterns.
#[derive(Clone, Copy)]
pub struct Structure;

/// The mode that finds the pattern of a Jacobian or, if `Reverse`, of a Hessian.
///
/// Its guards are on, so that a shortcut on raw coefficients meets their NaN, and runs again on whole numbers.
pub type Structural<I, Reverse> = Run<I, Yes, Structure, Reverse>;

/// A set of inputs: a node of a graph, or else a signature. Zero is the empty set in both.
#[derive(Clone, Copy)]
pub struct Dependence {
    word: u64,
    graph: Option<NonNull<Graph>>,
}

/// The unions of one run. Its nodes are the empty set, the set of all inputs, each input, and then each union.
pub(crate) struct Graph {
    inputs: usize,
    unions: RefCell<Vec<[u32; 2]>>,
}

/// Signatures are added modulo the prime 2⁶⁴ − 59. A loop multiplies its paths, and modulo 2⁶⁴ or 2⁶⁴ − 1, the hash of an
/// input would vanish after 64 squarings.
const CARRY: u64 = 59;

/// A bijection that spreads every bit over all others, and that maps only zero to zero.
#[inline(always)]
pub(crate) fn scramble(word: u64) -> u64 {
    let word = (word ^ (word >> 32)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let word = (word ^ (word >> 29)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    word ^ (word >> 32)
}

impl Graph {
    pub(crate) const EMPTY: u32 = 0;
    pub(crate) const EVERYTHING: u32 = 1;
    pub(crate) const FIRST_INPUT: usize = 2;

    pub(crate) fn new(inputs: usize) -> Self {
        Self::node(Self::FIRST_INPUT + inputs);
        Self { inputs, unions: RefCell::default() }
    }

    /// The set with one input.
    ///
    /// # Safety
    /// See the module's argument.
    #[inline]
    pub(crate) unsafe fn input(&self, position: usize) -> Dependence {
        Dependence { word: (Self::FIRST_INPUT + position) as u64, graph: Some(NonNull::from(self)) }
    }

    /// The operands of each union so far.
    pub(crate) fn take_unions(&self) -> Vec<[u32; 2]> {
        self.unions.take()
    }

    #[inline]
    fn node(position: usize) -> u32 {
        position.try_into().expect("#[differentiate] finds a pattern in at most 2^32 inputs and operations")
    }

    #[inline]
    fn unite(&self, a: u32, b: u32) -> u32 {
        let (earlier, later, first) = (a.min(b), a.max(b), Self::FIRST_INPUT + self.inputs);
        match earlier {
            Self::EMPTY => return later,
            Self::EVERYTHING => return earlier,
            _ if earlier == later => return later,
            _ => {}
        }
        let mut unions = self.unions.borrow_mut();
        if (later as usize).checked_sub(first).is_some_and(|at| unions[at].contains(&earlier)) {
            return later;
        }
        unions.push([earlier, later]);
        Self::node(first + unions.len() - 1)
    }
}

impl Dependence {
    const NONE: Self = Self { word: 0, graph: None };

    /// What comes of arithmetic on raw coefficients, which cannot tell where they came from.
    const UNKNOWN: Self = Self { word: 0x6a09_e667_f3bc_c909, graph: None };

    /// The signature of one input.
    #[inline(always)]
    pub(crate) fn signed(position: usize) -> Self {
        Self { word: scramble(position as u64 + 1), graph: None }
    }

    /// For a run that has no graph.
    #[inline(always)]
    pub(crate) fn signature(self) -> u64 {
        self.word
    }

    /// For a run that has one.
    #[inline(always)]
    pub(crate) fn node(self) -> u32 {
        match self.graph {
            Some(_) => self.word as u32,
            None if self.word == 0 => Graph::EMPTY,
            None => Graph::EVERYTHING,
        }
    }

    #[inline(always)]
    fn union(self, other: Self) -> Self {
        if self.graph.is_some() | other.graph.is_some() {
            return self.recorded_union(other);
        }
        let (sum, carry) = self.word.overflowing_add(other.word);
        Self { word: sum.wrapping_add(if carry { CARRY } else { 0 }), graph: None }
    }

    /// A matrix records a graph once, and adds up signatures at every refill.
    #[cold]
    #[inline(never)]
    fn recorded_union(self, other: Self) -> Self {
        let graph = self.graph.or(other.graph);
        // SAFETY: see the module's argument.
        let node = graph.map_or(Graph::EMPTY, |graph| unsafe { graph.as_ref() }.unite(self.node(), other.node()));
        Self { word: node.into(), graph }
    }
}

/// Whether `slope` is that of an operand which its rule ignores for good, as `floor` does.
#[inline(always)]
fn is_ignored<T: Primitive>(guard: Guard, slope: T) -> bool {
    matches!(guard, Guard::Selects) && cast::<T, f64>(slope).to_bits() == IGNORED.to_bits()
}

impl Algebra for Structure {
    const LEN: usize = 1;
    const ORDER: usize = 1;
    const IS_STRUCTURAL: bool = true;
    type Carries = Yes;
    type Higher = No;
    type Of<T: Primitive> = Dependence;

    #[inline(always)]
    fn push_forward<R: Rule<N>, T: Primitive, M: Mode<Algebra = Self>, const N: usize>(
        rule: R,
        operands: [Number<T, M>; N],
        _: T,
        tracked: [bool; N],
    ) -> Dependence {
        let (mut total, anywhere) = (Dependence::NONE, Number::<T, With<M, (), No>>::NEUTRAL);
        unrolled!(N, |i| {
            let is_flat = !R::Curved::ON && is_ignored(R::GUARD, rule.slope(i, [anywhere; N], anywhere).value);
            if tracked[i] && !is_flat {
                total = total.union(operands[i].tangent);
            }
        });
        total
    }

    #[inline(always)]
    fn product<T: Primitive, M: Mode<Algebra = Self>>(
        change: Number<T, M>,
        slope: Number<T, M>,
        guard: Guard,
    ) -> Dependence {
        match guard {
            Guard::Constant => change.tangent,
            _ if is_ignored(guard, slope.value) => Dependence::NONE,
            _ => change.tangent.union(slope.tangent),
        }
    }

    #[inline(always)]
    fn integral<T: Primitive, M: Mode<Algebra = Self>>(x: Number<T, M>, _: Number<T, M>) -> Dependence {
        x.tangent
    }

    #[inline(always)]
    fn cast<From: Primitive, To: Primitive>(from: Dependence) -> Dependence {
        from
    }
}

/// As a coefficient, a set that is not empty is NaN. Arithmetic keeps a NaN, and storing one gives the set of all
/// inputs. So code that knows nothing of this algebra can make a pattern too large, but not too small.
impl<T: Primitive> Perturbation<T> for Dependence {
    const ZERO: Self = Self::NONE;

    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        self.union(other)
    }

    #[inline(always)]
    fn negated(self) -> Self {
        self
    }

    #[inline(always)]
    fn get(&self, _: usize) -> T {
        if self.word == 0 { T::NEUTRAL } else { T::nan() }
    }

    #[inline(always)]
    fn set(&mut self, _: usize, derivative: T) {
        *self = if derivative == T::zero() { Self::NONE } else { Self::UNKNOWN };
    }

    fn each_number(&mut self, _: &mut impl FnMut(f64) -> f64) {}
}
