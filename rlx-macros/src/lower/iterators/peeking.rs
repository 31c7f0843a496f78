//! `peekable`, in a variable. The item that has been looked at waits in a second one.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{Expr, ExprMethodCall};

use super::Stream;
use crate::ir::{Ty, Var};
use crate::lower::analysis::{anchor, bare};
use crate::lower::{Binding, Lowerer, Want};
use crate::names::quote_at;

/// The iterator that `expr` makes peekable.
pub(in crate::lower) fn peeked(expr: &Expr) -> Option<&Expr> {
    let Expr::MethodCall(call) = bare(expr) else { return None };
    (call.method == "peekable" && call.args.is_empty()).then_some(&*call.receiver)
}

fn next(span: Span) -> TokenStream {
    quote_at!(span=> if waiting_.is_none() { source_.next() } else { waiting_.take().unwrap() })
}

impl Lowerer {
    /// `let name = source.peekable();`
    pub(in crate::lower) fn bind_peekable(&mut self, name: String, source: &Expr) {
        let span = anchor(source);
        let (stmts, mut stream) = self.nested(Vec::new(), |this| this.stream(source, false));
        if stream.can_pull() {
            self.out.extend(stmts);
        } else {
            let items = self.supply(source);
            let items = self.accumulator("items", &items);
            let items = self.name(&items);
            stream = self.stream(&syn::parse_quote!(#items), false);
        }
        let nothing = self.constant(quote!(::core::option::Option::None), Ty::Fallible(Box::default()), span);
        let (taken, waiting) = (self.counter("taken", 0, span), self.accumulator("waiting", &nothing));
        let parts = vec![("source", Binding::Stream(stream, Some(taken.clone()))), ("waiting", Binding::Var(waiting))];
        parts.iter().for_each(|(part, binding)| self.bind(format!("{name}_{part}"), binding.clone()));
        let items = Stream::stepped(move |this| this.template(parts.clone(), next(span), Want::Value, span));
        self.bind(name, Binding::Stream(items, Some(taken)));
    }

    /// Lowers `call` if it looks at the next item of such a variable.
    pub(in crate::lower) fn peek(&mut self, call: &ExprMethodCall) -> Option<Var> {
        let (name, span) = (
            matches!(bare(&call.receiver), Expr::Path(_)).then(|| bare(&call.receiver).to_token_stream())?,
            call.method.span(),
        );
        let parts = ["source", "waiting"].map(|part| Some((part, self.env.get(&format!("{name}_{part}"))?.clone())));
        let mut parts: Vec<_> = parts.into_iter().collect::<Option<_>>()?;
        let fill = quote_at!(span=> if waiting_.is_none() { waiting_ = Some(source_.next()); });
        let code = match (&*call.method.to_string(), call.args.first()) {
            ("peek", None) => quote_at!(span=> #fill waiting_.as_ref().unwrap().as_ref()),
            ("peek_mut", None) => quote_at!(span=> #fill waiting_.as_mut().unwrap().as_mut()),
            ("next_if", Some(test)) => {
                parts.push(("f", Binding::Closure(self.callable(test))));
                quote_at!(span=> #fill if waiting_.as_ref().unwrap().as_ref().is_some_and(f_) { waiting_.take().unwrap() } else { None })
            }
            _ => return None,
        };
        Some(self.template(parts, code, Want::Value, span))
    }
}
