//! `?`, and the methods of `Option` and `Result` that take closures.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::{Expr, ExprMethodCall};

use super::analysis::{Change, bare};
use super::closure::Closure;
use super::kernels::{failure, is_variant, unreadable};
use super::{Binding, Item, Lowerer, Want};
use crate::ir::{Op, Place, Step, Ty, Var, intrinsic};
use crate::names::quote_at;
use crate::tokens::for_each_ident;

impl Lowerer {
    /// Branches on an `Option` or a `Result`. `failed` gets the runtime's `Failure`.
    pub(super) fn on_payload(
        &mut self,
        value: &Var,
        succeeded: impl FnOnce(&mut Self, Var),
        failed: impl FnOnce(&mut Self, Var),
    ) {
        let (span, ty) = (value.span(), value.ty().payload());
        let (payload, failure) =
            (self.vars.fresh("payload", ty.clone(), span), self.vars.fresh("failure", Ty::Inert, span));
        failure.is_bound.set(true);
        let arms = vec![
            self.arm(
                self.meaning(is_variant(value, "Some"), quote!(::core::result::Result::Ok(mut #payload))),
                |this| {
                    this.define_bound(&payload, Op::Read(Place::whole(value).then(Step::field(0, 0), ty)));
                    succeeded(this, payload.clone());
                },
            ),
            self.arm(quote!(::core::result::Result::Err(#failure)), |this| failed(this, failure.clone())),
        ];
        self.branch(quote_at!(span=> __rt::Fallible::branch(#value)), arms);
    }

    /// `value` in a `Some` or an `Ok`, as the code around it decides.
    pub(super) fn succeed(&mut self, value: &Var) -> Var {
        let (span, build) = (value.span(), Op::Build { variant: 0, fields: vec![(0, value.clone())], base: None });
        let success = self.vars.fresh("t", value.ty().result(), span);
        self.define(&success, quote_at!(span=> __rt::Succeed::succeed(#value)), build);
        success
    }

    /// The failure of `source` in another type, which `code` makes. It stays as active as `source`, so that reading
    /// the payload of an `Err` is refused.
    pub(super) fn passed_on(&mut self, source: &Var, code: TokenStream, ty: Ty, span: Span) -> Var {
        let failure = self.constant(self.meaning(failure(), code), ty, span);
        self.tracker.flow(source, &failure);
        failure
    }

    fn converted_failure(&mut self, source: &Var, failure: &Var, span: Span) -> Var {
        self.passed_on(source, quote_at!(span=> __rt::FromFailure::from_failure(#failure)), Ty::Unknown, span)
    }

    /// Keeps `result` active if its `Err` is made from `payload`, whose derivative it drops.
    pub(super) fn taint(&mut self, result: &Var, payload: &Expr) {
        if !self.stays(payload, Want::Value) {
            self.variables_in(payload).iter().for_each(|(_, source)| self.tracker.flow(source, result));
            self.confirm(quote_at!(result.span()=> __rt::Failed(&#result).note(__tape);));
        }
    }

    pub(in crate::lower) fn variables_in(&self, expr: &Expr) -> Vec<(Ident, Var)> {
        let mut found = Vec::new();
        for_each_ident(expr.to_token_stream(), &mut |name| {
            if let Some(Binding::Var(var)) = self.env.get(&name.to_string()) {
                found.push((name.clone(), var.clone()));
            }
        });
        found
    }

    pub(super) fn question_mark(&mut self, operand: &Expr, span: Span) -> Var {
        let value = self.value(operand);
        // `Err(e)?` always leaves, and nothing else would give its payload a type.
        if matches!(bare(operand), Expr::Call(call) if matches!(&*call.func, Expr::Path(it) if it.path.is_ident("Err")))
        {
            let error = quote_at!(span=> ::core::result::Result::<(), _>::unwrap_err(#value));
            let early = quote_at!(span=> ::core::result::Result::Err(::core::convert::From::from(#error)));
            let early = self.passed_on(&value, early, Ty::Fallible(Box::default()), span);
            self.return_value(&early);
            return self.never.clone();
        }
        let outcome = self.outcome(Want::Value, span);
        self.produce(&outcome, |this| {
            let leave = |this: &mut Self, failure| {
                let early = this.converted_failure(&value, &failure, span);
                this.return_value(&early);
            };
            this.on_payload(&value, |this, payload| this.give(&outcome, &payload), leave);
        })
    }

    /// Calls a closure that gets nothing after a `None`, and the payload after an `Err`.
    fn recover(&mut self, closure: &Closure, source: &Var, failure: &Var) -> Var {
        let mut args = Vec::new();
        if closure.arity() == Some(1) {
            let error = self.constant(
                self.meaning(unreadable(), quote!(__rt::Failure::error(#failure))),
                Ty::Unknown,
                failure.span(),
            );
            if self.tracker.is_tracked(source) && closure.computes_with_argument(&self.surroundings.survey) {
                self.confirm(quote_at!(failure.span()=> __rt::harmless(&#error);));
            }
            args.push(Item::Value(error));
        }
        self.apply(closure, args, Want::Value)
    }

    /// Lowers `call` if it is one of the methods that take a closure.
    pub(super) fn closure_method(&mut self, call: &ExprMethodCall, want: Want) -> Option<Var> {
        let (name, span, args): (_, _, Vec<&Expr>) =
            (call.method.to_string(), call.method.span(), call.args.iter().collect());
        let arity = match &*name {
            "map" | "and_then" | "unwrap_or_else" | "or_else" | "filter" | "is_some_and" | "is_ok_and"
            | "is_none_or" => 1,
            "map_err" | "ok_or_else" | "then" => 1,
            "ok_or" if args.iter().any(|error| !self.stays(error, Want::Value)) => 1,
            "map_or" | "map_or_else" => 2,
            "get_or_insert_with" | "get_or_insert" if args.len() == 1 => return Some(self.get_or_insert(call)),
            "unwrap_or_default" => 0,
            "mapv" | "mapv_into" => 1,
            _ => return None,
        };
        let is_number = |arg: &&Expr| name != "ok_or" && matches!(self.infer(arg), Ty::Real | Ty::Discrete);
        let is_own = self.variable(&call.receiver).is_some_and(|var| var.is_record.get())
            && !name.starts_with("map")
            && args.last().is_some_and(|arg| name != "ok_or" && !self.is_function(arg));
        if arity != args.len() || args.last().is_some_and(is_number) || is_own {
            return None;
        }
        if matches!(&*name, "map" | "mapv" | "mapv_into") {
            // A kernel knows whether the receiver is an array, and calls the closure for each element.
            let is_totalled = self.totalled.take() == Some(call);
            let acts = if let Expr::Closure(closure) = bare(args[0]) {
                self.may_act(&closure.body) || self.writes_reals(args[0])
            } else {
                true
            };
            let mapped = (!self.is_kernel()).then(|| self.map(call, is_totalled && !acts))?;
            if acts && !is_totalled && mapped.ty() == Ty::Unknown {
                self.check(quote_at!(span=> __rt::Mapped(&#mapped).settle();));
            }
            return Some(mapped);
        }
        let value = self.value(&call.receiver);
        Some(match &*name {
            "map_err" | "ok_or" | "ok_or_else" => self.with_error(&value, call),
            "then" | "filter" => {
                let function = Binding::Closure(self.callable(args[0]));
                let then = quote_at!(span=> if value_ { Some(f_()) } else { None });
                let filter = quote_at!(span=> match value_ { Some(it_) => if f_(&it_) { Some(it_) } else { None }, None => None });
                let bindings = vec![("value", Binding::Var(value.clone())), ("f", function)];
                self.template(bindings, if name == "then" { then } else { filter }, want, span)
            }
            _ => self.two_way(&name, &value, &args, span),
        })
    }

    /// A method of `value` whose argument makes the payload of an `Err`.
    fn with_error(&mut self, value: &Var, call: &ExprMethodCall) -> Var {
        let (method, span, payload) = (&call.method, call.method.span(), &call.args[0]);
        let error = if method == "ok_or" {
            self.observed(payload).into_token_stream()
        } else {
            let could_store_error = method == "map_err" && self.tracker.is_tracked(value) && self.writes_reals(payload);
            if could_store_error || !self.stays(payload, Want::Observed) {
                let message = "the payload of an `Err` carries no derivative: only format values in this closure";
                self.refuse(payload.span(), message);
            }
            self.spell(payload)
        };
        let code =
            self.meaning(intrinsic!("fallible", value), quote_at!(span=> __rt::fallible(#value).#method(#error)));
        let result = self.temp(code, value.ty().payload().result(), Op::Read(Place::whole(value)), span);
        self.taint(&result, payload);
        result
    }

    /// Whether `closure` may change a captured variable that can hold a real.
    fn writes_reals(&self, closure: &Expr) -> bool {
        self.variables_in(closure).iter().any(|(name, var)| {
            !var.ty().is_inert() && self.change_of(&syn::parse_quote!(#name), [closure]) != Change::No
        })
    }

    fn get_or_insert(&mut self, call: &ExprMethodCall) -> Var {
        let (slot, span) = (Binding::Var(self.container(call, super::iterators::Owner::Option)), call.method.span());
        let (argument, new) = match call.method == "get_or_insert" {
            true => (Binding::Var(self.value(&call.args[0])), quote!(f_)),
            false => (Binding::Closure(self.callable(&call.args[0])), quote!(f_())),
        };
        let code = quote_at!(span=> if slot_.is_none() { *slot_ = Some(#new); } slot_.as_mut().unwrap());
        self.template(vec![("slot", slot), ("f", argument)], code, Want::Value, span)
    }

    /// A method that does one thing with a payload and another without.
    fn two_way(&mut self, name: &str, value: &Var, args: &[&Expr], span: Span) -> Var {
        let default = (name == "map_or").then(|| self.value(args[0]));
        let functions: Vec<_> = args[usize::from(default.is_some())..].iter().map(|arg| self.callable(arg)).collect();
        let outcome = self.outcome(Want::Value, span);
        let succeeded = |this: &mut Self, payload: Var| {
            let result = match (name, functions.last()) {
                ("or_else", _) => this.succeed(&payload),
                ("unwrap_or_else", _) | (_, None) => payload,
                (_, Some(function)) => {
                    let want = if name.starts_with("is_") { Want::Observed } else { Want::Value };
                    this.apply(function, vec![Item::Value(payload)], want)
                }
            };
            this.give(&outcome, &result);
        };
        let failed = |this: &mut Self, failure: Var| {
            let result = match name {
                "and_then" => this.converted_failure(value, &failure, span),
                "unwrap_or_default" => {
                    this.constant(quote_at!(span=> ::core::default::Default::default()), Ty::Unknown, span)
                }
                "is_some_and" | "is_ok_and" | "is_none_or" => {
                    this.constant(crate::ir::Expr::from(name == "is_none_or"), Ty::Discrete, span)
                }
                _ => default.unwrap_or_else(|| this.recover(&functions[0], value, &failure)),
            };
            this.give(&outcome, &result);
        };
        self.produce(&outcome, |this| this.on_payload(value, succeeded, failed))
    }
}
