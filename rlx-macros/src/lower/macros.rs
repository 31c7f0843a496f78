//! The macros of std whose meaning is known. Any other that meets a derivative is refused.

use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::{Expr, Macro};

use super::analysis::names;
use super::{Binding, Lowerer, Want};
use crate::ir::{Callee, Op, Place, Ty, Var};
use crate::names::quote_at;
use crate::syntax::MacroArgs;
use crate::syntax::broadcast::Broadcast;

impl Lowerer {
    pub(super) fn macro_call(&mut self, invocation: &Macro) -> Var {
        let (name, path, span) = (names::last(&invocation.path), &invocation.path, invocation.path.span());
        let unknown = || {
            format!(
                "#[differentiate] cannot see what `{name}!` does with values that depend on an input: write its code out, or make it a function with #[differentiate]"
            )
        };
        let Ok(MacroArgs { args, repeats }) = invocation.parse_body() else { return self.refuse(span, unknown()) };
        match (&*name, &args[..]) {
            ("vec", [element, len]) if repeats => {
                let (element, len) = (self.value(element), self.integer_value(len));
                let (original, ty) = (quote_at!(span=> #path![#element; #len]), Ty::Vec(Box::new(element.ty())));
                self.call(Callee::Builtin("repeat_vec"), vec![element, len], original, ty, span)
            }
            ("vec", _) => {
                let array = self.array(args.iter(), span);
                let ty = Ty::Vec(Box::new(array.ty().indexed(&Ty::Discrete)));
                self.call(
                    Callee::Builtin("array_to_vec"),
                    vec![array.clone()],
                    quote!(__rt::Vec::from(#array)),
                    ty,
                    span,
                )
            }
            ("broadcast", [expression]) => self.broadcast(path, expression),
            ("dbg", [only]) => {
                let value = self.value(only);
                self.temp(quote_at!(span=> #path!(#value)), value.ty(), Op::Read(Place::whole(&value)), span)
            }
            _ if name.starts_with("debug_assert") => {
                self.either(
                    quote!(::core::cfg!(debug_assertions)),
                    |this| drop(this.report(invocation, &args)),
                    |_| {},
                );
                self.unit.clone()
            }
            _ if names::is_reporting_macro(invocation) => self.report(invocation, &args),
            _ => self.refuse(span, unknown()),
        }
    }

    fn broadcast(&mut self, path: &syn::Path, expression: &Expr) -> Var {
        let span = path.span();
        let Broadcast { operands, code } = match Broadcast::of(expression) {
            Ok(broadcast) => broadcast,
            Err(error) => return self.refuse(error.span(), error),
        };
        // This compiles only if the macro is rlx-ad's.
        self.run(quote_at!(span=> let _: __rt::Plane<(), ()> = #path!(@identify);));
        let mut bindings = Vec::new();
        for (name, operand) in &operands {
            let place = self.place(operand);
            bindings.push((name.to_string(), Binding::Var(self.borrow(place, false, operand.span()))));
        }
        let bindings = bindings.iter().map(|(name, binding)| (name.trim_end_matches('_'), binding.clone())).collect();
        self.template(bindings, code, Want::Value, span)
    }

    /// A macro that tests or prints. The arguments that have to be lowered are evaluated before it.
    fn report(&mut self, invocation: &Macro, args: &[Expr]) -> Var {
        let mut argument = |arg: &Expr| match self.stays(arg, Want::Observed) {
            true => self.substitute(arg),
            false => self.observed(arg).into_token_stream(),
        };
        let args = args.iter().map(|arg| match arg {
            Expr::Assign(syn::ExprAssign { left, right, .. }) => {
                let value = argument(right);
                quote!(#left = #value)
            }
            other => argument(other),
        });
        let (args, path) = (args.collect::<Vec<_>>(), &invocation.path);
        let code = quote_at!(path.span()=> #path!(#(#args),*));
        if names::is_diverging_macro(invocation) {
            self.run(quote!(#code;));
            return self.never.clone();
        }
        self.constant(code, Ty::Unknown, path.span())
    }
}
