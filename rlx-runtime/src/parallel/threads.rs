//! All that needs rayon itself. Without its feature no generated code that runs tasks compiles.

/// Its code, if the feature `rayon` is on.
#[cfg(feature = "rayon")]
#[doc(hidden)]
#[macro_export]
macro_rules! __with_rayon {
    ($($code:tt)*) => { $($code)* };
}

/// Its code, if the feature `rayon` is on.
#[cfg(not(feature = "rayon"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __with_rayon {
    ($($code:tt)*) => {
        ::core::compile_error!("a derivative goes through rayon here: turn on the feature `rayon` of rlx-ad")
    };
}

/// How many threads the current pool has.
pub(super) fn available() -> usize {
    #[cfg(feature = "rayon")]
    return rayon::current_num_threads();
    #[cfg(not(feature = "rayon"))]
    1
}

/// Runs `job` for each position below `count`, side by side. A panic comes out once all have ended.
///
/// # Safety
/// Those runs must not race, and what each takes or leaves must be fit to be sent between threads.
pub(super) unsafe fn run_each(count: usize, job: &dyn Fn(usize)) {
    #[derive(Clone, Copy)]
    struct Shared<'a>(&'a dyn Fn(usize));

    // SAFETY: the caller answers for that.
    unsafe impl Sync for Shared<'_> {}

    fn divide(first: usize, count: usize, job: &Shared) {
        match count {
            #[cfg(feature = "rayon")]
            2.. => {
                _ = rayon::join(|| divide(first, count / 2, job), || divide(first + count / 2, count - count / 2, job))
            }
            _ => (first..first + count).for_each(job.0),
        }
    }

    divide(0, count, &Shared(job));
}

#[cfg(feature = "rayon")]
pub use confirmations::*;

#[cfg(feature = "rayon")]
mod confirmations {
    use alloc::borrow::Cow;
    use alloc::boxed::Box;
    use alloc::rc::Rc;
    use alloc::sync::Arc;
    use alloc::vec::Vec;
    use core::ops::{Range, RangeInclusive};

    pub use rayon;

    /// A type of std whose parallel iterators have the items of its own.
    #[diagnostic::on_unimplemented(
        message = "#[differentiate] cannot divide a `{Self}` among threads",
        label = "not a slice, an array, a `Vec` or a range",
        note = "iterate over a slice of its elements, or over a range of their positions"
    )]
    pub trait ParallelSource {}

    impl<T> ParallelSource for [T] {}
    impl<T, const N: usize> ParallelSource for [T; N] {}
    impl<T> ParallelSource for Vec<T> {}
    impl<T: Clone> ParallelSource for Cow<'_, [T]> {}
    impl<T> ParallelSource for Range<T> {}
    impl<T> ParallelSource for RangeInclusive<T> {}

    macro_rules! pointers {
        ($($pointer:ty),*) => {$(
            #[diagnostic::do_not_recommend]
            impl<S: ParallelSource + ?Sized> ParallelSource for $pointer {}
        )*};
    }

    pointers!(&S, &mut S, Box<S>, Rc<S>, Arc<S>);

    /// Compiles only for such a type.
    pub fn is_parallel_source(_: &(impl ParallelSource + ?Sized)) {}

    /// Compiles only for one of rayon's iterators.
    pub fn is_parallel(_: impl rayon::iter::ParallelIterator) {}
}
