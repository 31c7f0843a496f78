//! Blocks and statements.

use proc_macro2::TokenStream;
use syn::Lifetime;

use super::{Activity, Call, Condition, Linear, Loop, Place, Rewind, Rounds, Stability, Var};

/// Names a forward block, and the reverse block that mirrors it.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Debug)]
pub(crate) struct BlockId(pub(crate) usize);

#[derive(Default)]
pub(crate) struct Block {
    pub(crate) id: BlockId,
    pub(crate) stmts: Vec<Stmt>,
}

pub(crate) enum Stmt {
    /// Defines a value. Without `code`, a pattern has bound it or it is written out where it is used.
    Let {
        var: Var,
        code: Option<TokenStream>,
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
        index: TokenStream,
        /// Whether the element is written to.
        writes: bool,
    },
    /// Rust statements.
    Run(TokenStream),
    /// Rust statements that run if a value is active.
    When(Activity, TokenStream),

    Branch {
        scrutinee: TokenStream,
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
    Stage,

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
        adjoint: TokenStream,
    },

    /// Records which way control went, in a variable that only the reverse sweep reads.
    Mark {
        var: Var,
        value: TokenStream,
    },
    /// Starts an empty frame.
    Open(Frame),
    Save {
        frame: Var,
        slot: usize,
        value: TokenStream,
    },
    /// Puts a frame on the stack, or into its row.
    Push(Frame),
    Pop(Frame),
    Restore {
        var: Var,
        frame: Var,
        slot: usize,
    },
}

/// What a value is, as far as derivatives go.
pub(crate) enum Op {
    /// No derivative reaches it. A `pure` one is cheap, and reads only variables that never change.
    Constant {
        pure: bool,
    },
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

/// A row of the runtime's rule table.
#[derive(Clone)]
pub(crate) struct Rule {
    pub(crate) name: String,
    /// The exponent of `powi`.
    pub(crate) parameter: Option<Var>,
}

impl Rule {
    /// Whether it is `powi` with a literal exponent.
    pub(crate) fn is_small_power(&self) -> bool {
        self.parameter.as_ref().is_some_and(|exponent| exponent.inline.is_some())
    }
}

pub(crate) struct Arm {
    /// With its guard.
    pub(crate) pattern: TokenStream,
    pub(crate) body: Block,
}

pub(crate) struct Define {
    pub(crate) var: Var,
    pub(crate) code: TokenStream,
    /// Where this fails, the variable is blank.
    pub(crate) when: Condition,
    /// Whether it can be dropped if nothing reads it.
    pub(crate) optional: bool,
    pub(crate) replay: Option<Replay>,
}

/// How the reverse sweep can compute a variable again instead of restoring it.
#[derive(Clone)]
pub(crate) struct Replay {
    pub(crate) code: TokenStream,
    /// It reads memory, and is right only if that is stable.
    pub(crate) needs: Stability,
    /// Whether one more saved operand is a fair price: that of an address is shared with its neighbours.
    pub(crate) is_address: bool,
}

pub(crate) struct Add {
    pub(crate) total: Var,
    pub(crate) term: TokenStream,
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
    pub(crate) row: Option<(Var, TokenStream)>,
    /// Whether the caller keeps it, in its own frame. A loop that only makes such calls needs no stack, and so can be
    /// vectorised.
    pub(crate) is_carried: bool,
}

impl Stmt {
    /// The blocks directly inside.
    pub(crate) fn blocks(&self) -> Vec<&Block> {
        match self {
            Stmt::Branch { arms, .. } => arms.iter().map(|arm| &arm.body).collect(),
            Stmt::Loop(looped) => vec![&looped.body],
            Stmt::Rounds(rounds) => vec![&rounds.body],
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
            Stmt::Loop(looped) => vec![&mut looped.body],
            Stmt::Rounds(rounds) => vec![&mut rounds.body],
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
            _ => Vec::new(),
        }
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

    /// The Rust code in a statement of the reverse sweep, apart from nested blocks.
    pub(crate) fn reverse_code(&self) -> TokenStream {
        match self {
            Stmt::Run(code) | Stmt::When(_, code) | Stmt::Branch { scrutinee: code, .. } => code.clone(),
            Stmt::Define(define) => define.code.clone(),
            Stmt::Add(add) => {
                let Add { total, term, .. } = &**add;
                quote::quote!(#total #term)
            }
            Stmt::Loop(looped) => looped.counter_at(quote::ToTokens::to_token_stream(&looped.limit)),
            Stmt::Rewind(Rewind { seed, partials, .. }) => quote::quote!(#seed #(#partials)*),
            Stmt::Pop(Frame { row: Some((rows, counter)), .. }) => quote::quote!(#rows #counter),
            Stmt::Send { link, adjoint, .. } => quote::quote!(#link #adjoint),
            Stmt::NonEmpty { count, .. } => quote::quote!(#count),
            Stmt::Restore { frame, .. } => quote::quote!(#frame),
            _ => TokenStream::new(),
        }
    }
}

impl Block {
    /// Visits every statement, outer ones first.
    pub(crate) fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Stmt)) {
        for stmt in &self.stmts {
            visit(stmt);
            stmt.blocks().into_iter().for_each(|block| block.walk(visit));
        }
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
}

impl Define {
    /// A definition that always runs, and cannot be replayed.
    pub(crate) fn plain(var: &Var, code: TokenStream) -> Self {
        Self { var: var.clone(), code, when: Condition::always(), optional: false, replay: None }
    }
}

impl From<Define> for Stmt {
    fn from(define: Define) -> Self {
        Stmt::Define(Box::new(define))
    }
}
