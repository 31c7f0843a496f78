//! Whether the iterations of a loop can run side by side, and which statements then run for each lane.

use std::collections::{HashMap, HashSet};

use crate::ir::{Block, Effect, Expr, Op, Stmt, Ty, Var};

pub(super) enum Part<'a> {
    /// The same in every lane.
    Once(&'a Stmt),
    Stretch {
        stmts: Vec<&'a Stmt>,
        loads: Vec<Var>,
        stores: Vec<Var>,
        /// The last one alone may change what is outside the loop, and so keeps the order of the iterations.
        is_last: bool,
    },
    /// An inner loop, or the test in front of one.
    Around(&'a Stmt, Vec<Part<'a>>),
}

pub(super) struct Plan<'a> {
    pub(super) parts: Vec<Part<'a>>,
    /// The variables that more than one stretch uses, or more than one run of a stretch.
    pub(super) crossing: Vec<Var>,
}

struct Planner<'a> {
    /// What differs between lanes: the counter, and variables that the loop defines.
    varying: HashSet<usize>,
    counter: &'a Var,
    /// The variables that it defines. Of one that wakes, this is the second, which carries derivatives.
    inside: HashMap<usize, Var>,
    /// The variables from outside that the loop changes.
    changed: HashSet<usize>,
    crossing: Vec<Var>,
    /// Whether an inner loop has work that carries a derivative, for each lane.
    gains: bool,
}

impl<'a> Plan<'a> {
    pub(super) fn of(stmt: &'a Stmt) -> Option<Self> {
        let Stmt::Loop(looped) = stmt else { return None };
        let (mut inside, mut has_loops) = (HashMap::new(), false);
        looped.body.walk(&mut |stmt| {
            inside.extend(stmt.defines().into_iter().map(|var| (var.slot, var.clone())));
            has_loops |= matches!(stmt, Stmt::Loop(_));
        });
        has_loops.then_some(())?;
        let (counter, mut changed) = (&looped.counter, stmt.all_writes());
        changed.retain(|name| !inside.contains_key(name));
        let varying = HashSet::from([counter.slot]);
        let mut planner = Planner { varying, counter, inside, changed, crossing: Vec::new(), gains: false };
        let mut parts = planner.parts(&looped.body, false)?;
        if let Some(Part::Stretch { is_last, .. }) = parts.last_mut() {
            *is_last = true;
        }
        planner.find_loads(&mut parts)?;
        planner.find_stores(&mut parts);
        planner.gains.then_some(Self { parts, crossing: planner.crossing })
    }
}

/// Whether a statement has no blocks, can be copied, and does nothing but compute.
fn only_computes(stmt: &Stmt) -> bool {
    let is_simple = match stmt {
        Stmt::Let { op: Op::Bind(_) | Op::Build { .. }, .. } => false,
        // Without a value it wakes a variable, as there are no patterns here.
        Stmt::Let { var, value: None, op } => matches!(op, Op::Constant) && var.ty().is_known(),
        Stmt::Let { var, .. } => var.ty().is_known() && !var.ty().can_lend(),
        Stmt::Store { place, .. } | Stmt::Accumulate { place, .. } => place.ty == Ty::Real,
        Stmt::Verbatim(Expr::Opaque(code)) => !code.binds && !code.has_closure,
        _ => matches!(stmt, Stmt::Do(..)),
    };
    is_simple && stmt.effect() == Effect::Computes && stmt.variables().iter().all(|var| var.ty().is_known())
}

/// The variables that a statement of a plan names.
pub(super) fn mentions(stmt: &Stmt) -> Vec<&Var> {
    if let Stmt::Let { var, value: None, .. } = stmt { vec![var] } else { stmt.variables() }
}

fn flatten<'a>(block: &'a Block, out: &mut Vec<&'a Stmt>) {
    for stmt in &block.stmts {
        match stmt {
            Stmt::Scope { end: None, body, .. } => flatten(body, out),
            other => out.push(other),
        }
    }
}

impl Planner<'_> {
    fn mentions(&self, stmt: &Stmt) -> Option<Vec<Var>> {
        let own = |var: &Var| self.inside.get(&var.slot).unwrap_or(var).clone();
        only_computes(stmt).then(|| mentions(stmt).into_iter().map(own).collect())
    }

    fn parts<'b>(&mut self, block: &'b Block, is_repeated: bool) -> Option<Vec<Part<'b>>> {
        let (mut stmts, mut parts, mut waiting) = (Vec::new(), Vec::new(), Vec::new());
        flatten(block, &mut stmts);
        let stretch = |stmts: Vec<&'b Stmt>| {
            (!stmts.is_empty()).then(|| Part::Stretch { stmts, loads: Vec::new(), stores: Vec::new(), is_last: false })
        };
        for stmt in stmts {
            let (count, body) = match stmt {
                Stmt::Loop(looped) => (looped.limit.as_ref()?, &looped.body),
                Stmt::NonEmpty { count, body } => (count, body),
                _ if self.is_same_in_all_lanes(stmt)? => {
                    parts.push(Part::Once(stmt));
                    continue;
                }
                _ => {
                    self.note_varying(stmt, is_repeated)?;
                    waiting.push(stmt);
                    continue;
                }
            };
            if self.varying.contains(&count.slot) {
                return None;
            }
            parts.extend(stretch(std::mem::take(&mut waiting)));
            parts.push(Part::Around(stmt, self.parts(body, is_repeated || matches!(stmt, Stmt::Loop(_)))?));
        }
        parts.extend(stretch(waiting));
        Some(parts)
    }

    fn is_same_in_all_lanes(&self, stmt: &Stmt) -> Option<bool> {
        let varies = |var: &Var| self.varying.contains(&var.slot) || self.changed.contains(&var.slot);
        let reads_varying = self.mentions(stmt)?.iter().any(varies);
        Some(matches!(stmt, Stmt::Let { var, .. } if !var.mutable.get() && !reads_varying))
    }

    fn note_varying(&mut self, stmt: &Stmt, is_repeated: bool) -> Option<()> {
        self.varying.extend(stmt.defines().iter().map(|var| var.slot));
        let (Stmt::Let { var, op, .. }, true) = (stmt, is_repeated) else { return Some(()) };
        self.gains |= var.is_active();
        // An inner loop that goes along the lane's own row of an input is better vectorised as it is.
        let walks_row = matches!(op, Op::Read(place) | Op::Borrow(place) if var.is_active() && place.is_indexed());
        (!walks_row).then_some(())
    }

    fn find_loads(&mut self, parts: &mut [Part]) -> Option<()> {
        for part in parts {
            let (stmts, loads, is_last) = match part {
                Part::Once(_) => continue,
                Part::Around(_, inner) => {
                    self.find_loads(inner)?;
                    continue;
                }
                Part::Stretch { stmts, loads, is_last, .. } => (stmts, loads, *is_last),
            };
            let declares = |stmt: &&&Stmt| matches!(stmt, Stmt::Let { value: Some(_), .. });
            let own: Vec<&usize> =
                stmts.iter().filter(declares).flat_map(|stmt| stmt.defines()).map(|var| &var.slot).collect();
            for var in stmts.iter().flat_map(|stmt| self.mentions(stmt)).flatten().collect::<Vec<_>>() {
                let is_outside = !self.inside.contains_key(&var.slot);
                if is_outside && !is_last && (self.changed.contains(&var.slot) || !var.is_accounted_for()) {
                    return None;
                }
                if self.varying.contains(&var.slot)
                    && var != *self.counter
                    && !own.contains(&&var.slot)
                    && !loads.contains(&var)
                {
                    matches!(var.ty(), Ty::Real | Ty::Discrete).then_some(())?;
                    loads.push(var.clone());
                    self.crossing.extend((!self.crossing.contains(&var)).then_some(var));
                }
            }
        }
        Some(())
    }

    fn find_stores(&self, parts: &mut [Part]) {
        for part in parts {
            match part {
                Part::Once(_) => {}
                Part::Around(_, inner) => self.find_stores(inner),
                Part::Stretch { stmts, stores, .. } => {
                    let set = stmts.iter().flat_map(|stmt| stmt.defines().into_iter().chain(stmt.writes()));
                    let set: HashSet<usize> = set.map(|var| var.slot).collect();
                    let sets = |var: &&Var| set.contains(&var.slot);
                    stores.extend(self.crossing.iter().filter(sets).cloned());
                }
            }
        }
    }
}
