//! Loop versioning: a loop that does arithmetic on values of unknown types gets a second version, in which they are real
//! numbers, slices of them and `usize`. The later passes can optimise that one. rustc decides which of the two runs.
//!
//! The fast version has to compile also where the guess is wrong. So the user's own code in it sees only the types that it
//! was written for, and all else is converted by the runtime's `guesses` module.

mod constants;
mod statements;
mod strided;
mod views;

use std::collections::{HashMap, HashSet};

use proc_macro2::Span;

use super::analysis::indices::{Numbering, Value};
use super::copy::Copier;
use crate::ir::{Arm, Block, Expr, Function, Op, Place, Stmt, Ty, Var, intrinsic};
use views::View;

/// What is known of the whole function, by slot.
#[derive(Default)]
struct Survey {
    mentions: HashMap<usize, usize>,
    counters: HashSet<usize>,
    /// The indices with several axes.
    tuples: HashMap<usize, Expr>,
}

pub(super) fn run(function: &mut Function) {
    let (mut forward, mut survey) = (std::mem::take(&mut function.forward), Survey::default());
    forward.walk(&mut |stmt| {
        stmt.reads(&mut |var| *survey.mentions.entry(var.slot).or_default() += 1);
        survey.counters.extend(stmt.binds().iter().map(|var| var.slot));
        if let Some((var, index @ (Expr::Tuple(_) | Expr::Array(_)))) = stmt.pure() {
            survey.tuples.insert(var.slot, index.clone());
        }
    });
    search(&mut forward, function, &survey);
    function.forward = forward;
}

/// Versions the outermost loops that allow it.
fn search(block: &mut Block, function: &mut Function, survey: &Survey) {
    for mut stmt in std::mem::take(&mut block.stmts) {
        match version(&mut stmt, function, survey) {
            Some(before) => block.stmts.extend(before),
            None => stmt.blocks_mut().into_iter().for_each(|inner| search(inner, function, survey)),
        }
        block.stmts.push(stmt);
    }
}

/// Returns the statements that have to come before the two versions.
fn version(stmt: &mut Stmt, function: &mut Function, survey: &Survey) -> Option<Vec<Stmt>> {
    let Stmt::Loop(looped) = &*stmt else { return None };
    let (count, precision) = (looped.limit.clone()?, function.precision.clone()?);
    (!stmt.can_exit() && looped.body.can_be_copied()).then_some(())?;

    let mut converter = Converter::new(Copier::new(&mut function.vars), stmt, survey);
    converter.stmt(stmt)?;
    let mut fast = converter.out.pop().filter(|_| converter.gains)?;
    converter.sweep(&mut fast);
    let [before, after] = converter.open_views(&fast)?;
    let stmts: Vec<Stmt> = converter.entry.drain(..).chain(before).chain([fast]).chain(after).collect();
    for guess in converter.open_precisions(&stmts)? {
        converter.guesses.push(intrinsic!("has_precision", guess, Expr::Witness(precision.clone())));
    }

    let Converter { mut guesses, witnesses, rules, copies, indices, mut questions, views, .. } = converter;
    function.witnesses.extend(witnesses);
    for (old, new) in copies {
        new.witness.replace(Some(function.witness(&old)));
    }
    guesses.extend(indices.iter().map(|index| intrinsic!("is_index", function.witness(index))));
    let measurements = strided::measure(&views, &count, &mut guesses, &mut function.vars);
    stmt.blocks_mut()[0].rewrite(&mut |block| {
        for mut stmt in std::mem::take(&mut block.stmts) {
            if let Stmt::Call(call) = &mut stmt {
                call.witness = rules.get(&call.result.id).cloned();
            }
            let located = if let Stmt::Locate { var, .. } = &stmt { Some(var.id) } else { None };
            block.stmts.push(stmt);
            block.stmts.extend(questions.extract_if(.., |(id, _)| Some(*id) == located).map(|(_, question)| question));
        }
    });
    let mut block = |stmts| Block { id: function.vars.block_id(), stmts };
    let fast = Stmt::NonEmpty { count, body: block(stmts) };
    // The general version comes first, since it is the one that tells rustc the types.
    let arms = [(false, std::mem::replace(stmt, Stmt::Cut)), (true, fast)]
        .map(|(holds, version)| Arm { pattern: Some(holds.into()), body: block(vec![version]) });
    *stmt = Stmt::Branch { scrutinee: Expr::Confirmed(guesses), arms: arms.into() };
    Some(measurements)
}

/// What stands for a variable that has no copy of its own type.
#[derive(Clone)]
enum Stand {
    Number(Var),
    /// It refers to this number, or is an item that may.
    Reference(Place),
    /// An integer, which is computed where it is used.
    Index,
}

/// Makes the fast version. Its methods give `None` if there can be none.
struct Converter<'a> {
    copier: Copier<'a>,
    numbering: Numbering,
    survey: &'a Survey,
    /// The slots that the loop defines, those that it may change, and those that go into its indices.
    inside: HashSet<usize>,
    changed: HashSet<usize>,
    integers: HashSet<usize>,
    /// How many loops and branches are open, and exits passed. At one, every iteration runs the statement.
    depth: usize,

    stands: HashMap<usize, Stand>,
    /// What the integers and constants are computed from, and the copies of those that have been computed anew.
    formulas: HashMap<usize, Expr>,
    replaced: HashSet<usize>,
    views: Vec<View>,
    /// The constants that are converted before the loop, and the variables that they are in.
    hoisted: HashMap<Value, Var>,
    hoisted_roots: Vec<Var>,
    /// The numbers whose precision follows from the others', and the copies that are known to be numbers.
    open: HashSet<usize>,
    harmless: HashSet<usize>,
    gains: bool,
    entry: Vec<Stmt>,
    out: Vec<Stmt>,

    guesses: Vec<Expr>,
    witnesses: Vec<Var>,
    /// For the result of each call that is taken for a row of the rule table: the witness of its rule.
    rules: HashMap<usize, Var>,
    /// Numbers and their copies, which must have the same types, and the integers that are taken for `usize`.
    copies: Vec<(Var, Var)>,
    indices: Vec<Var>,
    /// What the general version shows to witnesses, after the `Locate` of the variable with each id.
    questions: Vec<(usize, Stmt)>,
}

impl<'a> Converter<'a> {
    fn new(copier: Copier<'a>, looped: &Stmt, survey: &'a Survey) -> Self {
        let mut inside = HashSet::new();
        looped.walk(&mut |stmt| inside.extend(stmt.defines().into_iter().chain(stmt.binds()).map(|var| var.slot)));
        let (numbering, depth, stands, formulas, replaced, views, hoisted, hoisted_roots) = Default::default();
        let (open, harmless, gains, entry, out, guesses, witnesses, rules, copies, indices) = Default::default();
        let questions = Vec::new();
        let (changed, integers) = (looped.all_writes(), constants::integers(looped));
        #[rustfmt::skip]
        return Self {
            copier, numbering, survey, inside, changed, integers, depth, stands, formulas, replaced, views, questions,
            hoisted, hoisted_roots, open, harmless, gains, entry, out, guesses, witnesses, rules, copies, indices,
        };
    }

    fn witness(&mut self) -> Var {
        let witness = self.copier.vars.auxiliary("guess", Ty::Inert, Span::call_site());
        self.witnesses.push(witness.clone());
        witness
    }

    /// `otherwise`, beside `code` that rustc types but whose borrows it does not check.
    fn unreached(&mut self, code: Expr, otherwise: Expr) -> Expr {
        let never = self.copier.vars.auxiliary("never", Ty::Inert, Span::call_site());
        Expr::select(false, Expr::Let(vec![(never, intrinsic!("diverge"))], Box::new(code)), otherwise)
    }

    /// A witness of a type that may have lifetimes. Each use is a new value, or those would last as long as the function.
    fn guess(&mut self) -> Var {
        let witness = self.witness();
        let fresh = self.unreached((&witness).into(), intrinsic!("blank"));
        self.copier.vars.inline(fresh, Ty::Inert, Span::call_site())
    }

    /// Removes the constants that nothing uses any more, and the drop scopes if nothing is left to drop.
    fn sweep(&self, fast: &mut Stmt) {
        loop {
            let (mut used, mut may_drop, mut is_done) = (HashSet::new(), false, true);
            fast.walk(&mut |stmt| {
                used.extend(stmt.variables().iter().map(|var| var.slot));
                let drops =
                    |var: &&Var| var.has_temporaries.get() || var.may_drop() && !self.harmless.contains(&var.slot);
                may_drop |= stmt.defines().iter().any(drops);
            });
            fast.blocks_mut()[0].rewrite(&mut |block| {
                block.stmts.retain(|stmt| {
                    let is_kept = match stmt {
                        Stmt::Let { var, .. } => used.contains(&var.slot) || !self.replaced.contains(&var.slot),
                        Stmt::Enter | Stmt::Leave(_) => may_drop,
                        _ => true,
                    };
                    is_done &= is_kept;
                    is_kept
                });
            });
            if is_done {
                return;
            }
        }
    }

    /// The guesses of the views whose numbers meet none of a known type in `stmts`, so that nothing tells their precision.
    fn open_precisions(&self, stmts: &[Stmt]) -> Option<Vec<Var>> {
        let mut groups: Vec<Vec<&Var>> = Vec::new();
        let mut join = |stmt| {
            let is_real = |var: &&Var| *var.ty().element().unwrap_or(var.ty().peeled()) == Ty::Real;
            let mut group: Vec<&Var> =
                Stmt::variables(stmt).into_iter().chain(stmt.defines()).filter(is_real).collect();
            // What a constant is computed from may have any precision, and a comparison settles none.
            match stmt {
                Stmt::Let { value: Some(Expr::Opaque(_)), op: Op::Constant, .. } | Stmt::Verbatim(_) => return,
                Stmt::Let { var, op: Op::Constant, .. } if var.ty() == Ty::Discrete => return,
                Stmt::Branch { .. } => return,
                _ => {}
            }
            let met: Vec<_> = groups.extract_if(.., |other| other.iter().any(|var| group.contains(var))).collect();
            group.extend(met.into_iter().flatten());
            groups.push(group);
        };
        stmts.iter().for_each(|stmt| stmt.walk(&mut join));
        let is_open = |group: &&Vec<&Var>| !group.is_empty() && group.iter().all(|var| self.open.contains(&var.id));
        let view_in = |group: &Vec<&Var>| self.views.iter().find(|view| group.contains(&&view.var));
        groups.iter().filter(is_open).map(|group| Some(view_in(group)?.guess.clone())).collect()
    }
}
