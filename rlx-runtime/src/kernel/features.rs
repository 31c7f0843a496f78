//! Lets generated code depend on this crate's cargo features, which the user's crate cannot test.

/// Expands to its first group.
#[doc(hidden)]
#[macro_export]
macro_rules! __first {
    ({ $($first:tt)* } else { $($second:tt)* }) => { $($first)* };
}

/// Expands to its second group.
#[doc(hidden)]
#[macro_export]
macro_rules! __second {
    ({ $($first:tt)* } else { $($second:tt)* }) => { $($second)* };
}

#[cfg(feature = "gpu")]
pub use __first as with_gpu;
#[cfg(feature = "std")]
pub use __first as with_std;
#[cfg(not(feature = "gpu"))]
pub use __second as with_gpu;
#[cfg(not(feature = "std"))]
pub use __second as with_std;
