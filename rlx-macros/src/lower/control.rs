//! Blocks, branches, loops and jumps.

use proc_macro2::Span;
use quote::quote;
use syn::spanned::Spanned;
use syn::{Expr, ExprBlock, ExprForLoop, ExprIf, ExprLoop, ExprMatch, ExprWhile, Label, Lifetime, Pat};

use super::analysis::bare;
use super::analysis::has_let;
use super::builder::Outcome;
use super::pattern::every_alternative;
use super::{Lowerer, Want};
use crate::ir::{self, Arm, Loop, Place, Stmt, Ty, Var};

#[derive(Clone, PartialEq)]
enum Jump {
    Return,
    Break,
    Continue,
    /// Only a `break` that names it leaves a labelled block.
    Leave,
}

/// Where a jump leads.
#[derive(Clone)]
pub(super) struct Exit {
    jump: Jump,
    /// The user's label.
    name: Option<Lifetime>,
    label: Lifetime,
    outcome: Outcome,
}

type Then<'a> = &'a mut dyn FnMut(&mut Lowerer);

impl Lowerer {
    /// Builds a block that `jump` leaves.
    fn leavable(&mut self, jump: Jump, name: Option<&Label>, outcome: &Outcome, build: impl FnOnce(&mut Self)) {
        self.labelled(|this, label| {
            let name = name.map(|label| label.name.clone());
            this.exits.push(Exit { jump, name, label: label.clone(), outcome: outcome.clone() });
            build(this);
            this.exits.pop();
        });
    }

    /// The value of a function's or closure's body.
    pub(super) fn returning(&mut self, outcome: Outcome, body: impl FnOnce(&mut Self) -> Var) -> Var {
        self.produce(&outcome, |this| {
            this.leavable(Jump::Return, None, &outcome, |this| {
                let value = body(this);
                this.give(&outcome, &value);
            });
        })
    }

    pub(super) fn jump(&mut self, expr: &Expr) -> Var {
        let (jump, name, value) = match expr {
            Expr::Break(it) => (Jump::Break, &it.label, it.expr.as_deref()),
            Expr::Continue(it) => (Jump::Continue, &it.label, None),
            Expr::Return(it) => (Jump::Return, &None, it.expr.as_deref()),
            _ => return self.never.clone(),
        };
        let fits = |exit: &&Exit| match name {
            Some(_) => exit.name == *name && (exit.jump == jump || exit.jump == Jump::Leave),
            None => exit.jump == jump,
        };
        // Rust reports a jump without a target in the original function.
        if let Some(exit) = self.exits.iter().rev().find(fits).cloned() {
            let value = match value {
                Some(value) => self.expr(value, exit.outcome.want),
                None => self.unit.clone(),
            };
            self.give(&exit.outcome, &value);
            self.exit(&exit.label);
        }
        self.never.clone()
    }

    pub(super) fn return_value(&mut self, value: &Var) {
        if let Some(exit) = self.exits.iter().rev().find(|exit| exit.jump == Jump::Return).cloned() {
            self.give(&exit.outcome, value);
            self.exit(&exit.label);
        }
    }

    /// Lowers `block` into the current one, and gives `outcome` its value.
    fn yielding(&mut self, block: &syn::Block, outcome: &Outcome) {
        let value = self.in_block(|this| this.evaluate(&block.stmts, outcome.want));
        self.give(outcome, &value);
    }

    fn yielding_expr(&mut self, expr: &Expr, outcome: &Outcome) {
        match bare(expr) {
            Expr::Block(ExprBlock { label: None, block, .. }) => self.yielding(block, outcome),
            other => {
                let value = self.tail(other, outcome.want);
                self.give(outcome, &value);
            }
        }
    }

    pub(super) fn block_expression(&mut self, ExprBlock { label, block, .. }: &ExprBlock, want: Want) -> Var {
        let outcome = self.outcome(want, block.brace_token.span.join());
        if label.is_some() {
            let leavable = |this: &mut Self| {
                this.leavable(Jump::Leave, label.as_ref(), &outcome, |this| this.yielding(block, &outcome))
            };
            return self.produce(&outcome, leavable);
        }
        if !block.stmts.iter().any(|stmt| matches!(stmt, syn::Stmt::Item(_))) {
            let lower = |this: &mut Self| this.in_block(|this| this.evaluate(&block.stmts, want));
            let extends = matches!(block.stmts.last(), Some(syn::Stmt::Expr(tail, None)) if self.extends(&mut tail.clone(), false));
            return if extends { lower(self) } else { self.dropping_all_but(lower) };
        }
        self.produce(&outcome, |this| {
            let body = this.block(|this| this.yielding(block, &outcome));
            this.out.push(Stmt::Scope { label: None, end: None, body });
        })
    }

    pub(super) fn if_expression(&mut self, branch: &ExprIf, want: Want) -> Var {
        let Some((_, otherwise)) = &branch.else_branch else {
            let nothing = self.outcome(Want::Nothing, branch.if_token.span);
            self.test(&branch.cond, &mut |this| this.yielding(&branch.then_branch, &nothing), &mut |_| {});
            return self.unit.clone();
        };
        let outcome = self.outcome(want, branch.if_token.span);
        let yes: Then = &mut |this| this.yielding(&branch.then_branch, &outcome);
        let no: Then = &mut |this| this.yielding_expr(otherwise, &outcome);
        self.produce(&outcome, |this| match bare(&branch.cond) {
            Expr::Let(binding) if this.has_temporaries(&binding.expr) => this.attempt(yes, no, |this, yes| {
                this.test(&branch.cond, yes, &mut |_| {});
            }),
            _ => this.test(&branch.cond, yes, no),
        })
    }

    /// Lets `test` run `yes`. If it does not, its values are dropped, and `no` runs.
    fn attempt(&mut self, yes: Then, no: Then, test: impl FnOnce(&mut Self, Then)) {
        self.labelled(|this, done| {
            let mut succeed = |this: &mut Self| {
                yes(this);
                this.exit(done);
            };
            this.dropping(|this| (this.scoped(|this| test(this, &mut succeed)), Vec::new()));
            no(this);
        });
    }

    /// Branches on a condition, which may bind variables for `yes`.
    fn test(&mut self, condition: &Expr, yes: Then, no: Then) {
        match bare(condition) {
            Expr::Let(binding) => {
                let subject = self.subject(&binding.expr);
                let mut arms = self.arms(&binding.pat, None, &subject, yes);
                arms.push(self.arm(quote!(_), no));
                self.branch(ir::Expr::from(subject), arms);
            }
            Expr::Binary(chain) if has_let(condition) => self.attempt(yes, no, |this, yes| {
                this.test(&chain.left, &mut |this| this.test(&chain.right, yes, &mut |_| {}), &mut |_| {});
            }),
            other => {
                let condition =
                    match self.stays(other, Want::Observed) && !self.has_temporaries(other) && !self.may_act(other) {
                        true => self.as_written(other),
                        false => self.dropping_all_but(|this| this.observed(other)).into(),
                    };
                self.either(condition, yes, no);
            }
        }
    }

    /// The arms for `pattern`, with a `guard` that stays as it was written.
    fn arms(&mut self, pattern: &Pat, guard: Option<&Expr>, subject: &Place, body: Then) -> Vec<Arm> {
        let alternatives = self.alternatives(pattern, subject);
        let arm = |pattern: Pat| {
            let matched = self.matched(&pattern, subject);
            let (code, guard) = (&matched.code, guard.map(|guard| self.spell(guard)).into_iter());
            self.arm(self.meaning(&matched.test, quote!(#code #(if #guard)*)), |this| {
                this.enter_match(matched);
                body(this);
            })
        };
        alternatives.into_iter().map(arm).collect()
    }

    pub(super) fn match_expression(&mut self, selection: &ExprMatch, want: Want) -> Var {
        let cases = selection.arms.iter().map(|arm| match &arm.pat {
            Pat::Guard(guarded) => (&*guarded.pat, Some(&*guarded.guard), &*arm.body),
            pattern => (pattern, None, &*arm.body),
        });
        let cases: Vec<_> = cases.collect();
        let scrutinee = self.reach(&selection.expr).tracked;
        let guards_stay = cases.iter().filter_map(|case| case.1).all(|guard| self.guard_stays(guard, scrutinee));
        let subject = if guards_stay { self.subject(&selection.expr) } else { self.place(&selection.expr) };
        let outcome = self.outcome(want, selection.match_token.span);
        self.produce(&outcome, |this| {
            if guards_stay {
                let arms = cases.iter().flat_map(|(pattern, guard, body)| {
                    this.arms(pattern, *guard, &subject, &mut |this| this.yielding_expr(body, &outcome))
                });
                let arms = arms.collect();
                return this.branch(ir::Expr::from(subject.clone()), arms);
            }
            // A guard that has to be lowered needs statements, so each arm becomes a test of its own.
            this.labelled(|this, done| {
                for (pattern, guard, body) in &cases {
                    let mut succeed = |this: &mut Self| {
                        this.yielding_expr(body, &outcome);
                        this.exit(done);
                    };
                    // A guard that fails is tried again for each alternative that matches.
                    let alternatives =
                        if guard.is_some() { every_alternative(pattern) } else { vec![(*pattern).clone()] };
                    for pattern in &alternatives {
                        let mut arms = this.arms(pattern, None, &subject, &mut |this| match guard {
                            Some(guard) => this.test(guard, &mut succeed, &mut |_| {}),
                            None => succeed(this),
                        });
                        arms.push(this.arm(quote!(_), |_| {}));
                        this.branch(ir::Expr::from(subject.clone()), arms);
                    }
                }
                this.panic(selection.match_token.span);
            });
        })
    }

    /// Builds a loop of `limit` iterations, or one that only an exit ends. `body` gets the counter.
    pub(super) fn repeat(&mut self, limit: Option<Var>, span: Span, body: impl FnOnce(&mut Self, &Var)) {
        let counter = self.vars.fresh("i", Ty::Discrete, span);
        let outer = std::mem::replace(&mut self.outside_repetition, counter.id);
        let body = self.block(|this| body(this, &counter));
        self.outside_repetition = outer;
        self.out.push(Stmt::Loop(Box::new(Loop::new(counter, limit, body))));
    }

    /// One run of a loop's body. Its label also makes Rust reject a `break` that a macro hides.
    fn iteration(&mut self, label: Option<&Label>, body: &syn::Block) {
        let nothing = self.outcome(Want::Nothing, body.brace_token.span.join());
        self.leavable(Jump::Continue, label, &nothing, |this| this.yielding(body, &nothing));
    }

    pub(super) fn loop_expression(&mut self, ExprLoop { label, body, loop_token, .. }: &ExprLoop, want: Want) -> Var {
        let (label, outcome) = (label.as_ref(), self.outcome(want, loop_token.span));
        self.produce(&outcome, |this| {
            this.leavable(Jump::Break, label, &outcome, |this| {
                this.repeat(None, loop_token.span, |this, _| this.iteration(label, body));
            });
        })
    }

    pub(super) fn while_loop(&mut self, ExprWhile { label, cond, body, while_token, .. }: &ExprWhile) -> Var {
        let (label, nothing) = (label.as_ref(), self.outcome(Want::Nothing, while_token.span));
        self.labelled(|this, done| {
            this.leavable(Jump::Break, label, &nothing, |this| {
                if this.is_kernel() && !has_let(cond) {
                    // A kernel's last iteration would do all the work for no item, unless the test comes at the end.
                    this.test(cond, &mut |_| {}, &mut |this| this.exit(done));
                    return this.repeat(None, while_token.span, |this, _| {
                        this.iteration(label, body);
                        this.test(cond, &mut |_| {}, &mut |this| this.exit(done));
                    });
                }
                this.repeat(None, while_token.span, |this, _| {
                    this.test(cond, &mut |this| this.iteration(label, body), &mut |this| this.exit(done));
                });
            });
        });
        self.unit.clone()
    }

    /// One pass through a `while` loop. `go_on` follows unless the loop has ended.
    pub(super) fn pass(
        &mut self,
        ExprWhile { label, cond, body, while_token, .. }: &ExprWhile,
        go_on: impl Fn(&mut Self),
    ) {
        let (label, nothing) = (label.as_ref(), self.outcome(Want::Nothing, while_token.span));
        let mut run = |this: &mut Self| {
            this.iteration(label, body);
            go_on(this);
        };
        self.leavable(Jump::Break, label, &nothing, |this| this.test(cond, &mut run, &mut |_| {}));
    }

    pub(super) fn for_loop(&mut self, ExprForLoop { label, pat, expr, body, .. }: &ExprForLoop) -> Var {
        let stream = self.looped(expr);
        let (label, nothing) = (label.as_ref(), self.outcome(Want::Nothing, pat.span()));
        self.leavable(Jump::Break, label, &nothing, |this| {
            this.drive(&stream, &mut |this, item| {
                this.scoped(|this| {
                    this.bind_item(pat, item, false);
                    this.iteration(label, body);
                });
            });
        });
        self.unit.clone()
    }
}
