//! Joins the lanes to the scalar sweeps: finds the shadows of what a loop captures, and adds the partial derivatives to them.
//!
//! # Safety argument
//! A run lists leaves of a shadow that a call has borrowed, which have exposed their provenance.

use core::any::Any;
use core::marker::PhantomData;
use core::ptr::with_exposed_provenance_mut;

use super::input::{Element, Input};
use super::runs::{self, CONSTANT, Run, Runs, UNKNOWN};
use super::sum::is_worth_trying;
use crate::call::{self, Back, Found, Indivisible, List, NoBack, Role, Site, Swept};
use crate::memory::Tape;
use crate::scalar::mode::{Mode, Tangents, carries_tangents};
use crate::scalar::{Guard, Number, Perturbation};
use crate::shadow::{Leaf, Ptr, Shadow, cast_leaf, recast};
use crate::tangent::{Differentiable, Floating, ShadowOf, Value};

/// Finds the role of a `V` from its link, if that is `Differentiable`.
pub struct Walker<V: ?Sized, M>(Option<Walk<V, M>>);

type Walk<V, M> = fn(Tape<M>, &V, &dyn Any) -> usize;

impl<V: ?Sized, M> Walker<V, M> {
    /// For a variable that is taken for a number or a row of them.
    #[inline(always)]
    pub fn none(_: Tape<M>) -> Self {
        Self(None)
    }
}

impl<V: Differentiable, M: Mode> Value<'_, V, M> {
    /// It has numbers to walk over.
    #[inline(always)]
    pub fn walker(self) -> Walker<V, M> {
        Walker(if const { super::sum::uses_lanes::<M>() } { Some(walk) } else { None })
    }
}

/// The answer for all other types.
pub trait NoWalker<V, M>: Sized {
    /// It has none.
    #[inline(always)]
    fn walker(self) -> Walker<V, M> {
        Walker(None)
    }
}

impl<V, M> NoWalker<V, M> for Value<'_, V, M> {}

fn walk<V: Differentiable, M: Mode>(tape: Tape<M>, variable: &V, link: &dyn Any) -> usize {
    link.downcast_ref::<Ptr<ShadowOf<V, M>>>().map_or(UNKNOWN, |link| runs::walk(tape, variable, *link))
}

impl Run {
    /// # Safety
    /// It must have been made in mode `M`, and nothing else may use its leaves meanwhile.
    #[inline(always)]
    pub(super) unsafe fn leaves<'a, M: Mode>(&self) -> &'a mut [Leaf<f64, M>] {
        // SAFETY: see the module's argument.
        unsafe { core::slice::from_raw_parts_mut(with_exposed_provenance_mut(self.leaves), self.len) }
    }
}

/// A number with this `tangent`, if the mode has one.
#[inline(always)]
fn number<M: Mode>(value: f64, tangent: impl FnOnce() -> f64) -> Number<f64, M> {
    let mut own = Tangents::<f64, M>::ZERO;
    if const { carries_tangents::<M>() } {
        own.set(0, tangent());
    }
    Number { value, tangent: own }
}

/// A sum, the tangent of its terms, and its partial derivatives for `N` captured variables, if the lanes got through.
#[derive(Clone, Copy)]
pub struct Outcome<const N: usize>(pub(super) Option<([f64; 2], [Partials; N])>);

/// Those for one variable.
#[derive(Clone, Copy)]
pub struct Partials {
    pub(super) runs: Runs,
    pub(super) first: *mut f64,
    /// How far their tangents are.
    pub(super) plane: usize,
}

impl Partials {
    const NONE: Partials = Partials { runs: Runs::NONE, first: core::ptr::null_mut(), plane: 0 };
}

impl<const N: usize> Outcome<N> {
    /// Whether they did.
    #[inline(always)]
    pub fn is_done(&self) -> bool {
        self.0.is_some()
    }

    /// The sum, and the tangent of its terms.
    #[inline(always)]
    pub fn total(&self) -> [f64; 2] {
        self.0.map_or([0.0; 2], |(total, _)| total)
    }

    /// The partial derivatives for the variable at `position`.
    #[inline(always)]
    pub fn partials(&self, position: usize) -> Partials {
        self.0.map_or(Partials::NONE, |(_, all)| all[position])
    }
}

macro_rules! rules {
    ($($name:ident)*) => {$(
        #[doc(hidden)]
        #[allow(non_camel_case_types)]
        #[derive(Clone, Copy)]
        pub enum $name {
            Rule,
        }

        impl $name {
            /// The rule.
            #[inline(always)]
            pub fn __rlx_rule() -> Found<Self> {
                Found(Self::Rule)
            }
        }
    )*};
}

rules!(role resumed attached);

/// An input that is held constant, or that a rule only has to hear of.
pub trait Ignored {}

type Two<A, B> = (A, (B, ()));

impl<F, S> Ignored for call::Input<F, S> {}

/// What lanes have to know of a variable, in a sum of so many items. It is zero for a constant.
#[inline(always)]
pub fn role<V: ?Sized, M>(_variable: &V, _items: usize, _: Walker<V, M>) -> usize {
    CONSTANT
}

impl role {
    /// The forward sweep.
    #[inline(always)]
    pub fn sweep<V: ?Sized, S: Shadow, M: Mode>(
        self,
        _: Site<()>,
        tape: Tape<M>,
        (variable, items, Walker(walk)): (&V, usize, Walker<V, M>),
        (link, _): (call::Input<impl Role, S>, Two<impl Ignored, impl Ignored>),
    ) -> Swept<usize, M, NoBack> {
        let role = match (Input::of(variable), walk) {
            _ if !is_worth_trying::<M>(items) => UNKNOWN,
            (Input { first, element: Element::Real, len }, _) => match link.shadow.leaves() {
                Some(leaves) if leaves.len() == len.unwrap_or(1) => Runs::role(
                    tape,
                    &mut [Run { values: first.addr(), leaves: leaves.address(), len: leaves.len(), position: 0 }],
                ),
                _ => UNKNOWN,
            },
            (_, Some(walk)) => walk(tape, variable, &link.shadow),
            _ => UNKNOWN,
        };
        (role, (Shadow::ZERO, NoBack))
    }
}

/// `sum`, which the lanes have made from the total before the loop.
#[inline(always)]
pub fn resumed<T: Floating>(_before: T, [sum, _]: [f64; 2]) -> T {
    T::nearest_to_f64(sum)
}

impl resumed {
    /// The forward sweep.
    #[inline(always)]
    pub fn sweep<T: Floating, M: Mode>(
        self,
        _: Site<()>,
        _: Tape<M>,
        (before, sum): (T, [f64; 2]),
        (total, _): (call::Input<impl Role, ShadowOf<T, M>>, (impl Ignored, ())),
    ) -> Swept<T, M, Attached<T>> {
        let mut shadow = total.shadow;
        if const { super::sum::uses_lanes::<M>() && carries_tangents::<M>() } {
            let terms = cast_leaf::<f64, T, M>(Leaf::of_tangent(number::<M>(0.0, || sum[1]).tangent));
            shadow.tangent = shadow.tangent.plus(terms.tangent);
        }
        (resumed(before, sum), (shadow, Attached(Partials::NONE, PhantomData)))
    }
}

/// `total`, which depends on a variable as these partial derivatives say.
#[inline(always)]
pub fn attached<T: Floating, V: ?Sized>(total: T, _variable: &V, _: Partials) -> T {
    total
}

impl attached {
    /// The forward sweep.
    #[inline(always)]
    pub fn sweep<T: Floating, V: ?Sized, M: Mode>(
        self,
        _: Site<()>,
        _: Tape<M>,
        (sum, _, partials): (T, &V, Partials),
        (total, _): (call::Input<impl Role, ShadowOf<T, M>>, Two<impl Ignored, impl Ignored>),
    ) -> Swept<T, M, Attached<T>> {
        (sum, (total.shadow, Attached(partials, PhantomData)))
    }
}

/// The reverse half of both. The adjoint of the total goes on, and each leaf gets its multiple.
#[derive(Clone, Copy)]
pub struct Attached<T>(Partials, PhantomData<T>);

impl<T: Copy> Indivisible for Attached<T> {}

impl<T: Floating, M: Mode> Back<M> for Attached<T> {
    #[inline(always)]
    fn reverse<Seed: Shadow, Out: List>(self, tape: Tape<M>, seed: Seed) -> Out {
        let seed = recast::<_, Leaf<T, M>>(seed);
        if const { super::sum::uses_lanes::<M>() } {
            send(tape, self.0, seed.adjoint());
        }
        Out::from_list((seed, ()))
    }
}

fn send<M: Mode>(tape: Tape<M>, Partials { runs, first, plane }: Partials, seed: Number<f64, M>) {
    // No term has reached a negative zero. Where a sum watches its scratch, it has to leave a mark anyway.
    let (marks_all, is_untouched) = (tape.is_repeatable(), |partial: f64| partial.to_bits() == (-0.0f64).to_bits());
    for run in runs.all() {
        // SAFETY: see the module's argument.
        for (position, leaf) in (run.position..).zip(unsafe { run.leaves::<M>() }) {
            // SAFETY: `sum` has made a partial derivative for each leaf, and in the next plane its tangent.
            let partial = unsafe { number::<M>(*first.add(position), || *first.add(plane + position)) };
            if marks_all || !is_untouched(partial.value) || carries_tangents::<M>() && partial.tangent.get(0) != 0.0 {
                Ptr::to(leaf).send(seed.scaled(partial, Guard::InLanes));
            }
        }
    }
}
