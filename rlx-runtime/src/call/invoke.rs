//! Calling a parameter that is a closure or a function.

use core::marker::PhantomData;

use super::callback::Half;
use super::{Arguments, Back, Callback, Function, Indivisible, Input, List, Role, Site, Swept};
use crate::flag::Flag;
use crate::memory::{Erased, Tape};
use crate::scalar::mode::Mode;
use crate::shadow::{Opaque, Shadow, recast};
use crate::tangent::{Differentiable, ShadowOf};

pub(crate) const fn check_rule(is_known: bool) {
    assert!(
        is_known,
        "a closure or function without a derivative is called on a value that depends on an input: write the closure in a function that has #[differentiate], or put #[differentiate] on the function"
    );
}

/// The rule of calling a callable. Its first argument is a closure that makes the call.
#[derive(Clone, Copy)]
pub struct Invoke<const ARITY: usize>;

/// The reverse half of [`Invoke`].
#[derive(Clone, Copy)]
pub struct Invoked<A, S, M>(Half<M>, PhantomData<(A, S)>);

impl<A, S, M> Invoked<A, S, M> {
    /// That of a constant.
    pub(crate) const NOTHING: Self = Self(None, PhantomData);
}

impl<A: List, S: Shadow, M: Mode> Indivisible for Invoked<A, S, M> {}

impl<A: List, S: Shadow, M: Mode> Back<M> for Invoked<A, S, M> {
    #[inline(always)]
    fn reverse<Seed: Shadow, Out: List>(self, tape: Tape<M>, seed: Seed) -> Out {
        let Some(reverse) = self.0 else { return Out::ZEROS };
        let adjoints: A = Erased::exchange(recast::<Seed, S>(seed), |call| reverse(tape, call));
        Out::from_list((Opaque, adjoints))
    }
}

pub(crate) type Invocation<A, R, M> = Swept<R, M, Invoked<<A as Arguments<M>>::Shadows, ShadowOf<R, M>, M>>;

#[inline(always)]
pub(crate) fn invoke<A: Arguments<M>, R: Differentiable, M: Mode>(
    tape: Tape<M>,
    callback: Callback<M>,
    (arguments, shadows): (A, A::Shadows),
    closure: impl FnOnce(A) -> R,
) -> Invocation<A, R, M> {
    assert!(callback.reverse.is_some(), "#[differentiate] cannot see into a closure that is stored in a constant");
    let (value, shadow) = match callback.forward {
        Some(forward) => Erased::exchange((arguments, shadows), |call| forward(tape, call)),
        None => {
            let mut value = None;
            let shadow = Erased::exchange(shadows, |call| {
                tape.exchange_call(Some(call));
                value = Some(closure(arguments));
                tape.exchange_call(None);
            });
            (value.expect("the closure has returned"), shadow)
        }
    };
    (value, (shadow, Invoked(callback.reverse, PhantomData)))
}

macro_rules! nested {
    () => { () };
    ($head:tt $($tail:tt)*) => { ($head, nested!($($tail)*)) };
}

macro_rules! nested_types {
    () => { () };
    ($head:ty $(, $tail:ty)*) => { ($head, nested_types!($($tail),*)) };
}

macro_rules! arities {
    ($($arity:literal: $($value:ident $input:ident $ty:ident $role:ident),*;)*) => {$(
        impl<F: Fn($($ty),*) -> R, R $(, $ty)*> Function<($($ty,)*), R> for F {}

        impl<M: Mode $(, $ty: Differentiable)*> Arguments<M> for ($($ty,)*) {
            type Shadows = nested_types!($(ShadowOf<$ty, M>),*);
        }

        impl Invoke<$arity> {
            /// The forward sweep.
            #[inline(always)]
            #[allow(clippy::type_complexity)]
            pub fn sweep<F: Role, R: Differentiable, M: Mode $(, $ty: Differentiable, $role: Role)*>(
                self,
                _: Site<()>,
                tape: Tape<M>,
                (closure, $($value,)*): (impl FnOnce($($ty),*) -> R, $($ty,)*),
                (callback, nested!($($input)*)):
                    (Input<F, Callback<M>>, nested_types!($(Input<$role, ShadowOf<$ty, M>>),*)),
            ) -> Swept<R, M, Invoked<nested_types!($(ShadowOf<$ty, M>),*), ShadowOf<R, M>, M>> {
                const { check_rule(F::Stable::ON || F::Active::ON || !(false $(|| $role::Active::ON)*)) };
                $(let $input = $input.or_constant(tape, &$value);)*
                invoke(tape, callback.shadow, (($($value,)*), nested!($($input)*)),
                    |($($value,)*)| closure($($value),*))
            }
        }
    )*};
}

arities! {
    0: ;
    1: a da A FA;
    2: a da A FA, b db B FB;
    3: a da A FA, b db B FB, c dc C FC;
    4: a da A FA, b db B FB, c dc C FC, d dd D FD;
    5: a da A FA, b db B FB, c dc C FC, d dd D FD, e de E FE;
    6: a da A FA, b db B FB, c dc C FC, d dd D FD, e de E FE, g dg G FG;
}
