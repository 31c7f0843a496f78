//! Hands what the lanes have found to the scalar sweeps, as calls on the total.

use core::marker::PhantomData;

use crate::call::{Back, Found, Indivisible, Input, List, NoBack, Role, Site, Swept};
use crate::flag::Flag;
use crate::memory::Tape;
use crate::scalar::mode::Mode;
use crate::scalar::{Guard, Number};
use crate::shadow::{Leaf, Nil, Shadow, Slice, recast};
use crate::tangent::{Real, ShadowOf};

/// A sum and its partial derivatives for `N` captured variables, if the lanes got through.
#[derive(Clone, Copy)]
pub struct Outcome<const N: usize> {
    total: Option<f64>,
    partials: *const f64,
    /// Where those of each end.
    ends: [u32; N],
}

/// Those for one variable.
#[derive(Clone, Copy)]
pub struct Partials(*const [f64]);

impl<const N: usize> Outcome<N> {
    /// They did not.
    pub const NONE: Self = Self { total: None, partials: core::ptr::null(), ends: [0; N] };

    pub(super) fn new(total: f64, partials: *const f64, ends: [u32; N]) -> Self {
        Self { total: Some(total), partials, ends }
    }

    /// Whether they did.
    #[inline(always)]
    pub fn is_done(self) -> bool {
        self.total.is_some()
    }

    /// The sum.
    #[inline(always)]
    pub fn total(self) -> f64 {
        self.total.unwrap_or_default()
    }

    /// The partial derivatives for the variable at `position`.
    #[inline(always)]
    pub fn partials(self, position: usize) -> Partials {
        let start = position.checked_sub(1).map_or(0, |before| self.ends[before]) as usize;
        Partials(core::ptr::slice_from_raw_parts(self.partials.wrapping_add(start), self.ends[position] as usize - start))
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

/// What lanes have to do about a borrowed variable: 0 if it is a constant, 1 if they can send it adjoints, and else 2.
#[inline(always)]
pub fn role<T: ?Sized>(_variable: &T) -> u8 {
    0
}

impl role {
    /// The forward sweep.
    #[inline(always)]
    pub fn sweep<T: ?Sized, S: Shadow, M: Mode>(
        self,
        _: Site<()>,
        _: Tape<M>,
        _: (&T,),
        (variable, ()): (Input<impl Role, S>, ()),
    ) -> Swept<u8, M, NoBack> {
        (if variable.shadow.leaves().is_some() { 1 } else { 2 }, (Shadow::ZERO, NoBack))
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
        (total, _): (Input<impl Role, ShadowOf<T, M>>, (Input<impl Role, impl Shadow>, ())),
    ) -> Swept<T, M, Attached<T>> {
        (resumed(before, sum), (total.shadow, Attached::nothing()))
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
    #[allow(clippy::type_complexity)]
    pub fn sweep<T: Real, V: ?Sized, S: Shadow, F: Role, M: Mode>(
        self,
        _: Site<()>,
        _: Tape<M>,
        (sum, _, Partials(partials)): (T, &V, Partials),
        (total, (variable, _)): (Input<impl Role, ShadowOf<T, M>>, (Input<F, S>, (Input<impl Role, impl Shadow>, ()))),
    ) -> Swept<T, M, Attached<T>> {
        let back = F::Active::ON.then(|| variable.shadow.leaves()).flatten().map(|leaves| {
            assert!(leaves.len() == partials.len(), "#[differentiate] met a shadow of an unexpected length");
            Attached { leaves, partials: partials.cast(), total: PhantomData }
        });
        (sum, (total.shadow, back.unwrap_or(Attached::nothing())))
    }
}

/// The reverse half of both. The adjoint of the total goes on, and each of the `leaves` gets its multiple.
#[derive(Clone, Copy)]
pub struct Attached<T> {
    leaves: Slice<Nil>,
    partials: *const f64,
    total: PhantomData<T>,
}

impl<T> Attached<T> {
    #[inline(always)]
    fn nothing() -> Self {
        Self { leaves: Slice::ZERO, partials: core::ptr::null(), total: PhantomData }
    }
}

impl<T: Copy> Indivisible for Attached<T> {}

impl<T: Real, M: Mode> Back<M> for Attached<T> {
    #[inline(always)]
    fn reverse<Seed: Shadow, Out: List>(self, tape: Tape<M>, seed: Seed) -> Out {
        let (seed, leaves) = (recast::<_, Leaf<T, M>>(seed), Slice::<Leaf<f64, M>>::typed(self.leaves));
        for position in 0..leaves.len() {
            // SAFETY: there is one for each leaf, in the arena.
            let partial = unsafe { self.partials.add(position).read() };
            // No term has reached a negative zero. Where a sum watches its scratch, it has to leave a mark anyway.
            if partial.to_bits() != (-0.0f64).to_bits() || tape.is_repeatable() {
                leaves.at(position).send(seed.adjoint().scaled(Number::constant(partial), Guard::InLanes));
            }
        }
        Out::from_list((seed, ()))
    }
}
