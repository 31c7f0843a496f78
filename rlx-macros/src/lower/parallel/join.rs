//! `join`, which has a task for each of its closures.

use proc_macro2::Ident;
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::{Expr, ExprCall, ExprClosure, ExprPath, ReturnType, Stmt, parse_quote};

use super::Work;
use crate::ir::{Call, Callback, Callee, Lending, Ty, Var};
use crate::lower::analysis::{anchor, bare};
use crate::lower::closure::uses_whole;
use crate::lower::{Binding, Lowerer, Want};
use crate::names::quote_at;
use crate::tokens::replace_idents;
use crate::walk::visit::{self, Visit};

impl Lowerer {
    /// Lowers `call`, which a derivative reaches, if it is spelled like rayon's `join`.
    pub(in crate::lower) fn join(&mut self, call: &ExprCall, want: Want) -> Option<Var> {
        let (Expr::Path(path), [a, b]) = (bare(&call.func), &call.args.iter().collect::<Vec<_>>()[..]) else {
            return None;
        };
        let is_thunk = |arg: &Expr| matches!(bare(arg), Expr::Closure(closure) if closure.inputs.is_empty());
        let is_spelled = match &path.path.segments.iter().map(|it| it.ident.to_string()).collect::<Vec<_>>()[..] {
            [.., module, name] => module == "rayon" && name == "join",
            [name] => name == "join" && is_thunk(a) && is_thunk(b),
            [] => false,
        };
        let lower = |this: &mut Self| this.scoped(|this| this.join_tasks(path, [a, b], want));
        (is_spelled && !self.is_kernel()).then(|| self.dropping_all_but(lower))
    }

    fn join_tasks(&mut self, path: &ExprPath, closures: [&Expr; 2], want: Want) -> Var {
        let span = path.span();
        self.check_with_rayon(quote_at!(span=> __rt::again(&__rt::rayon::join, #path)(|| (), || ());), span);
        let closures = closures.map(|closure| self.thunk(closure));
        // What both use as a whole, neither can change.
        let [in_first, in_second] = closures.each_ref().map(|closure| self.variables_in(&closure.body));
        let is_shared = |(name, var): &(Ident, Var)| {
            in_second.iter().any(|(_, other)| other == var)
                && closures.iter().any(|it| uses_whole(&it.body, &name.to_string()))
        };
        let shared: Vec<Var> = in_first.into_iter().filter(is_shared).map(|(_, var)| var).collect();
        let plain = closures.each_ref().map(|closure| self.substitute(closure));
        let (mut args, mut callbacks, mut types) = (Vec::new(), Vec::new(), Vec::new());
        for (position, closure) in closures.iter().enumerate() {
            let range = &["first", "end"].map(|stem| self.task_name(stem, span));
            let output = if let ReturnType::Type(_, ty) = &closure.output { Some(&**ty) } else { None };
            let work =
                Work { body: (*closure.body).clone(), output, is_real: false, range, shared: &shared, sources: &[] };
            let Some((value, callback, ty)) = self.task(quote!(()), work) else { return self.never.clone() };
            args.push((value, anchor(&closure.body)));
            callbacks.push(Callback { position, ..callback });
            types.push(Ty::Vec(Box::new(ty)));
        }
        let original = self.opaque(quote_at!(span=> __rt::joined(#path(#(#plain),*))));
        let tasks =
            Call::new(self.vars.fresh("t", Ty::Tuple(types), span), Callee::Builtin("joined"), args, original, span);
        let results = self.emit_call(Call { callbacks, ..tasks }, None);
        let code = quote_at!(span=> let (mut a_, mut b_) = results_; (a_.pop().unwrap(), b_.pop().unwrap()));
        self.template(vec![("results", Binding::Var(results))], code, want, span)
    }

    /// `function` as a closure that only borrows. What it uses up waits for it in an `Option`.
    fn thunk(&mut self, function: &Expr) -> ExprClosure {
        let (span, older, function) = (anchor(function), self.vars.len(), self.evaluated(function));
        let mut closure = match bare(&function) {
            Expr::Closure(closure) => closure.clone(),
            other => parse_quote!(|| #other()),
        };
        for (name, var) in self.variables_in(&closure.body) {
            // A value of an unknown type may be `Copy`, and still be needed outside.
            let is_own = var.id >= older && var.may_drop() && var.lending.get() == Lending::No;
            if !(is_own || matches!(var.ty(), Ty::Vec(_))) || !uses_by_value(&closure.body, &name) {
                continue;
            }
            let some = quote_at!(span=> ::core::option::Option::Some(#name));
            let slot = self.value(&parse_quote!(#some));
            let slot = self.accumulator("slot", &slot);
            let (slot, taken) = (self.name(&slot), self.task_name("taken", name.span()));
            let body = replace_idents(closure.body.to_token_stream(), &mut |_, word, _| {
                (*word == name).then(|| quote!(#taken))
            });
            let body = quote_at!(span=> { let mut #taken = #slot.take().unwrap(); #body });
            closure.body = parse_quote!(#body);
        }
        closure
    }
}

/// Whether `body` is spelled as if it moved the variable `name`.
fn uses_by_value(body: &Expr, name: &Ident) -> bool {
    struct Search<'a>(&'a Ident, bool);

    impl Search<'_> {
        fn note<'e>(&mut self, values: impl IntoIterator<Item = &'e Expr>) {
            self.1 |= values.into_iter().any(|value| matches!(bare(value), Expr::Path(it) if it.path.is_ident(self.0)));
        }
    }

    impl Visit<'_> for Search<'_> {
        fn visit_expr(&mut self, expr: &Expr) {
            match expr {
                Expr::Call(call) => self.note(&call.args),
                Expr::MethodCall(call) => self.note(
                    call.args.iter().chain(call.method.to_string().starts_with("into").then_some(&*call.receiver)),
                ),
                Expr::Tuple(tuple) => self.note(&tuple.elems),
                Expr::Struct(literal) => self.note(literal.fields.iter().map(|field| &field.expr)),
                Expr::ForLoop(looped) => self.note([&*looped.expr]),
                _ => {}
            }
            visit::visit_expr(self, expr);
        }

        fn visit_stmt(&mut self, stmt: &Stmt) {
            match stmt {
                Stmt::Local(local) => self.note(local.init.iter().map(|init| &*init.expr)),
                Stmt::Expr(value, _) => self.note([value]),
                _ => {}
            }
            visit::visit_stmt(self, stmt);
        }
    }

    let mut search = Search(name, false);
    search.note([body]);
    search.visit_expr(body);
    search.1
}
