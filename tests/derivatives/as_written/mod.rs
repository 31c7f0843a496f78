//! Code that was written without derivatives in mind.

#![allow(dead_code, reason = "such code has parts that no derivative uses")]
#![allow(clippy::for_kv_map, reason = "how a loop is spelled is part of what is tested")]

mod closures;
mod constants;
mod containers;
mod generics;
mod inner;
mod iterators;
mod lazy_iterators;
mod macros;
mod modules;
mod objects;
