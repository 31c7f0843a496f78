//! Which variables a derivative may reach, and from which statement on.
//!
//! A variable that starts as a constant *sleeps* until the statement of its own block in which a derivative first
//! reaches it. Until then, code without a derivative may do anything with it.

use std::collections::{HashMap, HashSet};

use crate::ir::{Lending, Ty, Var};

/// Ends the names of the variables in templates. They are tracked from the start, since templates share names.
pub(super) const TEMPLATE_SUFFIX: &str = "__t";

/// What earlier attempts at lowering have found, by resolved name.
#[derive(Default)]
pub(super) struct Facts {
    /// The statement before which a variable wakes, counted from one. Zero means its declaration.
    wakes: HashMap<String, usize>,
    /// Closures that receive a derivative.
    inlined: HashSet<String>,
    /// Variables of unknown types that are terms or factors in the index of a slice.
    integers: HashSet<String>,
    /// Totals of unknown types that end up where Rust takes a number.
    reals: HashSet<String>,
    /// Closures and iterators that are used as values.
    stored: HashSet<String>,
    stores_closures: bool,
}

struct Declaration {
    name: String,
    /// The depth of its block, if it can sleep.
    block: Option<usize>,
}

#[derive(Default)]
struct OpenBlock {
    /// The current statement, counted from one.
    position: usize,
    /// The variables that wake before each statement.
    sleeping: HashMap<usize, Vec<String>>,
}

#[derive(Default)]
pub(super) struct Tracker {
    pub(super) facts: Facts,
    /// Whether this attempt has added a fact, which makes its result incomplete.
    pub(super) learned: bool,
    pub(super) flows: Vec<(Var, Var)>,
    successors: HashMap<usize, Vec<Var>>,
    tracked: HashSet<usize>,
    tracks_all: bool,
    sources: Vec<Var>,
    declarations: HashMap<usize, Declaration>,
    /// The names of the variables of unknown types that something has been added to.
    totals: HashMap<usize, String>,
    blocks: Vec<OpenBlock>,
}

impl Tracker {
    pub(super) fn new(facts: Facts, tracks_all: bool) -> Self {
        Self { facts, tracks_all, ..Self::default() }
    }

    /// An iterator that stays as it was written holds no derivative. It only passes a flow on, from its items to their source.
    pub(super) fn is_tracked(&self, var: &Var) -> bool {
        self.tracks_all || self.tracked.contains(&var.id) && *var.ty.borrow() != Ty::Iterator
    }

    pub(super) fn is_reached(&self, name: &str) -> bool {
        self.facts.wakes.contains_key(name)
    }

    pub(super) fn is_inlined(&self, closure: &str) -> bool {
        self.facts.inlined.contains(closure)
    }

    pub(super) fn inline_next_time(&mut self, closure: String) {
        self.learned |= self.facts.inlined.insert(closure);
    }

    pub(super) fn is_integer(&self, name: &str) -> bool {
        self.facts.integers.contains(name)
    }

    pub(super) fn treat_as_integer(&mut self, name: String) {
        self.learned |= self.facts.integers.insert(name);
    }

    pub(super) fn is_real(&self, name: &str) -> bool {
        self.facts.reals.contains(name)
    }

    pub(super) fn note_total(&mut self, name: String, var: &Var) {
        if !name.ends_with(TEMPLATE_SUFFIX) {
            self.totals.insert(var.id, name);
        }
    }

    pub(super) fn treat_total_as_real(&mut self, var: &Var) {
        if let Some(name) = self.totals.get(&var.id) {
            self.learned |= self.facts.reals.insert(name.clone());
        }
    }

    /// Records that a derivative in `from` can reach `to`.
    pub(super) fn flow(&mut self, from: &Var, to: &Var) {
        if from == to || from.ty.borrow().is_inert() || to.ty.borrow().is_inert() {
            return;
        }
        self.flows.push((from.clone(), to.clone()));
        self.successors.entry(from.id).or_default().push(to.clone());
        if self.tracks_all || self.tracked.contains(&from.id) {
            self.mark(to);
        }
    }

    /// Records that `to` is made from `from`. If it lends, what is written through it reaches `from`.
    pub(super) fn derive(&mut self, from: &Var, to: &Var, lending: Lending) {
        self.flow(from, to);
        if lending != Lending::No && to.ty.borrow().can_lend() {
            to.lending.set(to.lending.get().max(lending));
            self.flow(to, from);
        }
    }

    /// Tracks a parameter.
    pub(super) fn mark_source(&mut self, parameter: &Var) {
        self.sources.push(parameter.clone());
        self.mark(parameter);
    }

    /// Makes `var` active whenever anything is.
    pub(super) fn activate(&mut self, var: &Var) {
        self.sources.clone().iter().for_each(|source| self.flow(source, var));
    }

    /// Whether closures that become trait objects get rules, also if they capture no derivative.
    pub(super) fn stores_closures(&self) -> bool {
        self.facts.stores_closures
    }

    pub(super) fn store_closures_next_time(&mut self) {
        self.learned |= !std::mem::replace(&mut self.facts.stores_closures, true);
    }

    pub(super) fn is_stored(&self, name: &str) -> bool {
        self.facts.stored.contains(name)
    }

    /// Makes the closure or iterator `name` a value. Returns whether that is new.
    pub(super) fn store_next_time(&mut self, name: String) -> bool {
        let is_new = self.facts.stored.insert(name);
        self.learned |= is_new;
        is_new
    }

    /// Tracks `var`, and all that it reaches.
    pub(super) fn mark(&mut self, var: &Var) {
        let mut pending = vec![var.clone()];
        while let Some(var) = pending.pop() {
            if var.ty.borrow().is_inert() || !self.tracked.insert(var.id) {
                continue;
            }
            if let Some(Declaration { name, block }) = self.declarations.remove(&var.id) {
                let now = block.and_then(|depth| self.blocks.get(depth)).map_or(0, |block| block.position);
                if self.facts.wakes.get(&name).is_none_or(|&known| now < known) {
                    self.facts.wakes.insert(name, now);
                    self.learned = true;
                }
            }
            pending.extend(self.successors.get(&var.id).into_iter().flatten().cloned());
        }
    }

    /// Registers a variable of the user's, once its definition has been lowered.
    pub(super) fn declare(&mut self, name: &str, var: &Var, can_sleep: bool) {
        if self.is_tracked(var) {
            return;
        }
        match self.facts.wakes.get(name) {
            _ if name.ends_with(TEMPLATE_SUFFIX) => self.mark(var),
            Some(&wake) if !can_sleep || wake == 0 => self.mark(var),
            _ => self.watch(name, var, can_sleep),
        }
    }

    /// Registers a parameter that has no shadow. If it needs one, it gets it before a statement.
    pub(super) fn declare_parameter(&mut self, name: &str, var: &Var) {
        self.watch(name, var, var.mutable.get() && var.lending.get() == Lending::No);
    }

    fn watch(&mut self, name: &str, var: &Var, can_sleep: bool) {
        let depth = self.blocks.len() - 1;
        if let Some(&wake) = self.facts.wakes.get(name) {
            self.blocks[depth].sleeping.entry(wake.max(1)).or_default().push(name.to_owned());
        }
        self.declarations.insert(var.id, Declaration { name: name.to_owned(), block: can_sleep.then_some(depth) });
    }

    pub(super) fn enter(&mut self) {
        self.blocks.push(OpenBlock::default());
    }

    pub(super) fn leave(&mut self) {
        self.blocks.pop();
    }

    /// Moves on to the next statement of the innermost block, and returns the variables that wake before it.
    pub(super) fn advance(&mut self) -> Vec<String> {
        let Some(block) = self.blocks.last_mut() else { return Vec::new() };
        block.position += 1;
        block.sleeping.remove(&block.position).unwrap_or_default()
    }
}
