//! Closures and functions as arguments.
//!
//! The shadow of such an argument is a [`Callback`]. Its role is *active* if its captures carry derivatives, and
//! *stable* if it has a rule at all. A closure's value holds its forward sweep: it runs that if the caller has left the
//! arguments' shadows on the tape, and its plain body otherwise.

use core::marker::PhantomData;

use super::{Back, Found, Input, List, Plain, Site, Swept, site_of};
use crate::flag::{Flag, No, Yes};
use crate::memory::{Erased, Tape, Witness, blank};
use crate::scalar::mode::Mode;
use crate::shadow::{Coerce, Fixed, Link, NoRule, Opaque, Ptr, Shadow, Shape, Tracked, coerce, handle, unsized_target};
use crate::tangent::{Differentiable, ShadowOf};

pub(super) type Half<M> = Option<fn(Tape<M>, Erased)>;

/// The two halves of a callable's rule. A closure has no forward half here.
#[derive(Clone, Copy)]
pub struct Callback<M> {
    pub(super) forward: Half<M>,
    pub(super) reverse: Half<M>,
}

crate::__shadow_of_parts!([M: Mode] Callback<M>, [], Yes, Callback { forward: None, reverse: None },);

/// The shadow of a parameter that its function calls on values that depend on an input.
#[derive(Clone, Copy)]
pub struct Demanded<M>(pub Callback<M>);

crate::__shadow_of_parts!([M: Mode] Demanded<M>, [], Yes, Demanded(Callback::ZERO),);

/// The shadow of a pointer to a stored closure, and of an iterator that is a value. That of a constant has no rule.
#[derive(Clone, Copy)]
pub struct StoredCallback<M>(pub(crate) Callback<M>);

handle!([M: Mode] StoredCallback<M>, Yes, StoredCallback(Callback::ZERO), |stored| stored.0.reverse.map_or(0, |it| it as usize));
unsized_target!([M: Mode] StoredCallback<M>);

impl Shape for StoredCallback<()> {
    type In<M: Mode> = StoredCallback<M>;
}

macro_rules! stored_as {
    ($($to:ident $wrap:expr),*) => {$(
        impl<M: Mode> Coerce<$to<M>> for StoredCallback<M> {
            fn coerce(self) -> Option<$to<M>> {
                Some($wrap(self.0))
            }
        }

        impl<M: Mode> Coerce<$to<M>> for Ptr<StoredCallback<M>> {
            fn coerce(self) -> Option<$to<M>> {
                self.read().coerce()
            }
        }
    )*};
}
stored_as!(Callback core::convert::identity, Demanded Demanded);

impl<M> Callback<M> {
    /// That of a closure which answers the calls that it finds on the tape.
    pub(crate) fn with_reverse(reverse: fn(Tape<M>, Erased)) -> Self {
        Self { forward: None, reverse: Some(reverse) }
    }

    pub(crate) fn has_rule(&self) -> bool {
        self.reverse.is_some()
    }
}

/// Says that a callable is a function without a rule.
pub struct Ruleless;

/// The shadows of a callable's arguments, as nested pairs.
pub trait Arguments<M: Mode> {
    /// That list.
    type Shadows: List;
}

/// Ties the types of a closure's two sweeps together: those of its arguments' shadows, and of its result's.
pub struct Channel<A, S, M>(Tape<M>, PhantomData<(A, S)>);

impl<A, S, M: Copy> Clone for Channel<A, S, M> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<A, S, M: Copy> Copy for Channel<A, S, M> {}

impl<A: List, S: Shadow, M: Mode> Channel<A, S, M> {
    /// A channel whose types are left to inference.
    #[inline(always)]
    pub fn new(tape: Tape<M>) -> Self {
        Self(tape, PhantomData)
    }

    /// The call that is under way and its shadows, if the closure is being differentiated.
    #[inline(always)]
    pub fn open<T: Arguments<M, Shadows = A>>(self, _arguments: &T) -> Option<(Erased, A)> {
        self.0.exchange_call(None).map(|call| (call, call.argument()))
    }

    /// Ends the call.
    #[inline(always)]
    pub fn answer(self, call: Erased, shadow: S) {
        call.answer(shadow);
    }

    /// The closure's shadow. `_reverse` captures only witnesses.
    #[inline(always)]
    pub fn callback<F: Fn(Tape<M>, S) -> A + Copy>(self, _reverse: F) -> Callback<M> {
        let reverse = |tape: Tape<M>, call: Erased| {
            tape.run(
                #[inline(always)]
                || call.answer(stateless::<F>()(tape, call.argument())),
            )
        };
        Callback { forward: None, reverse: Some(reverse) }
    }
}

#[inline(always)]
pub(crate) fn stateless<F: Copy>() -> F {
    const { assert!(size_of::<F>() == 0) };
    blank()
}

/// A function that takes the tuple `Args`.
pub trait Function<Args, R> {}

/// Makes a function's inputs from the shadows of its arguments.
pub trait Activate<Inputs> {
    /// All of them are active.
    fn supply(self) -> Inputs;
}

impl Activate<()> for () {
    #[inline(always)]
    fn supply(self) {}
}

impl<S: Coerce<To>, To: Shadow, Rest: Activate<Others>, Others> Activate<(Input<(S::Varies, No), To>, Others)>
    for (S, Rest)
{
    #[inline(always)]
    fn supply(self) -> (Input<(S::Varies, No), To>, Others) {
        (Input::new(coerce(self.0)), self.1.supply())
    }
}

impl<Rule: Copy> Found<Rule> {
    /// The shadow of `_function`, whose rule this is. `_sweep` runs the rule, and captures nothing.
    #[inline(always)]
    pub fn callback<F, A, R, I, G, B, M, Sweep>(
        self,
        _: Tape<M>,
        _function: &F,
        _sweep: Sweep,
    ) -> (Callback<M>, Yes, ())
    where
        F: Function<A, R> + Copy,
        A: Arguments<M, Shadows: Activate<I>>,
        R: Differentiable,
        B: Back<M>,
        M: Mode,
        Sweep: Fn(Rule, Site<G>, Tape<M>, A, I) -> Swept<R, M, B> + Copy,
    {
        let forward = |tape: Tape<M>, call: Erased| {
            let (arguments, shadows): (A, A::Shadows) = call.argument();
            let (value, (shadow, back)) =
                stateless::<Sweep>()(stateless(), site_of(&stateless::<F>()), tape, arguments, shadows.supply());
            tape.push(back);
            call.answer((value, shadow));
        };
        let reverse = |tape: Tape<M>, call: Erased| {
            call.answer::<A::Shadows>(Witness::<B>::NEW.pop(tape).reverse(tape, call.argument::<ShadowOf<R, M>>()));
        };
        (Callback { forward: Some(forward), reverse: Some(reverse) }, Yes, ())
    }
}

/// Stands for the rule of a function that has none.
pub struct Absent;

impl Absent {
    /// Never called.
    pub fn sweep<M>(self, _: (), _: Tape<M>, _: (), _: ()) {}
}

impl Plain {
    /// See [`Found::callback`].
    #[inline(always)]
    pub fn callback<F, M: Mode>(
        self,
        _: Tape<M>,
        _: &F,
        _: impl Fn(Absent, (), Tape<M>, (), ()),
    ) -> (Callback<M>, No, Ruleless) {
        (Callback::ZERO, No, Ruleless)
    }
}

/// What a callee can take for a callable whose captures may carry derivatives (`Captures`) or cannot.
#[diagnostic::on_unimplemented(
    message = "this closure captures values that depend on an input, but is passed to a function that cannot follow them",
    label = "its derivative would be lost",
    note = "put #[differentiate] on the callee, and give its parameter an `Fn`, `FnMut` or `FnOnce` bound"
)]
pub trait TakesCallback<M, Captures>: Shadow {
    /// Whether it keeps the rule.
    const KEEPS: bool;
    /// The conversion.
    fn take(callback: Callback<M>) -> Self;
}

#[diagnostic::do_not_recommend]
impl<M: Mode, Captures> TakesCallback<M, Captures> for Callback<M> {
    const KEEPS: bool = true;

    #[inline(always)]
    fn take(callback: Self) -> Self {
        callback
    }
}

#[diagnostic::do_not_recommend]
impl<M: Mode, Captures> TakesCallback<M, Captures> for Demanded<M> {
    const KEEPS: bool = true;

    #[inline(always)]
    fn take(callback: Callback<M>) -> Self {
        Demanded(callback)
    }
}

/// What a callee can take for a callable that may have a rule (`()`), or is [`Ruleless`].
#[diagnostic::on_unimplemented(
    message = "this function has no derivative, but the callee calls it on values that depend on an input",
    label = "its derivative would be lost",
    note = "put #[differentiate] on this function"
)]
pub trait Accepts<Kind> {}

#[diagnostic::do_not_recommend]
impl<S> Accepts<()> for S {}
#[diagnostic::do_not_recommend]
impl<M> Accepts<Ruleless> for Callback<M> {}

/// Converts a shadow that is active only if a callable's captures are. Most callables have none, so such a value may
/// go where it has no derivative, as long as it has none in this instantiation.
pub trait Defers<To>: Shadow {
    /// Whether it keeps the derivative.
    const KEEPS: bool;
    /// The conversion.
    fn defer(self) -> To;
}

impl<S: Coerce<To>, To: Tracked> Defers<To> for S {
    const KEEPS: bool = true;

    #[inline(always)]
    fn defer(self) -> To {
        coerce(self)
    }
}

macro_rules! sinks {
    ($($sink:ident),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<M> TakesCallback<M, No> for $sink {
            const KEEPS: bool = false;

            #[inline(always)]
            fn take(_: Callback<M>) -> Self {
                $sink
            }
        }

        #[diagnostic::do_not_recommend]
        impl Accepts<Ruleless> for $sink {}
    )*};
}

sinks!(Fixed, NoRule);

macro_rules! loses {
    ($($sink:ident),*) => {$(
        impl<S: Shadow> Defers<$sink> for S {
            const KEEPS: bool = false;

            #[inline(always)]
            fn defer(self) -> $sink {
                $sink
            }
        }
    )*};
}

loses!(Fixed, NoRule, Opaque);

const fn check_loss(lost: bool) {
    assert!(
        !lost,
        "a function without #[differentiate] gets a derivative: in a closure or from one, in an annotated module, \
         through a parameter that an inner derivative holds constant, or in `slopes` that a higher derivative needs"
    );
}

/// The input for a callable. `Ready` tells whether it has a rule.
#[inline(always)]
pub fn callback_input<Active: Flag, Captures, Ready: Flag, To: TakesCallback<M, Captures> + Accepts<Kind>, M, Kind>(
    (callback, ..): (Callback<M>, Ready, Kind),
) -> Input<(Active, Ready), To> {
    const { check_loss(Active::ON && !To::KEEPS) };
    Input::new(To::take(callback))
}

/// `input` for a shadow that [`Defers`].
#[inline(always)]
pub fn deferred_input<Active: Flag, Stable: Flag, From: Defers<To>, To: Shadow>(
    shadow: From,
) -> Input<(crate::flag::And<Active, From::Varies>, Stable), To> {
    const { check_loss(Active::ON && From::Varies::ON && !From::KEEPS) };
    Input::new(if Active::ON && From::Varies::ON { shadow.defer() } else { To::ZERO })
}
