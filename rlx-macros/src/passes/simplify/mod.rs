//! Simplifications of the function itself. LLVM would find most of them, but not before the same number has been
//! saved twice.

pub(super) mod fusion;
pub(super) mod invariants;
pub(super) mod subexpressions;
