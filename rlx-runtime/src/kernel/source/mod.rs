//! How an annotated function describes itself.
//!
//! The macro writes the function's IR as an s-expression, which cannot fail to compile. Where that needs a type, a constant
//! or a callee, it names a *site*. Rustc resolves the sites in a copy of the body that is type-checked and never run.

mod lookup;
mod position;
mod special;
mod syntax;
mod witness;

use alloc::rc::Rc;
use alloc::vec::Vec;

pub use lookup::*;
pub use position::{At, Depth, Outermost, refuse};
pub(super) use syntax::Syntax;
pub use witness::*;

use super::rules::Row;
use crate::tangent::form::Form;

/// A function, as kernels see it.
pub trait Kernel {
    /// What messages call each site.
    const LABELS: &[&str];

    /// Instantiating this checks the function and its callees, so a refusal is a compile error only in a kernel.
    fn describe<D: Depth>() -> Function;
}

/// The description of a function.
pub struct Function {
    pub(super) name: &'static str,
    identity: Identity,
    pub(super) syntax: Syntax,
    pub(super) sites: Vec<Site>,
}

impl Function {
    /// `text` is its s-expression.
    pub fn new(name: &'static str, identity: Identity, text: &'static str, sites: impl Into<Vec<Site>>) -> Self {
        Self { name, identity, syntax: Syntax::parse(text), sites: sites.into() }
    }
}

/// What rustc has resolved at one place in a function.
pub struct Site(pub(super) Resolved);

impl Site {
    /// That of something which kernels know themselves.
    pub const BUILTIN: Site = Site(Resolved::Builtin);
}

pub(super) enum Resolved {
    /// The bits of each number.
    Constant(&'static Form, Vec<u64>),
    Type(&'static Form),
    /// An `Option` of this type.
    Optional(&'static Form),
    Function(Rc<Function>),
    Rule(Row),
    /// An operator, method or function that kernels know themselves.
    Builtin,
}
