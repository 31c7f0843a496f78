//! Code that was written without derivatives in mind.

#![allow(dead_code, reason = "such code has parts that no derivative uses")]

mod closures;
mod constants;
mod containers;
mod generics;
mod inner;
mod iterators;
mod macros;
mod objects;
