//! Derivatives that the user states: slopes, rules for each mode, and the equation that a root solves.

mod modes;
mod root;
mod slopes;

pub use modes::{NoRuleGiven, custom, rules_of};
pub use root::implicit_root;
pub use slopes::{Curves, Sloping, evaluated, sloped, slopes_of};
