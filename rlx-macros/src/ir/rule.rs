//! The rows of the runtime's rule table, and what each costs.

use proc_macro2::Ident;

use super::{Block, Callee, Expr, Op, Stmt, Ty, Var};
use crate::names::{key, real_operands};

/// A function with fewer operations than this costs about as much as calling it.
const SMALL: usize = 24;

/// What a call of unknown code counts as.
const CALL: usize = 6;

#[derive(Clone)]
pub(crate) struct Rule {
    pub(crate) name: String,
    /// The exponent of `powi`.
    pub(crate) parameter: Option<Var>,
}

/// The one measure by which the passes choose what to compute again, and what to move out of a loop's way.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Cost {
    /// Its value and its slopes cost about as much as saving and loading them.
    Cheap,
    /// Only its slopes do.
    CheapSlopes,
    /// A division or the like. Its slopes are cheap once its result is known.
    Quotient,
    Costly,
    /// A call that keeps its loop from being vectorised, and has vector math under `simd`.
    Transcendental,
}

impl Rule {
    pub(crate) fn cost(&self) -> Cost {
        match &*self.name {
            "add" | "sub" | "neg" | "mul" | "abs" | "identity" => Cost::Cheap,
            "powi" if self.exponent().is_some() => Cost::Cheap,
            "mul_add" | "to_degrees" | "to_radians" | "midpoint" | "fract" | "clamp" => Cost::CheapSlopes,
            "div" | "recip" => Cost::Quotient,
            "exp" | "ln" | "ln_1p" | "tanh" | "sin" | "cos" | "powf" => Cost::Transcendental,
            _ => Cost::Costly,
        }
    }

    fn exponent(&self) -> Option<f64> {
        Expr::from(self.parameter.as_ref()?).literal()
    }

    /// Whether its slopes are all one or minus one.
    pub(crate) fn is_sum(&self) -> bool {
        matches!(&*self.name, "add" | "sub" | "neg" | "identity")
    }

    /// Whether it drops some changes whatever they are, which a product with a slope of zero would not.
    pub(crate) fn selects(&self) -> bool {
        let names = "floor ceil round round_ties_even trunc signum div_euclid abs copysign max min abs_sub clamp";
        names.split(' ').any(|name| name == self.name)
    }

    /// Whether its results reach the ends of the range of floats in everyday use.
    pub(crate) fn is_exponential(&self) -> bool {
        matches!(&*self.name, "exp" | "exp2" | "exp_m1" | "powf" | "sinh" | "cosh")
    }

    /// Whether the runtime gives the slope for the operand at `position` as two factors.
    pub(crate) fn is_factored(&self, position: usize) -> bool {
        match (&*self.name, position) {
            ("div", 1) | ("recip" | "powf", 0) => true,
            ("powi", _) => !self.exponent().is_some_and(|exponent| exponent >= 0.0),
            _ => false,
        }
    }
}

impl Block {
    /// Whether it does a little arithmetic, with few calls, of which none may be of its `own` name.
    ///
    /// It may have loops if they seem short: its `params` are values, or they are no slices and the counts may be constants.
    /// A call would then move all values through memory.
    pub(crate) fn is_small(&self, own: &Ident, params: &[Ty]) -> bool {
        let is_value = |ty: &Ty| matches!(ty, Ty::Real | Ty::Unknown | Ty::Array(_) | Ty::Tuple(_));
        let (takes_values, has_slices) = (params.iter().all(is_value), !params.iter().all(|ty| is_value(ty.peeled())));
        let mut operations = 0;
        self.walk(&mut |stmt| {
            operations += match stmt {
                Stmt::Let { op: Op::Rule { .. }, .. } | Stmt::Accumulate { .. } => 1,
                Stmt::Call(call) => match &call.callee {
                    Callee::Operator(_) => 1,
                    Callee::Method { name, .. } if real_operands(&name.to_string()).is_some() => 1,
                    Callee::Method { name, .. } if name == own => SMALL,
                    Callee::Function { path, .. } if path.segments.iter().any(|it| it.ident == *own) => SMALL,
                    Callee::Associated { key: name, .. } if *name == key(&own.to_string()) => SMALL,
                    _ if call.callbacks.is_empty() => CALL,
                    _ => SMALL,
                },
                Stmt::Loop(_) if takes_values => 2,
                Stmt::Loop(it) if !has_slices && it.bound.is_some() => 2,
                Stmt::Loop(_) => SMALL,
                _ => 0,
            }
        });
        operations < SMALL
    }
}

impl Stmt {
    /// Whether it applies such a rule, or calls a method of that name on a variable of an unknown type.
    pub(crate) fn is_transcendental(&self) -> bool {
        let rule = match self {
            Stmt::Let { op: Op::Rule { rule, .. }, .. } => rule.clone(),
            Stmt::Call(call)
                if let Callee::Method { receiver, name, .. } = &call.callee
                    && receiver.steps.is_empty()
                    && call.args.is_empty() =>
            {
                Rule { name: name.to_string(), parameter: None }
            }
            _ => return false,
        };
        rule.cost() == Cost::Transcendental
    }
}
