//! Expressions. What the passes have to understand has a node of its own, and the rest of the user's code is opaque.

use std::ops;

use proc_macro2::Span;
use quote::ToTokens;

use super::{Annotation, Condition, Opaque, Place, Rule, Ty, Var};

#[derive(Clone)]
pub(crate) enum Expr {
    Var(Var),
    Literal(Literal),
    /// One of Rust's operators, by its symbol.
    Unary(&'static str, Box<Expr>),
    Binary(&'static str, Box<Expr>, Box<Expr>),
    Cast(Box<Expr>, Box<syn::Type>),
    If(Box<[Expr; 3]>),
    /// Variables of its own, in order, and the result.
    Let(Vec<(Var, Expr)>, Box<Expr>),
    Array(Vec<Expr>),
    Tuple(Vec<Expr>),
    /// Nested pairs.
    List(Vec<Expr>),
    /// A part of a tuple, or an element of an array.
    Field(Box<Expr>, usize),
    Place(Box<Place>),
    Borrow {
        mutable: bool,
        of: Box<Expr>,
        span: Span,
    },
    /// A raw pointer to a variable.
    Address(Var),
    /// The length of a slice, an array or a vector.
    Len(Box<Place>),
    /// The index of a place, as a value.
    Subscript(Box<super::Subscript>),
    Opaque(Opaque),

    /// The rest belong to the runtime.
    Intrinsic(Box<Intrinsic>),
    /// One of its constants.
    Constant(&'static str),
    Rule(Box<Rule>),
    Witness(Annotation),
    /// Whether a condition holds in this instance of the sweep.
    Holds(Condition),
    /// The payload of the first, which is an `Option`, or else the second.
    OrElse(Box<[Expr; 2]>),
    /// A function that shows the runtime's survey these shadows.
    Roots(Vec<Var>),
    /// Whether all these guesses about types hold, which both sweeps can tell.
    Confirmed(Vec<Expr>),
    /// A closure that runs a block of the terms of a sum.
    Lanes(std::rc::Rc<super::lanes::Program>),
    Tape,
    /// The adjoint of the function's result.
    Seed,
}

#[derive(Clone)]
pub(crate) enum Literal {
    Written(syn::Lit),
    Bool(bool),
    Byte(u8),
    Size(usize),
}

/// A call of a function of the runtime.
#[derive(Clone)]
pub(crate) struct Intrinsic {
    /// Its path there. One that starts with a dot is a method of the first argument.
    pub(crate) name: &'static str,
    /// Its constant generic arguments, and how many inferred ones follow them.
    pub(crate) keys: (Vec<u64>, usize),
    pub(crate) args: Vec<Expr>,
    /// Where the user is shown a bound that fails.
    pub(crate) span: Option<Span>,
}

impl Intrinsic {
    pub(crate) fn on(name: &'static str, args: &[Var]) -> Expr {
        let args = args.iter().map(Into::into).collect();
        Expr::Intrinsic(Box::new(Intrinsic { name, keys: Default::default(), args, span: None }))
    }
}

/// `intrinsic!("name", a, b)` is a call of the runtime. `span =>` may come first, and `; keys, holes` after the name.
macro_rules! intrinsic {
    (@ $span:expr, $name:expr $(; $keys:expr, $holes:literal)? $(, $arg:expr)*) => {
        $crate::ir::Expr::Intrinsic(Box::new($crate::ir::Intrinsic {
            name: $name,
            keys: None$(.or(Some(($keys.to_vec(), $holes))))?.unwrap_or_default(),
            args: vec![$($crate::ir::Expr::from($arg)),*],
            span: $span,
        }))
    };
    ($span:expr => $($call:tt)*) => { intrinsic!(@ Some($span), $($call)*) };
    ($($call:tt)*) => { intrinsic!(@ None, $($call)*) };
}

pub(crate) use intrinsic;

/// The intrinsics that are arithmetic on integers.
const ARITHMETIC: [&str; 11] = [
    "position_in",
    "length_of",
    "slot_of",
    "opposite",
    "as_index",
    "range_len",
    "range_item",
    "size",
    "least",
    "surplus",
    "runs",
];

/// The parts of an expression, with `$borrow` in front of each.
macro_rules! parts {
    ($expr:expr, $iter:ident, $($borrow:tt)+) => {
        match $expr {
            Expr::Unary(_, of) | Expr::Cast(of, _) | Expr::Field(of, _) | Expr::Borrow { of, .. } => {
                vec![$($borrow)+ **of]
            }
            Expr::Binary(_, left, right) => vec![$($borrow)+ **left, $($borrow)+ **right],
            Expr::If(parts) => parts.$iter().collect(),
            Expr::OrElse(parts) => parts.$iter().collect(),
            Expr::Array(parts) | Expr::Tuple(parts) | Expr::List(parts) | Expr::Confirmed(parts) => {
                parts.$iter().collect()
            }
            Expr::Let(bound, result) => bound.$iter().map(|(_, value)| value).chain([$($borrow)+ **result]).collect(),
            Expr::Intrinsic(call) => call.args.$iter().collect(),
            _ => Vec::new(),
        }
    };
}

impl Expr {
    pub(crate) fn binary(symbol: &'static str, left: impl Into<Expr>, right: impl Into<Expr>) -> Self {
        Expr::Binary(symbol, Box::new(left.into()), Box::new(right.into()))
    }

    pub(crate) fn select(condition: impl Into<Expr>, yes: impl Into<Expr>, no: impl Into<Expr>) -> Self {
        Expr::If(Box::new([condition.into(), yes.into(), no.into()]))
    }

    /// `self` where `when` holds, and `otherwise` elsewhere.
    pub(crate) fn only_if(self, when: impl Into<Condition>, otherwise: Expr) -> Self {
        let when = when.into();
        if when.is_always() { self } else { Expr::select(Expr::Holds(when), self, otherwise) }
    }

    pub(crate) fn shared(of: impl Into<Expr>) -> Self {
        Expr::Borrow { mutable: false, of: Box::new(of.into()), span: Span::call_site() }
    }

    pub(crate) fn exclusive(of: impl Into<Expr>) -> Self {
        Expr::Borrow { mutable: true, of: Box::new(of.into()), span: Span::call_site() }
    }

    pub(crate) fn array<T: Into<Expr>>(elements: impl IntoIterator<Item = T>) -> Self {
        Expr::Array(elements.into_iter().map(Into::into).collect())
    }

    /// The expressions directly inside, apart from the indices of places.
    pub(crate) fn parts(&self) -> Vec<&Expr> {
        parts!(self, iter, &)
    }

    pub(crate) fn parts_mut(&mut self) -> Vec<&mut Expr> {
        parts!(self, iter_mut, &mut)
    }

    /// Visits each mention of a variable.
    pub(crate) fn reads<'a>(&'a self, visit: &mut dyn FnMut(&'a Var)) {
        match self {
            Expr::Var(var) | Expr::Address(var) => var.reads(visit),
            Expr::Place(place) | Expr::Len(place) => place.reads(visit),
            Expr::Subscript(subscript) => subscript.operands().for_each(|operand| operand.reads(visit)),
            Expr::Opaque(code) => code.reads().for_each(visit),
            Expr::Roots(shadows) => shadows.iter().for_each(visit),
            Expr::Rule(rule) => rule.parameter.iter().for_each(|parameter| parameter.reads(visit)),
            Expr::Let(bound, _) => {
                let mut outer = |var: &'a Var| {
                    if bound.iter().all(|(own, _)| own != var) {
                        visit(var)
                    }
                };
                self.parts().into_iter().for_each(|part| part.reads(&mut outer));
            }
            _ => self.parts().into_iter().for_each(|part| part.reads(visit)),
        }
    }

    pub(crate) fn variables(&self) -> Vec<&Var> {
        let mut found = Vec::new();
        self.reads(&mut |var| found.push(var));
        found
    }

    /// Lets `rename` replace each variable.
    pub(crate) fn rename(&mut self, rename: &dyn Fn(&mut Var)) {
        match self {
            Expr::Var(var) => rename(var),
            Expr::Place(place) | Expr::Len(place) => place.rename(rename),
            Expr::Subscript(subscript) => subscript.rename(rename),
            Expr::Opaque(code) => code.rename(rename),
            Expr::Rule(rule) => rule.parameter.iter_mut().for_each(rename),
            _ => self.parts_mut().into_iter().for_each(|part| part.rename(rename)),
        }
    }

    /// Whether it is cheap arithmetic on scalars that never change, so that it can be computed anywhere, and again.
    pub(crate) fn is_pure(&self) -> bool {
        let is_arithmetic = match self {
            Expr::Var(var) => !var.mutable.get() && matches!(var.ty(), Ty::Real | Ty::Discrete | Ty::Receipt),
            Expr::Literal(_) | Expr::Constant(_) | Expr::Cast(..) | Expr::If(_) | Expr::Unary(..) => true,
            Expr::Array(_) | Expr::Tuple(_) => true,
            Expr::Binary(symbol, ..) => !matches!(*symbol, "=" | "+="),
            Expr::Intrinsic(call) => ARITHMETIC.contains(&call.name),
            Expr::Opaque(code) => code.is_constant(),
            _ => false,
        };
        is_arithmetic && self.parts().into_iter().all(Expr::is_pure)
    }

    /// What tells it from other expressions with the same parts.
    pub(crate) fn label(&self) -> String {
        match self {
            Expr::Literal(Literal::Written(literal)) => literal.to_token_stream().to_string(),
            Expr::Literal(Literal::Bool(answer)) => answer.to_string(),
            Expr::Literal(Literal::Size(number)) => number.to_string(),
            Expr::Unary(name, _) | Expr::Binary(name, ..) | Expr::Constant(name) => (*name).to_owned(),
            Expr::Cast(_, ty) => format!("as {}", ty.to_token_stream()),
            Expr::Opaque(code) => code.code.to_string(),
            Expr::Intrinsic(call) => call.name.to_owned(),
            Expr::Rule(rule) => rule.name.clone(),
            _ => format!("{:?}", std::mem::discriminant(self)),
        }
    }

    /// The number, if it is written out.
    pub(crate) fn literal(&self) -> Option<f64> {
        match self {
            Expr::Var(var) => var.inline.as_ref()?.literal(),
            Expr::Literal(Literal::Written(syn::Lit::Float(number))) => number.base10_parse().ok(),
            Expr::Literal(Literal::Written(syn::Lit::Int(number))) => number.base10_parse().ok(),
            Expr::Literal(Literal::Size(number)) => Some(*number as f64),
            Expr::Unary("-", of) => of.literal().map(|number| -number),
            _ => None,
        }
    }
}

macro_rules! conversions {
    ($($from:ty => |$it:ident| $expr:expr;)*) => {$(
        impl From<$from> for Expr {
            fn from($it: $from) -> Self {
                $expr
            }
        }
    )*};
}

conversions! {
    Var => |var| Expr::Var(var);
    &Var => |var| Expr::Var(var.clone());
    &Expr => |expr| expr.clone();
    Place => |place| Expr::Place(Box::new(place));
    &Rule => |rule| Expr::Rule(Box::new(rule.clone()));
    Opaque => |code| Expr::Opaque(code);
    usize => |number| Expr::Literal(Literal::Size(number));
    bool => |answer| Expr::Literal(Literal::Bool(answer));
}

macro_rules! operators {
    ($($trait:ident $method:ident $symbol:literal),*) => {$(
        operators!(@ $trait $method $symbol Expr);
        operators!(@ $trait $method $symbol &Var);
    )*};
    (@ $trait:ident $method:ident $symbol:literal $left:ty) => {
        impl<Right: Into<Expr>> ops::$trait<Right> for $left {
            type Output = Expr;

            fn $method(self, right: Right) -> Expr {
                Expr::binary($symbol, self, right)
            }
        }
    };
}

operators!(Add add "+", Sub sub "-", Mul mul "*", Div div "/", Rem rem "%");
