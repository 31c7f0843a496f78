//! The solver of `linear_solve` and its relatives: plain code, which the reverse sweep runs when the function is gone.
//!
//! It stays as it was written. Each variable that it captures must borrow nothing, or only stable memory.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::{Expr, ExprClosure, Path};

use super::analysis::{bare, names};
use super::callback::Expand;
use super::{Binding, Lowerer, Want};
use crate::ir::{Callback, Opaque, Stability, Ty, Var};
use crate::names::{facade_name, quote_at, rule_by_name};
use crate::tokens::for_each_ident;
use crate::walk::visit_mut::VisitMut;

/// The functions whose last argument is a solver, with their numbers of arguments.
const TAKERS: [(&str, usize); 3] = [("linear_solve", 4), ("implicit_root_with", 4), ("approximate_root_with", 5)];

const BORROWS: &str = "a solver runs again after this function's variables are gone: write `move` before the closure, \
    and let it own what it does not borrow from an argument";

impl Lowerer {
    /// [`Self::arguments`] for a call of `path`, which may take a solver.
    pub(super) fn arguments_of(&mut self, path: &Path, args: &[&Expr]) -> (Vec<Var>, Vec<Callback>) {
        let Some((solver, others)) = args.split_last().filter(|_| self.seems_to_take_solver(path, args)) else {
            return self.arguments(None, args);
        };
        let (span, found) = (path.span(), rule_by_name(path, None, path.span()));
        self.check(quote_at!(span=> __rt::solvers::confirm(#found);));
        let (mut values, callbacks) = self.arguments(None, others);
        let code = self.solver(solver, false);
        values.push(self.standing_for(code, Ty::Closure, solver.span()));
        (values, callbacks)
    }

    /// A user's function of the same name is refused only if its arguments look the same too.
    fn seems_to_take_solver(&self, path: &Path, args: &[&Expr]) -> bool {
        let [.., function, solver] = args else { return false };
        let fits = |arg: &Expr| !matches!(bare(arg), Expr::Closure(closure) if closure.inputs.len() != 2);
        TAKERS.contains(&(&names::last(path), args.len()))
            && path.segments.iter().rev().nth(1).is_none_or(|owner| owner.ident == facade_name())
            && !self.is_kernel()
            && self.is_function(function)
            && (self.is_function(solver) || self.infer(solver) == Ty::Unknown)
            && fits(function)
            && fits(solver)
    }

    /// If it `is_cloned`, it is the code of a closure in a variable that keeps what it owns.
    fn solver(&mut self, solver: &Expr, is_cloned: bool) -> TokenStream {
        let span = solver.span();
        self.inline_closures_in(solver);
        if let Some(closure) = self.closure_in(solver) {
            return self.scoped(|this| {
                let code = this.install(&closure);
                this.solver(&code, matches!(bare(solver), Expr::MethodCall(_)))
            });
        }
        let code = match bare(solver) {
            Expr::Closure(_) => {
                let mut code = bare(solver).clone();
                self.copy_moved_places(&mut code);
                return self.scoped(|this| {
                    Expand(this).visit_expr_mut(&mut code);
                    if let Expr::Closure(closure) = code {
                        this.lasting(closure, is_cloned)
                    } else {
                        TokenStream::new()
                    }
                });
            }
            Expr::Reference(reference) if self.binding(&reference.expr).is_some() => {
                self.refuse(span, BORROWS).into_token_stream()
            }
            Expr::Path(_) => self.substitute(solver),
            _ if self.changes_nothing(solver) && !self.reach(solver).escapes => self.spell(solver),
            other => self.expr(other, Want::Observed).into_token_stream(),
        };
        quote_at!(span=> __rt::solvers::self_contained(#code))
    }

    /// Makes the next attempt see what the closures in variables capture.
    fn inline_closures_in(&mut self, solver: &Expr) {
        for_each_ident(solver.to_token_stream(), &mut |name| {
            if matches!(self.env.get(&name.to_string()), Some(Binding::Var(var)) if var.ty() == Ty::Closure) {
                self.tracker.inline_next_time(name.to_string());
            }
        });
    }

    /// `closure`, after the checks that let it outlast the function.
    fn lasting(&mut self, closure: ExprClosure, is_cloned: bool) -> TokenStream {
        let (span, moves) = (closure.span(), closure.capture.is_some());
        // Without `move` it might borrow the variable that holds a stable reference, instead of copying that.
        let code = self.substitute(&ExprClosure { capture: Some(Default::default()), ..closure });
        let mut captures: Vec<Var> = Opaque::new(code.clone(), &self.vars).reads().cloned().collect();
        captures.sort_by_key(|var| var.id);
        captures.dedup();
        // The flag of a callable parameter tells whether it has a rule, and nothing about its memory.
        let is_lent =
            |var: &Var| var.stability.get() != Stability::Never && !matches!(var.ty(), Ty::Callable(_) | Ty::Real);
        if !moves && !captures.iter().all(is_lent) {
            return self.refuse(span, BORROWS).into_token_stream();
        }
        let checks = captures.iter().map(|var| {
            let (stable, named) = (var.stability.get().flag(), var.at(span));
            match is_lent(var) {
                true => quote_at!(span=> __rt::solvers::lent::<#stable, _>(&#named).check();),
                false if is_cloned => {
                    quote_at!(span=> __rt::solvers::owned(&#named); let #named = ::core::clone::Clone::clone(&#named);)
                }
                false => quote_at!(span=> __rt::solvers::owned(&#named);),
            }
        });
        let checks = quote!(use __rt::solvers::Borrowing as _; #(#checks)*);
        quote_at!(span=> { #checks __rt::solvers::lasting(#code) })
    }
}
