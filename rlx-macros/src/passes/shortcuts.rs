//! Multiplies the slopes along a function of one number, such as `1 / (1 + exp(-x))`, in the forward sweep.
//!
//! The reverse sweep then needs one saved number and one product for all of it.

use std::collections::{BTreeSet, HashMap};

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::adjoint::scaling::{Guarding, Scaling};
use super::uses::count_shadow_uses;
use crate::ir::{Block, Define, Function, Linear, Operand, Stmt, Ty, Var, Vars};

/// Rules that drop some changes whatever they are, which one product with a slope of zero would not.
const SELECTING: &str = "floor ceil round round_ties_even trunc signum div_euclid abs copysign max min abs_sub clamp";

/// Rules whose slopes the reverse sweep computes again.
const CHEAP: [&str; 6] = ["add", "sub", "neg", "mul", "identity", "mul_add"];

/// Rules whose results reach the ends of the range of floats in everyday use. Their adjoint is then as extreme the other
/// way, so it has to meet their slope before any other does.
const EXPONENTIAL: [&str; 6] = ["exp", "exp2", "exp_m1", "powf", "sinh", "cosh"];

/// The most rules that one shortcut passes.
const MAX_RULES: usize = 32;

pub(super) fn run(function: &mut Function) {
    let (uses, vars) = (count_shadow_uses(function), &mut function.vars);
    function.forward.rewrite(&mut |block| shorten(block, &uses, vars));
}

fn shorten(block: &mut Block, uses: &HashMap<usize, usize>, vars: &mut Vars) {
    let rules = block.stmts.iter().enumerate().filter_map(|(position, stmt)| match stmt {
        Stmt::Linear(_, Linear::Rule { to, rule, .. }) if !SELECTING.split(' ').any(|name| name == rule.name) => {
            Some((to.id, position))
        }
        _ => None,
    });
    let mut rules: HashMap<usize, usize> = rules.collect();
    for position in (0..block.stmts.len()).rev() {
        let Some((passed, source)) = Cone { stmts: &block.stmts, rules: &rules, uses }.widest(position) else {
            continue;
        };
        let product = product(&block.stmts, &passed, &source);
        rules.retain(|_, position| !passed.contains(position));
        let Stmt::Linear(_, Linear::Rule { value, shortcut, .. }) = &mut block.stmts[position] else { continue };
        let slope = vars.fresh("slope", Ty::Number, value.span());
        *shortcut = Some((source, slope.clone()));
        // The rule's own number and slopes follow it.
        let own = block.stmts[position + 1..].iter().take_while(|it| matches!(it, Stmt::Define(it) if it.optional));
        let end = position + 1 + own.count();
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
            if !is_costly && EXPONENTIAL.contains(&&*rule.name) {
                return None;
            }
            passed.push(position);
            open.retain(|shadow| shadow != to);
            open.extend(operands.iter().filter_map(|operand| operand.shadow.clone()));
            is_costly |= !CHEAP.contains(&&*rule.name) && !rule.is_small_power();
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
fn product(stmts: &[Stmt], passed: &[usize], source: &Var) -> TokenStream {
    let name = |shadow: &Var| format_ident!("__slope{}", shadow.id);
    let rules: Vec<_> = passed.iter().filter_map(|&position| parts(&stmts[position])).collect();
    let sweep = |from: &Var, to: &Var, is_forwards: bool| {
        let (mut steps, shadows) = (Vec::new(), rules.iter().map(|(to, ..)| *to).chain([source]));
        for (result, rule, operands) in &rules {
            for (position, shadow) in operands.iter().enumerate().filter_map(|(at, it)| Some((at, it.shadow.as_ref()?)))
            {
                let (scaling, own, result) = (Scaling::of(rule, operands, position), name(shadow), name(result));
                let (sum, term) = if is_forwards {
                    (&result, scaling.push(&own, Guarding::Branch))
                } else {
                    (&own, scaling.pull(&result, Guarding::Branch))
                };
                steps.push(quote!(__rt::add(&mut #sum, #term);));
            }
        }
        if is_forwards {
            steps.reverse();
        }
        let (seed, product, sums) = (name(from), name(to), shadows.filter(|it| *it != from).map(name));
        quote!({ let #seed = __rt::unit_adjoint(__tape, #source); #(let mut #sums = __rt::zero_like(&#source);)* #(#steps)* #product })
    };
    let (forwards, backwards) = (sweep(source, rules[0].0, true), sweep(rules[0].0, source, false));
    quote!(match __rt::finite_slope(#forwards) {
        ::core::option::Option::Some(__slope) => __slope,
        ::core::option::Option::None => __rt::adjoint_of(#backwards),
    })
}
