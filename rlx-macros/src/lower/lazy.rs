//! Values of unknown types that may be lazy iterators. The runtime's `lazy` module has their rules.

use quote::quote;
use syn::{Expr, parse_quote_spanned};

use super::Lowerer;
use super::analysis::{bare, names};
use super::iterators::Stream;
use crate::ir::{Callee, Op, Place, Ty, Var};
use crate::names::{generated, key, quote_at};

impl Lowerer {
    /// Whether `expr` has derivatives, and is a literal, the result of a call of the user's, or a variable with one.
    pub(super) fn may_be_lazy(&self, expr: &Expr) -> bool {
        let is_made = |expr: &Expr| match bare(expr) {
            Expr::MethodCall(call) => !names::is_of_containers(&call.method.to_string()),
            other => matches!(other, Expr::Call(_) | Expr::Struct(_)),
        };
        let is_made = is_made(expr) || self.surroundings.survey.initialiser(expr).is_some_and(is_made);
        is_made && !self.is_kernel() && self.infer(expr) == Ty::Unknown && self.reach(expr).tracked
    }

    /// One of the runtime's `functions` on `argument`, in the `way` that suits it.
    fn taken(&mut self, name: &'static str, argument: Var, way: &Var) -> Var {
        let (span, function) = (argument.span(), quote::format_ident!("{name}"));
        let original = quote_at!(span=> __rt::functions::#function(#argument, #way));
        let lending = argument.lending.get().min(crate::ir::Lending::Maybe);
        let result = self.call(Callee::Builtin(name), vec![argument.clone(), way.clone()], original, Ty::Unknown, span);
        self.tracker.derive(&argument, &result, lending);
        result
    }

    fn way(&mut self, value: &Var) -> Var {
        self.constant(
            quote_at!(value.span()=> { use __rt::AtOnce as _; __rt::taking(&#value).way() }),
            Ty::Inert,
            value.span(),
        )
    }

    /// The items of `value`, batch by batch. `items` makes a stream of each.
    pub(super) fn in_batches(&mut self, value: Var, items: impl Fn(&mut Self, Var) -> Stream + 'static) -> Stream {
        let (way, span) = (self.way(&value), value.span());
        let build = Op::Build { variant: key("Some"), fields: vec![(0, value.clone())], base: None };
        let left = self.temp(quote!(::core::option::Option::Some(#value)), Ty::Fallible(Box::default()), build, span);
        let left = self.accumulator("left", &left);
        let batches = Stream::stepped(move |this| {
            let left = this.borrow(Place::whole(&left), true, span);
            this.taken("batch", left, &way)
        });
        Stream::pushed(move |this, sink| {
            this.drive(&batches, &mut |this, batch| {
                let batch = this.whole(batch, span);
                let items = items(this, batch);
                this.drive(&items, sink);
            });
        })
    }

    /// `value`, or its items if it is lazy.
    pub(super) fn drained(&mut self, value: Var) -> Var {
        let way = self.way(&value);
        self.taken("drained", value, &way)
    }

    /// An expression that gives the next item of the iterator `items`, in an `Option`.
    pub(super) fn next_of(&mut self, items: &Var) -> Expr {
        self.check(quote_at!(items.span()=> __rt::is_iterator(&#items)));
        let state = self.accumulator("items", items);
        let state = self.name(&state);
        parse_quote_spanned!(generated(items.span())=> #state.next())
    }

    /// The items of the iterator `value`, as its `next` gives them.
    pub(super) fn one_by_one(&mut self, value: &Var) -> Stream {
        let next = self.next_of(value);
        self.stream_of_steps(next)
    }

    /// The `impl Iterator` that the function returns, as a closure that owns the state of `chain`.
    pub(super) fn returned_lazily(&mut self, chain: &Expr) -> Var {
        let outer = std::mem::replace(&mut self.is_returning, true);
        let items = self.supply(chain);
        self.is_returning = outer;
        items
    }
}
