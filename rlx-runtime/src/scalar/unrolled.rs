//! Loops over a few operands or lanes, as straight code.

/// Runs a block for each position below a constant, without a loop if that is at most four.
///
/// A sweep inlines thousands of these, and the time that LLVM takes for each loop grows with the function around it.
macro_rules! unrolled {
    ($len:expr, |$at:ident| $body:block) => {
        if const { $len > 4 } {
            #[allow(clippy::needless_range_loop, clippy::manual_memcpy, reason = "the block is the same as without a loop")]
            for $at in 0..const { $len } $body
        } else {
            $crate::scalar::unrolled!(@each $at, $len, $body 0 1 2 3);
        }
    };
    (@each $at:ident, $len:expr, $body:block $($position:literal)*) => {$(
        if const { $len > $position } {
            // A literal would make the lint on indices take the branches that do not run for errors.
            let $at: usize = core::convert::identity($position);
            $body
        }
    )*};
}

pub(crate) use unrolled;
