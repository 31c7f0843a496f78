//! A checkpointed loop becomes a call that gets one step of it, as a function of the variables that it uses.

use quote::quote;
use syn::spanned::Spanned;
use syn::{Expr, ExprForLoop, ExprWhile, parse_quote};

use super::analysis::{anchor, bare};
use super::builder::Outcome;
use super::callback::Expand;
use super::{Binding, Lowerer, Want};
use crate::ir::{Call, Callable, Callback, Callee, Function, Op, Stability, Ty, Var};
use crate::names::quote_at;
use crate::tokens::for_each_ident;
use crate::walk::visit_mut::VisitMut;

impl Lowerer {
    pub(super) fn checkpointed_for(&mut self, looped: &ExprForLoop) -> Var {
        let ExprForLoop { label, pat, expr, body, for_token, .. } = looped;
        if !is_range(expr) || !self.stays(expr, Want::Observed) {
            return self
                .refuse(anchor(expr), "a checkpointed loop must count through a range: index the data in its body");
        }
        let steps = self.vars.fresh("steps", Ty::Inert, for_token.span);
        steps.mutable.set(true);
        self.define(&steps, self.spell(expr), Op::Constant);
        self.scoped(|this| {
            let steps = this.name(&steps);
            let (keyword, next) =
                (quote_at!(for_token.span=> while), quote!(::core::iter::Iterator::next(&mut #steps)));
            this.checkpointed_while(&parse_quote!(#label #keyword let ::core::option::Option::Some(#pat) = #next #body))
        })
    }

    pub(super) fn checkpointed_while(&mut self, looped: &ExprWhile) -> Var {
        let (mut whole, span) = (Expr::While(looped.clone()), looped.while_token.span);
        if self.reach(&whole).escapes {
            return self.refuse(
                span,
                "a checkpointed loop can end only by its own `break`: leave the code around it afterwards",
            );
        }
        self.scoped(|this| {
            Expand(this).visit_expr_mut(&mut whole);
            if !this.can_copy_variables(&whole) {
                return;
            }
            let plain = this.substitute(&whole);
            let captures = this.capture(&mut whole, &[]);
            let Expr::While(looped) = &whole else { return };
            let step = match this.step(looped, &captures) {
                Ok(step) => step,
                Err(errors) => return this.errors.push(errors),
            };
            let value = this.standing_for(quote!(|| #plain), Ty::Closure, span);
            let captures: Vec<Var> = captures.into_iter().map(|(_, var)| var).collect();
            captures.iter().for_each(|capture| this.tracker.derive(capture, &value, capture.lending.get()));
            let callable = Callable::Step(Box::new(step));
            let callbacks = vec![Callback { position: 0, callable, captures, shadows: Vec::new() }];
            let (result, original) =
                (this.vars.fresh("t", this.unit.ty(), span), this.opaque(quote!(__rt::checkpoint(#value))));
            let call = Call::new(result, Callee::Builtin("checkpoint"), vec![(value, span)], original, span);
            this.emit_call(Call { callbacks, ..call }, None);
        });
        self.unit.clone()
    }

    /// Refuses what `looped` uses and cannot keep a copy of, as far as the macro can tell.
    fn can_copy_variables(&mut self, looped: &Expr) -> bool {
        let mut can = true;
        for_each_ident(quote!(#looped), &mut |name| match self.env.get(&name.to_string()) {
            Some(Binding::Var(var)) if var.ty() == Ty::Closure => self.tracker.inline_next_time(name.to_string()),
            Some(Binding::Var(var)) if !matches!(var.ty(), Ty::Callable(_)) => {}
            Some(Binding::Var(_) | Binding::Stream(..)) if std::mem::take(&mut can) => {
                let message =
                    "a checkpointed loop cannot keep a copy of an iterator, or of a closure that is a parameter";
                self.errors.add(name.span(), message);
            }
            _ => {}
        });
        can
    }

    /// One test of the condition and one run of the body. It returns whether the loop goes on.
    fn step(&self, looped: &ExprWhile, captures: &[(proc_macro2::Ident, Var)]) -> syn::Result<Function> {
        super::converge(&self.surroundings.nested(), |inner| {
            let params = self.captured_parameters(inner, captures);
            // A step is reversed only after it has run on copies that stay as they are.
            for param in params.iter().filter(|param| matches!(param.value.ty(), Ty::Ref { mutable: false, .. })) {
                param.value.stability.set(Stability::Always);
            }
            let result = inner.vars.fresh("result", Ty::Discrete, looped.span());
            let [goes_on, ends] = [true, false].map(|it| inner.vars.inline(it, Ty::Discrete, result.span()));
            inner.returning(Outcome::typed(&result), |inner| {
                inner.pass(looped, |inner| inner.return_value(&goes_on));
                ends
            });
            (params, result)
        })
    }
}

/// Whether `expr` is a range, or adaptors on one.
fn is_range(expr: &Expr) -> bool {
    match bare(expr) {
        Expr::MethodCall(call) => is_range(&call.receiver),
        other => matches!(other, Expr::Range(_)),
    }
}
