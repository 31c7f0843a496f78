//! The program that runs sixteen terms of a sum, or sixteen calls of a function, side by side.
//!
//! It knows only numbers and sequences of them. An exit has become a flag, so each block runs whole or not at all.

use proc_macro2::TokenStream;

/// Names a [`Register`].
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Id(pub(crate) usize);

#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) enum Kind {
    /// It is only passed on, so the runtime can tell.
    Any,
    /// A real or an integer, until that is settled.
    Number,
    Real,
    Integer,
    Truth,
    Sequence,
}

pub(crate) struct Register {
    pub(crate) kind: Kind,
    /// The block that defines it.
    pub(crate) home: usize,
    /// A variable is assigned, and read only by [`Op::Copy`].
    pub(crate) is_variable: bool,
}

pub(crate) enum Op {
    Real(f64),
    Integer(usize),
    Truth(bool),
    Input(usize),
    Constant(TokenStream),
    Copy(Id),
    /// On two reals or two integers, by the name of the runtime's method.
    Arithmetic(&'static str, Id, Id),
    /// A row of the rule table, with the exponent of `powi`.
    Rule(String, Vec<Id>, Option<Exponent>),
    /// `lt`, `le` or `eq`.
    Compare(&'static str, Id, Id),
    Not(Id),
    And(Id, Id),
    /// A number as a real.
    Convert(Id),

    Len(Id),
    Load(Id, Id),
    /// From a start, to an end or its own.
    Part(Id, Id, Option<Id>),
    Array(Vec<Id>),
    /// So many zeros.
    Allocate(Id),
    /// A value that shares no memory with this one, with room for so many elements.
    Duplicate(Id, Option<Id>),
    IsFull(Id),
    Resized(Id, Id),
    /// The position of the callee among the program's, and the arguments.
    Call(usize, Vec<Id>),
    /// The same for a site, where the receiver comes first.
    Method(usize, Vec<Id>),
    Field(usize, Id),
}

#[derive(Clone, Copy)]
pub(crate) enum Exponent {
    Written(i32),
    Computed(Id),
}

pub(crate) enum Stmt {
    Let(Id, Op),
    SinCos {
        sine: Id,
        cosine: Id,
        angle: Id,
    },
    /// Sets a variable, or `adds` to a real one.
    Assign {
        variable: Id,
        value: Id,
        adds: bool,
    },
    Store {
        sequence: Id,
        position: Id,
        value: Id,
        adds: bool,
    },
    Overwrite {
        to: Id,
        from: Id,
    },
    /// Adds to the sum.
    Term(Id),
    /// The function would panic.
    Fail,
    If(Id, Block),
    /// It also ends when no lane has all of the `flags`.
    Loop {
        counter: Id,
        limit: Option<Id>,
        flags: Vec<Id>,
        body: Block,
    },
}

#[derive(Default)]
pub(crate) struct Block {
    pub(crate) id: usize,
    pub(crate) stmts: Vec<Stmt>,
}

#[derive(Clone, Copy)]
pub(crate) struct Input {
    pub(crate) is_active: bool,
    /// Whether an integer may differ between lanes.
    pub(crate) varies: bool,
    pub(crate) is_written: bool,
    /// Whether its type is not one of those that lanes have, by its spelling.
    pub(crate) is_foreign: bool,
}

#[derive(Default)]
pub(crate) struct Program {
    pub(crate) registers: Vec<Register>,
    pub(crate) inputs: Vec<Input>,
    /// Expressions for their rules.
    pub(crate) callees: Vec<TokenStream>,
    pub(crate) body: Block,
    pub(crate) result: Option<Id>,
}

/// A function as lanes call it.
pub(crate) struct Callee {
    pub(crate) program: Program,
    pub(crate) confirmation: Confirmation,
}

/// What rustc has to tell about the user's code.
pub(crate) struct Confirmation {
    /// Statements that define `__sites`, a tuple with one for each field and method.
    pub(crate) sites: TokenStream,
    /// Whether its names mean what the program takes them for.
    pub(crate) tests: Vec<TokenStream>,
}

impl std::ops::Index<Id> for Program {
    type Output = Register;

    fn index(&self, id: Id) -> &Register {
        &self.registers[id.0]
    }
}

impl Program {
    fn input(&self, position: usize) -> Option<Id> {
        self.body.stmts.iter().find_map(|stmt| match *stmt {
            Stmt::Let(id, Op::Input(own)) if own == position => Some(id),
            _ => None,
        })
    }

    pub(crate) fn kind_of_input(&self, position: usize) -> Kind {
        self.input(position).map_or(Kind::Any, |id| self[id].kind)
    }

    /// Whether the input at `position` is a sequence, or the receiver of a method.
    pub(crate) fn is_taken_apart(&self, position: usize) -> bool {
        let (own, mut found) = (self.input(position), self.kind_of_input(position) == Kind::Sequence);
        self.body.walk(&mut |_, stmt| {
            found |= matches!(stmt, Stmt::Let(_, Op::Method(_, all)) if all.first() == own.as_ref())
        });
        found
    }
}

impl Op {
    /// What tells it from others with the same operands, if it depends on nothing else.
    pub(crate) fn label(&self) -> Option<String> {
        Some(match self {
            Op::Real(value) => format!("{value:?}"),
            Op::Integer(value) => format!("{value}"),
            Op::Arithmetic(name, ..) | Op::Compare(name, ..) => (*name).to_owned(),
            Op::Rule(name, _, Some(Exponent::Written(exponent))) => format!("{name} {exponent}"),
            Op::Rule(name, ..) => name.clone(),
            Op::Convert(_) => "convert".into(),
            Op::Len(_) => "len".into(),
            _ => return None,
        })
    }

    pub(crate) fn operands(&self) -> Vec<Id> {
        match self {
            Op::Real(_) | Op::Integer(_) | Op::Truth(_) | Op::Input(_) | Op::Constant(_) => Vec::new(),
            Op::Copy(a)
            | Op::Not(a)
            | Op::Convert(a)
            | Op::Len(a)
            | Op::Allocate(a)
            | Op::IsFull(a)
            | Op::Field(_, a) => vec![*a],
            Op::Arithmetic(_, a, b) | Op::Compare(_, a, b) | Op::And(a, b) | Op::Load(a, b) | Op::Resized(a, b) => {
                vec![*a, *b]
            }
            Op::Rule(_, operands, Some(Exponent::Computed(exponent))) => [&operands[..], &[*exponent]].concat(),
            Op::Rule(_, operands, _) | Op::Call(_, operands) | Op::Method(_, operands) | Op::Array(operands) => {
                operands.clone()
            }
            Op::Part(whole, start, end) => [*whole, *start].into_iter().chain(*end).collect(),
            Op::Duplicate(value, room) => [*value].into_iter().chain(*room).collect(),
        }
    }
}

impl Stmt {
    /// The registers that it reads, apart from the block in it.
    pub(crate) fn operands(&self) -> Vec<Id> {
        match self {
            Stmt::Let(_, op) => op.operands(),
            Stmt::SinCos { angle: only, .. }
            | Stmt::Assign { value: only, .. }
            | Stmt::Term(only)
            | Stmt::If(only, _) => {
                vec![*only]
            }
            Stmt::Store { sequence, position, value, .. } => vec![*sequence, *position, *value],
            Stmt::Overwrite { to, from } => vec![*to, *from],
            Stmt::Loop { limit, flags, .. } => limit.iter().chain(flags).copied().collect(),
            Stmt::Fail => Vec::new(),
        }
    }

    pub(crate) fn block(&self) -> Option<&Block> {
        if let Stmt::If(_, body) | Stmt::Loop { body, .. } = self { Some(body) } else { None }
    }

    /// Visits it and every statement in it, each with its block. Its own is `block`.
    pub(crate) fn walk<'a>(&'a self, block: usize, visit: &mut dyn FnMut(usize, &'a Stmt)) {
        visit(block, self);
        self.block().into_iter().for_each(|inner| inner.walk(visit));
    }
}

impl Block {
    pub(crate) fn walk<'a>(&'a self, visit: &mut dyn FnMut(usize, &'a Stmt)) {
        self.stmts.iter().for_each(|stmt| stmt.walk(self.id, visit));
    }
}
