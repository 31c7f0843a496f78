//! How lanes call functions, methods and operators.
//!
//! # Safety argument
//! A rule has no size, so any value of it is as good as the one that was never made.

use core::marker::PhantomData;

use super::held::{AdjointOf, Held, Type};
use super::identity::Identity;
use super::lists::Parts;
use super::machine::Machine;
use super::pack::Mask;
use super::real::Arithmetic;
use super::stop::{Step, Stop};
use crate::call::{Found, Plain};
use crate::memory::blank;
use crate::scalar::mode::Mode;

/// More than the overhead of any term.
const MUCH_WORK: usize = 1 << 16;

/// The rule of a function that runs in lanes.
pub trait Lanewise: Copy {
    /// Whether it does.
    const EXISTS: bool = true;
    /// The position of the argument that it changes. Lanes then get the new value as its result.
    const UPDATES: Option<usize> = None;

    /// About how many statements it runs, if it has neither loops nor calls.
    const WORK: usize = MUCH_WORK;

    /// Whether it belongs to the function `F`.
    #[inline(always)]
    fn is_of<F>(self, _callee: Identity<F>) -> bool {
        false
    }

    /// The type for its result, where the caller has no wish.
    fn result<M: Mode>(unit: Arithmetic<M>) -> Type<impl Held<M>, M>;

    /// One of its sweeps, in the lanes of `mask`. Both are one function, so that they share their types.
    fn sweep<M: Mode, S: Sweep<M>>(self, machine: &mut Machine<M>, mask: Mask, sweep: S) -> Step<S::Output>;
}

/// What a sweep of a callee gets and gives. Each has only the methods for its direction.
#[allow(missing_docs)]
pub trait Sweep<M: Mode>: Copy {
    const IS_FORWARD: bool;
    type Arguments: Parts<M>;
    type Result: Held<M>;
    type Output;

    fn arguments(self) -> Self::Arguments {
        unreachable!()
    }

    fn returned(_result: Self::Result) -> Self::Output {
        unreachable!()
    }

    fn seed(self) -> AdjointOf<Self::Result, M> {
        unreachable!()
    }

    fn passed(_adjoints: <Self::Arguments as Parts<M>>::Adjoints) -> Self::Output {
        unreachable!()
    }
}

#[derive(Clone, Copy)]
struct Forward<A, R>(A, PhantomData<R>);

#[derive(Clone, Copy)]
struct Reverse<A, R, Seed>(Seed, PhantomData<(A, R)>);

impl<M: Mode, A: Parts<M>, R: Held<M>> Sweep<M> for Forward<A, R> {
    const IS_FORWARD: bool = true;
    type Arguments = A;
    type Result = R;
    type Output = R;

    #[inline(always)]
    fn arguments(self) -> A {
        self.0
    }

    #[inline(always)]
    fn returned(result: R) -> R {
        result
    }
}

impl<M: Mode, A: Parts<M>, R: Held<M, Adjoint = Seed>, Seed: Copy> Sweep<M> for Reverse<A, R, Seed> {
    const IS_FORWARD: bool = false;
    type Arguments = A;
    type Result = R;
    type Output = A::Adjoints;

    #[inline(always)]
    fn seed(self) -> Seed {
        self.0
    }

    #[inline(always)]
    fn passed(adjoints: A::Adjoints) -> A::Adjoints {
        adjoints
    }
}

impl Lanewise for Plain {
    const EXISTS: bool = false;

    #[inline(always)]
    fn result<M: Mode>(unit: Arithmetic<M>) -> Type<impl Held<M>, M> {
        unit.holding::<()>()
    }

    #[inline(always)]
    fn sweep<M: Mode, S: Sweep<M>>(self, _: &mut Machine<M>, _: Mask, _: S) -> Step<S::Output> {
        Err(Stop::Failed)
    }
}

impl<R: Lanewise> Found<R> {
    /// The callee runs in lanes.
    #[inline(always)]
    pub fn in_lanes(self) -> R {
        self.0
    }
}

/// The answers for all other callees and types.
#[allow(clippy::wrong_self_convention)]
pub trait NoLanes: Sized {
    /// It does not run in lanes.
    #[inline(always)]
    fn in_lanes(self) -> Plain {
        Plain
    }

    /// It is no vector.
    #[inline(always)]
    fn zeros(self) -> Found<Plain> {
        Found(Plain)
    }

    /// It has no form.
    #[inline(always)]
    fn is_small(self) -> bool {
        false
    }

    /// Nor a known length.
    #[inline(always)]
    fn has_length(self, _: usize) -> bool {
        false
    }
}

impl<T> NoLanes for T {}

/// The site of a call whose rule is `R`.
#[derive(Clone, Copy)]
pub struct Callee<R>(PhantomData<R>);

impl<R: Lanewise> Callee<R> {
    /// One that has yet to learn.
    pub const NEW: Self = Self(PhantomData);

    /// Shows it the rule.
    #[inline(always)]
    pub fn learn(self, _rule: R) {}

    #[inline(always)]
    pub(super) fn rule() -> R {
        const { assert!(size_of::<R>() == 0) };
        blank()
    }

    /// Whether the callee runs in lanes, and `updates` the argument at this position or none.
    #[inline(always)]
    pub fn exists(self, updates: Option<usize>) -> bool {
        R::EXISTS && R::UPDATES == updates
    }

    /// See [`Lanewise::is_of`].
    #[inline(always)]
    pub fn is_of<F>(self, callee: Identity<F>) -> bool {
        Self::rule().is_of(callee)
    }

    /// See [`Lanewise::result`].
    #[inline(always)]
    pub fn result<M: Mode>(self, unit: Arithmetic<M>) -> Type<impl Held<M>, M> {
        R::result(unit)
    }

    /// The forward sweep.
    #[inline(always)]
    pub fn call<M: Mode, A: Parts<M>, H: Held<M>>(
        self,
        machine: &mut Machine<M>,
        mask: Mask,
        _: Type<H, M>,
        arguments: A,
    ) -> Step<H> {
        Self::rule().sweep(machine, mask, Forward(arguments, PhantomData))
    }

    /// The reverse sweep.
    #[inline(always)]
    pub fn reverse<M: Mode, A: Parts<M>, H: Held<M>>(
        self,
        machine: &mut Machine<M>,
        mask: Mask,
        _: (Type<A, M>, Type<H, M>),
        seed: H::Adjoint,
    ) -> Step<A::Adjoints> {
        Self::rule().sweep(machine, mask, Reverse::<A, H, _>(seed, PhantomData))
    }
}

/// The sites of a sum, as nested pairs.
pub trait Sites: Copy {
    /// Whether all its callees run in lanes.
    const EXIST: bool = true;
    /// See [`Lanewise::WORK`].
    const WORK: usize = 0;
    /// How much of that it takes for lanes to pay.
    const DEFICIT: usize = 0;
}

/// The end of a list of sites, with the work that their callees have to do for lanes to pay.
#[derive(Clone, Copy)]
pub struct Deficit<const STATEMENTS: usize>;

impl<const STATEMENTS: usize> Sites for Deficit<STATEMENTS> {
    const DEFICIT: usize = STATEMENTS;
}

impl<T> Sites for Identity<T> {}

impl<T: ?Sized, F> Sites for super::Field<T, F> {}

impl<R: Lanewise> Sites for Callee<R> {
    const EXIST: bool = R::EXISTS;
    const WORK: usize = R::WORK;
}

impl<First: Sites, Rest: Sites> Sites for (First, Rest) {
    const EXIST: bool = First::EXIST && Rest::EXIST;
    const WORK: usize = First::WORK.saturating_add(Rest::WORK);
    const DEFICIT: usize = Rest::DEFICIT;
}

/// Whether a sum with these sites can get lanes, and may gain by them.
#[inline(always)]
pub fn may_pay<S: Sites>(_: S) -> bool {
    const { pays::<S>() }
}

/// Whether the `constant` is the size that the macro has guessed.
#[inline(always)]
pub fn is_size(constant: &dyn core::any::Any, guess: usize) -> bool {
    constant.downcast_ref() == Some(&guess)
}

pub(super) const fn pays<S: Sites>() -> bool {
    S::EXIST && S::WORK >= S::DEFICIT
}
