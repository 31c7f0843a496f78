//! Blocks and statements.

use syn::Lifetime;

use super::{
    Activity, Call, Condition, Expr, Linear, Loop, Place, Rewind, Rounds, Rule, Stability, Subscript, Ty, Var,
};

/// Names a forward block, and the reverse block that mirrors it.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Debug)]
pub(crate) struct BlockId(pub(crate) usize);

#[derive(Clone, Default)]
pub(crate) struct Block {
    pub(crate) id: BlockId,
    pub(crate) stmts: Vec<Stmt>,
}

#[derive(Clone)]
pub(crate) enum Stmt {
    /// Defines a value. Without an expression, a pattern has bound it or it is written out where it is used.
    Let {
        var: Var,
        value: Option<Expr>,
        op: Op,
    },
    /// A variable that is assigned later.
    Declare(Var),
    Store {
        place: Place,
        value: Var,
    },
    /// `place += value` or `place -= value`, on real numbers.
    Accumulate {
        place: Place,
        value: Var,
        negate: bool,
    },
    Call(Box<Call>),
    /// Before `place[index]` on an unknown type: finds the element if the type has its own `Index` or `Deref`.
    Locate {
        var: Var,
        place: Place,
        index: Subscript,
        /// Whether the element is written to.
        writes: bool,
    },
    /// Statements as the user wrote them, or that make rustc confirm something.
    Verbatim(Expr),
    /// An item of the user's, which may give a name a new meaning.
    Item(Box<syn::Item>),
    /// An expression that is evaluated for its effect, if a value is active.
    Do(Activity, Expr),

    Branch {
        scrutinee: Expr,
        arms: Vec<Arm>,
    },
    Loop(Box<Loop>),
    Rounds(Box<Rounds>),
    Rewind(Rewind),
    /// A nested block, which [`Stmt::Exit`] can leave if it has a label. `end` takes the value that Rust gives it.
    Scope {
        label: Option<Lifetime>,
        end: Option<Var>,
        body: Block,
    },
    Exit(Lifetime),
    /// A block that runs unless `count` is zero.
    NonEmpty {
        count: Var,
        body: Block,
    },
    /// The end of a block, after a statement that may have exited it.
    Rest(Block),

    /// Starts a drop scope. It is no block, so that what it computes can be used after it without a store.
    Enter,
    /// Ends the innermost drop scope, and drops all values that it has defined but these.
    Leave(Vec<Var>),
    /// A drop scope, once the passes are done: `exports` are the variables that are used after it.
    Dropping {
        exports: Vec<Var>,
        body: Block,
    },

    /// Where a loop's body may be divided into loops of their own.
    Cut,

    /// Defines something that carries no adjoint: a value, a link, a slope.
    Define(Box<Define>),
    /// An operation on shadows, which runs if the condition holds.
    Linear(Activity, Linear),
    /// `total += term` on a variable, in any order. Splitting the sum is left to a later pass.
    Add(Box<Add>),

    /// Adds an adjoint to shadow memory.
    Send {
        when: Activity,
        link: Var,
        adjoint: Var,
        /// When no sum watches whether it gets there, as one does with its scratch.
        is_unwatched: Stability,
    },

    /// Records which way control went, in a variable that only the reverse sweep reads.
    Mark {
        var: Var,
        value: Expr,
    },
    /// Starts an empty frame.
    Open(Frame),
    Save {
        frame: Var,
        slot: usize,
        value: Expr,
    },
    /// Puts a frame on the stack, or into its row.
    Push(Frame),
    Pop(Frame),
    Restore {
        var: Var,
        frame: Var,
        slot: usize,
    },
    /// Takes a group of witnesses apart.
    Unpack {
        group: Var,
        members: Vec<Var>,
    },
}

/// What a value is, as far as derivatives go.
#[derive(Clone)]
pub(crate) enum Op {
    /// No derivative reaches it.
    Constant,
    Rule {
        rule: Rule,
        operands: Vec<Var>,
    },
    /// A copy of the place, or a move out of it.
    Read(Place),
    Borrow(Place),
    /// Bound by a pattern, by value or by reference as the types decide.
    Bind(Place),
    /// A tuple, array, struct or variant. Fields are named by their keys.
    Build {
        variant: u64,
        fields: Vec<(u64, Var)>,
        base: Option<Var>,
    },
}

#[derive(Clone)]
pub(crate) struct Arm {
    /// With its guard. Without one, the arm takes everything.
    pub(crate) pattern: Option<Expr>,
    pub(crate) body: Block,
}

#[derive(Clone)]
pub(crate) struct Define {
    pub(crate) var: Var,
    pub(crate) value: Expr,
    /// Where this fails, the variable is blank.
    pub(crate) when: Condition,
    /// Whether it can be dropped if nothing reads it.
    pub(crate) optional: bool,
    /// Whether it takes memory, and so runs only where it is saved.
    pub(crate) is_on_demand: bool,
    pub(crate) replay: Option<Replay>,
}

/// How the reverse sweep can compute a variable again instead of restoring it.
#[derive(Clone)]
pub(crate) struct Replay {
    pub(crate) value: Expr,
    /// It reads memory, and is right only if that is stable.
    pub(crate) needs: Stability,
    /// Whether one more saved operand is a fair price: that of an address is shared with its neighbours.
    pub(crate) is_address: bool,
}

#[derive(Clone)]
pub(crate) struct Add {
    pub(crate) total: Var,
    pub(crate) term: Expr,
    pub(crate) of: Summed,
    pub(crate) when: Activity,
    /// Whether it goes to the lanes of the enclosing loop.
    pub(crate) split: bool,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) enum Summed {
    Values,
    Tangents,
    Adjoints,
}

/// What one run of a block saves.
#[derive(Clone)]
pub(crate) struct Frame {
    pub(crate) var: Var,
    pub(crate) witness: Var,
    /// Each saved variable, and when it is needed.
    pub(crate) slots: Vec<(Var, Condition)>,
    /// In a counted loop without exits: the reserved rows, and the iteration's position.
    pub(crate) row: Option<(Var, Expr)>,
    /// Where the caller keeps it, in its own frame. A loop that only makes such calls needs no stack, and so can be
    /// vectorised.
    pub(crate) carrier: Option<Carrier>,
}

/// One room of [`Carried`](super::Carried).
#[derive(Clone, Copy)]
pub(crate) enum Carrier {
    Part(usize),
    Rest(usize),
}

impl Frame {
    /// Whether its rows are an array in the frame around its loop, and not in the arena.
    pub(crate) fn has_few_rows(&self) -> bool {
        self.row.as_ref().is_some_and(|(rows, _)| matches!(rows.ty(), Ty::Array(_)))
    }
}

impl Stmt {
    /// The blocks directly inside.
    pub(crate) fn blocks(&self) -> Vec<&Block> {
        match self {
            Stmt::Branch { arms, .. } => arms.iter().map(|arm| &arm.body).collect(),
            Stmt::Loop(looped) => [&looped.body].into_iter().chain(looped.later.iter().map(|it| &it.body)).collect(),
            Stmt::Rounds(rounds) => vec![&rounds.body, &rounds.early],
            Stmt::Scope { body, .. }
            | Stmt::NonEmpty { body, .. }
            | Stmt::Rest(body)
            | Stmt::Dropping { body, .. }
            | Stmt::Rewind(Rewind { body, .. }) => vec![body],
            _ => Vec::new(),
        }
    }

    pub(crate) fn blocks_mut(&mut self) -> Vec<&mut Block> {
        match self {
            Stmt::Branch { arms, .. } => arms.iter_mut().map(|arm| &mut arm.body).collect(),
            Stmt::Loop(looped) => {
                [&mut looped.body].into_iter().chain(looped.later.iter_mut().map(|it| &mut it.body)).collect()
            }
            Stmt::Rounds(rounds) => vec![&mut rounds.body, &mut rounds.early],
            Stmt::Scope { body, .. }
            | Stmt::NonEmpty { body, .. }
            | Stmt::Rest(body)
            | Stmt::Dropping { body, .. }
            | Stmt::Rewind(Rewind { body, .. }) => vec![body],
            _ => Vec::new(),
        }
    }

    /// Whether it can jump to a label outside itself.
    pub(crate) fn can_exit(&self) -> bool {
        fn escapes<'a>(stmt: &'a Stmt, inside: &mut Vec<&'a Lifetime>) -> bool {
            let depth = inside.len();
            match stmt {
                Stmt::Exit(label) => return !inside.contains(&label),
                Stmt::Scope { label, .. } => inside.extend(label),
                _ => {}
            }
            let found = stmt.blocks().into_iter().flat_map(|block| &block.stmts).any(|stmt| escapes(stmt, inside));
            inside.truncate(depth);
            found
        }
        escapes(self, &mut Vec::new())
    }

    /// The variables that it defines in its own block, after the tangent pass.
    pub(crate) fn defines(&self) -> Vec<&Var> {
        match self {
            Stmt::Let { var, .. } | Stmt::Declare(var) | Stmt::Restore { var, .. } => vec![var],
            Stmt::Define(define) => vec![&define.var],
            Stmt::Call(call) => vec![&call.result],
            Stmt::Linear(_, linear) => linear.defines(),
            Stmt::Open(frame) | Stmt::Pop(frame) => vec![&frame.var],
            Stmt::Unpack { members, .. } => members.iter().collect(),
            _ => Vec::new(),
        }
    }

    /// Those, and the others that the statements after it can name.
    pub(crate) fn brings_into_scope(&self) -> Vec<&Var> {
        match self {
            Stmt::Dropping { exports, .. } => exports.iter().collect(),
            Stmt::Scope { end, .. } => end.iter().collect(),
            other => other.defines(),
        }
    }

    /// The variables that it defines for the blocks in it.
    pub(crate) fn binds(&self) -> Vec<&Var> {
        match self {
            Stmt::Loop(looped) => {
                let taken = looped.later.iter().flat_map(|it| &it.taken);
                taken.chain([&looped.counter]).chain(looped.speculation.iter().map(|it| &it.is_guarded)).collect()
            }
            Stmt::Rounds(it) => {
                it.partials.iter().map(|(adjoint, _)| adjoint).chain(&it.seeds).chain([&it.state]).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The variable and the expression, if it defines a scalar by [pure](Expr::is_pure) arithmetic.
    pub(crate) fn pure(&self) -> Option<(&Var, &Expr)> {
        let Stmt::Let { var, value: Some(value), op: Op::Constant } = self else { return None };
        (matches!(var.ty(), Ty::Real | Ty::Discrete) && value.is_pure()).then_some((var, value))
    }

    /// Visits it and every statement in it, outer ones first.
    pub(crate) fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Stmt)) {
        visit(self);
        self.blocks().into_iter().for_each(|block| block.walk(visit));
    }

    /// The values that it uses whole, before the tangent pass.
    pub(crate) fn operands(&self) -> Vec<&Var> {
        match self {
            Stmt::Let { op: Op::Build { fields, base, .. }, .. } => {
                fields.iter().map(|(_, field)| field).chain(base).collect()
            }
            Stmt::Let { op: Op::Rule { operands, .. }, .. } => operands.iter().collect(),
            Stmt::Store { value, .. } | Stmt::Accumulate { value, .. } => vec![value],
            Stmt::Call(call) => call.args.iter().map(|(arg, _)| arg).collect(),
            _ => Vec::new(),
        }
    }
}

impl Block {
    /// Visits every statement, outer ones first.
    pub(crate) fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Stmt)) {
        self.stmts.iter().for_each(|stmt| stmt.walk(visit));
    }

    /// Its statements and those of the scopes in it, if they all run, once each and in order.
    pub(crate) fn straight(&self) -> Option<Vec<&Stmt>> {
        let mut stmts = Vec::new();
        for stmt in &self.stmts {
            match stmt {
                Stmt::Scope { body, .. } => stmts.extend(body.straight()?),
                Stmt::Exit(_) => return None,
                _ if !stmt.blocks().is_empty() => return None,
                _ => stmts.push(stmt),
            }
        }
        Some(stmts)
    }

    /// Visits every block, inner ones first.
    pub(crate) fn rewrite(&mut self, change: &mut impl FnMut(&mut Block)) {
        self.stmts.iter_mut().flat_map(Stmt::blocks_mut).for_each(|block| block.rewrite(change));
        change(self);
    }

    /// Visits every loop, inner ones first, with whether an exit can leave it.
    pub(crate) fn rewrite_loops(&mut self, mut change: impl FnMut(&mut Loop, bool)) {
        self.rewrite(&mut |block| {
            for stmt in block.stmts.iter_mut().filter(|stmt| matches!(stmt, Stmt::Loop(_))) {
                if let (can_exit, Stmt::Loop(looped)) = (stmt.can_exit(), stmt) {
                    change(looped, can_exit);
                }
            }
        });
    }
}

impl Define {
    /// A definition that always runs, and cannot be replayed.
    pub(crate) fn plain(var: &Var, value: impl Into<Expr>) -> Self {
        let (var, value) = (var.clone(), value.into());
        Self { var, value, when: Condition::always(), optional: false, is_on_demand: false, replay: None }
    }
}

impl Replay {
    /// One that reads no memory.
    pub(crate) fn of(value: Expr) -> Self {
        Self { value, needs: Stability::Always, is_address: false }
    }
}

impl From<Expr> for Stmt {
    fn from(expr: Expr) -> Self {
        Stmt::Do(Activity::ALWAYS, expr)
    }
}

impl From<Define> for Stmt {
    fn from(define: Define) -> Self {
        Stmt::Define(Box::new(define))
    }
}
