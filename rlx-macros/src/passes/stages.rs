//! With `simd`: runs a loop that ends in costly functions in stages, a block of iterations at a time.
//!
//! A call or an inner loop keeps LLVM from vectorising the loop around it. If what follows is only arithmetic, it can
//! wait, and each costly function gets a short loop of its own. Types that the macro does not know are checked as the
//! loop runs: unless they are all real numbers, a block has one iteration and nothing is reordered.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use crate::ir::{Block, Callee, Function, Lending, Linear, Loop, Op, Step, Stmt, Ty, Var, Vars};

/// The rules that have vector math.
const COSTLY: [&str; 7] = ["exp", "ln", "ln_1p", "tanh", "sin", "cos", "powf"];

/// Before the tangent pass: marks where the stages of each loop would start.
pub(super) fn mark(function: &mut Function) {
    if !function.simd {
        return;
    }
    function.forward.rewrite(&mut |block| {
        for stmt in block.stmts.iter_mut().filter(|stmt| matches!(stmt, Stmt::Loop(_)) && !stmt.can_exit()) {
            if let Stmt::Loop(looped) = stmt
                && looped.limit.is_some()
            {
                let body = match looped.body.stmts.last_mut() {
                    Some(Stmt::Scope { body, end: None, .. }) => body,
                    _ => &mut looped.body,
                };
                cut(body);
            }
        }
    });
}

fn cut(body: &mut Block) {
    let start = body.stmts.iter().rposition(|stmt| !is_arithmetic(stmt)).map_or(0, |last| last + 1);
    let hinders = body.stmts[..start].iter().any(|stmt| {
        matches!(stmt, Stmt::Call(_) | Stmt::Loop(_) | Stmt::Scope { .. } | Stmt::NonEmpty { .. } | Stmt::Rounds(_))
    });
    if !hinders || !body.stmts[start..].iter().any(is_costly) || body.stmts.iter().any(Stmt::can_exit) {
        return;
    }
    let arithmetic = body.stmts.split_off(start);
    body.stmts.push(Stmt::Stage);
    for stmt in arithmetic {
        if is_costly(&stmt) {
            body.stmts.extend([Stmt::Stage, stmt, Stmt::Stage]);
        } else {
            body.stmts.push(stmt);
        }
    }
}

pub(super) fn is_costly(stmt: &Stmt) -> bool {
    match stmt {
        Stmt::Let { op: Op::Rule { rule, .. }, .. } => COSTLY.contains(&&*rule.name),
        Stmt::Call(call) => matches!(&call.callee, Callee::Method { receiver, name, .. }
            if receiver.steps.is_empty() && call.args.is_empty() && COSTLY.iter().any(|costly| name == costly)),
        _ => false,
    }
}

/// Whether it has no effect but on the variables that it names, provided that those are numbers.
fn is_arithmetic(stmt: &Stmt) -> bool {
    match stmt {
        Stmt::Let { op: Op::Rule { .. } | Op::Constant { pure: true }, .. } => true,
        Stmt::Let { op: Op::Read(place), .. } => matches!(place.steps[..], [] | [Step::Deref]) && place.ty == Ty::Real,
        Stmt::Let { op: Op::Borrow(place), .. } | Stmt::Accumulate { place, .. } => place.steps.is_empty(),
        Stmt::Call(call) => matches!(call.callee, Callee::Operator(_)) || is_costly(stmt),
        _ => false,
    }
}

/// After the other passes: replaces each marked loop by its stages, if they share nothing that changes.
pub(super) fn build(function: &mut Function) {
    let (vars, values) = (&function.vars, function.values);
    function.forward.rewrite(&mut |block| {
        for stmt in &mut block.stmts {
            if let Stmt::Loop(looped) = stmt
                && let Some(code) = Stages::of(looped, vars, values).and_then(|stages| stages.code(looped))
            {
                *stmt = Stmt::Run(code);
            }
        }
    });
}

struct Stages {
    /// How many of the function's variables hold values.
    values: usize,
    code: Vec<TokenStream>,
    mentions: Vec<Vec<Var>>,
    /// What the costly methods are called on.
    receivers: Vec<Var>,
    /// The variables of one iteration, each with the stage that defines it.
    locals: Vec<(Var, usize)>,
}

impl Stages {
    fn of(looped: &Loop, vars: &Vars, values: usize) -> Option<Self> {
        let is_stage = |stmt: &Stmt| matches!(stmt, Stmt::Stage);
        let stmts = looped.body.stmts.iter().flat_map(|stmt| match stmt {
            Stmt::Scope { body, .. } if body.stmts.iter().any(is_stage) => body.stmts.iter().collect(),
            other => vec![other],
        });
        // The frame is filled at the end, so that only what goes into it has to wait.
        let is_frame = |stmt: &&Stmt| matches!(stmt, Stmt::Open(_) | Stmt::Save { .. } | Stmt::Push(_));
        let (frame, work): (Vec<&Stmt>, Vec<&Stmt>) = stmts.partition(is_frame);
        let mut stages: Vec<Vec<&Stmt>> =
            work.split(|stmt| is_stage(stmt)).filter(|it| !it.is_empty()).map(<[_]>::to_vec).collect();
        if stages.len() < 2 {
            return None;
        }
        stages.last_mut()?.extend(frame);
        let code: Vec<TokenStream> = stages.iter().map(|stage| quote!(#(#stage)*)).collect();
        let defined = stages.iter().enumerate().flat_map(|(number, stage)| {
            stage.iter().flat_map(move |stmt| stmt.defines().into_iter().map(move |var| (var.clone(), number)))
        });
        let receivers = stages[1..].iter().flatten().filter_map(|stmt| match stmt {
            Stmt::Linear(_, Linear::Call { call, .. }) => match &call.callee {
                Callee::Method { receiver, .. } => Some(receiver.root.clone()),
                _ => None,
            },
            _ => None,
        });
        Some(Self {
            receivers: receivers.collect(),
            values,
            locals: defined.collect(),
            mentions: code.iter().map(|code| vars.read_by(code)).collect(),
            code,
        })
    }

    fn stages_with(&self, var: &Var) -> Vec<usize> {
        (0..self.code.len()).filter(|&stage| self.mentions[stage].contains(var)).collect()
    }

    /// Whether the stages can use `var` apart from each other.
    fn can_share(&self, var: &Var) -> bool {
        let stages = self.stages_with(var);
        match self.locals.iter().find(|(local, _)| local == var) {
            Some((_, defined)) if stages[0] < *defined => false,
            // It must not borrow from its own iteration. What a costly method is called on is a number.
            Some((_, 0)) if stages.len() > 1 && var.id < self.values => {
                matches!(var.ty(), Ty::Real | Ty::Discrete) || var.is_stable() || self.receivers.contains(var)
            }
            Some(_) => true,
            None => stages.len() == 1 || !var.mutable.get() && var.lending.get() == Lending::No,
        }
    }

    fn code(&self, looped: &Loop) -> Option<TokenStream> {
        let (Loop { counter, limit, .. }, current) = (looped, looped.counter_at(quote!(__start + __lane)));
        if !self.mentions.iter().flatten().all(|var| self.can_share(var)) {
            return None;
        }
        let waiting: Vec<(&Var, Vec<usize>)> = self
            .locals
            .iter()
            .map(|(var, _)| (var, self.stages_with(var)))
            .filter(|(_, stages)| stages.len() > 1)
            .collect();
        let stash = |var: &Var| format_ident!("waiting_{}", var.name);
        let is_computed_later = |var: &Var| self.locals.iter().any(|(local, stage)| local == var && *stage > 0);
        let unknown = self.mentions[1..]
            .iter()
            .flatten()
            .filter(|var| var.id < self.values && *var.ty().peeled() == Ty::Unknown && !is_computed_later(var));
        let mut check = Some(quote!(__numbers = true #(&& __rt::value(__tape, &#unknown).is_number())*;));

        let loops = self.code.iter().enumerate().map(|(stage, code)| {
            let used = || waiting.iter().filter(move |(_, stages)| stages.contains(&stage));
            let (taken, from): (Vec<&Var>, Vec<_>) =
                used().filter(|(_, stages)| stages[0] < stage).map(|(var, _)| (*var, stash(var))).unzip();
            let (put, to): (Vec<&Var>, Vec<_>) =
                used().filter(|(_, stages)| stages.last() > Some(&stage)).map(|(var, _)| (*var, stash(var))).unzip();
            let (check, stop) = check
                .take()
                .map(|check| {
                    (
                        check,
                        quote!(if !__numbers {
                            __len = __lane + 1;
                            break;
                        }),
                    )
                })
                .unzip();
            quote!(for __lane in 0..__len {
                let #counter = #current;
                'stage: {
                    #(let mut #taken = __rt::Waiting::take(&mut #from, __lane);)*
                    #code
                    #check
                    #(__rt::Waiting::put(&mut #to, __lane, #put);)*
                }
                #stop
            })
        });
        let (loops, stashes) = (loops.collect::<TokenStream>(), waiting.iter().map(|(var, _)| stash(var)));
        Some(quote!({
            let mut __start = 0usize;
            while __start < #limit {
                #(let mut #stashes = __rt::Waiting::<_>::EMPTY;)*
                let (mut __len, mut __numbers) = (::core::cmp::min(#limit - __start, __rt::LANES), true);
                #loops
                __start += __len;
            }
        };))
    }
}
