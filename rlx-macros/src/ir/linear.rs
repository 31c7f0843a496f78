//! Operations on shadows. Each is linear in the tangents, so the adjoint pass can transpose it.

use super::{Call, Expr, Rule, Var};

/// Variables here are shadows or links, unless they are called values.
#[derive(Clone)]
pub(crate) enum Linear {
    /// The tangent of `value`, which `rule` computed.
    Rule {
        to: Var,
        rule: Rule,
        value: Var,
        operands: Vec<Operand>,
        /// An earlier shadow that all the operands' tangents come from, and the slope from there to `to`.
        shortcut: Option<(Var, Var)>,
        /// Whether its products get their guard, where that is decided as the loop runs.
        guard: Option<Var>,
    },
    /// `from`, or zero.
    Copy {
        to: Var,
        from: Option<Var>,
    },
    /// `from` in the form that the type of `value` asks for, or the shadow of a constant.
    Adapt {
        to: Var,
        value: Expr,
        from: Option<Var>,
    },
    Read {
        to: Var,
        link: Var,
    },
    /// Reads or borrows, as the type of `value` tells.
    Bind {
        to: Var,
        value: Var,
        link: Var,
    },
    /// Reads a field of a variable that has no address.
    Pick {
        to: Var,
        receipt: Var,
        from: Var,
        key: u64,
    },
    /// The shadow has been given the address `link`.
    Cell {
        link: Var,
        from: Var,
    },
    /// Overwrites a shadow with `from`, which was adapted from `source`.
    Assign {
        target: Target,
        from: Var,
        source: Option<Var>,
    },
    Sum {
        target: Target,
        from: Var,
        negate: bool,
    },
    /// Fields that are not listed come from `base`. A part without a shadow is a constant.
    Build {
        to: Var,
        value: Var,
        variant: u64,
        fields: Vec<(u64, Option<Var>)>,
        base: Option<Option<Var>>,
    },
    /// The call itself, with its shadows. `back` is its reverse half.
    Call {
        call: Box<Call>,
        to: Var,
        back: Var,
        saved: Saved,
        receiver: Option<Receiver>,
        args: Vec<Option<Var>>,
    },
}

/// What is saved of the reverse half of a call, and how that gives it again.
#[derive(Clone)]
pub(crate) struct Saved {
    pub(crate) var: Var,
    pub(crate) back: Expr,
}

#[derive(Clone)]
pub(crate) struct Operand {
    pub(crate) value: Var,
    pub(crate) shadow: Option<Var>,
    /// The rule's slope for an active operand, unless it is one or minus one.
    pub(crate) slope: Option<Expr>,
}

#[derive(Clone)]
pub(crate) enum Target {
    Variable(Var),
    Link(Var),
}

/// The active receiver of a method.
#[derive(Clone)]
pub(crate) struct Receiver {
    pub(crate) source: Target,
    /// Tells the reverse sweep where the adjoint of `self` belongs.
    pub(crate) receipt: Var,
    /// Where a variable gets its cell from, should the method need one.
    pub(crate) housing: Expr,
}

impl Target {
    pub(crate) fn var(&self) -> &Var {
        let (Target::Variable(var) | Target::Link(var)) = self;
        var
    }
}

impl Linear {
    /// The shadows whose tangents it takes, as often as it does.
    pub(crate) fn sources(&self) -> Vec<&Var> {
        match self {
            Linear::Rule { operands, .. } => operands.iter().filter_map(|operand| operand.shadow.as_ref()).collect(),
            Linear::Copy { from, .. } | Linear::Adapt { from, .. } => from.iter().collect(),
            Linear::Read { .. } | Linear::Bind { .. } => Vec::new(),
            Linear::Pick { from, .. }
            | Linear::Cell { from, .. }
            | Linear::Assign { from, .. }
            | Linear::Sum { from, .. } => vec![from],
            Linear::Build { fields, base, .. } => fields.iter().map(|(_, field)| field).chain(base).flatten().collect(),
            Linear::Call { call, receiver, args, .. } => {
                let captures = call.callbacks.iter().flat_map(|callback| &callback.shadows);
                args.iter().chain(captures).flatten().chain(receiver.iter().map(|it| it.source.var())).collect()
            }
        }
    }

    /// The values, links and targets that it names beside those.
    pub(super) fn others(&self) -> Vec<&Var> {
        match self {
            Linear::Rule { rule, value, operands, guard, .. } => operands
                .iter()
                .map(|operand| &operand.value)
                .chain([value])
                .chain(&rule.parameter)
                .chain(guard)
                .collect(),
            Linear::Read { link, .. } | Linear::Cell { link, .. } => vec![link],
            Linear::Bind { value, link, .. } => vec![value, link],
            Linear::Assign { target, source, .. } => source.iter().chain([target.var()]).collect(),
            Linear::Sum { target, .. } => vec![target.var()],
            Linear::Build { value, .. } => vec![value],
            _ => Vec::new(),
        }
    }

    pub(crate) fn defines(&self) -> Vec<&Var> {
        match self {
            Linear::Rule { to, .. }
            | Linear::Copy { to, .. }
            | Linear::Adapt { to, .. }
            | Linear::Read { to, .. }
            | Linear::Bind { to, .. }
            | Linear::Build { to, .. } => vec![to],
            Linear::Pick { to, receipt, .. } => vec![to, receipt],
            Linear::Call { call, to, back, receiver, .. } => {
                [&call.result, to, back].into_iter().chain(receiver.as_ref().map(|it| &it.receipt)).collect()
            }
            Linear::Assign { .. } | Linear::Sum { .. } | Linear::Cell { .. } => Vec::new(),
        }
    }
}
