//! Simplifications of the function itself. LLVM would find most of them, but not before the same number has been
//! saved twice.

pub(super) mod effects;
pub(super) mod fuse;
pub(super) mod hoist;
pub(super) mod reuse;
