//! `map` of a container, and `array::from_fn`. The closure is inlined into a loop that fills one slot for each element.

use proc_macro2::Literal;
use quote::quote;
use syn::spanned::Spanned;
use syn::{Expr, ExprMethodCall, ExprPath};

use super::analysis::Change;
use super::{Item, Lowerer, Want};
use crate::ir::{Callee, Op, Place, Subscript, Ty, Var, intrinsic};
use crate::names::{key, quote_at, stand_in};

fn array_of(element: Ty) -> Ty {
    Ty::Array(Box::new(element))
}

impl Lowerer {
    /// The receiver is an array, an `Option`, a `Result` or another crate's table. These cannot always be told apart here.
    /// It may be a lazy iterator too, if nobody could tell that `map` gets all its items first.
    pub(super) fn map(&mut self, call: &ExprMethodCall, may_drain: bool) -> Var {
        let (span, key) = (call.method.span(), Literal::u64_unsuffixed(key(&call.method.to_string())));
        let stays_in_place = self.is_place(&call.receiver) && self.change_of(&call.receiver, &call.args) == Change::No;
        let place = match stays_in_place {
            true => self.place(&call.receiver),
            false if self.may_be_lazy(&call.receiver) && may_drain => {
                let value = self.value(&call.receiver);
                Place::whole(&if value.ty() == Ty::Unknown { self.drained(value) } else { value })
            }
            false => Place::whole(&self.value(&call.receiver)),
        };
        let (element, wrap): (Ty, fn(Ty) -> Ty) = match place.ty.clone() {
            Ty::Array(element) => (*element, array_of),
            Ty::Fallible(payload) => (*payload, Ty::result),
            _ => (Ty::Unknown, |_| Ty::Unknown),
        };
        let (code, is_known) = (&place, matches!(place.ty, Ty::Array(_) | Ty::Fallible(_)));
        if !is_known {
            // A trait's method would beat ndarray's, which lies behind a `Deref`, and one that needs another borrow.
            let name = &call.method;
            for (receiver, finder) in [(quote!(&mut self), quote!(forwarding)), (quote!(self), quote!(mapping))] {
                let stand_in = stand_in(name, 1, receiver, quote!());
                self.check(quote_at!(span=>
                    use __rt::Unrivalled as _;
                    #stand_in
                    __rt::stood_in(__rt::#finder::<#key, _>(&#code).__rlx_own().#name(__rt::anything()));
                ));
            }
        }
        let opened = match is_known {
            true => quote_at!(span=> __rt::Mappable::<#key>::open(#code)),
            false => quote_at!(span=> match __rt::mapping::<#key, _>(&#code).ways() {
                (true, lent, _) => lent().take(&#code),
                (_, _, consumed) => consumed().take(#code),
            }),
        };
        // Its value is the container's parts, and its shadow the container's.
        let source = self.temp(opened, if is_known { place.ty.clone() } else { Ty::Unknown }, Op::Read(place), span);
        let (items, shell) = (self.vars.fresh("items", Ty::Inert, span), self.vars.fresh("shell", Ty::Inert, span));
        [&items, &shell].into_iter().for_each(|var| var.is_bound.set(true));
        self.run(quote_at!(span=> let (mut #items, #shell) = #source;));
        let function = self.callable(&call.args[0]);
        let length = quote_at!(span=> __rt::Shell::length(&#shell, __rt::Sequence::count(&#items)));
        let count = self.count_of(length, matches!(source.ty(), Ty::Array(_)), span);
        let mapped = self.fill((&shell, is_known), count, wrap, |this, position| {
            let place =
                Place::whole(&source).indexed(Subscript::Position(position.clone()), None, None, element.clone());
            let op = if is_known { Op::Read(place) } else { Op::Bind(place) };
            let item = this.temp(quote!(__rt::Sequence::item(&mut #items, #position)), element, op, span);
            this.apply(&function, vec![Item::Value(item)], Want::Value)
        });
        // The shell may hold the payload of an `Err`.
        self.tracker.flow(&source, &mapped);
        mapped
    }

    pub(super) fn array_from_fn(&mut self, callee: &ExprPath, function: &Expr) -> Var {
        let (function, span) = (self.callable(function), callee.span());
        let shell = self.constant(quote_at!(span=> __rt::ArrayShell), Ty::Inert, span);
        let count = self.count_of(quote!(__rt::Shell::length(&#shell, __rt::Shell::count(&#shell))), true, span);
        let array = self.fill((&shell, true), count, array_of, |this, position| {
            this.apply(&function, vec![Item::Value(position.clone())], Want::Value)
        });
        self.run(quote_at!(span=> __rt::made_by(&#array, #callee);));
        array
    }

    /// The container that `shell` stands for, with `count` elements from `element`. Its slots may be known to be an array.
    fn fill(
        &mut self,
        (shell, is_array): (&Var, bool),
        count: Var,
        wrap: fn(Ty) -> Ty,
        element: impl FnOnce(&mut Self, &Var) -> Var,
    ) -> Var {
        let (span, optional) = (shell.span(), |ty: Ty| Ty::Fallible(Box::new(ty)));
        let ty = if is_array { Ty::Array(Box::new(optional(Ty::Unknown))) } else { Ty::Unknown };
        let empty = self.constant(quote_at!(span=> __rt::Shell::slots(&#shell)), ty, span);
        let (slots, mut ty) = (self.accumulator("slots", &empty), Ty::Unknown);
        self.repeat(Some(count), span, |this, call| {
            let position = &match is_array {
                true => call.clone(),
                false => {
                    let order = this.constant(quote_at!(span=> __rt::Shell::order(&#shell, #call)), Ty::Receipt, span);
                    this.integer(intrinsic!("slot_of", order, call), span)
                }
            };
            let value = element(this, position);
            ty = value.ty();
            let build = Op::Build { variant: key("Some"), fields: vec![(0, value.clone())], base: None };
            let value = this.temp(quote!(::core::option::Option::Some(#value)), optional(ty.clone()), build, span);
            this.store(Place::whole(&slots).element(position, value.ty()), &value);
        });
        let slots = self.read(Place::whole(&slots), span);
        let original = quote_at!(span=> __rt::functions::filled(#slots, #shell));
        self.call(Callee::Builtin("filled"), vec![slots, shell.clone()], original, wrap(ty), span)
    }
}
