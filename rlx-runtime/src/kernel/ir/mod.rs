//! The typed program of one item. It has numbers and loops, and no branches, calls or variables.
//!
//! Both sides of a branch are computed, and a [`Op::Select`] joins them. So every operation is total, and its result
//! is arbitrary for an item that did not take its path. Effects take a mask. All items of a block go through a loop
//! together while any of them needs to, and selects keep the others' values as they are.

mod builder;
mod fold;
mod layout;
mod prune;

use alloc::string::String;
use alloc::vec::Vec;

pub(super) use builder::Builder;
pub(super) use layout::{Leaf, Target};

pub(super) use crate::tangent::form::Ty;

/// A node, and its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Id(pub(super) usize);

/// Calls a macro with the functions of real numbers that back ends provide, by their names in the rule table.
macro_rules! with_functions {
    ($callback:ident) => {
        $callback! {
            vector: abs(x) sqrt(x) floor(x) ceil(x) round(x) trunc(x) next_up(x) copysign(x, y) min(x, y) max(x, y)
                midpoint(x, y) mul_add(x, y, z) exp(x) ln(x) ln_1p(x) tanh(x) sin(x) cos(x) powf(x, y);
            library: cbrt(x) exp2(x) exp_m1(x) log2(x) log10(x) tan(x) asin(x) acos(x) atan(x) sinh(x) cosh(x) asinh(x)
                acosh(x) atanh(x) hypot(x, y) atan2(x, y) rem(x, y) erf(x) erfc(x) normal_cdf(x);
        }
    };
}

pub(super) use with_functions;

macro_rules! functions {
    ($($kind:ident: $($name:ident $operands:tt)*;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[allow(non_camel_case_types)]
        pub(super) enum Function {
            $($($name,)*)*
        }
    };
}

with_functions!(functions);

/// An operation on two numbers of one type. On integers it wraps, and division by zero gives anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Binary {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    And,
    Or,
    Xor,
    Shl,
    Shr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Comparison {
    Less,
    LessOrEqual,
    Equal,
}

/// Each is followed by its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Op {
    /// The bits, with signed integers extended to 64.
    Constant(u64),
    Neg,
    Not,
    Binary(Binary),
    Compare(Comparison),
    /// Whether the integer operation overflows.
    Overflows(Binary),
    Function(Function),
    /// `[real, i32]`.
    Powi,
    IsNan,
    Cast,
    /// `[condition, if true, if false]`.
    Select,
    /// `[change, slope]`: their product, guarded as [`crate::scalar::Guard::Singular`] says.
    Scale,

    /// `[operands.., mask]`: a row of the rule table, by its position among those that the program uses. Differentiation removes it.
    Rule(usize),
    /// Its operand with no derivative. Differentiation removes it.
    Hold,

    /// One number of this item's element of a port.
    Item {
        port: usize,
        leaf: usize,
    },
    /// The number of elements in a shared port.
    Length(usize),
    /// `[word]`: a number of a shared port, or anything if that is out of bounds. Before differentiation, one that has
    /// a derivative is `[word, word in the tangent, column, mask]`.
    Read(usize),

    /// `[condition]`: runs this block while the condition, which it carries, holds for any item.
    Loop(usize),
    /// `[first, next]`: a value that changes between the iterations of its block.
    Carried,
    /// `[carried]`: its value after the loop.
    Exit,
    /// `[value]`.
    Push,
    /// `[push]`: takes what that push left on the stack.
    Pop,

    /// `[failed]`: stops the batch with this one of [`Program::faults`].
    Check(usize),
    /// `[value, column, mask]`: writes one number of a result. Column and mask are the same for all items.
    Store {
        port: usize,
        leaf: usize,
    },
    /// `[value, word, mask]`: adds to the sum over all items in a port, unless that is out of bounds.
    Accumulate(usize),
}

#[derive(Clone, Debug)]
pub(super) struct Node {
    pub(super) op: Op,
    pub(super) ty: Ty,
    pub(super) args: Vec<Id>,
    pub(super) block: usize,
}

#[derive(Default)]
pub(super) struct Program {
    pub(super) nodes: Vec<Node>,
    /// The nodes of the whole program, then of each loop, in order.
    pub(super) blocks: Vec<Vec<Id>>,
    pub(super) faults: Vec<String>,
}

impl core::ops::Index<Id> for Program {
    type Output = Node;

    fn index(&self, id: Id) -> &Node {
        &self.nodes[id.0]
    }
}

impl Program {
    /// The nodes that pruning has left.
    #[cfg(feature = "gpu")]
    pub(super) fn live(&self) -> impl Iterator<Item = Id> {
        self.blocks.iter().flatten().copied()
    }

    /// The values that a block carries.
    pub(super) fn carried(&self, block: usize) -> impl Iterator<Item = Id> {
        self.blocks[block].iter().copied().filter(|&id| self[id].op == Op::Carried)
    }

    /// The smallest set of nodes that `joins`, which gets a node and the set so far.
    pub(super) fn closure(&self, joins: impl Fn(&Node, &[bool]) -> bool) -> Vec<bool> {
        let (mut set, mut grows) = (alloc::vec![false; self.nodes.len()], true);
        while core::mem::take(&mut grows) {
            for (at, node) in self.nodes.iter().enumerate() {
                if !set[at] && joins(node, &set) {
                    (set[at], grows) = (true, true);
                }
            }
        }
        set
    }
}

impl Ty {
    pub(super) fn is_real(self) -> bool {
        matches!(self, Ty::F32 | Ty::F64)
    }

    pub(super) fn is_signed(self) -> bool {
        matches!(self, Ty::I32 | Ty::I64 | Ty::Isize)
    }
}
