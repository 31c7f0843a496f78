//! The program that runs sixteen terms of a sum, or sixteen calls of a function, side by side.
//!
//! It tells apart only numbers and sequences. An exit has become a flag, so each block runs whole or not at all.

use std::collections::BTreeMap;

use proc_macro2::{Ident, TokenStream};

/// Is set in the key of a literal index, as in the runtime. Those of positions are smaller, and those of names larger.
pub(crate) const INDEXED: u64 = 1 << 32;

/// Names a [`Register`].
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Id(pub(crate) usize);

#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) enum Kind {
    /// It is only passed on or taken apart, so its type follows from where it came from.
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
    /// The runtime's `Value` for one of the user's.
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
    /// The greatest of the lanes' integers.
    Greatest(Id),

    Len(Id),
    Load(Id, Id),
    /// From a start, to an end or its own.
    Part(Id, Id, Option<Id>),

    /// So many zeros.
    Allocate(Id),
    /// A value that shares no memory with this one, with room for so many elements.
    Duplicate(Id, Option<Id>),
    IsFull(Id),
    Resized(Id, Id),

    /// A struct, a tuple or an array, from the keys of its parts and those.
    Join(Vec<u64>, Vec<Id>),
    /// The part with a key.
    Get(Id, u64),
    /// The whole with another part.
    Set(Id, u64, Id),
    /// The site of the callee, and the arguments.
    Call(usize, Vec<Id>),
    /// The same for an operator with this name, whose operands may be numbers or not.
    Operator(usize, &'static str, Vec<Id>),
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

#[derive(Clone, Default)]
pub(crate) struct Input {
    pub(crate) is_active: bool,
    /// Whether it is a part of the item.
    pub(crate) varies: bool,
    pub(crate) is_written: bool,
    /// What its spelling suggests, and the lengths of the arrays in that.
    pub(crate) known: super::Ty,
    pub(crate) lens: Vec<usize>,
    pub(crate) declared: Option<Declared>,
}

/// The type of a parameter or a result, behind its references.
#[derive(Clone)]
pub(crate) struct Declared {
    pub(crate) ty: TokenStream,
    /// Whether values take their shape from it, as they must if it has a name that lanes do not know.
    pub(crate) is_foreign: bool,
}

#[derive(Default)]
pub(crate) struct Program {
    pub(crate) registers: Vec<Register>,
    pub(crate) inputs: Vec<Input>,
    /// The variables that stand for its sites, each of which ends in its number.
    pub(crate) sites: Vec<Ident>,
    /// For the key of each field, its sites.
    pub(crate) fields: BTreeMap<u64, Vec<usize>>,
    /// How many of its loads have a derivative, and a position that depends on the item.
    pub(crate) gathers: usize,
    pub(crate) body: Block,
    pub(crate) result: Option<Id>,
}

/// A function as lanes call it.
pub(crate) struct Callee {
    pub(crate) program: Program,
    pub(crate) confirmation: Confirmation,
    pub(crate) result: Declared,
    /// The position of the parameter whose new value is its result.
    pub(crate) updates: Option<usize>,
}

/// What rustc has to tell about the user's code.
pub(crate) struct Confirmation {
    /// Statements that define the program's sites.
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

    /// Whether the input at `position` is a sequence, has a field, or is passed to a function.
    pub(crate) fn is_taken_apart(&self, position: usize) -> bool {
        let (own, mut found) = (self.input(position), self.kind_of_input(position) == Kind::Sequence);
        self.body.walk(&mut |_, stmt| {
            found |= matches!(stmt, Stmt::Let(_, op @ (Op::Call(..) | Op::Get(..))) if own.is_some_and(|it| op.operands().contains(&it)))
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
            Op::Get(_, key) if *key >= 2 * INDEXED => format!("get {key}"),
            Op::Operator(_, name, _) if !name.ends_with("assign") => format!("operator {name}"),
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
            | Op::Greatest(a)
            | Op::Get(a, _) => vec![*a],
            Op::Arithmetic(_, a, b)
            | Op::Compare(_, a, b)
            | Op::And(a, b)
            | Op::Load(a, b)
            | Op::Resized(a, b)
            | Op::Set(a, _, b) => {
                vec![*a, *b]
            }
            Op::Rule(_, operands, Some(Exponent::Computed(exponent))) => [&operands[..], &[*exponent]].concat(),
            Op::Rule(_, operands, _) | Op::Call(_, operands) | Op::Operator(_, _, operands) | Op::Join(_, operands) => {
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
    /// Visits each of its statements and of those in them.
    pub(crate) fn walk_mut(&mut self, visit: &mut dyn FnMut(&mut Stmt)) {
        for stmt in &mut self.stmts {
            visit(stmt);
            if let Stmt::If(_, body) | Stmt::Loop { body, .. } = stmt {
                body.walk_mut(visit);
            }
        }
    }

    /// How many of its statements outside loops would cost scalar code something.
    pub(crate) fn work(&self) -> usize {
        let each = self.stmts.iter().map(|stmt| match stmt {
            Stmt::If(_, body) => body.work(),
            Stmt::Let(_, Op::Arithmetic("div", ..) | Op::Rule(..) | Op::Call(..)) | Stmt::SinCos { .. } => 3,
            Stmt::Let(_, Op::Arithmetic(..) | Op::Operator(..) | Op::Compare(..)) => 1,
            Stmt::Store { .. } | Stmt::Term(_) | Stmt::Assign { adds: true, .. } => 1,
            _ => 0,
        });
        each.sum()
    }

    pub(crate) fn walk<'a>(&'a self, visit: &mut dyn FnMut(usize, &'a Stmt)) {
        self.stmts.iter().for_each(|stmt| stmt.walk(self.id, visit));
    }
}
