//! The frames that a function hands to its caller. The caller has to name their type, so their size has to be told.

use std::collections::HashMap;

use crate::ir::{Activity, Block, Callee, Condition, Kept, Linear, Room, Stmt, Ty, Var};
use crate::names::{key, real_operands};

/// The rows of a short loop, which are a part of the frame around it.
pub(super) struct InlineRows {
    pub(super) trips: usize,
    /// Those of one row.
    pub(super) slots: Vec<(Var, Condition)>,
    /// Whether it also has the address of rows in the arena, in case the loop is longer.
    pub(super) may_be_more: bool,
}

/// When each word of a variable that a call leaves is needed, by its id.
pub(super) struct Words(HashMap<usize, Vec<Activity>>);

impl Words {
    /// A function with a loop is seldom inlined unless it `is_small`. Its caller would then copy the frame as a whole just
    /// after the function has written its parts, which stalls the processor. So it carries nothing.
    pub(super) fn of(forward: &Block, is_small: bool) -> Option<Self> {
        let (mut words, mut loops) = (Self(HashMap::new()), false);
        forward.walk(&mut |stmt| {
            loops |= matches!(stmt, Stmt::Loop(_));
            if let Stmt::Linear(_, linear) = stmt {
                words.estimate(linear);
            }
        });
        (is_small || !loops).then_some(words)
    }

    /// Those of a call whose operands are numbers or structs of them. A frame that turns out larger goes on the stack.
    fn estimate(&mut self, linear: &Linear) {
        let Linear::Call { call, saved, args, receiver, .. } = linear else { return };
        let shadows = receiver.iter().map(|it| it.source.var()).chain(args.iter().flatten());
        let mut each: Vec<Activity> = shadows.map(|shadow| shadow.activity.get()).collect();
        match &call.callee {
            Callee::Operator(it) if *it == key("mul") => {
                each.clear();
                for (position, other) in args.iter().rev().enumerate() {
                    let needed = other.iter().map(|other| other.activity.get());
                    match call.kept.get(position).and_then(Option::as_ref) {
                        None => each.extend(needed),
                        Some(Kept::Apart(part)) => drop(self.0.insert(part.id, needed.collect())),
                        Some(Kept::Invariant { outside, .. }) => drop(self.0.insert(outside.id, needed.collect())),
                        Some(Kept::Alike(_)) => {}
                    }
                }
            }
            // The slope for a divisor has two factors.
            Callee::Operator(it) if *it == key("div") => each.extend(args[1].iter().map(|it| it.activity.get())),
            Callee::Operator(_) if call.args[0].0.ty().is_mutable_reference() => each.truncate(1),
            Callee::Operator(_) | Callee::Builtin("filled") => each.clear(),
            Callee::Method { name, .. } if real_operands(&name.to_string()).is_some() || each.len() == 1 => {}
            _ => return,
        }
        self.0.insert(saved.var.id, each);
    }

    /// The room for a frame with these `slots`, if that can be told.
    pub(super) fn room(&self, slots: &[(Var, Condition)], few_rows: &HashMap<usize, InlineRows>) -> Option<Room> {
        let mut room = Room::new();
        for (var, needed) in slots {
            let words = match var.ty() {
                _ if let Some(InlineRows { trips, slots, may_be_more }) = few_rows.get(&var.id) => {
                    let row = self.room(slots, few_rows)?.into_iter();
                    let words = row.flat_map(|(when, count)| vec![when; trips * count]);
                    words.chain(may_be_more.then(|| needed.clone())).collect()
                }
                Ty::Receipt => Vec::new(),
                Ty::Ref { to, .. } if matches!(*to, Ty::Slice(_)) => vec![needed.clone(); 2],
                Ty::Number | Ty::Real | Ty::Discrete | Ty::Ref { .. } => vec![needed.clone()],
                _ => self.0.get(&var.id)?.iter().copied().map(Condition::from).collect(),
            };
            for word in words {
                match room.iter_mut().find(|(when, _)| *when == word) {
                    Some((_, count)) => *count += 1,
                    None => room.push((word, 1)),
                }
            }
        }
        Some(room)
    }
}
