//! The intermediate representation: a tree of blocks, branches and loops over uniquely named variables.
//!
//! Statements that no derivative reaches hold an [`Expr`], which may be the user's own code. The others say what they do to values ([`Op`],
//! [`Call`]) until the tangent pass replaces that by what they do to shadows ([`Linear`]).

mod bounds;
mod call;
mod condition;
mod effects;
mod expr;
pub(crate) mod lanes;
mod linear;
mod loops;
mod opaque;
mod place;
#[cfg(test)]
pub(crate) mod print;
mod rule;
mod stmt;
mod ty;
mod var;
pub(crate) mod verify;

use std::collections::HashMap;

pub(crate) use bounds::Bound;
pub(crate) use call::{Call, Callable, Callback, Callee, Division, Kept, MethodUse, Nested, Seeded, Task, Written};
pub(crate) use condition::{Activity, Condition, Stability};
pub(crate) use effects::Effect;
pub(crate) use expr::{Expr, Intrinsic, Literal, intrinsic};
pub(crate) use linear::{Linear, Operand, Receiver, Saved, Target};
pub(crate) use loops::{
    DotProduct, KeptRow, Loop, Order, Rewind, Round, Rounds, Row, Snapshot, Speculation, Split, Stage, Total,
};
pub(crate) use opaque::Opaque;
pub(crate) use place::{Place, Step, Subscript};
pub(crate) use rule::{Cost, Rule};
pub(crate) use stmt::{Add, Arm, Block, BlockId, Carrier, Define, Frame, Op, Replay, Stmt, Summed};
pub(crate) use ty::Ty;
pub(crate) use var::{Annotation, Lending, Var, Vars};

/// One differentiated function.
#[derive(Clone)]
pub(crate) struct Function {
    pub(crate) vars: Vars,
    pub(crate) params: Vec<Param>,
    pub(crate) result: Var,
    /// Its shadow, after the tangent pass.
    pub(crate) result_shadow: Option<Var>,
    /// Pairs of variables where a derivative in the first can reach the second.
    pub(crate) flows: Vec<(Var, Var)>,
    /// The parameters that can be active. A sweep runs only if at least one of them is.
    pub(crate) inputs: Activity,
    /// Runs first: the function itself, with its tangents and what it saves.
    pub(crate) forward: Block,
    pub(crate) reverse: Block,
    /// Both sweeps in one, for a recursive call that knows its seed beforehand.
    pub(crate) joint: Option<Block>,
    /// Variables that carry a type from the forward sweep to the reverse sweep.
    pub(crate) witnesses: Vec<Var>,
    /// What its caller keeps for it, or `None` if its callers cannot.
    pub(crate) carried: Option<Carried>,
    /// Whether it is worth inlining wherever it is called.
    pub(crate) is_small: bool,
    /// Whether it has the option `simd` itself.
    pub(crate) simd: bool,
    /// Whether its loops may be joined.
    pub(crate) fuses: bool,
    /// The witness of the type that its numbers probably have, unless it mixes precisions.
    pub(crate) precision: Option<Annotation>,
    /// For each loop that could be a sum: where it is, and what keeps it from lanes.
    pub(crate) verdicts: Vec<(proc_macro2::Span, Option<syn::Error>)>,
}

/// How many words are needed under each condition.
pub(crate) type Room = Vec<(Condition, usize)>;

/// The room for what follows from each of the first parameters alone, and for a function's other frames.
#[derive(Clone, Default)]
pub(crate) struct Carried {
    pub(crate) parts: Vec<Room>,
    pub(crate) rest: Vec<Room>,
}

#[derive(Clone)]
pub(crate) struct Param {
    pub(crate) value: Var,
    /// When its shadow is valid: never, if the signature gives it none.
    pub(crate) given: Activity,
    /// That shadow as the caller passed it, after the tangent pass.
    pub(crate) shadow: Option<Var>,
    /// Its adjoint, after the adjoint pass, if it gets one.
    pub(crate) adjoint: Option<Var>,
}

impl Param {
    pub(crate) fn new(value: &Var, given: Activity) -> Self {
        Self { value: value.clone(), given, shadow: None, adjoint: None }
    }

    pub(crate) fn is_tracked(&self) -> bool {
        self.given.is_possible()
    }
}

impl Function {
    /// The witness of the type of `var`.
    pub(crate) fn witness(&mut self, var: &Var) -> Var {
        if let Some(known) = &*var.witness.borrow() {
            return known.clone();
        }
        let witness = self.vars.auxiliary("w", Ty::Inert, var.span());
        self.witnesses.push(witness.clone());
        var.witness.replace(Some(witness.clone()));
        witness
    }

    /// For each variable of the forward sweep, by id: the block that defines it.
    pub(crate) fn homes(&self) -> HashMap<usize, BlockId> {
        fn collect(block: &Block, homes: &mut HashMap<usize, BlockId>) {
            for stmt in &block.stmts {
                homes.extend(stmt.defines().iter().map(|var| (var.id, block.id)));
                stmt.blocks().into_iter().for_each(|block| collect(block, homes));
            }
        }
        let mut homes = self.entry_vars().map(|var| (var.id, self.forward.id)).collect();
        collect(&self.forward, &mut homes);
        homes
    }

    /// The parameters and their shadows.
    pub(crate) fn entry_vars(&self) -> impl Iterator<Item = &Var> {
        self.params.iter().flat_map(|param| [&param.value].into_iter().chain(&param.shadow))
    }
}
