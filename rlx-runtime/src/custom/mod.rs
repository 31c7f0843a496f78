//! Derivatives that the user states: slopes, rules for each mode, and the equation that a root solves.

mod implicit;
mod linear;
mod modes;
mod probing;
mod root;
mod slopes;
pub mod solvers;

pub use implicit::Tolerance;
pub use linear::linear_solve;
pub use modes::{NoRuleGiven, custom, rules_of};
pub use root::{approximate_root, approximate_root_with, implicit_root, implicit_root_with};
pub use slopes::{Curves, Sloping, evaluated, sloped, slopes_of};
