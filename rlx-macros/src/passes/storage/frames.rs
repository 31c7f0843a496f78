//! Carries out a plan: lays out the frames, and adds the saves, pushes, pops, restores and replays.

use std::collections::{HashMap, HashSet};

use proc_macro2::Span;
use syn::Lifetime;

use super::carried::{InlineRows, Words};
use super::plan::{Plan, Provision};
use crate::ir::{
    Annotation, Block, BlockId, Bound, Carried, Carrier, Condition, Define, Expr, Frame, Function, Linear, Order, Room,
    Stmt, Ty, Var, intrinsic,
};

/// A longer frame is split, since rustc's time for each access grows with the length of the tuple.
const MAX_SLOTS: usize = 24;

/// The most slots that arms add to a row, which every iteration writes whether they run or not.
const MAX_SHARED: usize = 12;

/// The most slots that a loop with a literal count adds to the frame around it, where they can stay in registers.
const MAX_INLINE: usize = 96;

/// The runtime's `SHORT_ARRAY`: how many rows a loop over an array has there.
const SHORT_ARRAY: usize = 4;

pub(super) fn apply(function: &mut Function, plan: Plan) {
    let mut provisions: HashMap<BlockId, Vec<Provision>> = HashMap::new();
    let homes = function.homes();
    for provision in plan.provisions {
        provisions.entry(homes[&provision.var.id]).or_default().push(provision);
    }
    let entry: Vec<Var> = function.entry_vars().cloned().collect();
    let (mut forward, mut reverse) = (std::mem::take(&mut function.forward), std::mem::take(&mut function.reverse));
    let mut layout = Layout {
        function,
        provisions,
        frames: HashMap::new(),
        slots: HashMap::new(),
        marked: HashSet::new(),
        listed: HashSet::new(),
        sizes: HashMap::new(),
        few_rows: HashMap::new(),
    };
    reverse.walk(&mut |stmt| {
        if let Stmt::Loop(looped) = stmt
            && looped.order == Order::Listed
        {
            layout.listed.insert(looped.body.id);
        }
    });

    forward.walk(&mut |stmt| {
        if let Stmt::Mark { var, .. } = stmt {
            layout.marked.insert(var.id);
        }
    });
    let saved = layout.collect(&mut forward, false);
    layout.carry(&forward, saved);
    layout.record(&mut forward, &entry, &plan.kept, &mut Vec::new());
    reverse.rewrite(&mut |block| layout.recall(block));
    (function.forward, function.reverse) = (forward, reverse);
}

struct Layout<'a> {
    function: &'a mut Function,
    provisions: HashMap<BlockId, Vec<Provision>>,
    /// The frames of the function, of each loop body and of each arm. Other blocks use their parent's.
    frames: HashMap<BlockId, Vec<Frame>>,
    /// For each saved variable: its frame and its position there.
    slots: HashMap<usize, (Var, usize)>,
    /// The variables that are set by marks, and not where they are defined.
    marked: HashSet<usize>,
    /// The bodies of the loops that list the iterations to reverse. Only those push their frames.
    listed: HashSet<BlockId>,
    /// How many slots each array of rows has in all.
    sizes: HashMap<usize, usize>,
    few_rows: HashMap<usize, InlineRows>,
}

/// What an exit passes on its way out.
enum Enclosing {
    Frames(Vec<Frame>),
    Label(Lifetime),
    /// What ends a loop in rounds.
    Rounds(Vec<Stmt>),
}

impl Layout<'_> {
    /// Lays out the frames inside `block`, and returns what it saves itself.
    ///
    /// Where frames go `to_rows`, short arms without calls use those too. Without a push, their branch can become a vector's mask.
    fn collect(&mut self, block: &mut Block, to_rows: bool) -> Vec<(Var, Condition)> {
        let mut saved = Vec::new();
        for mut stmt in std::mem::take(&mut block.stmts) {
            let can_exit = matches!(stmt, Stmt::Loop(_)) && stmt.can_exit();
            let mut after = Vec::new();
            match &mut stmt {
                Stmt::Scope { body, .. } | Stmt::NonEmpty { body, .. } | Stmt::Rest(body) => {
                    saved.extend(self.collect(body, to_rows))
                }
                Stmt::Branch { scrutinee, arms } => {
                    let to_rows = to_rows && !matches!(scrutinee, Expr::Confirmed(_));
                    for arm in arms {
                        let inner = self.collect(&mut arm.body, to_rows);
                        // What a call saves may be of any size.
                        let mut calls = false;
                        arm.body.walk(&mut |stmt| calls |= matches!(stmt, Stmt::Linear(_, Linear::Call { .. })));
                        if to_rows && !calls && saved.len() + inner.len() <= MAX_SHARED {
                            saved.extend(inner);
                        } else {
                            self.lay_out(arm.body.id, inner, None);
                        }
                    }
                }
                Stmt::Rounds(rounds) => {
                    let inner = self.collect(&mut rounds.body, false);
                    self.lay_out(rounds.body.id, inner, None);
                }
                Stmt::Loop(looped) => {
                    let limit = looped.limit.clone().filter(|_| !can_exit && !self.listed.contains(&looped.body.id));
                    let inner = self.collect(&mut looped.body, limit.is_some());
                    self.lay_out(looped.body.id, inner, limit.as_ref().map(|_| looped.position()));
                    for Frame { witness, slots, row, .. } in &self.frames[&looped.body.id] {
                        let (Some((rows, _)), Some(limit)) = (row, &limit) else { continue };
                        let sized = slots.iter().filter(|(var, _)| var.ty() != Ty::Receipt);
                        let size: usize = sized.map(|(var, _)| self.sizes.get(&var.id).unwrap_or(&1)).sum();
                        let may_be_array =
                            |bound: &&Bound| !looped.is_immediate && matches!(bound.length, Expr::Var(_));
                        let array = looped.bound.as_ref().filter(may_be_array);
                        let few =
                            looped.trips.or(array.map(|_| SHORT_ARRAY)).filter(|trips| trips * size <= MAX_INLINE);
                        let mut room = intrinsic!("Witness::rows", witness, Expr::Tape, limit);
                        if let Some(trips) = few {
                            room = match array {
                                Some(bound) => {
                                    let name =
                                        if looped.dot_product.is_some() { "rows_of_product" } else { "rows_within" };
                                    intrinsic!(name, witness, bound.length.clone(), Expr::Tape, limit)
                                }
                                None => intrinsic!("Witness::few_rows"; [trips as u64], 0, witness),
                            };
                            rows.ty.replace(Ty::Array(Box::new(Ty::Inert)));
                            self.sizes.insert(rows.id, trips * size);
                            self.marked.insert(rows.id);
                            self.few_rows.insert(
                                rows.id,
                                InlineRows { trips, slots: slots.clone(), may_be_more: array.is_some() },
                            );
                            after.push(Stmt::Mark { var: rows.clone(), value: rows.into() });
                        }
                        block.stmts.push(Define::plain(rows, room).into());
                        let mut needed = Condition::default();
                        slots.iter().for_each(|(_, when)| needed.include(when));
                        let provision = Provision { var: rows.clone(), saved: needed, replayed: None };
                        self.provisions.entry(block.id).or_default().push(provision);
                    }
                }
                _ => {}
            }
            block.stmts.push(stmt);
            block.stmts.extend(after);
        }
        let own = self.provisions.get(&block.id).into_iter().flatten().filter(|it| it.saved.is_possible());
        saved.extend(own.map(|it| (it.var.clone(), it.saved.clone())));
        saved
    }

    /// With a `position`, the frames go to rows instead of the stack.
    fn lay_out(&mut self, block: BlockId, saved: Vec<(Var, Condition)>, position: Option<Expr>) {
        let mut frames = Vec::new();
        for slots in saved.chunks(MAX_SLOTS) {
            let mut fresh = |stem| self.function.vars.auxiliary(stem, Ty::Inert, Span::call_site());
            let (var, witness) = (fresh("frame"), fresh("w"));
            let row = position.clone().map(|position| (fresh("rows"), position));
            witness.annotation.replace(Some(Annotation::Frame(slots.iter().map(|(_, when)| when.clone()).collect())));
            self.function.witnesses.push(witness.clone());
            self.slots.extend(slots.iter().enumerate().map(|(slot, (saved, _))| (saved.id, (var.clone(), slot))));
            frames.push(Frame { var, witness, slots: slots.to_vec(), row, carrier: None });
        }
        self.frames.entry(block).or_default().extend(frames);
    }

    /// Lays out the frames of the function itself, and hands those to its caller whose size can be told.
    fn carry(&mut self, forward: &Block, mut saved: Vec<(Var, Condition)>) {
        let Some(words) = Words::of(forward, self.function.is_small).filter(|_| self.function.carried.is_some()) else {
            return self.lay_out(forward.id, saved, None);
        };
        let mut carried = Carried::default();
        for carrier in (0..self.function.params.len()).map(Carrier::Part).chain([Carrier::Rest(0)]) {
            let belongs =
                |(var, _): &mut (Var, _)| !matches!(carrier, Carrier::Part(at) if var.origin.get() != Some(at));
            let slots: Vec<_> = saved.extract_if(.., belongs).collect();
            let room = words.room(&slots, &self.few_rows).filter(|_| (1..=MAX_SLOTS).contains(&slots.len()));
            self.lay_out(forward.id, slots, None);
            let Some((room, frame)) = room.zip(self.frames.get_mut(&forward.id).and_then(|it| it.last_mut())) else {
                continue;
            };
            frame.carrier = Some(carrier);
            match carrier {
                Carrier::Part(position) => {
                    carried.parts.resize(position, Room::new());
                    carried.parts.push(room);
                }
                Carrier::Rest(_) => carried.rest.push(room),
            }
        }
        self.carry_versions(forward, &words, &mut carried.rest);
        self.function.carried = Some(carried);
    }

    /// Adds one of the `rooms` for each loop with versions that runs at most once. Whichever version runs has it.
    fn carry_versions(&mut self, block: &Block, words: &Words, rooms: &mut Vec<Room>) {
        for stmt in &block.stmts {
            match stmt {
                Stmt::Branch { scrutinee: Expr::Confirmed(_), arms } => {
                    let mut needed = Vec::new();
                    for arm in arms {
                        if let Some([frame]) = self.frames.get_mut(&arm.body.id).map(Vec::as_mut_slice)
                            && let Some(room) = words.room(&frame.slots, &self.few_rows)
                        {
                            frame.carrier = Some(Carrier::Rest(rooms.len()));
                            needed.push(room);
                        }
                    }
                    rooms.extend(
                        needed.into_iter().max_by_key(|room| room.iter().map(|(_, count)| count).sum::<usize>()),
                    );
                }
                Stmt::Scope { body, .. } | Stmt::Rest(body) => self.carry_versions(body, words, rooms),
                _ => {}
            }
        }
    }

    /// Adds the forward sweep's part to `block`, at whose start `entry` is defined.
    fn record(&self, block: &mut Block, entry: &[Var], kept: &HashSet<usize>, enclosing: &mut Vec<Enclosing>) {
        let frames = self.frames.get(&block.id).cloned().unwrap_or_default();
        let mut out: Vec<Stmt> = frames.iter().cloned().map(Stmt::Open).collect();
        let save = |var: &Var, value| {
            self.slots.get(&var.id).map(|(frame, slot)| Stmt::Save { frame: frame.clone(), slot: *slot, value })
        };
        let save_defined = |var: &Var| save(var, var.into()).filter(|_| !self.marked.contains(&var.id));
        out.extend(entry.iter().filter_map(save_defined));
        enclosing.push(Enclosing::Frames(frames.clone()));

        for mut stmt in std::mem::take(&mut block.stmts) {
            match &mut stmt {
                Stmt::Define(define) if define.optional && !kept.contains(&define.var.id) => continue,
                Stmt::Define(define) if define.is_on_demand => {
                    let provisions = self.provisions.get(&block.id).into_iter().flatten();
                    define.when = provisions
                        .filter(|it| it.var == define.var)
                        .map(|it| it.saved.clone())
                        .next()
                        .unwrap_or_default();
                }
                Stmt::Mark { var, value } => {
                    out.extend(save(var, value.clone()));
                    continue;
                }
                Stmt::Exit(target) => {
                    let left = enclosing
                        .iter()
                        .rev()
                        .take_while(|it| !matches!(it, Enclosing::Label(label) if label == target));
                    for left in left {
                        match left {
                            Enclosing::Frames(frames) => out.extend(frames.iter().cloned().map(Stmt::Push)),
                            Enclosing::Rounds(ending) => out.extend(ending.clone()),
                            Enclosing::Label(_) => {}
                        }
                    }
                }
                _ => {}
            }
            let depth = enclosing.len();
            match &stmt {
                Stmt::Scope { label: Some(label), .. } => enclosing.push(Enclosing::Label(label.clone())),
                Stmt::Rounds(rounds) => enclosing.push(Enclosing::Rounds(rounds.ending())),
                _ => {}
            }
            stmt.blocks_mut().into_iter().for_each(|inner| self.record(inner, &[], kept, enclosing));
            enclosing.truncate(depth);
            let saves: Vec<Stmt> = stmt.defines().into_iter().filter_map(save_defined).collect();
            out.push(stmt);
            out.extend(saves);
        }
        enclosing.pop();
        let pushes = frames.into_iter().map(Stmt::Push);
        match out.last_mut() {
            Some(Stmt::Branch { arms, .. }) if self.listed.contains(&block.id) => {
                drop(arms[0].body.stmts.splice(0..0, pushes))
            }
            _ => out.extend(pushes),
        }
        block.stmts = out;
    }

    /// Starts the reverse `block` with everything that its forward block provides.
    fn recall(&mut self, block: &mut Block) {
        let frames = self.frames.remove(&block.id).unwrap_or_default();
        let mut out: Vec<Stmt> = frames.into_iter().rev().map(Stmt::Pop).collect();
        for Provision { var, saved, replayed } in self.provisions.remove(&block.id).unwrap_or_default() {
            if let Some((frame, slot)) = self.slots.get(&var.id) {
                out.push(Stmt::Restore { var: var.clone(), frame: frame.clone(), slot: *slot });
            }
            let Some((mut when, replay)) = replayed else { continue };
            if matches!(var.ty(), Ty::Real | Ty::Discrete) {
                // Here a literal would no longer get its type from the code around it.
                self.function.witness(&var);
            }
            let mut value = replay.value.clone();
            if saved.is_possible() {
                value = Expr::select(Expr::Holds(std::mem::replace(&mut when, Condition::always())), value, &var);
            }
            out.push(Define { when, replay: Some(replay), ..Define::plain(&var, value) }.into());
        }
        block.stmts.splice(0..0, out);
    }
}
