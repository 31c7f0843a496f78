//! The choice between saving a variable and computing it again.

use std::collections::{HashMap, HashSet};

use crate::ir::{Block, Condition, Define, Expr, Function, Replay, Stability, Stmt, Ty, Var};

/// How deep a chain of replayed computations may be. It bounds both this search and the work done twice.
const MAX_DEPTH: usize = 6;

/// How the reverse sweep gets one variable.
pub(super) struct Provision {
    pub(super) var: Var,
    /// When it comes from a frame.
    pub(super) saved: Condition,
    /// When it is computed again, and how.
    pub(super) replayed: Option<(Condition, Replay)>,
}

pub(super) struct Plan {
    /// Each comes after those that its replay reads.
    pub(super) provisions: Vec<Provision>,
    /// The ids of the optional definitions that the forward sweep has to keep.
    pub(super) kept: HashSet<usize>,
}

struct Planner<'a> {
    definitions: HashMap<usize, &'a Define>,
    /// For each forward variable: how many loops enclose its definition.
    depths: HashMap<usize, usize>,
    /// How many addresses can be computed from each.
    users: HashMap<usize, f32>,
    needs: HashMap<usize, Condition>,
}

pub(super) fn make(function: &Function) -> Plan {
    let depths = function.entry_vars().map(|var| (var.id, 0)).collect();
    let mut planner = Planner { definitions: HashMap::new(), depths, users: HashMap::new(), needs: HashMap::new() };
    planner.survey(&function.forward, 0);
    function.reverse.walk(&mut |stmt| {
        let when = match stmt {
            Stmt::Define(define) => define.when.clone(),
            Stmt::Add(add) => add.when.into(),
            Stmt::Do(when, _) | Stmt::Send { when, .. } => (*when).into(),
            _ => Condition::always(),
        };
        planner.need(stmt.variables(), &when);
    });

    // A round that is reversed early finds what is outside its loop in the forward sweep.
    let mut has_rounds = false;
    function.forward.walk(&mut |stmt| has_rounds |= matches!(stmt, Stmt::Rounds(_)));

    // A variable is newer than all that it is computed from, so its needs are complete when its turn comes.
    let mut plan = Plan { provisions: Vec::new(), kept: HashSet::new() };
    for var in function.vars.iter().rev() {
        if let Some(needed) = planner.needs.get(&var.id).cloned() {
            let provision = planner.provide(var, needed);
            if provision.saved.is_possible() || has_rounds {
                plan.kept.insert(var.id);
            }
            plan.provisions.push(provision);
        }
        if let Some(define) = planner.definitions.get(&var.id).filter(|it| it.optional && plan.kept.contains(&var.id)) {
            plan.kept.extend(define.value.variables().iter().map(|read| read.id));
        }
    }
    plan.provisions.reverse();
    plan
}

impl<'a> Planner<'a> {
    fn survey(&mut self, block: &'a Block, depth: usize) {
        for stmt in &block.stmts {
            self.depths.extend(stmt.defines().iter().map(|var| (var.id, depth)));
            if let Stmt::Define(define) = stmt {
                self.definitions.insert(define.var.id, define);
                for replay in define.replay.iter().filter(|replay| replay.is_address) {
                    let reads: HashSet<usize> = replay.value.variables().iter().map(|var| var.id).collect();
                    reads.into_iter().for_each(|id| *self.users.entry(id).or_default() += 1.0);
                }
            }
            let depth = depth + usize::from(matches!(stmt, Stmt::Loop(_)));
            stmt.blocks().into_iter().for_each(|block| self.survey(block, depth));
        }
    }

    /// The forward variables in `expr`. Loop counters are not among them: both sweeps have their own.
    fn reads<'e>(&self, expr: &'e Expr) -> Vec<&'e Var> {
        let mut reads = expr.variables();
        reads.retain(|var| self.depths.contains_key(&var.id));
        reads.sort_by_key(|var| var.id);
        reads.dedup();
        reads
    }

    fn need(&mut self, reads: Vec<&Var>, when: &Condition) {
        for var in reads.into_iter().filter(|var| self.depths.contains_key(&var.id)) {
            self.needs.entry(var.id).or_default().include(when);
        }
    }

    fn provide(&mut self, var: &Var, needed: Condition) -> Provision {
        let depth = self.depths[&var.id];
        let worthwhile = |replay: &&Replay| match self.extra_saves(replay, depth, MAX_DEPTH) {
            _ if var.is_local.get() => true,
            // In a loop, the operand of an address is mostly an index that others need too.
            extra if replay.is_address => extra < 1.0 || extra == 1.0 && depth > 0,
            extra => extra == 0.0,
        };
        let Some(replay) = self.replay(var).filter(worthwhile) else {
            return Provision { var: var.clone(), saved: needed, replayed: None };
        };
        let when = needed.and(replay.needs, true);
        self.need(replay.value.variables(), &when);
        Provision { var: var.clone(), saved: needed.and(replay.needs, false), replayed: Some((when, replay.clone())) }
    }

    fn replay(&self, var: &Var) -> Option<&'a Replay> {
        self.definitions.get(&var.id)?.replay.as_ref().filter(|replay| replay.needs != Stability::Never)
    }

    /// How many more variables each iteration at loop depth `depth` would save, for the sake of `replay`. The addresses
    /// that are computed from one variable share its price.
    fn extra_saves(&self, replay: &Replay, depth: usize, budget: usize) -> f32 {
        let price = |var: &&Var| {
            // A caller in a loop saves the links and addresses of its arguments once.
            let is_shared = var.origin.get().is_some() && matches!(var.ty(), Ty::Ref { .. });
            if self.depths[&var.id] < depth || is_shared || self.needs.contains_key(&var.id) || var.ty() == Ty::Receipt
            {
                return 0.0;
            }
            let replayed = self.replay(var).filter(|_| budget > 0).map(|it| self.extra_saves(it, depth, budget - 1));
            replayed.unwrap_or(1.0).min(1.0) / self.users.get(&var.id).copied().unwrap_or(1.0)
        };
        self.reads(&replay.value).iter().map(price).sum()
    }
}
