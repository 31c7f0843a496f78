//! Calls of the methods of trait objects.
//!
//! A vtable holds no generic function, so an annotated impl has a hidden method for each of its own, which can run the
//! sweeps in a few *served* modes: those of the operators up to the second order, on the portable instruction set.
//!
//! # Safety argument
//! A caller's shadows are read as those of the served mode with the same algebra and the same reverse flag. Shadows
//! depend on the rest of a mode only through markers of size zero, so both are the same definitions around fields of the
//! same layouts, which rustc arranges alike. Sizes and alignments are compared. A [`Slot`] points to a variable of the
//! caller, which waits for the call, and is used by that call alone.

use core::alloc::Layout;
use core::any::TypeId;
use core::marker::PhantomData;

use crate::call::{Back, Implements, Indivisible, Input, List, NoBack, Role, Roles, ShadowFor, Site};
use crate::driver::CHUNK;
use crate::flag::{Flag, No, Yes};
use crate::memory::{Erased, Tape, Witness};
use crate::scalar::mode::{Mode, Run, order, records};
use crate::scalar::{Direction, Directions, Structure};
use crate::shadow::{Object, Opaque, Ptr, Shadow, recast};
use crate::simd::Exact;
use crate::tangent::{Differentiable, constant_shadow};

type Served<A, R> = Run<Exact, Yes, A, R>;
type AnyTape = Tape<Served<(), No>>;
type Reverse = Option<fn(AnyTape, Slot, Slot)>;

/// A trait object of an annotated trait.
pub trait IsObject {}

macro_rules! reborrows {
    ($($takes:ident $name:ident [$($mut:tt)?]),*) => {$(
        super::declare::twin!($name);
        super::declare::register!([T: IsObject + ?Sized] T, FromStd, $takes, $name = $name);

        impl $name {
            /// It is the pointer's own, whose rivals are ambiguous since its trait is in the prelude.
            pub fn __rlx_rivalled<Found>(&self, _: Found) -> crate::call::Plain {
                crate::call::Plain
            }

            /// The forward sweep of the method of a pointer to a trait object.
            pub fn sweep<T: ?Sized, M: Mode>(
                self,
                _: Site<()>,
                _: Tape<M>,
                (object,): (&$($mut)? T,),
                (input, ()): (Input<impl Role, Object>, ()),
            ) -> (&$($mut)? T, (Object, NoBack)) {
                (object, (input.shadow, NoBack))
            }
        }
    )*};
}

reborrows!(ByRef as_ref [], ByMut as_mut [mut]);

/// A variable with shadows of the caller's mode.
#[derive(Clone, Copy)]
struct Slot(*mut (), Layout);

impl Slot {
    fn of<T: Copy>(variable: &mut T) -> Self {
        Self(core::ptr::from_mut(variable).cast(), Layout::new::<T>())
    }

    fn replace<T: Copy>(self, value: T) -> T {
        assert!(
            self.1 == Layout::new::<T>(),
            "#[differentiate] met a trait object whose method has other inputs than its trait's"
        );
        // SAFETY: see the module's argument.
        unsafe { self.0.cast::<T>().replace(value) }
    }
}

/// A call on its way through a vtable.
#[derive(Clone, Copy)]
pub struct Dispatch {
    mode: (TypeId, bool),
    tape: AnyTape,
    object: Object,
    arguments: Erased,
    shadows: Slot,
    result: Slot,
    reverse: Slot,
}

/// The reverse half of such a call, whose arguments have the shadows `A` and whose result has `S`.
#[derive(Clone, Copy)]
pub struct Dispatched<A, S>(Reverse, PhantomData<(A, S)>);

impl<A: Copy, S: Copy> Indivisible for Dispatched<A, S> {}

impl<A: List, S: Shadow, M: Mode> Back<M> for Dispatched<A, S> {
    fn reverse<Seed: Shadow, Out: List>(self, tape: Tape<M>, seed: Seed) -> Out {
        let (mut seed, mut adjoints) = (recast::<_, S>(seed), A::ZEROS);
        self.0.inspect(|reverse| reverse(tape.portable(), Slot::of(&mut seed), Slot::of(&mut adjoints)));
        Out::from_list((Opaque, adjoints))
    }
}

impl<F: Role, S: Shadow> Input<F, S> {
    /// A shadow that is valid in either role, for an argument of any type.
    pub fn valid<T, M: Mode>(self, tape: Tape<M>, value: &T) -> S
    where
        S: ShadowFor<T, M>,
    {
        if F::Active::ON { self.shadow } else { S::of_constant(tape, value) }
    }
}

/// Lets `method`, the hidden one of an `object`, run the forward sweep.
pub fn dispatch<Args, A: List, R, S: Shadow, M: Mode>(
    tape: Tape<M>,
    object: Object,
    (arguments, mut shadows): (Args, A),
    method: impl FnOnce(Dispatch),
) -> (R, (S, Dispatched<A, S>)) {
    const { assert!(order::<M>() <= 2, "the methods of a trait object have derivatives up to the second order") };
    let (mut result, mut back, mode) = (S::ZERO, Reverse::None, (TypeId::of::<M::Algebra>(), records::<M>()));
    let (shadows, of_result, reverse) = (Slot::of(&mut shadows), Slot::of(&mut result), Slot::of(&mut back));
    let value = Erased::exchange(arguments, |arguments| {
        method(Dispatch { mode, tape: tape.portable(), object, arguments, shadows, result: of_result, reverse });
    });
    (value, (result, Dispatched(back, PhantomData)))
}

/// `()` implements this for the method `KEY` of the trait with the id `TRAIT`, called on a `Receiver` whose type is `DERIVED` or not.
pub trait Serves<const TRAIT: u64, const KEY: u64, const DERIVED: bool, Local, Receiver> {
    /// Answers `call`.
    fn forward<M: Mode<Isa = Exact>>(receiver: Receiver, tape: Tape<M>, call: Dispatch);
}

/// The body of an impl's hidden method.
pub fn serve<const TRAIT: u64, const KEY: u64, const DERIVED: bool, Local, Receiver>(receiver: Receiver, call: Dispatch)
where
    (): Serves<TRAIT, KEY, DERIVED, Local, Receiver>,
{
    macro_rules! modes {
        ($($(#[$condition:meta])* $algebra:ty, $reverse:ty;)*) => {$(
            $(#[$condition])*
            if call.mode == (TypeId::of::<$algebra>(), <$reverse>::ON) {
                return <() as Serves<TRAIT, KEY, DERIVED, Local, Receiver>>::forward::<Served<$algebra, $reverse>>(receiver, call.tape.portable(), call);
            }
        )*};
    }
    modes! {
        (), Yes;
        Direction, No;
        Direction, Yes;
        Structure, No;
        Structure, Yes;
        Directions<CHUNK>, No;
        Directions<CHUNK>, Yes;
        #[cfg(not(debug_assertions))] Directions<{ crate::driver::WIDE_CHUNK }>, No;
    }
    panic!("#[differentiate] cannot call a trait object for this derivative: use an enum or a generic type")
}

/// The body of the hidden method where an impl has none.
#[cold]
pub fn unserved(ty: &str) -> ! {
    panic!(
        "the trait object `{ty}` has no derivatives: put #[differentiate] on its `impl` block, which must not be generic"
    )
}

impl Dispatch {
    /// The arguments after the receiver, and their shadows.
    pub fn arguments<Args, A: List>(self) -> (Args, A) {
        (self.arguments.argument(), self.shadows.replace(A::ZEROS))
    }

    /// The shadow of `receiver`.
    pub fn receiver<T: Differentiable<ShadowShape = Ptr<S>>, S: crate::shadow::Shape, M: Mode>(
        self,
        tape: Tape<M>,
        receiver: &T,
    ) -> Ptr<S::In<M>> {
        self.object.value().unwrap_or_else(|| constant_shadow(tape, receiver))
    }

    /// Ends the call, whose arguments had the shadows `_given`.
    pub fn answer<A: List, R, S: Shadow, B: Back<M>, M: Mode<Isa = Exact>>(
        self,
        tape: Tape<M>,
        _given: A,
        (value, (shadow, back)): (R, (S, B)),
    ) {
        tape.push(back);
        self.arguments.answer(value);
        self.result.replace(shadow);
        self.reverse.replace::<Reverse>(Some(|tape, seed, adjoints| {
            let tape = tape.portable::<M>();
            let (Opaque, found): (Opaque, A) = Witness::<B>::NEW.pop(tape).reverse(tape, seed.replace(S::ZERO));
            adjoints.replace(found);
        }));
    }
}

/// A list of inputs.
pub trait WithRoles {
    /// Their roles.
    type Roles: Roles;
}

impl WithRoles for () {
    type Roles = ();
}

impl<F: Role, S, Rest: WithRoles> WithRoles for (Input<F, S>, Rest) {
    type Roles = (F, Rest::Roles);
}

/// The reverse half of [`implemented`].
pub struct Implemented<T, F, const TRAIT: u64, const KEY: u64>(PhantomData<fn() -> (T, F)>);

impl<T, F, const TRAIT: u64, const KEY: u64> Clone for Implemented<T, F, TRAIT, KEY> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, F, const TRAIT: u64, const KEY: u64> Copy for Implemented<T, F, TRAIT, KEY> {}
impl<T, F, const TRAIT: u64, const KEY: u64> Indivisible for Implemented<T, F, TRAIT, KEY> {}

impl<T: Implements<TRAIT, true, ()>, F: Roles, M: Mode, const TRAIT: u64, const KEY: u64> Back<M>
    for Implemented<T, F, TRAIT, KEY>
{
    fn reverse<Seed: Shadow, Out: List>(self, tape: Tape<M>, seed: Seed) -> Out {
        T::reverse::<KEY, M, F, _, _>(tape, seed)
    }
}

/// The forward sweep of a method of a type without a tangent. The trait's own rules need one.
pub fn implemented<
    T: Implements<TRAIT, true, ()>,
    const TRAIT: u64,
    const KEY: u64,
    R,
    S,
    Args,
    I: WithRoles,
    M: Mode,
>(
    tape: Tape<M>,
    arguments: Args,
    inputs: I,
) -> (R, (S, Implemented<T, I::Roles, TRAIT, KEY>)) {
    assert!(
        T::defines(KEY),
        "#[differentiate] needs `#[derive(Differentiable)]` on `{}` to call a default method of its trait",
        core::any::type_name::<T>()
    );
    let (value, shadow) = Erased::exchange((arguments, inputs), |call| T::forward::<KEY, M, I::Roles>(tape, call));
    (value, (shadow, Implemented(PhantomData)))
}
