//! What the passes find out about a function. Effects and costs are properties of the IR itself.

pub(super) mod activity;
pub(super) mod dependence;
pub(super) mod indices;
pub(super) mod uses;
