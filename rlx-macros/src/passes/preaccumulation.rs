//! Preaccumulation: multiplies the slopes along a function of one number, such as `1 / (1 + exp(-x))`, in the forward sweep.
//!
//! The reverse sweep then needs one saved number and one product for all of it.

use std::collections::{BTreeSet, HashMap};

use super::adjoint::scaling::{Guarding, Scaling};
use super::analysis::uses::count_shadow_uses;
use crate::ir::{Block, Cost, Define, Expr, Function, Linear, Operand, Stmt, Ty, Var, Vars, intrinsic};

/// The most rules that one shortcut passes.
const MAX_RULES: usize = 32;

pub(super) fn run(function: &mut Function) {
    let (uses, vars) = (count_shadow_uses(&function.forward, function.result_shadow.as_ref()), &mut function.vars);
    function.forward.rewrite(&mut |block| shorten(block, &uses, vars));
}

fn shorten(block: &mut Block, uses: &HashMap<usize, usize>, vars: &mut Vars) {
    let rules = block.stmts.iter().enumerate().filter_map(|(position, stmt)| match stmt {
        Stmt::Linear(_, Linear::Rule { to, rule, .. }) if !rule.selects() => Some((to.id, position)),
        _ => None,
    });
    let mut rules: HashMap<usize, usize> = rules.collect();
    for position in (0..block.stmts.len()).rev() {
        let Some((passed, source)) = Cone { stmts: &block.stmts, rules: &rules, uses }.widest(position) else {
            continue;
        };
        let product = product(&block.stmts, &passed, &source, vars);
        rules.retain(|_, position| !passed.contains(position));
        let Stmt::Linear(_, Linear::Rule { value, shortcut, operands, .. }) = &mut block.stmts[position] else {
            continue;
        };
        let slope = vars.auxiliary("slope", Ty::Number, value.span());
        *shortcut = Some((source, slope.clone()));
        // The rule's own number and slopes follow it, after the cell of a result that is borrowed.
        let mut own = Vec::new();
        operands
            .iter()
            .flat_map(|operand| &operand.slope)
            .for_each(|slope| slope.reads(&mut |var| own.push(var.clone())));
        let defines_own = |stmt: &Stmt| stmt.defines().iter().any(|var| own.contains(var));
        let last = block.stmts.iter().rposition(defines_own).map_or(position, |last| last.max(position));
        let following = block.stmts[last + 1..].iter().take_while(|it| matches!(it, Stmt::Define(it) if it.optional));
        let end = last + 1 + following.count();
        block.stmts.insert(end, Define { optional: true, ..Define::plain(&slope, product) }.into());
    }
}

fn parts(stmt: &Stmt) -> Option<(&Var, &crate::ir::Rule, &[Operand])> {
    if let Stmt::Linear(_, Linear::Rule { to, rule, operands, .. }) = stmt { Some((to, rule, operands)) } else { None }
}

/// The rules that lead to one result and nowhere else.
struct Cone<'a> {
    stmts: &'a [Stmt],
    /// The position of the rule that defines each shadow, unless another shortcut passes it.
    rules: &'a HashMap<usize, usize>,
    uses: &'a HashMap<usize, usize>,
}

impl Cone<'_> {
    /// The positions, last first, of the most rules that lead from one shadow to the rule at `end`; and that shadow.
    fn widest(&self, end: usize) -> Option<(Vec<usize>, Var)> {
        self.rules.get(&parts(&self.stmts[end])?.0.id)?;
        let (mut passed, mut open, mut best) = (Vec::new(), Vec::<Var>::new(), None);
        let (mut next, mut is_costly, mut curved) = (Some(end), false, 0);
        while let Some(position) = next.filter(|_| passed.len() < MAX_RULES) {
            let (to, rule, operands) = parts(&self.stmts[position])?;
            // The adjoint of such a rule is as extreme as its result the other way, so it has to meet this slope first.
            if !is_costly && rule.is_exponential() {
                return None;
            }
            passed.push(position);
            open.retain(|shadow| shadow != to);
            open.extend(operands.iter().filter_map(|operand| operand.shadow.clone()));
            is_costly |= rule.cost() > Cost::CheapSlopes;
            curved += usize::from(operands.iter().any(|operand| operand.slope.is_some()));
            let shadows: BTreeSet<usize> = open.iter().map(|shadow| shadow.id).collect();
            if shadows.len() == 1 && !open[0].mutable.get() && is_costly && curved > 1 {
                best = Some((passed.clone(), open[0].clone()));
            }
            let is_private = |id: &&usize| open.iter().filter(|shadow| shadow.id == **id).count() == self.uses[id];
            next = shadows.iter().filter(is_private).filter_map(|id| self.rules.get(id).copied()).max();
        }
        best
    }
}

/// The slope from `source` to the first of the rules that are `passed`.
///
/// Multiplied from the source on, each partial product is the slope of a value that the function has held, and so is
/// seldom out of range. From the result's end, that of `1 / (1 + exp(-x))` would vanish half way to its own value.
fn product(stmts: &[Stmt], passed: &[usize], source: &Var, vars: &mut Vars) -> Expr {
    let rules: Vec<_> = passed.iter().filter_map(|&position| parts(&stmts[position])).collect();
    // From each operand's shadow to its rule's, last first.
    let edges = rules.iter().flat_map(|&(result, rule, operands)| {
        let active = operands.iter().enumerate().filter_map(|(at, operand)| Some((at, operand.shadow.as_ref()?)));
        active.map(move |(position, shadow)| (shadow, result, Scaling::of(rule, operands, position)))
    });
    let edges: Vec<_> = edges.collect();
    let mut sweep = |start: &Var, end: &Var, is_forwards: bool| {
        let (mut slopes, mut bound) = (HashMap::<usize, Var>::new(), Vec::new());
        let mut define = |slopes: &mut HashMap<_, _>, shadow: &Var, value| {
            let slope = vars.auxiliary("slope", Ty::Inert, shadow.span());
            slopes.insert(shadow.id, slope.clone());
            bound.push((slope, value));
        };
        define(&mut slopes, start, intrinsic!("unit_adjoint", Expr::Tape, source));
        for step in 0..edges.len() {
            let (to, term) = match &edges[if is_forwards { edges.len() - 1 - step } else { step }] {
                (operand, result, scaling) if is_forwards => {
                    (result, scaling.push(&slopes[&operand.id], Guarding::Branch))
                }
                (operand, result, scaling) => (operand, scaling.pull(&slopes[&result.id], Guarding::Branch)),
            };
            let sum = slopes.get(&to.id).map_or(term.clone(), |earlier| intrinsic!("added", earlier, term));
            define(&mut slopes, to, sum);
        }
        Expr::Let(bound, Box::new((&slopes[&end.id]).into()))
    };
    let (forwards, backwards) = (sweep(source, rules[0].0, true), sweep(rules[0].0, source, false));
    Expr::OrElse(Box::new([intrinsic!("finite_slope", forwards), intrinsic!("adjoint_of", backwards)]))
}
