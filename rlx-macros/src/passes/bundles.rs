//! Keeps rustc's type inference on a long function in proportion to its length.
//!
//! rustc revisits every type that is still open at each step. So witnesses are handed down in groups, whose types are
//! spelled out only where they are about to be found, and so are the many frames of one block.

use std::collections::{HashMap, HashSet};

use proc_macro2::Span;

use crate::ir::{Annotation, Block, Expr, Frame, Function, Stmt, Ty, Var, Vars, intrinsic};

/// A function with fewer variables is left as it is, and so stays readable.
const LONG: usize = 400;

/// How many frames, or witnesses, are declared together.
const GROUP: usize = 24;

pub(super) fn run(function: &mut Function) {
    // rustc sees the reverse sweep of a closure first, and needs its frames spelled out.
    if function.vars.len() < LONG || function.vars.is_nested() {
        return;
    }
    let bundles = bundle_frames(function);
    let mut shared = HashSet::new();
    function.forward.walk(&mut |stmt| {
        shared.extend(stmt.variables().iter().map(|var| var.id));
        if matches!(stmt, Stmt::Branch { scrutinee: Expr::Confirmed(_), .. }) {
            stmt.mentions(&mut |var| shared.extend(var.witness.borrow().iter().map(|witness| witness.id)));
        }
    });
    let mut grouping =
        Grouping { vars: &mut function.vars, bundles, shared, grouped: HashSet::new(), unpacking: Vec::new() };
    let outermost = grouping.block(&mut function.forward);
    function.witnesses.retain(|witness| !grouping.grouped.contains(&witness.id));
    function.witnesses.extend(outermost);
    function.reverse.stmts.splice(0..0, grouping.unpacking.into_iter().rev());
}

/// Makes the frames that a block pushes parts of larger ones. Returns the larger one for each part.
fn bundle_frames(function: &mut Function) -> HashMap<usize, Var> {
    let (mut parts, mut bundles, mut replaced) = (HashMap::new(), HashMap::new(), HashSet::new());
    let Function { vars, forward, reverse, witnesses, .. } = function;
    forward.rewrite(&mut |block| {
        let opened = block.stmts.iter().filter_map(|stmt| match stmt {
            Stmt::Open(frame @ Frame { row: None, carrier: None, .. }) => Some(frame),
            _ => None,
        });
        for members in opened.collect::<Vec<_>>().chunks(GROUP).filter(|members| members.len() > 1) {
            let [var, witness] = ["frames", "w"].map(|stem| vars.auxiliary(stem, Ty::Inert, Span::call_site()));
            witness.annotation.replace(Some(Annotation::Frames(members.len())));
            witnesses.push(witness.clone());
            let slots = members.iter().flat_map(|member| member.slots.clone()).collect();
            let mut whole = Some(Frame { var: var.clone(), witness, slots, row: None, carrier: None });
            for (position, member) in members.iter().enumerate() {
                let part = vars.inline(Expr::Field(Box::new((&var).into()), position), Ty::Inert, Span::call_site());
                part.annotation.swap(&member.witness.annotation);
                replaced.insert(member.witness.id);
                bundles.insert(part.id, var.clone());
                parts.insert(member.var.id, (part, whole.take()));
            }
        }
    });
    witnesses.retain(|witness| !replaced.contains(&witness.id));
    // The first part's statements handle the whole.
    let is_kept = |stmt: &mut Stmt| match stmt {
        Stmt::Open(frame) | Stmt::Push(frame) | Stmt::Pop(frame) => {
            parts.get(&frame.var.id).is_none_or(|(_, whole)| whole.clone().map(|whole| *frame = whole).is_some())
        }
        Stmt::Save { frame, .. } | Stmt::Restore { frame, .. } => {
            parts.get(&frame.id).inspect(|(part, _)| *frame = part.clone());
            true
        }
        _ => true,
    };
    [forward, reverse].into_iter().for_each(|sweep| sweep.rewrite(&mut |block| block.stmts.retain_mut(is_kept)));
    bundles
}

struct Grouping<'a> {
    vars: &'a mut Vars,
    bundles: HashMap<usize, Var>,
    /// The witnesses that more than one place of the forward sweep uses. They stay where they are.
    shared: HashSet<usize>,
    grouped: HashSet<usize>,
    /// What takes the groups apart, inner ones first.
    unpacking: Vec<Stmt>,
}

impl Grouping<'_> {
    /// Returns the witnesses and groups that have to be declared outside `block`.
    fn block(&mut self, block: &mut Block) -> Vec<Var> {
        let (mut groups, mut run, mut start) = (Vec::new(), Vec::new(), 0);
        for mut stmt in std::mem::take(&mut block.stmts) {
            let own = stmt.defines().into_iter().filter_map(|var| var.witness.borrow().clone());
            let own: Vec<Var> = own.filter(|witness| !self.shared.contains(&witness.id)).collect();
            self.grouped.extend(own.iter().map(|witness| witness.id));
            run.extend(own);
            if let Stmt::Save { frame, .. } = &stmt {
                block.stmts.extend(self.bundles.get(&frame.id).into_iter().chain([frame]).filter_map(refine));
            } else if let Stmt::Open(Frame { var, witness, row: None, .. }) = &stmt {
                var.annotation.swap(&witness.annotation);
                self.grouped.insert(witness.id);
                run.push(witness.clone());
            }
            let outside = self.unpacking.len();
            stmt.blocks_mut().into_iter().for_each(|inner| run.extend(self.block(inner)));
            if let Stmt::Rounds(rounds) = &mut stmt {
                rounds.early.stmts = self.unpacking[outside..].iter().rev().cloned().collect();
            }
            block.stmts.push(stmt);
            if run.len() >= GROUP {
                let (group, members) =
                    (self.vars.auxiliary("witnesses", Ty::Inert, Span::call_site()), std::mem::take(&mut run));
                let unpack = Stmt::Unpack { group: group.clone(), members };
                group.annotation.replace(Some(Annotation::Group));
                block.stmts.insert(start, unpack.clone());
                self.unpacking.push(unpack);
                groups.push(group);
                start = block.stmts.len();
            }
        }
        groups.extend(run);
        groups
    }
}

/// Spells out the slots of `frame`, if this is its first use.
fn refine(frame: &Var) -> Option<Stmt> {
    let witness = frame.annotation.take()?;
    Some(intrinsic!("Witness::sees", Expr::Witness(witness), frame).into())
}
