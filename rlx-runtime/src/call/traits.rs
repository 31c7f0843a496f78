//! Methods of annotated traits, as generic code reaches them.
//!
//! An annotated trait has a constant of its own name that holds its id. Generic code finds that beside each of its
//! bounds, and then also requires [`Implements`], which annotated impls provide.

use super::{List, Role};
use crate::memory::{Erased, Tape};
use crate::scalar::mode::Mode;
use crate::shadow::Shadow;

/// The id of every trait that is not annotated.
pub const PLAIN_TRAIT: u64 = 0;

/// The type of the constant beside a trait.
pub trait TraitFacts {
    /// The trait's id.
    const ID: u64;
    /// The ids of the bounds on its associated types.
    const BOUNDS: &'static [u64];
}

/// Stands in for that constant beside a trait that is not annotated.
pub const PLAIN_FACTS: () = ();

impl TraitFacts for () {
    const ID: u64 = PLAIN_TRAIT;
    const BOUNDS: &'static [u64] = &[];
}

/// [`TraitFacts::ID`].
pub const fn trait_id<F: TraitFacts>(_: &F) -> u64 {
    F::ID
}

/// One of [`TraitFacts::BOUNDS`].
pub const fn bound_id<F: TraitFacts>(_: &F, position: usize) -> u64 {
    F::BOUNDS[position]
}

/// An associated type of `T` that a generic function needs derivatives of. Which of the two it is depends on its kind.
pub trait Projects<const SLOT: usize, T: ?Sized> {
    /// That type, or `()`.
    type Type;
    /// That type, or `f64`.
    type Real;
}

/// The bound on such a type.
pub trait ProjectedBound<const SLOT: usize> {
    /// Its id.
    const ID: u64;
}

/// The rules of an impl of the trait with the id `TRAIT` and the generic arguments `Args`.
///
/// An impl of a plain trait has a type of its own as `Owner`, so that it breaks no orphan rule.
#[diagnostic::on_unimplemented(
    message = "`{Self}` implements a trait that has #[differentiate], but without derivatives",
    label = "needed by this call",
    note = "put #[differentiate] on the `impl` block; it must be for a type of your own, or for a float, an array, a tuple, a `Vec` or a library's vector"
)]
pub trait Implements<const TRAIT: u64, const IS_ANNOTATED: bool, Args: ?Sized, Owner = ()> {
    /// Whether the type is another crate's, so that its impl hands on its rules through hidden methods of the trait.
    const IS_FOREIGN: bool = false;

    /// Whether the impl defines the method with this key, as opposed to taking the trait's default.
    fn defines(_key: u64) -> bool {
        false
    }

    /// The forward sweep of the method `KEY`.
    fn forward<const KEY: u64, M: Mode, F: Roles>(_tape: Tape<M>, _call: Erased) {
        unreachable_method()
    }

    /// Its reverse sweep.
    fn reverse<const KEY: u64, M: Mode, F: Roles, Seed: Shadow, Out: List>(_tape: Tape<M>, _seed: Seed) -> Out {
        unreachable_method()
    }
}

#[diagnostic::do_not_recommend]
impl<T: ?Sized, Args: ?Sized> Implements<PLAIN_TRAIT, false, Args> for T {}

macro_rules! foreign {
    ($([$($generics:tt)*] $ty:ty;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<const TRAIT: u64, $($generics)*> Implements<TRAIT, true, ()> for $ty {
            const IS_FOREIGN: bool = true;
        }
    )*};
}

foreign! {
    [] f32; [] f64; [T] alloc::vec::Vec<T>; [T, const N: usize] [T; N];
    [A, B] (A, B); [A, B, C] (A, B, C); [A, B, C, D] (A, B, C, D);
}

/// `()` implements this where the `Rules` of an impl for `T` stand in for that, since `T` is not the user's own type.
pub trait ForeignImpl<const TRAIT: u64, Rules, T> {}

/// Finds them.
pub struct ForeignRules<const TRAIT: u64, Rules, T>(core::marker::PhantomData<(Rules, T)>);

impl<const TRAIT: u64, Rules: Implements<TRAIT, true, (), Rules>, T> ForeignRules<TRAIT, Rules, T>
where
    (): ForeignImpl<TRAIT, Rules, T>,
{
    /// See [`Implements::defines`].
    #[inline(always)]
    pub fn defines(key: u64) -> bool {
        Rules::defines(key)
    }

    /// See [`Implements::forward`].
    #[inline(always)]
    pub fn forward<const KEY: u64, M: Mode, F: Roles>(tape: Tape<M>, call: Erased) {
        Rules::forward::<KEY, M, F>(tape, call);
    }

    /// See [`Implements::reverse`].
    #[inline(always)]
    pub fn reverse<const KEY: u64, M: Mode, F: Roles, Seed: Shadow, Out: List>(tape: Tape<M>, seed: Seed) -> Out {
        Rules::reverse::<KEY, M, F, Seed, Out>(tape, seed)
    }
}

/// Stands for the rules of an impl for `T` that has none.
#[cold]
pub fn unannotated<T>() -> ! {
    let name = core::any::type_name::<T>();
    panic!(
        "put #[differentiate] on the `impl` block of this trait for `{name}`; only a scalar's may have type parameters"
    )
}

/// One method of an impl.
pub trait Provides<const KEY: u64> {
    /// See [`Implements::forward`].
    fn forward<M: Mode, F: Roles>(tape: Tape<M>, call: Erased);
    /// See [`Implements::reverse`].
    fn reverse<M: Mode, F: Roles, Seed: Shadow, Out: List>(tape: Tape<M>, seed: Seed) -> Out;
}

/// Stands for a method that generic code cannot reach.
#[cold]
pub fn unreachable_method() -> ! {
    panic!("#[differentiate] cannot call this method through a generic bound: it is skipped, or has generic parameters")
}

/// Chooses the `Owner` of [`Implements`].
pub struct IsAnnotated<const YES: bool>;

/// See [`IsAnnotated`].
pub trait OwnedBy<Local> {
    /// The choice.
    type Owner;
}

impl<Local> OwnedBy<Local> for IsAnnotated<true> {
    type Owner = ();
}

impl<Local> OwnedBy<Local> for IsAnnotated<false> {
    type Owner = Local;
}

/// A list of roles, as nested pairs.
pub trait Roles: 'static {
    /// The first.
    type Head: Role;
    /// The others.
    type Tail: Roles;
}

impl Roles for () {
    type Head = super::Off;
    type Tail = ();
}

impl<Head: Role, Tail: Roles> Roles for (Head, Tail) {
    type Head = Head;
    type Tail = Tail;
}

/// Stands in for the macro beside a trait that has none.
#[doc(hidden)]
#[macro_export]
macro_rules! __nothing {
    (associated [$($next:tt)*] $($rest:tt)*) => { $($next)*! { [] $($rest)* } };
    (found $runtime:tt $key:literal $of_type:block) => { $of_type };
    ($($ignored:tt)*) => {};
}
