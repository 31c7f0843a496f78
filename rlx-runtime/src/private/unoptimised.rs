//! The private interface as a debug build sees it.
//!
//! The rules must be inlined to get a sweep's instruction set. Without optimisation that would copy every rule into
//! every statement, so here the steps that evaluate rules are ordinary calls.

use crate::__private as inlined;
pub use crate::__private::*;

macro_rules! calls {
    ($($name:ident($($arg:ident: $ty:ty),*) -> $result:ty;)*) => {$(
        #[doc = concat!("See [`inlined::", stringify!($name), "`].")]
        #[inline]
        pub fn $name<R: Rule<N>, T: Floating, M: Mode, const N: usize>($($arg: $ty),*) -> $result {
            inlined::$name($($arg),*)
        }
    )*};
}

calls! {
    evaluate(tape: Tape<M>, rule: R, operands: [T; N]) -> T;
    apply(rule: R, operands: [Factor<T, M>; N]) -> Factor<T, M>;
    tangent(tape: Tape<M>, rule: R, operands: [T; N], value: T, tracked: [bool; N], shadows: [Leaf<T, M>; N])
        -> Leaf<T, M>;
    slope(rule: R, operand: usize, operands: [Factor<T, M>; N], value: Factor<T, M>) -> Factor<T, M>;
    factors(rule: R, operands: [Factor<T, M>; N], value: Factor<T, M>) -> [Factor<T, M>; 2];
    pull(rule: R, adjoint: Leaf<T, M>, slope: Factor<T, M>) -> Leaf<T, M>;
    pull_both(rule: R, adjoint: Leaf<T, M>, slopes: [Factor<T, M>; 2]) -> [Leaf<T, M>; 2];
    pull_in_lanes(rule: R, adjoint: Leaf<T, M>, slope: Factor<T, M>) -> Leaf<T, M>;
    pull_shared(rule: R, adjoint: Leaf<T, M>, slope: Factor<T, M>, is_adjoint_shared: bool) -> Leaf<T, M>;
}

/// See [`inlined::operator`].
#[inline]
pub fn operator<const OP: u64>() -> Found<Called<OP>> {
    Found(Called)
}

/// [`Operation`], whose temporaries would otherwise be a part of each level of a recursion.
#[derive(Clone, Copy)]
pub struct Called<const OP: u64>;

impl<const OP: u64> Called<OP> {
    /// See [`Operation::sweep`].
    #[inline]
    pub fn sweep<
        L: Operator<OP, Rule, R, Out>,
        Rule,
        R: Differentiable,
        Out: Differentiable,
        M: Mode,
        F0: Role,
        F1: Role,
    >(
        self,
        site: Site<()>,
        tape: Tape<M>,
        operands: (L, R),
        inputs: Operands<L, R, M, F0, F1>,
    ) -> Swept<Out, M, L::Back<M, F0, F1>> {
        Operation.sweep(site, tape, operands, inputs)
    }
}

/// See [`inlined::reverse`].
#[inline]
pub fn reverse<Any: Flag, B: Back<M>, M: Mode, Out: List>(back: Ran<Any, B>, tape: Tape<M>, seed: impl Shadow) -> Out {
    inlined::reverse(back, tape, seed)
}
