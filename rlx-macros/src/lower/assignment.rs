//! Assignment: plain, destructuring and compound. As in Rust, the right side is evaluated first, unless the operator
//! is overloaded.

use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::{Expr, ExprBinary, Member, parse_quote};

use super::analysis::bare;
use super::{Binding, Item, Lowerer, Want};
use crate::ir::{self, Callee, Op, Place, Stmt, Ty, Var, intrinsic};
use crate::names::{key, quote_at};
use crate::syntax::sites;
use crate::tokens::mentions;

impl Lowerer {
    pub(super) fn assign(&mut self, left: &Expr, right: &Expr) -> Var {
        if self.sum_assignment(left, right).is_some() {
            return self.unit.clone();
        }
        let item = match bare(left) {
            Expr::Tuple(_) => self.item(right),
            _ if self.infer(left).is_inert() => Item::Value(self.observed(right)),
            _ => Item::Value(self.value(right)),
        };
        self.distribute(left, item);
        self.unit.clone()
    }

    fn distribute(&mut self, left: &Expr, item: Item) {
        let span = left.span();
        let (targets, is_array) = match bare(left) {
            Expr::Infer(_) => return,
            Expr::Tuple(tuple) => (&tuple.elems, false),
            Expr::Array(array) => (&array.elems, true),
            Expr::Struct(_) | Expr::Call(_) | Expr::Range(_) => {
                self.refuse(
                    span,
                    "#[differentiate] can assign to tuples and arrays of places, without `..`: use `let` here",
                );
                return;
            }
            _ => {
                let value = self.whole(item, span);
                let place = self.target(left);
                return self.replace(place, &value);
            }
        };
        let parts = match item {
            Item::Tuple(parts) => parts,
            Item::Value(whole) => {
                let part = |position: usize| {
                    let (name, member) = (self.name(&whole), Member::from(position));
                    let part =
                        if is_array { quote_at!(span=> #name[#member]) } else { quote_at!(span=> #name.#member) };
                    Item::Value(self.value(&syn::parse_quote!(#part)))
                };
                (0..targets.len()).map(part).collect()
            }
        };
        targets.iter().zip(parts).for_each(|(target, part)| self.distribute(target, part));
    }

    /// Stores `value`. A running maximum or minimum seldom changes, so it is updated, and recorded, only when it may.
    pub(super) fn replace(&mut self, place: Place, value: &Var) {
        let Some(condition) = self.keeps_extremum(&place, value).filter(|_| !self.is_kernel()) else {
            return self.store(place, value);
        };
        let update = self.out.pop();
        self.either(
            condition,
            |_| {},
            |this| {
                this.out.extend(update);
                this.store(place, value);
            },
        );
    }

    /// If `value` has just been computed as `place.max(other)` or the like: the condition that `place` wins outright.
    fn keeps_extremum(&self, place: &Place, value: &Var) -> Option<ir::Expr> {
        let (Stmt::Let { var, op: Op::Rule { rule, operands }, .. }, earlier) = self.out.split_last()? else {
            return None;
        };
        let operator = match &*rule.name {
            "max" => ">",
            "min" => "<",
            _ => return None,
        };
        // Only definitions may come between the read and the store, so that the variable still holds what was read.
        let definitions = earlier
            .iter()
            .rev()
            .map_while(|stmt| if let Stmt::Let { var, op, .. } = stmt { Some((var, op)) } else { None });
        let mut reads = definitions
            .filter(|(_, op)| matches!(op, Op::Read(read) if read.root == place.root && read.steps.is_empty()));
        let (old, _) = reads.find(|(read, _)| operands.contains(read))?;
        let other = operands.iter().find(|operand| *operand != old && operand.inline.is_none())?;
        let is_unnamed = !self.env.values().any(|binding| matches!(binding, Binding::Var(named) if named == value));
        (var == value && place.steps.is_empty() && is_unnamed).then(|| ir::Expr::binary(operator, old, other))
    }

    /// `left op= right`, where `name` is the method of the plain operator's trait.
    pub(super) fn update(&mut self, name: &str, ExprBinary { left, op, right, .. }: &ExprBinary) -> Var {
        let (span, site) = (op.span(), sites::after(left));
        let (mut left, is_inert) = ((**left).clone(), self.infer(left).is_inert());
        let order = self.evaluate_if_overloaded(&mut left, right).map(|order| order.sited(site));
        let value = if is_inert { self.observed(right) } else { self.value(right) };
        let (place, left) = (self.target(&left), &left);
        if let Some(order) = order {
            self.check(quote_at!(span=> __rt::same_type(&#order, &__rt::Update(&#place, &#value).is_overloaded())));
        }
        if place.ty.is_inert() && !self.is_kernel() {
            self.run(quote!(#place #op #value;));
        } else if place.ty == Ty::Real {
            let value = self.scalar(value, Ty::Real);
            self.update_real(place, name, value);
        } else {
            if let (Expr::Path(total), "add" | "sub") = (bare(left), name) {
                self.tracker.note_total(total.to_token_stream().to_string(), &place.root);
            }
            let target = self.borrow(place, true, span);
            self.tracker.flow(&value, &target);
            let (callee, operator) = (Callee::Operator(key(&format!("{name}_assign"))), op.to_token_stream());
            let original = quote_at!(span=> *#target #operator #value);
            self.call(callee, vec![target, value], original, self.unit.ty(), span).sited(site);
        }
        self.unit.clone()
    }

    /// If it can matter whether `place` comes before `right`: evaluates its operands now where the types turn out to say so,
    /// and lets it use those. Returns the variable that stands for the answer.
    fn evaluate_if_overloaded(&mut self, place: &mut Expr, right: &Expr) -> Option<Var> {
        let is_primitive = |side| match self.infer(side) {
            Ty::Real => self.surroundings.scalars.is_empty(),
            other => other == Ty::Discrete,
        };
        if is_primitive(place) && is_primitive(right) {
            return None;
        }
        let mut operands = Vec::new();
        operands_of(place, &mut operands);
        if !operands.iter().any(|(operand, _)| self.interfere(operand, right)) {
            return None;
        }
        let span = right.span();
        let order = self.constant(self.meaning(intrinsic!("is_overloaded"), quote!(__rt::blank())), Ty::Inert, span);
        let flag = self.name(&order);
        for (operand, is_index) in operands {
            // What is borrowed now could not be used on the right, as it can be with primitives.
            let is_shared = |(name, _): &(syn::Ident, Var)| {
                self.is_exposed(&parse_quote!(#name)) && mentions(right, |word| word == name)
            };
            if self.is_pure(operand) || !is_index && self.variables_in(operand).iter().any(is_shared) {
                continue;
            }
            let some = if is_index { quote!(__rt::some) } else { quote!(::core::option::Option::Some) };
            let early = parse_quote!(if __rt::is_on(#flag) { #some(#operand) } else { ::core::option::Option::None });
            let early = self.expr(&early, if is_index { Want::Observed } else { Want::Value });
            let early = self.name(&early);
            *operand = parse_quote!((if __rt::is_on(#flag) { #early.unwrap() } else { #operand }));
        }
        Some(order)
    }

    /// Applies the rule `name` to the number at `place` and to `value`, in place.
    pub(super) fn update_real(&mut self, place: Place, name: &str, value: Var) {
        let value = self.alike(&place, value);
        if name == "add" || name == "sub" {
            self.tracker.flow(&value, &place.root);
            self.out.push(Stmt::Accumulate { place, value, negate: name == "sub" });
        } else {
            let span = place.span;
            let old = self.read(place.clone(), span);
            let new = self.rule(name, None, vec![old, value], span);
            self.store(place, &new);
        }
    }
}

/// The expressions that finding `place` evaluates, in order, each with whether it is an index.
fn operands_of<'e>(place: &'e mut Expr, found: &mut Vec<(&'e mut Expr, bool)>) {
    match place {
        Expr::Paren(inner) => operands_of(&mut inner.expr, found),
        Expr::Group(inner) => operands_of(&mut inner.expr, found),
        Expr::Field(field) => operands_of(&mut field.base, found),
        Expr::Unary(unary) => operands_of(&mut unary.expr, found),
        Expr::Index(index) => {
            operands_of(&mut index.expr, found);
            found.extend((!matches!(*index.index, Expr::Range(_))).then_some((&mut *index.index, true)));
        }
        Expr::Path(_) => {}
        value => found.push((value, false)),
    }
}
