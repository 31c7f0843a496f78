//! The methods of a map's entry that take closures.

use syn::{Expr, ExprMethodCall};

use super::analysis::bare;
use super::{Binding, Lowerer, Want};
use crate::ir::Var;
use crate::names::quote_at;

fn is_entry(expr: &Expr) -> bool {
    matches!(bare(expr), Expr::MethodCall(call) if call.method == "entry" || call.method == "and_modify" && is_entry(&call.receiver))
}

impl Lowerer {
    /// Lowers `call` if it is one of them.
    pub(super) fn entry_method(&mut self, call: &ExprMethodCall, want: Want) -> Option<Var> {
        let (span, function) =
            (call.method.span(), call.args.first().filter(|_| is_entry(&call.receiver) && !self.is_kernel())?);
        let code = match &*call.method.to_string() {
            "and_modify" => {
                quote_at!(span=> if let Some(value_) = __rt::functions::occupied(&mut entry_) { f_(value_); } entry_)
            }
            "or_insert_with" => quote_at!(span=>
                if __rt::functions::occupied(&mut entry_).is_some() { __rt::functions::occupant(entry_) } else { entry_.or_insert(f_()) }
            ),
            _ => return None,
        };
        let entry = self.value(&call.receiver);
        let bindings = vec![
            ("entry", Binding::Var(self.accumulator("entry", &entry))),
            ("f", Binding::Closure(self.callable(function))),
        ];
        Some(self.template(bindings, code, want, span))
    }
}
