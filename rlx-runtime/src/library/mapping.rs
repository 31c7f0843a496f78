//! `map` and `array::from_fn`. Their closure is inlined into a loop that fills one slot for each element.

use core::marker::PhantomData;

use super::{ArrayShell, OptionShell, Owned, ResultShell, Sequence};
use crate::call::Never;
use crate::key::key;

/// An array, an `Option`, a `Result` or another crate's table, which its method `KEY` consumes.
#[diagnostic::on_unimplemented(
    message = "#[differentiate] supports `map` on iterators, arrays, `Option` and `Result`, and cannot tell that `{Self}` is one",
    note = "if it is an iterator, call `.into_iter()` before `map`; if it is another crate's matrix, enable that crate's feature"
)]
pub trait Mappable<const KEY: u64> {
    /// Its elements.
    type Items: Sequence;
    /// Everything else about it.
    type Shell;
    /// Takes it apart.
    fn open(self) -> (Self::Items, Self::Shell);
}

/// Another crate's table, which its method `KEY` only borrows.
pub trait Lends<const KEY: u64> {
    /// What the closure gets.
    type Items<'a>: ExactSizeIterator
    where
        Self: 'a;
    /// Everything else about it.
    type Shell;
    /// `Self`, if a trait's method that takes this by value would beat the crate's. Otherwise [`Unrelated`](crate::call::Unrelated).
    type Rivalled<'a>
    where
        Self: 'a;
    /// Likewise for `&Self`.
    type RivalledBorrow<'a>
    where
        Self: 'a;
    /// Takes it apart.
    fn open(&self) -> (Self::Items<'_>, Self::Shell);
}

macro_rules! references {
    ($($reference:ty: $rivalled:ty),*) => {$(
        impl<const KEY: u64, X: Lends<KEY>> Lends<KEY> for $reference {
            type Items<'a> = X::Items<'a> where Self: 'a;
            type Shell = X::Shell;
            type Rivalled<'a> = $rivalled where Self: 'a;
            type RivalledBorrow<'a> = &'a Self where Self: 'a;

            #[inline(always)]
            fn open(&self) -> (X::Items<'_>, X::Shell) {
                X::open(self)
            }
        }
    )*};
}

references!(&X: X::RivalledBorrow<'a>, &mut X: Self);

/// Finds out how the method `KEY` takes an `X`. Generated code spells out both ways, as it does for other receivers.
pub struct Mapping<const KEY: u64, X>(PhantomData<X>);

/// Starts that search.
#[inline(always)]
pub fn mapping<const KEY: u64, X>(_receiver: &X) -> Mapping<KEY, X> {
    Mapping(PhantomData)
}

type Ways<Lent, Consumed> = (bool, fn() -> Lent, fn() -> Consumed);

/// Opens a receiver that is borrowed if `LENT`, and else consumed.
pub struct Opener<const KEY: u64, const LENT: bool>;

impl<const KEY: u64, X: Lends<KEY>> Mapping<KEY, X> {
    /// Whether it is borrowed, and both ways. The one that does not apply never returns.
    #[inline(always)]
    pub fn ways(self) -> Ways<Opener<KEY, true>, Never> {
        (true, || Opener, || unreachable!())
    }

    /// For a stand-in that takes `self`.
    pub fn __rlx_own<'a>(&self) -> X::Rivalled<'a> {
        unreachable!()
    }
}

/// The fallback of [`Mapping::ways`].
pub trait Consumed<const KEY: u64>: Sized {
    /// See there.
    #[inline(always)]
    fn ways(self) -> Ways<Never, Opener<KEY, false>> {
        (false, || unreachable!(), || Opener)
    }
}

impl<const KEY: u64, X> Consumed<KEY> for Mapping<KEY, X> {}

impl<const KEY: u64> Opener<KEY, true> {
    /// The items and the shell.
    #[inline(always)]
    pub fn take<X: Lends<KEY>>(self, receiver: &X) -> (InOrder<X::Items<'_>>, X::Shell) {
        let (items, shell) = receiver.open();
        (InOrder::new(items), shell)
    }
}

impl<const KEY: u64> Opener<KEY, false> {
    /// The items and the shell.
    #[inline(always)]
    pub fn take<X: Mappable<KEY>>(self, receiver: X) -> (X::Items, X::Shell) {
        receiver.open()
    }
}

/// The loop of a `map` asks for one item after the other.
pub struct InOrder<I>(usize, I);

impl<I: ExactSizeIterator> InOrder<I> {
    #[inline(always)]
    pub(crate) fn new(items: I) -> Self {
        Self(items.len(), items)
    }
}

impl<I: Iterator> Sequence for InOrder<I> {
    type Item = I::Item;

    #[inline(always)]
    fn count(&self) -> usize {
        self.0
    }

    #[inline(always)]
    fn item(&mut self, _: usize) -> I::Item {
        self.1.next().expect("the position is below the count")
    }
}

/// At most one item.
pub struct Lone<T>(Option<T>);

impl<T> Sequence for Lone<T> {
    type Item = T;

    #[inline(always)]
    fn count(&self) -> usize {
        usize::from(self.0.is_some())
    }

    #[inline(always)]
    fn item(&mut self, _: usize) -> T {
        self.0.take().expect("each item is taken once")
    }
}

pub(crate) const MAP: u64 = key("map");

impl<T, const N: usize> Mappable<MAP> for [T; N] {
    type Items = Owned<[Option<T>; N]>;
    type Shell = ArrayShell<N>;

    #[inline(always)]
    fn open(self) -> (Self::Items, ArrayShell<N>) {
        (Owned(self.map(Some)), ArrayShell)
    }
}

/// Rust copies the array.
impl<T: Copy, const N: usize> Mappable<MAP> for &[T; N] {
    type Items = Owned<[Option<T>; N]>;
    type Shell = ArrayShell<N>;
    #[inline(always)]
    fn open(self) -> (Self::Items, ArrayShell<N>) {
        Mappable::<MAP>::open(*self)
    }
}

impl<T> Mappable<MAP> for Option<T> {
    type Items = Lone<T>;
    type Shell = OptionShell;

    #[inline(always)]
    fn open(self) -> (Lone<T>, OptionShell) {
        (Lone(self), OptionShell)
    }
}

impl<T, E> Mappable<MAP> for Result<T, E> {
    type Items = Lone<T>;
    type Shell = ResultShell<E>;

    #[inline(always)]
    fn open(self) -> (Lone<T>, ResultShell<E>) {
        match self {
            Ok(value) => (Lone(Some(value)), ResultShell(None)),
            Err(error) => (Lone(None), ResultShell(Some(error))),
        }
    }
}

/// Panics unless `function`, which has the name of `array::from_fn` and could have made `_array`, is that.
#[inline(always)]
pub fn made_by<T, const N: usize>(_array: &[T; N], function: impl FnOnce(fn(usize) -> T) -> [T; N]) {
    crate::call::site_of::<(), _>(&function).expect(&core::array::from_fn::<T, N, fn(usize) -> T>);
}
