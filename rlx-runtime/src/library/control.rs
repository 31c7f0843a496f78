//! What lowered control flow calls on the user's values, and the places where a derivative ends.

use crate::call::{Found, Inert, Looks, Plain};
use crate::memory::Tape;
use crate::scalar::mode::Mode;
use crate::shadow::Shadow;

/// Returns `value` with no derivative: differentiated code treats the result as a constant.
#[inline(always)]
pub fn constant<T>(value: T) -> T {
    value
}

/// Calls `function`, which has the name of [`constant`], and makes sure that it is that.
#[inline(always)]
pub fn held<T, F: FnOnce(T) -> T>(function: F, value: T) -> T {
    fn is_like<F, Ours>(_: &F, _: &Ours) -> bool {
        typeid::of::<F>() == typeid::of::<Ours>()
    }
    assert!(
        is_like(&function, &constant::<T>),
        "#[differentiate] took `{}` for `rlx_ad::constant`: rename it, or call it by a longer path",
        core::any::type_name::<F>()
    );
    value
}

/// `Option` or `Result`, so that `?` and their closure methods are lowered once for both.
#[diagnostic::on_unimplemented(
    message = "#[differentiate] supports this on `Option` and `Result`, and `{Self}` is neither",
    note = "if it is an iterator, consume it in the expression that builds it"
)]
pub trait Fallible {
    /// What success holds.
    type Value;
    /// The same kind around another value.
    type With<U>;
    /// Success or failure.
    fn branch(self) -> Result<Self::Value, Failure<Self::With<()>>>;
}

/// A `None` or an `Err`.
pub struct Failure<K>(K);

impl<E> Failure<Result<(), E>> {
    /// The payload of the `Err`.
    #[inline(always)]
    pub fn error(self) -> E {
        match self.0 {
            Err(error) => error,
            Ok(()) => unreachable!("a failure holds an error"),
        }
    }
}

impl<K> Failure<K> {
    /// The same failure, for a container of another value.
    #[inline(always)]
    pub fn retyped<U>(self) -> K::With<U>
    where
        K: Fallible<With<U>: FromFailure<K>>,
    {
        FromFailure::from_failure(self)
    }
}

/// Compiles only for an `Option` or a `Result`, whose methods are std's.
#[inline(always)]
pub fn fallible<F: Fallible>(value: F) -> F {
    value
}

/// A payload that no other code can read or make.
pub struct Sealed<T>(T);

/// `value` with its payload sealed. A method that takes this can only pass the payload on, or fail.
#[inline(always)]
pub fn sealed<T, F: Fallible<Value = T>>(value: F) -> F::With<Sealed<T>>
where
    F::With<Sealed<T>>: Succeed<Sealed<T>> + FromFailure<F::With<()>>,
{
    value.branch().map_or_else(FromFailure::from_failure, |payload| Succeed::succeed(Sealed(payload)))
}

/// What such a method has returned, with its payload unsealed.
#[inline(always)]
pub fn unsealed<T, E>(result: Result<Sealed<T>, E>) -> Result<T, E> {
    result.map(|Sealed(payload)| payload)
}

/// What a macro that may return an `Err` does, in a function of its own.
#[inline(always)]
pub fn attempt<T, E>(code: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
    code()
}

/// Makes a `Some` or an `Ok`.
pub trait Succeed<T> {
    /// Wraps `value`.
    fn succeed(value: T) -> Self;
}

impl<T> Succeed<T> for Option<T> {
    #[inline(always)]
    fn succeed(value: T) -> Self {
        Some(value)
    }
}

impl<T, E> Succeed<T> for Result<T, E> {
    #[inline(always)]
    fn succeed(value: T) -> Self {
        Ok(value)
    }
}

impl<T> Fallible for Option<T> {
    type Value = T;
    type With<U> = Option<U>;

    #[inline(always)]
    fn branch(self) -> Result<T, Failure<Option<()>>> {
        self.ok_or(Failure(None))
    }
}

impl<T, E> Fallible for Result<T, E> {
    type Value = T;
    type With<U> = Result<U, E>;

    #[inline(always)]
    fn branch(self) -> Result<T, Failure<Result<(), E>>> {
        self.map_err(|error| Failure(Err(error)))
    }
}

/// What `?` can return a failure of kind `K` as.
pub trait FromFailure<K> {
    /// The early result.
    fn from_failure(failure: Failure<K>) -> Self;
}

impl<T> FromFailure<Option<()>> for Option<T> {
    #[inline(always)]
    fn from_failure(_: Failure<Option<()>>) -> Self {
        None
    }
}

impl<T, E, F: From<E>> FromFailure<Result<(), E>> for Result<T, F> {
    #[inline(always)]
    fn from_failure(failure: Failure<Result<(), E>>) -> Self {
        Err(failure.error().into())
    }
}

/// The payload of an `Err` that holds no real number.
#[diagnostic::on_unimplemented(
    message = "the payload of an `Err` carries no derivative, and `{Self}` may hold a number that had one",
    note = "only pass it on in `Err(..)` or print it; or wrap it in `rlx_ad::constant(..)` to use it as a constant"
)]
pub trait HarmlessError: Inert {}

#[diagnostic::do_not_recommend]
impl<T: Inert> HarmlessError for T {}

/// Compiles only if reading `payload` cannot lose a derivative.
#[inline(always)]
pub fn harmless(_payload: &impl HarmlessError) {}

/// What was found for a function with the name of [`constant`].
pub trait OrConstant<F, T> {
    /// Its rule, or one that drops the derivative.
    type Callee;
    /// Panics if it has no rule and is not [`constant`].
    fn choose(self, function: &F) -> Self::Callee;
}

impl<R, F> OrConstant<F, ()> for Found<R> {
    type Callee = Self;

    #[inline(always)]
    fn choose(self, _: &F) -> Self {
        self
    }
}

impl<T, F: FnOnce(T) -> T> OrConstant<F, T> for Plain {
    type Callee = Looks;

    #[inline(always)]
    fn choose(self, function: &F) -> Looks {
        crate::call::site_of::<(), _>(function).expect(&constant::<T>);
        Looks
    }
}

/// A value that may have just got an `Err` whose payload was made from something with a derivative.
pub struct Failed<'a, T>(pub &'a T);

impl<T, E: Inert> Failed<'_, Result<T, E>> {
    /// Its payload holds no real number.
    #[inline(always)]
    pub fn note<M: Mode>(self, _: Tape<M>) {}
}

/// The fallback of [`Failed::note`].
pub trait MayHoldReal {
    /// Remembers that an `Err` may hold a number that has lost its derivative.
    fn note<M: Mode>(self, tape: Tape<M>);
}

impl<T, E> MayHoldReal for Failed<'_, Result<T, E>> {
    #[inline(always)]
    fn note<M: Mode>(self, tape: Tape<M>) {
        if self.0.is_err() {
            tape.note_error();
        }
    }
}

/// Before a call that runs without derivatives: panics if the callee `is_unknown` and could read such a number.
#[inline(always)]
pub fn screen<S: Shadow, M: Mode>(tape: Tape<M>, is_unknown: bool, _argument: &S) {
    if const { S::MAY_FAIL } {
        assert!(
            !(is_unknown && tape.has_error()),
            "#[differentiate] cannot follow a number through the payload of an `Err`, which this call could read: \
             wrap the argument or the payload in `rlx_ad::constant(..)`"
        );
    }
}
