//! Joins the lanes to the scalar sweeps: finds the shadows of what a loop captures, and adds the partial derivatives to them.
//!
//! # Safety argument
//! A run lists leaves of a shadow that a call has borrowed, and lies in the arena like the frame that refers to it. Both
//! have exposed their provenance.

use alloc::vec::Vec;
use core::any::Any;
use core::marker::PhantomData;
use core::ptr::{slice_from_raw_parts, with_exposed_provenance, with_exposed_provenance_mut};

use super::input::{Element, Input};
use super::sum::is_worth_trying;
use super::value::{Step, Stop};
use crate::call::{self, Back, Found, Indivisible, List, NoBack, Role, Site, Swept};
use crate::memory::Tape;
use crate::scalar::mode::Mode;
use crate::scalar::{Guard, Number};
use crate::shadow::{Leaf, Ptr, Shadow, recast};
use crate::tangent::{self, Differentiable, Entries, Real, ShadowOf, Value, Visitor};

/// Reals that follow each other, as do their leaves.
#[derive(Clone, Copy)]
struct Run {
    values: usize,
    leaves: usize,
    len: usize,
    /// The reals of the runs before it.
    position: usize,
}

/// The active reals of a variable, by their addresses.
#[derive(Clone, Copy)]
pub(super) struct Runs(*const [Run]);

/// The values of a `role` that are no addresses.
const CONSTANT: usize = 0;
const UNKNOWN: usize = 1;

impl Runs {
    pub(super) const NONE: Runs = Runs(&[]);

    /// Those that a [`role`] stands for.
    pub(super) fn of(role: usize) -> Option<Runs> {
        match role {
            CONSTANT => Some(Runs::NONE),
            UNKNOWN => None,
            // SAFETY: see the module's argument.
            address => Some(unsafe { *with_exposed_provenance::<Runs>(address) }),
        }
    }

    #[inline(always)]
    fn all(&self) -> &[Run] {
        // SAFETY: see the module's argument. A blank one is null.
        unsafe { self.0.as_ref() }.unwrap_or_default()
    }

    pub(super) fn len(self) -> usize {
        self.all().last().map_or(0, |last| last.position + last.len)
    }

    /// The position of so many reals at `first`, if they are active.
    #[inline(always)]
    pub(super) fn find(self, first: *const u8, len: usize) -> Step<Option<usize>> {
        let (all, start, end) = (self.all(), first.addr(), first.addr() + 8 * len);
        match all
            .get(all.partition_point(|run| run.values + 8 * run.len <= start))
            .filter(|run| run.values < end && len > 0)
        {
            Some(run) if run.values <= start && end <= run.values + 8 * run.len => {
                Ok(Some(run.position + (start - run.values) / 8))
            }
            Some(_) => Stop::Failed.raise(),
            None => Ok(None),
        }
    }

    /// The role of a variable with these `runs`. It is unknown if they overlap.
    fn role<M: Mode>(tape: Tape<M>, runs: &mut [Run]) -> usize {
        runs.sort_unstable_by_key(|run| run.values);
        if runs.windows(2).any(|pair| pair[0].values + 8 * pair[0].len > pair[1].values) {
            return UNKNOWN;
        }
        let (kept, handle, mut position) = (tape.reserve::<Run>(runs.len()), tape.reserve::<Runs>(1), 0);
        for (at, run) in runs.iter().enumerate() {
            // SAFETY: the arena has just handed out room for them.
            unsafe { kept.add(at).write(Run { position, ..*run }) };
            position += run.len;
        }
        // SAFETY: likewise.
        unsafe { handle.write(Runs(slice_from_raw_parts(kept, runs.len()))) };
        handle.expose_provenance()
    }
}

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

/// Pairs the reals of a value with the leaves that were listed for it.
struct Pairing<'a, M: Mode> {
    entries: core::slice::Iter<'a, tangent::Entry<M>>,
    runs: &'a mut Vec<Run>,
    /// Where the next number is, if that is an `f64` in the value itself.
    next: Option<usize>,
    depth: usize,
    is_plain: bool,
}

impl<M: Mode> Visitor for Pairing<'_, M> {
    #[inline(always)]
    fn double_at(&mut self, address: usize) {
        self.next = Some(address);
    }

    /// A skipped field could refer to the same numbers.
    fn reference(&mut self) {
        self.is_plain &= self.depth == 0;
    }

    #[inline(always)]
    fn number(&mut self, own: f64, _: f64) -> f64 {
        let Some((values, leaves)) = self.next.take().zip(self.entries.next().map(tangent::Entry::address)) else {
            self.is_plain = false;
            return own;
        };
        match self.runs.last_mut() {
            Some(last) if (last.values + 8 * last.len, last.leaves + 8 * last.len) == (values, leaves) => last.len += 1,
            _ => self.runs.push(Run { values, leaves, len: 1, position: 0 }),
        }
        own
    }

    #[inline(always)]
    fn inside(&mut self, _: tangent::Step, walk: impl FnOnce(&mut Self)) {
        self.depth += 1;
        walk(self);
        self.depth -= 1;
    }
}

fn walk<V: Differentiable, M: Mode>(tape: Tape<M>, variable: &V, link: &dyn Any) -> usize {
    let Some(&link) = link.downcast_ref::<Ptr<ShadowOf<V, M>>>() else { return UNKNOWN };
    let (listed, mut runs) = tape.exchange_spare((Vec::new(), Vec::new()));
    let mut listed = Entries::<M>::of(listed);
    listed.add(variable, link);
    let mut pairing = Pairing { entries: listed.0.iter(), runs: &mut runs, next: None, depth: 0, is_plain: true };
    variable.visit_numbers(None, &mut pairing);
    let role = if pairing.is_plain && pairing.entries.len() == 0 { Runs::role(tape, &mut runs) } else { UNKNOWN };
    listed.0.clear();
    runs.clear();
    tape.exchange_spare((listed.0, runs));
    role
}

/// A sum and its partial derivatives for `N` captured variables, if the lanes got through.
#[derive(Clone, Copy)]
pub struct Outcome<const N: usize>(pub(super) Option<(f64, [Partials; N])>);

/// Those for one variable.
#[derive(Clone, Copy)]
pub struct Partials {
    pub(super) runs: Runs,
    pub(super) first: *mut f64,
}

impl Partials {
    const NONE: Partials = Partials { runs: Runs::NONE, first: core::ptr::null_mut() };
}

impl<const N: usize> Outcome<N> {
    /// Whether they did.
    #[inline(always)]
    pub fn is_done(&self) -> bool {
        self.0.is_some()
    }

    /// The sum.
    #[inline(always)]
    pub fn total(&self) -> f64 {
        self.0.map_or(0.0, |(total, _)| total)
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
pub fn resumed<T: Real>(_before: T, sum: f64) -> T {
    T::nearest_to_f64(sum)
}

impl resumed {
    /// The forward sweep.
    #[inline(always)]
    pub fn sweep<T: Real, M: Mode>(
        self,
        _: Site<()>,
        _: Tape<M>,
        (before, sum): (T, f64),
        (total, _): (call::Input<impl Role, ShadowOf<T, M>>, (impl Ignored, ())),
    ) -> Swept<T, M, Attached<T>> {
        (resumed(before, sum), (total.shadow, Attached(Partials::NONE, PhantomData)))
    }
}

/// `total`, which depends on a variable as these partial derivatives say.
#[inline(always)]
pub fn attached<T: Real, V: ?Sized>(total: T, _variable: &V, _: Partials) -> T {
    total
}

impl attached {
    /// The forward sweep.
    #[inline(always)]
    pub fn sweep<T: Real, V: ?Sized, M: Mode>(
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

impl<T: Real, M: Mode> Back<M> for Attached<T> {
    #[inline(always)]
    fn reverse<Seed: Shadow, Out: List>(self, tape: Tape<M>, seed: Seed) -> Out {
        let seed = recast::<_, Leaf<T, M>>(seed);
        if const { super::sum::uses_lanes::<M>() } {
            send(tape, self.0, seed.adjoint());
        }
        Out::from_list((seed, ()))
    }
}

fn send<M: Mode>(tape: Tape<M>, Partials { runs, first }: Partials, seed: Number<f64, M>) {
    // No term has reached a negative zero. Where a sum watches its scratch, it has to leave a mark anyway.
    let marks_all = tape.is_repeatable();
    for run in runs.all() {
        // SAFETY: see the module's argument. `sum` has made a partial derivative for each leaf.
        let (leaves, partials) = unsafe {
            let leaves = with_exposed_provenance_mut::<Leaf<f64, M>>(run.leaves);
            (
                core::slice::from_raw_parts_mut(leaves, run.len),
                core::slice::from_raw_parts(first.add(run.position), run.len),
            )
        };
        for (leaf, partial) in leaves.iter_mut().zip(partials) {
            if marks_all || partial.to_bits() != (-0.0f64).to_bits() {
                Ptr::to(leaf).send(seed.scaled(Number::constant(*partial), Guard::InLanes));
            }
        }
    }
}
