//! The result of looking for a callee's rule, and the checks that the rule belongs to the function really called.

use core::any::{TypeId, type_name};
use core::marker::PhantomData;

use super::{Input, Inputs, NoBack, Ran};
use crate::flag::{And, Flag, No};
use crate::memory::Tape;
use crate::scalar::mode::Mode;
use crate::shadow::{Fixed, NoRule, Opaque, Shape, Tracked};
use crate::tangent::{Differentiable, constant_shadow};

/// The callee has the rule `R`.
#[derive(Clone, Copy)]
pub struct Found<R>(pub R);

impl<R: Copy> Found<R> {
    /// Whether the original function runs in place of the rule.
    #[inline]
    pub fn passes<I: Inputs>(self, _: &I) -> bool {
        !I::Any::ON
    }

    /// The rule.
    #[inline]
    pub fn rule(self) -> R {
        self.0
    }

    /// The `shadow` of a constant that is passed as active, so that a closure in the result gets a rule.
    #[inline(always)]
    pub fn offered<S>(self, shadow: S) -> S {
        shadow
    }

    /// The same, for [`SameResult`].
    #[inline(always)]
    pub fn callee(self) -> R {
        self.0
    }

    /// The shadow of the result, valid if it is `wanted`, and the call's reverse half.
    #[inline]
    pub fn outcome<I: Inputs, T, S: ShadowFor<T, M>, B: Copy, M: Mode>(
        self,
        tape: Tape<M>,
        _: &I,
        wanted: bool,
        result: &T,
        (shadow, back): (S, B),
    ) -> (S, Ran<Reversed<M, I>, B>) {
        let shadow = if wanted && !I::Any::ON { S::of_constant(tape, result) } else { shadow };
        (shadow, Ran(Reversed::<M, I>::keep(back)))
    }
}

/// The shadow of an argument or a result of the type `T`, which may have no tangent.
pub trait ShadowFor<T, M> {
    /// That of a `value` that no derivative has reached.
    fn of_constant(tape: Tape<M>, value: &T) -> Self;
}

#[diagnostic::do_not_recommend]
impl<T: Differentiable<ShadowShape: Shape<In<M> = S>>, S: Tracked, M: Mode> ShadowFor<T, M> for S {
    #[inline(always)]
    fn of_constant(tape: Tape<M>, value: &T) -> S {
        constant_shadow(tape, value)
    }
}

impl<T, M> ShadowFor<T, M> for Fixed {
    #[inline(always)]
    fn of_constant(_: Tape<M>, _: &T) -> Self {
        Fixed
    }
}

impl<T, M> ShadowFor<T, M> for Opaque {
    #[inline(always)]
    fn of_constant(_: Tape<M>, _: &T) -> Self {
        Opaque
    }
}

/// What a call gives where the function itself has run. A rule whose result stands for an `impl Trait` converts it.
pub trait SameResult: Sized {
    /// `value`.
    #[inline(always)]
    fn __rlx_result<T>(self, value: T) -> T {
        value
    }
}

impl<Rule> SameResult for Rule {}

/// Whether a call with the inputs `I` is reversed.
type Reversed<M, I> = And<<M as Mode>::Reverse, <I as Inputs>::Any>;

/// The callee has no rule. The call compiles only if no argument can carry a derivative.
#[derive(Clone, Copy)]
pub struct Plain;

impl Plain {
    /// See [`Found::passes`].
    #[inline]
    pub fn passes<I>(self, _: &I) -> bool {
        true
    }

    /// See [`Found::offered`].
    #[inline(always)]
    pub fn offered<S>(self, _: S) -> Opaque {
        Opaque
    }

    /// See [`Found::callee`].
    #[inline(always)]
    pub fn callee(self) {}

    /// Never called. As it cannot return, the borrow checker ignores the code that follows it.
    pub fn rule(self) -> Never {
        unreachable!()
    }

    /// See [`Found::outcome`].
    #[inline]
    pub fn outcome<I, T, M>(self, _: Tape<M>, _: &I, _: bool, _: &T, (): ()) -> (Opaque, Ran<No, NoBack>) {
        (Opaque, Ran(()))
    }
}

/// Stands in for the hidden type beside a function that has none.
pub enum Missing {}

impl Missing {
    /// There is no rule.
    #[inline]
    pub fn __rlx_rule() -> Plain {
        Plain
    }
}

/// A value that does not exist, in code that is type-checked and never run.
#[derive(Clone, Copy)]
pub enum Never {}

/// A list of inputs that accept no derivative.
pub trait PlainInputs {}

impl PlainInputs for () {}

impl<F, Rest: PlainInputs> PlainInputs for (Input<F, NoRule>, Rest) {}

macro_rules! turbofish {
    ($($name:ident<$($param:ident),*>)*) => {$(
        /// Accepts the callee's generic arguments.
        pub fn $name<$($param: ?Sized),*>(self, _: Site<()>) -> Site<()> {
            match self {}
        }
    )*};
}

impl Never {
    /// Accepts any arguments and no derivatives.
    pub fn sweep<M, A, R>(self, _: Site<()>, _: Tape<M>, _: A, _: impl PlainInputs) -> (R, ()) {
        match self {}
    }

    /// Accepts any receiver.
    pub fn at<T>(self, _: T) -> Self {
        self
    }

    /// Accepts any receiver.
    pub fn take<T, U>(self, _: T) -> U {
        match self {}
    }

    turbofish!(given1<A> given2<A, B> given3<A, B, C>);
}

/// What the caller knows about the function that it names. `G` carries explicit generic arguments.
pub struct Site<G> {
    callee: Named,
    generics: PhantomData<G>,
}

#[derive(Clone, Copy)]
enum Named {
    /// A method call names no function.
    Method,
    /// A call through a bound reaches the trait's method.
    Bound,
    /// Without an id, only its path is compared.
    Function(Option<TypeId>, &'static str),
}

/// The site of a call whose rule was found by the receiver's type.
#[inline]
pub fn site<G>() -> Site<G> {
    Site { callee: Named::Method, generics: PhantomData }
}

/// The site of a call of the function `callee`, whose rule was found by name.
#[inline]
pub fn site_of<G, F>(_callee: &F) -> Site<G> {
    Site { callee: Named::Function(Some(typeid::of::<F>()), type_name::<F>()), generics: PhantomData }
}

/// The second of two mentions of one function. Calling it, unlike the first, tells a closure its argument types.
#[inline]
pub fn again<F>(_first: &F, second: F) -> F {
    second
}

impl<G> Site<G> {
    /// The same site with its generic arguments given.
    #[inline]
    pub fn given<H>(self) -> Site<H> {
        Site { callee: self.callee, generics: PhantomData }
    }

    /// The same site, for a sweep whose closures are not those of the original call.
    #[inline]
    pub fn with_other_closures(self) -> Self {
        let Named::Function(_, name) = self.callee else { return self };
        Site { callee: Named::Function(None, name), generics: PhantomData }
    }

    /// The site of a call in generic code.
    #[inline]
    pub fn through_bound(self) -> Self {
        Site { callee: Named::Bound, generics: PhantomData }
    }

    /// Whether the rule was found by a function's name.
    #[inline(always)]
    pub fn names_callee(&self) -> bool {
        !matches!(self.callee, Named::Method)
    }

    /// The same site. If it is that of a method call, it reaches `method`.
    #[inline(always)]
    pub fn or<F>(self, method: &F) -> Self {
        if self.names_callee() { self } else { site_of(method) }
    }

    /// Panics unless the caller named `original`. The optimiser removes the comparison.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn expect<F>(self, _original: &F) {
        let (is_same, name) = match self.callee {
            Named::Method | Named::Bound => return,
            Named::Function(Some(id), name) => (id == typeid::of::<F>(), name),
            Named::Function(None, name) => (path(name) == path(type_name::<F>()), name),
        };
        if !is_same {
            wrong_function(name, type_name::<F>());
        }
    }
}

/// A function `F`, which may or may not take `Args` and return `R`.
pub struct Candidate<F, Args, R>(PhantomData<(F, Args, R)>);

/// Pairs a function with a signature.
#[inline(always)]
pub fn candidate<Args, R, F>(_: &F) -> Candidate<F, Args, R> {
    Candidate(PhantomData)
}

impl<F: FnOnce(A) -> R, A, R> Candidate<F, (A,), R> {
    /// Applies, and so settles the function's generic arguments, if it can have the signature.
    #[inline(always)]
    pub fn settle(self) {}
}

impl<F: FnOnce(A, B) -> R, A, B, R> Candidate<F, (A, B), R> {
    /// The same for two arguments.
    #[inline(always)]
    pub fn settle(self) {}
}

impl<F, Args, R> super::Unchanged for Candidate<F, Args, R> {}

/// A function's name without its own generic arguments.
#[inline]
pub(crate) fn path(name: &str) -> &str {
    let (mut depth, bytes) = (0, name.as_bytes());
    let start = (0..bytes.len()).rev().find(|&at| {
        depth += i32::from(bytes[at] == b'>' && !name[..at].ends_with('-')) - i32::from(bytes[at] == b'<');
        depth == 0
    });
    if name.ends_with('>') { &name[..start.unwrap_or(0)] } else { name }
}

#[cold]
fn wrong_function(called: &str, annotated: &str) -> ! {
    panic!("`{called}` has no derivative and hides `{annotated}`, which has one: put #[differentiate] on it too")
}
