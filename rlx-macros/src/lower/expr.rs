//! Expressions: the dispatch by kind, constants, operators and aggregates.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::{BinOp, Expr, ExprBinary, ExprCast, ExprStruct, ExprUnary, Type, UnOp, parse_quote};

use super::analysis::{Change, Operation, bare, is_literal, names, operation};
use super::{Item, Lowerer, Want};
use crate::ir::{self, Callee, Op, Place, Ty, Var};
use crate::names::{field_key, key, quote_at};
use crate::syntax::checkpoints::is_marked;
use crate::syntax::sites;

impl Lowerer {
    pub(super) fn value(&mut self, expr: &Expr) -> Var {
        self.expr(expr, Want::Value)
    }

    pub(super) fn observed(&mut self, expr: &Expr) -> Var {
        self.expr(expr, Want::Observed)
    }

    /// The value of `expr`, with a tuple left in parts.
    pub(super) fn item(&mut self, expr: &Expr) -> Item {
        match bare(expr) {
            Expr::Tuple(tuple) if !tuple.elems.is_empty() => {
                Item::Tuple(tuple.elems.iter().map(|it| self.item(it)).collect())
            }
            other => Item::Value(self.value(other)),
        }
    }

    /// Whether `expr` can stay as it was written.
    pub(super) fn stays(&self, expr: &Expr, want: Want) -> bool {
        if self.is_kernel() {
            return false;
        }
        let reach = self.reach(expr);
        !reach.escapes && (!reach.tracked || want == Want::Observed && self.is_observation(expr))
    }

    pub(super) fn expr(&mut self, expr: &Expr, want: Want) -> Var {
        let (expr, span) = (bare(expr), super::analysis::anchor(expr));
        let want = if self.is_kernel() && want == Want::Observed { Want::Value } else { want };
        if let Some(leaf) = self.is_kernel().then(|| self.leaf(expr)).flatten() {
            return leaf;
        }
        // A derivative may be written through this, even into a temporary.
        if self.stays(expr, want) && !self.is_fresh(expr) {
            return self.untouched(expr, want);
        }
        if let Some(value) = self.with_expected_types(expr, want) {
            return value;
        }
        match expr {
            Expr::Path(_) | Expr::Field(_) | Expr::Index(_) => self.load(expr),
            Expr::Unary(unary) => match unary.op {
                UnOp::Deref(_) => self.load(expr),
                UnOp::Neg(_) => self.unary("neg", unary, want),
                _ => self.unary("not", unary, want),
            },
            Expr::Reference(reference) => {
                let place = self.place_for(&reference.expr, reference.mutability.is_some());
                self.borrow(place, reference.mutability.is_some(), span)
            }
            Expr::Binary(binary) => self.binary(binary, want),
            Expr::Assign(assign) => self.assign(&assign.left, &assign.right),
            Expr::Cast(cast) => self.cast(cast).sited(sites::after(&cast.expr)),

            Expr::Tuple(_) => {
                let item = self.item(expr);
                self.whole(item, span)
            }
            Expr::Array(array) => self.array(array.elems.iter(), span),
            Expr::Repeat(repeat) => {
                let (element, len) = (self.value(&repeat.expr), &repeat.len);
                let (original, ty) = (quote_at!(span=> [#element; #len]), Ty::Array(Box::new(element.ty())));
                self.call(Callee::Builtin("repeat_array"), vec![element], original, ty, span)
                    .sited(sites::among(&repeat.attrs))
            }
            Expr::Struct(literal) => self.struct_literal(literal).sited(sites::among(&literal.attrs)),
            Expr::Range(range) => {
                let [start, end] =
                    [&range.start, &range.end].map(|end| end.as_ref().map(|end| self.range_end(end, want)));
                let limits = &range.limits;
                self.constant(quote!(#start #limits #end), Ty::Inert, span)
            }

            Expr::Call(call) => self.function_call(call, want),
            Expr::MethodCall(call) => self.method_call(call, want),
            Expr::Macro(invocation) => self.macro_call(&invocation.mac),
            Expr::Try(attempt) => self.question_mark(&attempt.expr, span),

            Expr::Block(block) => self.block_expression(block, want),
            Expr::If(branch) => self.if_expression(branch, want),
            Expr::Match(selection) => self.match_expression(selection, want),
            Expr::Loop(looped) => self.loop_expression(looped, want),
            Expr::While(looped) if is_marked(&looped.body) => self.checkpointed_while(looped),
            Expr::ForLoop(looped) if is_marked(&looped.body) => self.checkpointed_for(looped),
            Expr::While(looped) => self.while_loop(looped),
            Expr::ForLoop(looped) => self.for_loop_in_lanes(looped),
            Expr::Break(_) | Expr::Continue(_) | Expr::Return(_) => self.jump(expr),

            Expr::Closure(_) => {
                self.tracker.store_closures_next_time();
                self.refuse(span, names::CLOSURE_AS_VALUE)
            }
            Expr::Unsafe(block) if let Some(checked) = super::unchecked::with_checks(block) => {
                self.expr(&checked, want)
            }
            Expr::Unsafe(_) | Expr::RawAddr(_) => self.refuse(span, names::UNSAFE),
            _ => self.refuse(
                span,
                "#[differentiate] does not support this kind of expression on values that depend on an input",
            ),
        }
    }

    /// Whether `expr` is a `&mut` to a value that is made on the spot.
    pub(super) fn is_fresh(&self, expr: &Expr) -> bool {
        let Expr::Reference(syn::ExprReference { mutability: Some(_), expr, .. }) = bare(expr) else { return false };
        matches!(
            bare(expr),
            Expr::Lit(_)
                | Expr::Array(_)
                | Expr::Repeat(_)
                | Expr::Tuple(_)
                | Expr::Struct(_)
                | Expr::Macro(_)
                | Expr::Call(_)
        )
    }

    /// An expression that is emitted as it was written.
    pub(super) fn untouched(&mut self, expr: &Expr, want: Want) -> Var {
        let diverges = matches!(expr, Expr::Macro(invocation) if names::is_diverging_macro(&invocation.mac));
        if want == Want::Nothing || diverges {
            let code = if diverges { self.diverging(expr) } else { self.spell_statement(expr) };
            let filled = self.filled_variables(expr);
            self.run(quote!(#code; #(__rt::value(__tape, &#filled).trace();)*));
            return if diverges { self.never.clone() } else { self.unit.clone() };
        }
        let (ty, span) = (self.infer(expr), super::analysis::anchor(expr));
        if is_literal(expr) {
            return self.standing_for(self.as_written(expr), ty, span);
        }
        // A number in stable memory is read step by step, so that the reverse sweep can read it again.
        let is_stable_number = ty == Ty::Real && self.root_of(expr).is_some_and(|root| root.is_stable());
        if self.variable(expr).is_some() || is_stable_number {
            return self.load(expr);
        }
        let var = self.vars.fresh("t", ty, span);
        self.define_opaque(&var, expr);
        var
    }

    /// The variables that `statement`, if it is a call, gets by `&mut`.
    fn filled_variables(&self, statement: &Expr) -> Vec<Var> {
        let (Expr::Call(syn::ExprCall { args, .. }) | Expr::MethodCall(syn::ExprMethodCall { args, .. })) = statement
        else {
            return Vec::new();
        };
        let lent = args.iter().filter_map(|arg| match bare(arg) {
            Expr::Reference(reference) if reference.mutability.is_some() => self.variable(&reference.expr),
            _ => None,
        });
        lent.cloned().collect()
    }

    /// Defines `var` as `expr`, which stays as it was written.
    pub(super) fn define_opaque(&mut self, var: &Var, expr: &Expr) {
        var.has_temporaries.set(self.has_temporaries(expr));
        self.define(var, self.as_written(expr), Op::Constant);
        self.describe_opaque(var, expr);
    }

    /// Records what the value of `expr`, which stays as it was written, borrows.
    pub(super) fn describe_opaque(&mut self, var: &Var, expr: &Expr) {
        let is_open = var.annotation.borrow().is_none() && names::takes_type_from_use(expr);
        var.is_traced.set(self.may_act(expr) && !is_open && !matches!(var.ty(), Ty::Iterator | Ty::Closure));
        if !var.mutable.get() {
            var.stability.set(self.stability(expr));
        }
        let (lending, owners) = self.lenders(expr);
        if var.ty().can_lend() && (lending == crate::ir::Lending::Yes || !var.mutable.get()) {
            var.lending.set(lending);
            owners.iter().for_each(|owner| self.tracker.flow(var, owner));
        }
    }

    /// The value of `expr`, where Rust takes only an integer.
    pub(super) fn integer_value(&mut self, expr: &Expr) -> Var {
        if self.stays(expr, Want::Observed) && self.infer(expr) != Ty::Discrete {
            let var = self.vars.fresh("t", Ty::Discrete, expr.span());
            self.define_opaque(&var, expr);
            return var;
        }
        match self.observed(expr) {
            value if value.ty() == Ty::Discrete => value,
            value => self.constant(self.meaning(&value, quote!(#value)), Ty::Discrete, value.span()),
        }
    }

    /// The number that `value` is or refers to, where Rust takes nothing else.
    pub(super) fn real(&mut self, value: Var) -> Var {
        match value.ty() {
            Ty::Real => value,
            Ty::Ref { .. } => {
                let target = Place::whole(&value).dereferenced();
                let target = self.read(target, value.span());
                self.real(target)
            }
            _ => self.copy(&value, Ty::Real),
        }
    }

    /// The number that `value` is or refers to, of type `ty`, when not even that much is known of it.
    pub(super) fn scalar(&mut self, value: Var, ty: Ty) -> Var {
        if *value.ty().peeled() == Ty::Real {
            return self.real(value);
        }
        let span = value.span();
        self.call(
            Callee::Operator(key("scalar")),
            vec![value.clone()],
            quote_at!(span=> __rt::scalar(#value)),
            ty,
            span,
        )
    }

    fn unary(&mut self, name: &str, ExprUnary { attrs, op: operator, expr }: &ExprUnary, want: Want) -> Var {
        let (operand, span) = (self.expr(expr, want.of_operand()), operator.span());
        match operand.ty().peeled() {
            Ty::Real => {
                let operand = self.real(operand);
                self.rule(name, None, vec![operand], span)
            }
            Ty::Discrete if !self.is_kernel() => self.constant(quote!(#operator #operand), Ty::Discrete, span),
            _ if want == Want::Observed => self.constant(quote!(#operator #operand), Ty::Unknown, span),
            _ => self
                .call(
                    Callee::Operator(key(name)),
                    vec![operand.clone()],
                    quote!(#operator #operand),
                    operand.ty().arithmetic(&operand.ty()),
                    span,
                )
                .sited(sites::among(attrs)),
        }
    }

    fn binary(&mut self, binary: &ExprBinary, want: Want) -> Var {
        let ExprBinary { left, op, right, .. } = binary;
        match operation(op) {
            Operation::Lazy if matches!(op, BinOp::And(_)) => {
                self.observed(&parse_quote!(if #left { #right } else { false }))
            }
            Operation::Lazy => self.observed(&parse_quote!(if #left { true } else { #right })),
            Operation::Comparison if self.is_kernel() => {
                let (site, symbol) = (sites::after(left), super::scalar_code::symbol(op).unwrap_or_default());
                let comparison = ir::Expr::binary(symbol, self.value(left), self.value(right));
                self.constant(comparison, Ty::Discrete, op.span()).sited(site)
            }
            Operation::Comparison => {
                let left = self.compared(left, self.change_of(left, [&**right]));
                let right = self.compared(right, Change::No);
                self.constant(quote!(#left #op #right), Ty::Discrete, op.span())
            }
            Operation::Arithmetic(name) => {
                let site = sites::after(left);
                let (left, right) = (self.expr(left, want.of_operand()), self.expr(right, want.of_operand()));
                if want == Want::Observed {
                    return self.constant(quote!(#left #op #right), left.ty().arithmetic(&right.ty()), op.span());
                }
                self.arithmetic(name, &op.to_token_stream(), left, right).sited(site)
            }
            Operation::Update(name) => self.update(name, binary),
        }
    }

    /// An operand of a comparison, which is not moved. A copy of it escapes the `change` that the other makes.
    fn compared(&mut self, operand: &Expr, change: Change) -> TokenStream {
        if !self.is_place(operand) || matches!(self.infer(operand), Ty::Real | Ty::Discrete) {
            return self.observed(operand).into_token_stream();
        }
        let (code, span) = (self.place(operand).into_token_stream(), operand.span());
        if change == Change::No {
            return code;
        }
        let early = self.constant(quote_at!(span=> __rt::Compared(&#code).early()), Ty::Inert, span);
        quote_at!(span=> (*#early.or(&#code)))
    }

    /// `left operator right`, where `name` is the method of the operator's trait.
    pub(super) fn arithmetic(&mut self, name: &str, operator: &TokenStream, left: Var, right: Var) -> Var {
        let (span, original) = (operator.span(), quote!(#left #operator #right));
        match left.ty().arithmetic(&right.ty()) {
            Ty::Real => {
                let (left, right) = (self.real(left), self.real(right));
                let operands = match left.inline.is_some() && right.inline.is_none() {
                    true => vec![self.alike(&right, left), right],
                    false => vec![left.clone(), self.alike(&left, right)],
                };
                self.rule(name, None, operands, span)
            }
            ty => self.call(Callee::Operator(key(name)), vec![left, right], original, ty, span),
        }
    }

    fn cast(&mut self, ExprCast { expr, as_token, ty, .. }: &ExprCast) -> Var {
        let (target, span) = (self.ty_of(ty), as_token.span);
        if matches!(**ty, Type::Ptr(_)) {
            return self.refuse(span, names::UNSAFE);
        }
        if crate::syntax::coercions::object_behind(ty).is_some() {
            let value = self.boxed_closure(expr, Some(ty)).unwrap_or_else(|| self.value(expr));
            return self.annotated(value, Some(ty));
        }
        let value = self.expr(expr, if target.is_inert() { Want::Observed } else { Want::Value });
        let original = quote!(#value #as_token #ty);
        if target.is_inert() && !self.is_kernel() {
            self.constant(original, target, span)
        } else if matches!(target, Ty::Ref { .. }) {
            let var = self.copy(&value, target);
            var.annotate(Some(ty));
            var
        } else {
            self.convert(value, original, target, span)
        }
    }

    /// A conversion of `value`, which `original` spells.
    pub(super) fn convert(&mut self, value: Var, original: TokenStream, ty: Ty, span: Span) -> Var {
        self.call(Callee::Operator(key("from")), vec![value], original, ty, span)
    }

    /// Lets a run confirm that `original`, a call of a trait's function `name`, has the value that its rule has `found`.
    pub(super) fn confirm_value(&mut self, name: &str, found: Var, original: TokenStream) -> Var {
        self.confirm(quote_at!(found.span()=> __rt::confirm_value(#name, &#found, #original);));
        found
    }

    /// One end of a range that is used as a value. A range has no tangent, so the end must not have a derivative.
    fn range_end(&mut self, end: &Expr, want: Want) -> Var {
        if want == Want::Observed || self.stays(end, Want::Value) {
            return self.integer_value(end);
        }
        let (value, span) = (self.value(end), super::analysis::anchor(end));
        if *value.ty().peeled() == Ty::Real {
            let message = "a range cannot carry a derivative: keep its ends in two variables or in a tuple";
            return self.refuse(span, message);
        }
        // Like any call without a rule, this compiles only if the value holds no derivative.
        self.call(Callee::Builtin("opaque"), vec![value.clone()], quote!(#value), value.ty(), span)
    }

    pub(super) fn array<'e>(&mut self, elements: impl Iterator<Item = &'e Expr>, span: Span) -> Var {
        let elements: Vec<Var> = elements.map(|element| self.value(element)).collect();
        let element = elements.iter().map(Var::ty).reduce(|a, b| a.join(&b)).unwrap_or_default();
        let code = quote_at!(span=> [#(#elements),*]);
        self.temp(
            code,
            Ty::Array(Box::new(element)),
            Op::Build { variant: 0, fields: (0..).zip(elements).collect(), base: None },
            span,
        )
    }

    fn struct_literal(&mut self, literal: &ExprStruct) -> Var {
        let parts: Vec<&Expr> = literal.fields.iter().map(|field| &field.expr).chain(literal.rest.as_deref()).collect();
        let mut values = self.operands(&parts);
        let base = literal.rest.as_ref().and_then(|_| values.pop());
        let members: Vec<_> = literal.fields.iter().map(|field| &field.member).collect();
        let (path, rest) = (&literal.path, base.as_ref().map(|base| quote!(..#base)));
        let code = quote_at!(path.span()=> #path { #(#members: #values,)* #rest });
        let fields = members.into_iter().map(field_key).zip(values).collect();
        self.temp(code, Ty::Unknown, Op::Build { variant: key(&names::last(path)), fields, base }, path.span())
    }
}

impl Want {
    fn of_operand(self) -> Want {
        if self == Want::Observed { self } else { Want::Value }
    }
}
