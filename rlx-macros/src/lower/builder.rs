//! The steps from which lowering builds the IR.

use std::cell::Cell;
use std::fmt::Display;
use std::rc::Rc;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::Lifetime;

use super::{Binding, Item, Lowerer, Want};
use crate::ir::{Arm, Block, Expr, Lending, Op, Opaque, Place, Rule, Stmt, Ty, Var, intrinsic};
use crate::names::quote_at;
use crate::tokens::replace_idents;

/// An expression of the IR, or code that becomes an opaque one.
pub(super) trait Code {
    fn in_ir(self, lowerer: &Lowerer) -> Expr;
}

impl Code for TokenStream {
    fn in_ir(self, lowerer: &Lowerer) -> Expr {
        lowerer.opaque(self)
    }
}

impl Code for Expr {
    fn in_ir(self, _: &Lowerer) -> Expr {
        self
    }
}

/// The variable that receives the value of a construct with several ways out.
#[derive(Clone)]
pub(super) struct Outcome {
    var: Option<Var>,
    pub(super) want: Want,
    /// Whether the variable's type was given.
    typed: bool,
    /// Whether any way out has been lowered.
    given: Rc<Cell<bool>>,
}

impl Outcome {
    pub(super) fn typed(var: &Var) -> Self {
        var.mutable.set(true);
        Self { var: Some(var.clone()), want: Want::Value, typed: true, given: Rc::new(Cell::new(true)) }
    }
}

impl Lowerer {
    /// Reports `message`, and returns a value that fits anywhere.
    pub(super) fn refuse(&mut self, span: Span, message: impl Display) -> Var {
        self.errors.add(span, message);
        self.never.clone()
    }

    /// The user's `code`, on the IR's variables.
    pub(super) fn substitute(&self, code: &impl ToTokens) -> TokenStream {
        replace_idents(code.to_token_stream(), &mut |_, ident, _| match self.env.get(&ident.to_string()) {
            Some(Binding::Var(var)) if var.inline.is_some() => Some(var.to_token_stream()),
            Some(Binding::Var(var)) => Some(var.at(ident.span()).into_token_stream()),
            _ => None,
        })
    }

    /// A name for `var` in syntax that is still to be lowered.
    pub(super) fn name(&mut self, var: &Var) -> Ident {
        self.bind(var.name.to_string(), Binding::Var(var.clone()));
        var.name.clone()
    }

    pub(super) fn opaque(&self, code: TokenStream) -> Expr {
        Opaque::new(code, &self.vars).into()
    }

    /// A variable that stands for `code` wherever it is used.
    pub(super) fn standing_for(&mut self, code: impl Code, ty: Ty, span: Span) -> Var {
        let expr = code.in_ir(self);
        self.vars.inline(expr, ty, span)
    }

    pub(super) fn run(&mut self, code: TokenStream) {
        self.out.push(Stmt::Verbatim(self.opaque(code)));
    }

    /// Statements that only confirm a guess or bind a pattern. A kernel sees the values themselves, and needs neither.
    pub(super) fn confirm(&mut self, code: TokenStream) {
        if !self.is_kernel() {
            self.run(code);
        }
    }

    /// Statements that compile only if a guess is right, and that never run.
    pub(super) fn check(&mut self, code: TokenStream) {
        if !code.is_empty() && !self.is_kernel() {
            self.out.push(Stmt::Verbatim(Opaque::unreachable(quote!(if false { #code };), &self.vars).into()));
        }
    }

    /// Changes one of the macro's own counters or flags, by `=` or `+=`.
    pub(super) fn update_counter(&mut self, counter: &Var, operator: &'static str, value: impl Into<Expr>) {
        self.out.push(Expr::binary(operator, counter, value).into());
    }

    pub(super) fn define(&mut self, var: &Var, code: impl Code, op: Op) {
        let value = code.in_ir(self);
        self.record(var, Some(value), op);
    }

    /// Defines `var`, which a pattern has bound or which stands for an expression.
    pub(super) fn define_bound(&mut self, var: &Var, op: Op) {
        var.is_bound.set(true);
        self.record(var, None, op);
    }

    /// Adds the definition, and records what reaches `var`.
    fn record(&mut self, var: &Var, value: Option<Expr>, op: Op) {
        match &op {
            Op::Constant => {}
            Op::Rule { operands, .. } => operands.iter().for_each(|operand| self.tracker.flow(operand, var)),
            Op::Build { fields, base, .. } => {
                var.is_record.set(var.ty() == Ty::Unknown);
                for part in fields.iter().map(|(_, field)| field).chain(base) {
                    self.tracker.derive(part, var, part.lending.get());
                }
            }
            Op::Read(place) | Op::Bind(place) | Op::Borrow(place) => {
                let (root, is_borrow) = (&place.root, matches!(op, Op::Borrow(_)));
                let lending = match var.ty() {
                    Ty::Ref { mutable: true, .. } => Lending::Yes,
                    _ if place.steps.is_empty() || matches!(op, Op::Bind(_)) => root.lending.get(),
                    _ => root.lending.get().min(Lending::Maybe),
                };
                self.tracker.derive(root, var, lending);
                var.is_record.set(root.is_record.get() && place.steps.is_empty());
                if !var.mutable.get() && (!is_borrow || place.is_behind_reference()) {
                    var.stability.set(root.stability.get());
                }
            }
        }
        let is_built = matches!(op, Op::Build { .. }) && var.is_record.get() && self.tracker.is_tracked(var);
        self.out.push(Stmt::Let { var: var.clone(), value, op });
        if is_built {
            let exists = quote!(__rt::destructor(&#var).exists());
            self.confirm(quote_at!(var.span()=> __rt::value(__tape, &#var).check_destructor(#exists);));
        }
    }

    pub(super) fn temp(&mut self, code: impl Code, ty: Ty, op: Op, span: Span) -> Var {
        let var = self.vars.fresh("t", ty, span);
        self.define(&var, code, op);
        var
    }

    pub(super) fn constant(&mut self, code: impl Code, ty: Ty, span: Span) -> Var {
        self.temp(code, ty, Op::Constant, span)
    }

    /// An integer computed from integers that never change.
    pub(super) fn integer(&mut self, value: impl Into<Expr>, span: Span) -> Var {
        self.constant(value.into(), Ty::Discrete, span)
    }

    /// A variable that changes and that no derivative reaches.
    pub(super) fn counter(&mut self, stem: &str, start: impl Into<Expr>, span: Span) -> Var {
        let var = self.vars.fresh(stem, Ty::Discrete, span);
        var.mutable.set(true);
        self.define(&var, start.into(), Op::Constant);
        var
    }

    /// A variable that changes and that is tracked from the start.
    pub(super) fn accumulator(&mut self, stem: &str, start: &Var) -> Var {
        let var = self.vars.fresh(stem, start.ty(), start.span());
        var.mutable.set(true);
        self.define(&var, Expr::from(Place::whole(start)), Op::Read(Place::whole(start)));
        self.tracker.mark(&var);
        var
    }

    /// The value at `place` now.
    pub(super) fn read(&mut self, place: Place, span: Span) -> Var {
        if place.steps.is_empty() && !place.root.mutable.get() {
            return place.root;
        }
        self.temp(Expr::from(place.clone()), place.ty.clone(), Op::Read(place), span)
    }

    /// `value` in a new variable, whose type is known to be `ty`.
    pub(super) fn copy(&mut self, value: &Var, ty: Ty) -> Var {
        self.temp(Expr::from(Place::whole(value)), ty, Op::Read(Place::whole(value)), value.span())
    }

    pub(super) fn borrow(&mut self, place: Place, mutable: bool, span: Span) -> Var {
        let code = Expr::Borrow { mutable, of: Box::new(place.clone().into()), span };
        self.temp(code, place.ty.clone().reference(mutable), Op::Borrow(place), span)
    }

    pub(super) fn store(&mut self, place: Place, value: &Var) {
        if place.ty == Ty::Real && value.ty() == Ty::Unknown {
            self.learn_real(value);
        }
        if *value != self.never {
            self.tracker.derive(value, &place.root, value.lending.get());
            self.out.push(Stmt::Store { place, value: value.clone() });
        }
    }

    pub(super) fn rule(&mut self, name: &str, parameter: Option<Var>, operands: Vec<Var>, span: Span) -> Var {
        let rule = Rule { name: name.to_owned(), parameter };
        let code = intrinsic!(span=> "evaluate", Expr::Tape, &rule, Expr::array(&operands));
        self.temp(code, Ty::Real, Op::Rule { rule, operands }, span)
    }

    /// Builds the tuple, if `item` is one.
    pub(super) fn whole(&mut self, item: Item, span: Span) -> Var {
        match item {
            Item::Value(value) => value,
            Item::Tuple(parts) => {
                let parts: Vec<Var> = parts.into_iter().map(|part| self.whole(part, span)).collect();
                let (code, ty) = (quote_at!(span=> (#(#parts,)*)), Ty::Tuple(parts.iter().map(Var::ty).collect()));
                self.temp(code, ty, Op::Build { variant: 0, fields: (0..).zip(parts).collect(), base: None }, span)
            }
        }
    }

    /// The statements that `build` makes, apart from the current block.
    pub(super) fn nested<R>(&mut self, start: Vec<Stmt>, build: impl FnOnce(&mut Self) -> R) -> (Vec<Stmt>, R) {
        let outer = std::mem::replace(&mut self.out, start);
        let result = build(self);
        (std::mem::replace(&mut self.out, outer), result)
    }

    pub(super) fn block(&mut self, build: impl FnOnce(&mut Self)) -> Block {
        Block { id: self.vars.block_id(), stmts: self.nested(Vec::new(), build).0 }
    }

    pub(super) fn arm(&mut self, pattern: impl Code, build: impl FnOnce(&mut Self)) -> Arm {
        Arm { pattern: Some(pattern.in_ir(self)), body: self.block(build) }
    }

    pub(super) fn branch(&mut self, scrutinee: impl Code, arms: Vec<Arm>) {
        self.out.push(Stmt::Branch { scrutinee: scrutinee.in_ir(self), arms });
    }

    pub(super) fn either(&mut self, condition: impl Code, yes: impl FnOnce(&mut Self), no: impl FnOnce(&mut Self)) {
        let arms = vec![self.arm(Expr::from(true), yes), self.arm(Expr::from(false), no)];
        self.branch(condition, arms);
    }

    /// A block that `build` can leave through the label that it gets.
    pub(super) fn labelled(&mut self, build: impl FnOnce(&mut Self, &Lifetime)) {
        let label = Lifetime::new(&format!("'block{}", self.vars.block_id().0), Span::call_site());
        let body = self.block(|this| build(this, &label));
        self.out.push(Stmt::Scope { label: Some(label), end: None, body });
    }

    pub(super) fn exit(&mut self, label: &Lifetime) {
        self.out.push(Stmt::Exit(label.clone()));
    }

    pub(super) fn outcome(&mut self, want: Want, span: Span) -> Outcome {
        let var = (want != Want::Nothing).then(|| self.vars.fresh("t", Ty::Unknown, span));
        var.iter().for_each(|var| var.mutable.set(true));
        Outcome { var, want, typed: false, given: Rc::default() }
    }

    pub(super) fn give(&mut self, outcome: &Outcome, value: &Var) {
        let Some(var) = outcome.var.as_ref().filter(|_| *value != self.never) else { return };
        if !outcome.typed {
            let ty = if outcome.given.replace(true) { var.ty().join(&value.ty()) } else { value.ty() };
            var.ty.replace(ty);
        }
        self.store(Place::whole(var), value);
    }

    /// Runs `build`, which gives `outcome` its value, and returns that value.
    pub(super) fn produce(&mut self, outcome: &Outcome, build: impl FnOnce(&mut Self)) -> Var {
        let (stmts, ()) = self.nested(Vec::new(), build);
        let var = outcome.var.as_ref().filter(|_| outcome.given.get());
        self.out.extend(var.cloned().map(Stmt::Declare).into_iter().chain(stmts));
        match var {
            Some(var) if outcome.typed => var.clone(),
            Some(var) => self.read(Place::whole(var), var.span()),
            None if outcome.var.is_some() => self.never.clone(),
            None => self.unit.clone(),
        }
    }
}
