//! A checkpointed loop becomes a call that gets one step of it, as a function of the variables that it uses.

use proc_macro2::Ident;
use quote::quote;
use syn::spanned::Spanned;
use syn::{Expr, ExprForLoop, ExprWhile, parse_quote};

use super::analysis::bare;
use super::builder::Outcome;
use super::callback::Expand;
use super::{Binding, Lowerer};
use crate::ir::{Call, Callable, Callee, Function, Lending, Place, Stability, Ty, Var};
use crate::names::quote_at;
use crate::tokens::for_each_ident;
use crate::walk::visit::{self, Visit};
use crate::walk::visit_mut::VisitMut;

impl Lowerer {
    pub(super) fn checkpointed_for(
        &mut self,
        ExprForLoop { label, pat, expr, body, for_token, .. }: &ExprForLoop,
    ) -> Var {
        self.scoped(|this| {
            let end = label.as_ref().map_or_else(|| this.fresh_label(), |label| label.name.clone());
            let (keyword, item) = (quote_at!(for_token.span=> while), this.next_item(expr, &end, &mut Vec::new()));
            this.checkpointed_while(&parse_quote!(#end: #keyword true { let #pat = #item; #body }))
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
            let refusal = "a checkpointed loop cannot keep a copy of an iterator in a variable, or of a closure that is a parameter";
            if !this.can_capture_values(&whole, refusal) {
                return;
            }
            this.reborrow_bound_variables(&whole);
            let plain = this.substitute(&whole);
            let captures = this.capture(&mut whole, &[]);
            let Expr::While(looped) = &whole else { return };
            let step = match this.step(looped, &captures) {
                Ok(step) => step,
                Err(errors) => return this.errors.push(errors),
            };
            let (value, callback) = this.stand_in(quote!(|| #plain), Callable::Step(Box::new(step)), captures, span);
            let (result, original) =
                (this.vars.fresh("t", this.unit.ty(), span), this.opaque(quote!(__rt::checkpoint(#value))));
            let call = Call::new(result, Callee::Builtin("checkpoint"), vec![(value, span)], original, span);
            this.emit_call(Call { callbacks: vec![callback], ..call }, None);
        });
        self.unit.clone()
    }

    /// What a pattern has taken from a `&mut` is a reference, whose target is what the loop has to copy.
    fn reborrow_bound_variables(&mut self, looped: &Expr) {
        for_each_ident(quote!(#looped), &mut |name| {
            if let Some(Binding::Var(var)) = self.env.get(&name.to_string()).cloned()
                && var.is_bound.get()
                && (var.ty(), var.lending.get(), var.mutable.get()) == (Ty::Unknown, Lending::Yes, false)
            {
                let target = self.borrow(Place::whole(&var).dereferenced(), true, name.span());
                self.bind(name.to_string(), Binding::Var(target));
            }
        });
    }

    /// One test of the condition and one run of the body. It returns whether the loop goes on.
    fn step(&self, looped: &ExprWhile, captures: &[(Ident, Var)]) -> syn::Result<Function> {
        super::converge(&self.surroundings.nested(), |inner| {
            let params = self.captured_parameters(inner, captures);
            // A step is reversed only after it has run on copies that stay as they are.
            for param in params.iter().filter(|param| matches!(param.value.ty(), Ty::Ref { mutable: false, .. })) {
                param.value.stability.set(Stability::Always);
            }
            for (param, (name, _)) in params.iter().zip(captures) {
                param.value.is_only_pushed_to.set(only_pushes(looped, name));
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

/// Whether `looped` uses the variable `name` only as the receiver of `push`.
fn only_pushes(looped: &ExprWhile, name: &Ident) -> bool {
    struct Pushes<'a>(&'a Ident, usize);
    impl Visit<'_> for Pushes<'_> {
        fn visit_expr(&mut self, expr: &Expr) {
            if let Expr::MethodCall(call) = expr {
                let receiver = if let Expr::Unary(deref) = bare(&call.receiver) { &deref.expr } else { &call.receiver };
                let is_variable = matches!(bare(receiver), Expr::Path(path) if path.path.is_ident(self.0));
                self.1 += usize::from(is_variable && call.method == "push");
            }
            visit::visit_expr(self, expr);
        }
    }
    let (mut pushes, mut uses) = (Pushes(name, 0), 0);
    pushes.visit_block(&looped.body);
    for_each_ident(quote!(#looped), &mut |ident| uses += usize::from(ident == name));
    pushes.1 == uses
}
