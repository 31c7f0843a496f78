//! Calls, and the closures that they pass.

use proc_macro2::{Ident, Span, TokenStream};
use syn::Path;

use super::{Activity, Expr, Function, Place, Var};

#[derive(Clone)]
pub(crate) struct Call {
    pub(crate) result: Var,
    pub(crate) callee: Callee,
    /// The arguments, without a method's receiver, each with the span of its expression.
    pub(crate) args: Vec<(Var, Span)>,
    /// The call as the user wrote it, on `args`.
    pub(crate) original: Expr,
    pub(crate) turbofish: Option<syn::AngleBracketedGenericArguments>,
    /// The callee's path, if it could lead to another function than the one whose rule is found.
    pub(crate) path: Option<TokenStream>,
    pub(crate) span: Span,
    pub(crate) callbacks: Vec<Callback>,
    /// The parameters of the calling function that are closures. What only they make active is seldom active.
    pub(crate) callables: Activity,
    /// Learns the type of its reverse half, and so which rule it has found.
    pub(crate) witness: Option<Var>,
    /// Learns whether a method takes its receiver by a shared reference.
    pub(crate) access: Option<Var>,
    /// For its first arguments, from a method's receiver on: where its reverse finds them, unless it keeps them itself.
    pub(crate) kept: Vec<Option<Kept>>,
    /// Whether the callee is the function that makes the call.
    pub(crate) is_recursive: bool,
    pub(crate) seeded: Option<Seeded>,
}

/// Says that a call runs the [joint](Function::joint) sweep of its callee.
#[derive(Clone)]
pub(crate) struct Seeded {
    /// The adjoint of its result.
    pub(crate) seed: Expr,
    /// Takes those of its arguments.
    pub(crate) adjoints: Var,
}

/// Where the part of a call's reverse half is that depends on one argument alone.
#[derive(Clone)]
pub(crate) enum Kept {
    /// In a variable of its own.
    Apart(Var),
    /// In that of an earlier call, if both keep a copy of the argument.
    Alike(Var),
    /// In front of the loop, provided that the types agree: the part may have to hold `only_numbers`, the calls with
    /// these results to be `pure`, and these `accesses` to be shared.
    Invariant { part: Var, outside: Var, only_numbers: bool, pure: Vec<Var>, accesses: Vec<Var> },
}

impl Kept {
    pub(crate) fn part(&self) -> &Var {
        let (Kept::Apart(part) | Kept::Alike(part) | Kept::Invariant { part, .. }) = self;
        part
    }
}

impl Call {
    pub(crate) fn new(result: Var, callee: Callee, args: Vec<(Var, Span)>, original: Expr, span: Span) -> Self {
        Self {
            result,
            callee,
            args,
            original,
            turbofish: None,
            path: None,
            span,
            callbacks: Vec::new(),
            callables: Activity::NEVER,
            witness: None,
            access: None,
            kept: Vec::new(),
            is_recursive: false,
            seeded: None,
        }
    }

    /// Whether a derivative can reach it.
    pub(crate) fn is_active(&self) -> bool {
        matches!(&self.callee, Callee::Method { receiver, .. } if receiver.root.is_active())
            || self.args.iter().any(|(arg, _)| arg.is_active())
    }

    /// Whether it multiplies a value by itself.
    pub(crate) fn is_square(&self) -> bool {
        matches!(&self.kept[..], [Some(first), Some(Kept::Alike(second))] if first.part() == second)
    }

    /// Visits the variables of its receiver, and returns its arguments and what they capture.
    pub(super) fn operands<'a>(&'a self, visit: &mut dyn FnMut(&'a Var)) -> Vec<&'a Var> {
        if let Callee::Method { receiver, .. } = &self.callee {
            receiver.reads(visit);
        }
        self.args.iter().map(|(arg, _)| arg).chain(self.callbacks.iter().flat_map(|it| &it.captures)).collect()
    }
}

/// An argument that is a closure or a function.
#[derive(Clone)]
pub(crate) struct Callback {
    pub(crate) position: usize,
    pub(crate) callable: Callable,
    /// References to what it captures; or the parameter that it is.
    pub(crate) captures: Vec<Var>,
    /// Their shadows, after the tangent pass.
    pub(crate) shadows: Vec<Option<Var>>,
}

#[derive(Clone)]
pub(crate) enum Callable {
    /// A parameter of the calling function, passed on.
    Parameter,
    Function {
        callee: Callee,
        path: TokenStream,
    },
    Closure(Box<Nested>),
    /// One step of a checkpointed loop, as a function of its captures.
    Step(Box<Function>),
    Task(Box<Task>),
}

impl Callable {
    /// The function that is written out in it.
    pub(crate) fn function_mut(&mut self) -> Option<&mut Function> {
        match self {
            Callable::Closure(nested) => Some(&mut nested.function),
            Callable::Step(step) => Some(step),
            Callable::Task(task) => Some(&mut task.function),
            _ => None,
        }
    }
}

/// A closure, as a function of its captures and then its arguments.
#[derive(Clone)]
pub(crate) struct Nested {
    pub(crate) function: Function,
    /// Its body as it was written, on the function's parameters.
    pub(crate) plain: TokenStream,
    /// The `&` or `&mut` before it, or the type of its box if it is stored.
    pub(crate) prefix: TokenStream,
    /// Whether it changes what it captures. Copies of it would then share that, so there must be none.
    pub(crate) is_unique: bool,
    /// Whether it outlives the call that it goes to. It then holds its captures, and borrows none of them.
    pub(crate) is_stored: bool,
}

/// What one thread does for rayon, as a function of its captures and then of the two ends of its range of items.
#[derive(Clone)]
pub(crate) struct Task {
    pub(crate) function: Function,
    pub(crate) divisions: Vec<Division>,
}

/// Says that a task gets only its part of a slice. It names captures by their positions.
#[derive(Clone)]
pub(crate) struct Division {
    pub(crate) source: usize,
    /// That of an item, unless it is one element.
    pub(crate) size: Option<usize>,
    /// Whether each item starts one element after the one before.
    pub(crate) overlaps: bool,
}

/// A method call as the user wrote it.
#[derive(Clone, Default)]
pub(crate) struct Written {
    /// The receiver, if another method of the name could be the one that is called.
    pub(crate) receiver: Option<TokenStream>,
    /// If the result is only looked at: the same call on a receiver that cannot be changed.
    pub(crate) frozen: Option<TokenStream>,
}

/// A call of a method that is taken for the one whose rule has this `key`.
#[derive(Clone)]
pub(crate) struct MethodUse {
    pub(crate) name: Ident,
    pub(crate) arity: usize,
    pub(crate) key: u64,
}

/// How to find a call's rule.
#[derive(Clone)]
pub(crate) enum Callee {
    /// Beside the function; failing that, it may be the function of std that `builtin` names.
    Function { path: Path, builtin: Option<&'static str> },
    /// In the runtime's `functions`.
    Builtin(&'static str),
    /// By the type that `owner` names, which ends in `::`. Or by the trait of that name, if it may be one.
    Associated { owner: TokenStream, key: u64, maybe_trait: Option<syn::Path> },
    /// By the receiver's type. A receiver that is not `movable` may be unsized.
    Method { receiver: Place, name: Ident, movable: bool, written: Box<Written> },
    /// The first argument's callback.
    Invoke,
    /// By the operands' types.
    Operator(u64),
}
