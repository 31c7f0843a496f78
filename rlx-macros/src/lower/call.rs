//! Calls of functions, associated functions and constructors, and the operands of all calls.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::{Expr, ExprCall, ExprPath, Member, PathArguments};

use super::analysis::{anchor, bare, names};
use super::kernels::failure;
use super::{Binding, Item, Lowerer, Want};
use crate::ir::{Call, Callback, Callee, Intrinsic, Lending, Op, Stmt, Ty, Var};
use crate::names::{key, quote_at};
use crate::syntax::{TraitRef, is_discrete_name, is_real_name, sites};
use crate::tokens::mentions;

impl Lowerer {
    /// Evaluates arguments. A place stays where it is if it can, since Rust may reborrow it instead of moving it.
    pub(super) fn operands(&mut self, args: &[&Expr]) -> Vec<Var> {
        (0..args.len()).map(|position| self.operand(args[position], &args[position + 1..])).collect()
    }

    /// Evaluates the arguments of a callee that may take closures.
    pub(super) fn arguments(&mut self, receiver: Option<&Expr>, args: &[&Expr]) -> (Vec<Var>, Vec<Callback>) {
        let referents = args.iter().filter_map(|arg| match bare(arg) {
            Expr::Reference(reference) => Some(&*reference.expr),
            _ => None,
        });
        let lent: Vec<Var> = referents.chain(receiver).filter_map(|place| self.variable(place).cloned()).collect();
        let mut callbacks = Vec::new();
        let values = (0..args.len()).map(|position| match self.callback(args[position], position, &lent) {
            Some((value, callback)) => {
                callbacks.push(callback);
                value
            }
            None if self.is_lazy_argument(args[position]) => self.supply(args[position]),
            None => self.operand(args[position], &args[position + 1..]),
        });
        (values.collect(), callbacks)
    }

    /// Whether `arg` is a chain with derivatives, whose items the callee will ask for.
    fn is_lazy_argument(&mut self, arg: &Expr) -> bool {
        let is_chain =
            self.is_stream(arg) && !self.is_supply(arg) && !self.is_kernel() && !self.stays(arg, Want::Value);
        is_chain && !self.keep_as_value(arg)
    }

    fn operand(&mut self, arg: &Expr, later: &[&Expr]) -> Var {
        match bare(arg) {
            // The callee may write a derivative into what is borrowed, even into a temporary.
            Expr::Reference(reference) if reference.mutability.is_some() => {
                let place = self.place_for(&reference.expr, true);
                self.borrow(place, true, arg.span())
            }
            Expr::Closure(_) if self.stays(arg, Want::Value) => {
                self.standing_for(self.substitute(arg), Ty::Closure, arg.span())
            }
            _ if self.can_wait(arg, later) => {
                let place = self.place(arg);
                let var = self.vars.inline(place.clone(), place.ty.clone(), anchor(arg));
                self.define_bound(&var, Op::Read(place));
                var
            }
            _ => self.value(arg),
        }
    }

    /// Whether `arg` is a place that may hold a `&mut`, and that the `later` arguments do not change.
    fn can_wait(&self, arg: &Expr, later: &[&Expr]) -> bool {
        let (Some(root), ty) = (self.root_of(arg), self.infer(arg)) else { return false };
        let is_fixed = self.variable(arg).is_some() && !root.mutable.get();
        let names_root = |later: &&Expr| {
            mentions(later, |word| matches!(self.env.get(&word.to_string()), Some(Binding::Var(var)) if var == root))
        };
        let may_change =
            |later: &&Expr| !self.is_place(later) && !self.is_observation(later) || !self.tracker.is_tracked(root);
        !is_fixed
            && ty.can_lend()
            && (matches!(ty, Ty::Ref { .. }) || !later.iter().any(|later| names_root(later) && may_change(later)))
    }

    /// Emits a call that a derivative may reach.
    pub(super) fn call(&mut self, callee: Callee, args: Vec<Var>, original: TokenStream, ty: Ty, span: Span) -> Var {
        let result = self.vars.fresh("t", ty, span);
        let args = args.into_iter().map(|arg| (arg.clone(), arg.span())).collect();
        self.emit_call(Call::new(result, callee, args, self.opaque(original), span), None)
    }

    /// `changed` is the receiver's variable, if the callee may write to it.
    pub(super) fn emit_call(&mut self, call: Call, changed: Option<&Var>) -> Var {
        let mut operands: Vec<&Var> = call.args.iter().map(|(arg, _)| arg).collect();
        let lends = |var: &&Var| match var.lending.get() {
            Lending::Maybe => self.tracker.is_tracked(var),
            lending => lending == Lending::Yes,
        };
        let by_operands = matches!(call.callee, Callee::Operator(_));
        let written: Vec<&Var> =
            operands.iter().copied().filter(lends).chain(changed).filter(|_| !by_operands).collect();
        if let Callee::Method { receiver, .. } = &call.callee {
            operands.push(&receiver.root);
        }
        for operand in operands {
            written.iter().for_each(|written| self.tracker.flow(operand, written));
            // A method that changes nothing, such as `unwrap`, can still hand on a `&mut`.
            let hands_on = operand.lending.get() != Lending::No && call.result.ty() != Ty::Unknown;
            let lending = if hands_on || written.contains(&operand) { Lending::Maybe } else { Lending::No };
            self.tracker.derive(operand, &call.result, lending);
        }
        let result = call.result.clone();
        result.is_traced.set(match &call.callee {
            Callee::Method { name, .. } => !names::is_conventionally_shared(&name.to_string()),
            Callee::Operator(_) => false,
            Callee::Builtin(name) => *name == "opaque",
            _ => true,
        });
        self.out.push(Stmt::Call(Box::new(Call { callables: self.surroundings.callables, ..call })));
        result
    }

    pub(super) fn function_call(&mut self, call: &ExprCall, want: Want) -> Var {
        let (args, span): (Vec<&Expr>, _) = (call.args.iter().collect(), call.func.span());
        if let Some(stored) = self.boxed_closure(&Expr::Call(call.clone()), None) {
            return stored;
        }
        let callee = match (bare(&call.func), self.binding(&call.func)) {
            (Expr::Closure(_), _) | (_, Some(Binding::Closure(_))) => {
                let closure = self.lent_callable(&call.func);
                let args = self.operands(&args).into_iter().map(|arg| Item::Value(self.lent(arg))).collect();
                return self.apply(&closure, args, want);
            }
            (_, Some(Binding::Var(callee))) if matches!(callee.ty(), Ty::Callable(_)) => {
                return self.invoke(&callee.clone(), &args, span);
            }
            (Expr::Path(callee), None) if self.is_kernel() => &ExprPath { attrs: call.attrs.clone(), ..callee.clone() },
            (Expr::Path(callee), None) => callee,
            (function, _) => return self.opaque_closure_call(function, &args),
        };
        if let Some(results) = self.join(call, want) {
            return results;
        }
        let name = names::last(&callee.path);
        match args[..] {
            // It may be the user's own, if its argument compiles either way.
            [only]
                if callee.path.is_ident("constant")
                    && self.surroundings.asks_for_constant
                    && (!self.may_act(only) || self.is_observation(only)) => {}
            [only] if names::is_constant_marker(&callee.path) && !self.is_kernel() => {
                let value = if self.changes_nothing(only) && !self.reach(only).escapes {
                    self.untouched(only, Want::Value)
                } else {
                    self.observed(only)
                };
                return self.constant(quote_at!(span=> __rt::held(#callee, #value)), value.ty(), span);
            }
            // The payload loses its derivative. The result stays active, so that reading the payload is refused.
            [only] if names::is_prelude_variant(&callee.path, "Err") => {
                let value = self.observed(only);
                let code = self.meaning(failure(), quote_at!(span=> __rt::fallible(#callee(#value))));
                let error = self.constant(code, Ty::Fallible(Box::default()), span).sited(sites::among(&callee.attrs));
                self.tracker.flow(&value, &error);
                self.taint(&error, only);
                return error;
            }
            [only] if names::builtin(&callee.path) == Some("listed") => return self.returned_iterator(only, span),
            [only] if names::builtin(&callee.path) == Some("deferred") => return self.returned_lazily(only),
            [witness, part] if names::builtin(&callee.path) == Some("expected") => return self.expected(witness, part),
            _ if names::is_helper(&callee.path) => {
                let args: Vec<Var> = args.iter().map(|arg| self.observed(arg)).collect();
                let code = quote!(#callee(#(#args),*));
                let code = match ["same_payload", "compare", "improves", "is_on", "some"].iter().find(|it| **it == name)
                {
                    Some(name) => self.meaning(Intrinsic::on(name, &args), code),
                    None => self.opaque(code),
                };
                return self.constant(code, self.function_type(callee, None), span);
            }
            _ => {}
        }
        if let Some(builtin) = names::builtin(&callee.path) {
            let values = args.iter().map(|arg| self.value(arg)).collect::<Vec<_>>();
            let original = quote_at!(span=> #callee(#(#values),*));
            let ty = match values.first().map(|first| first.ty().peeled().clone()) {
                Some(Ty::Supply(item)) => Ty::Fallible(item),
                _ => Ty::Unknown,
            };
            return self.call(Callee::Builtin(builtin), values, original, ty, span);
        }
        if names::is_capitalised(&name) {
            return self.constructor(callee, &args);
        }
        let whole = Expr::Call(call.clone());
        if self.reach(&whole).tracked && self.is_stream(&whole) {
            return self.refuse(span, names::ITERATOR_AS_VALUE);
        }
        if let Some(spelled) = in_other_words(callee, &args) {
            return self.expr(&spelled, want);
        }
        match owner(callee) {
            None if name == "cast" && args.len() == 1 && callee.path.segments[0].ident == "num_traits" => {
                let value = self.value(args[0]);
                self.convert(value.clone(), quote_at!(span=> #callee(#value)), Ty::Fallible(Box::default()), span)
            }
            Some(_) if let Some(table) = self.table_of_items(callee, &args) => table,
            Some(_) => self.associated_call(callee, &args, want),
            None if name == "from_fn"
                && args.len() == 1
                && !self.is_kernel()
                && (is_of_std(callee) || self.is_function(args[0])) =>
            {
                self.array_from_fn(callee, args[0])
            }
            None => {
                let builtin = ["swap", "replace", "take", "drop"].into_iter().find(|builtin| *builtin == name);
                self.path_call(Callee::Function { path: callee.path.clone(), builtin }, callee, &args)
            }
        }
    }

    /// An argument of an inlined closure. A `&mut` is reborrowed, as a call would do.
    fn lent(&mut self, arg: Var) -> Var {
        match arg.ty() {
            Ty::Ref { mutable: true, .. } => {
                let target = crate::ir::Place::whole(&arg).dereferenced();
                self.borrow(target, true, arg.span())
            }
            ty if arg.inline.is_some() && ty.can_lend() => self.copy(&arg, ty),
            _ => arg,
        }
    }

    fn path_call(&mut self, callee: Callee, path: &ExprPath, args: &[&Expr]) -> Var {
        let operands = self.arguments_of(&path.path, args);
        self.call_with(callee, path, args, operands)
    }

    /// A call of `path` for a closure, which may hold on to the closures among the `args`.
    pub(super) fn closure_maker(&mut self, path: &ExprPath, args: &[&Expr]) -> Var {
        let (mut values, mut callbacks) = (Vec::new(), Vec::new());
        for (position, arg) in args.iter().enumerate() {
            let (value, callback) = self.lasting_callback(arg, position).unzip();
            let mut value = value.unwrap_or_else(|| self.operand(arg, &args[position + 1..]));
            if callback.is_none() && !value.ty().is_inert() && value.ty() != Ty::Closure {
                let is_offered = !self.tracker.is_tracked(&value);
                value = self.copy(&value, value.ty());
                value.is_offered.set(is_offered);
            }
            self.tracker.activate(&value);
            values.push(value);
            callbacks.extend(callback);
        }
        self.call_with(self.callee_at(path), path, args, (values, callbacks))
    }

    /// How the rule of the function at `path` is found.
    pub(super) fn callee_at(&self, path: &ExprPath) -> Callee {
        let Some(owner) = owner(path) else { return Callee::Function { path: path.path.clone(), builtin: None } };
        let (name, mut parent) = (names::last(&path.path), path.path.clone());
        parent.segments.pop();
        parent.segments.pop_punct();
        let mut modules = parent.segments.iter().rev().skip(1);
        let may_be_trait = path.qself.is_none()
            && name != "new"
            && !name.starts_with("from")
            && names::is_capitalised(&names::last(&parent))
            && TraitRef(&parent).may_be_annotated()
            && modules.all(|module| !names::is_capitalised(&module.ident.to_string()))
            && parent
                .segments
                .iter()
                .all(|it| it.arguments.is_none() && !self.surroundings.type_params.contains(&it.ident));
        Callee::Associated { owner, key: key(&name), maybe_trait: may_be_trait.then_some(parent) }
    }

    fn call_with(
        &mut self,
        callee: Callee,
        path: &ExprPath,
        args: &[&Expr],
        (values, callbacks): (Vec<Var>, Vec<Callback>),
    ) -> Var {
        let span = path.path.segments.last().span();
        let turbofish = match path.path.segments.last().map(|last| &last.arguments) {
            Some(PathArguments::AngleBracketed(given)) => Some(given.clone()),
            _ => None,
        };
        let result = self.vars.fresh("t", self.function_type(path, None), span).sited(sites::among(&path.attrs));
        result.is_record.set(
            matches!(callee, Callee::Associated { .. })
                && result.ty() == Ty::Unknown
                && names::last(&path.path) == "new",
        );
        let original = self.opaque(quote_at!(span=> #path(#(#values),*)));
        let args = values.into_iter().zip(args.iter().map(|arg| anchor(arg))).collect();
        let (is_recursive, path) = (self.surroundings.is_own_name(&path.path), Some(path.to_token_stream()));
        self.emit_call(
            Call { turbofish, path, callbacks, is_recursive, ..Call::new(result, callee, args, original, span) },
            None,
        )
    }

    /// A call of `path`, which should be the function `name` of one of std's conversion traits.
    fn conversion_call(&mut self, name: &str, path: &ExprPath, value: Var, ty: Ty) -> Var {
        let span = path.path.segments.last().span();
        let result = self.vars.fresh("t", ty, span).sited(sites::among(&path.attrs));
        let original = self.opaque(quote_at!(span=> #path(#value)));
        let call = Call::new(result, Callee::Operator(key(name)), vec![(value.clone(), value.span())], original, span);
        self.emit_call(Call { path: Some(path.to_token_stream()), ..call }, None)
    }

    fn associated_call(&mut self, callee: &ExprPath, args: &[&Expr], want: Want) -> Var {
        let (name, span, ty) = (names::last(&callee.path), callee.path.segments.last().span(), self.owner_type(callee));
        let is_conversion = name == "from"
            || ty == Ty::Real && matches!(&*name, "from_f32" | "from_f64")
            || ty == Ty::Real && self.is_kernel() && names::is_in("from_i32 from_u32 from_usize", &name);
        let is_boxing =
            name == "new" && callee.path.segments.iter().rev().nth(1).is_some_and(|owner| owner.ident == "Box");
        match args {
            [first, rest @ ..]
                if ty == Ty::Real && names::real_operands(&name) == Some(args.len() - usize::from(name == "powi")) =>
            {
                // It compiles only if a trait of this name is that of num-traits.
                if let Some(trait_name) =
                    callee.path.segments.iter().rev().nth(1).filter(|it| it.ident == "Float" && callee.qself.is_none())
                {
                    let mut path = callee.path.clone();
                    path.segments.pop();
                    path.segments.pop_punct();
                    self.check(
                        quote_at!(trait_name.span()=> use #path as Float; { use __rt::float::*; use Float as _; }),
                    );
                }
                let first = self.value(first);
                self.real_method(&name, first, rest, span)
            }
            [left, right] if let Some((name, symbol)) = names::operator_function(&callee.path, ty == Ty::Real) => {
                let (left, right) = (self.value(left), self.value(right));
                // It compiles only if `callee` is the operator's own function.
                let same = quote_at!(span=> __rt::again(&::core::ops::#name, #callee)(#left, #right));
                self.check(quote!(let _ = #same; ::core::unreachable!()));
                let operands = vec![("left", Binding::Var(left)), ("right", Binding::Var(right))];
                self.template(operands, quote_at!(span=> left_ #symbol right_), want, span)
            }
            [only] if is_conversion || is_boxing => {
                let value = self.expr(only, if ty == Ty::Discrete { Want::Observed } else { Want::Value });
                let (original, result) = (quote_at!(span=> #callee(#value)), self.function_type(callee, None));
                match ty {
                    _ if is_boxing => self.call(Callee::Builtin("boxed"), vec![value], original, result, span),
                    Ty::Discrete if !self.is_kernel() => self.constant(original, ty, span),
                    _ if name == "from" => self.conversion_call("from", callee, value, result),
                    _ => {
                        let converted = self.conversion_call("from", callee, value, result);
                        self.confirm_value(&name, converted, original)
                    }
                }
            }
            [only] if name == "try_from" => {
                let value = self.value(only);
                self.conversion_call("try_from", callee, value, Ty::Unknown)
            }
            _ if want == Want::Observed && ty != Ty::Unknown && names::is_harmless(&name) => {
                let args: Vec<Var> = args.iter().map(|arg| self.observed(arg)).collect();
                self.constant(quote!(#callee(#(#args),*)), Ty::Unknown, span)
            }
            _ => self.path_call(self.callee_at(callee), callee, args),
        }
    }

    /// A tuple struct or a variant. The braces make sure that `path` is not a function.
    fn constructor(&mut self, path: &ExprPath, args: &[&Expr]) -> Var {
        let (values, span) = (self.operands(args), path.span());
        let members = (0..values.len()).map(Member::from);
        let code = quote_at!(span=> #path { #(#members: #values),* });
        let ty = self.function_type(path, values.first().map(Var::ty));
        let variant = key(&names::last(&path.path));
        self.temp(code, ty, Op::Build { variant, fields: (0..).zip(values).collect(), base: None }, span)
            .sited(sites::among(&path.attrs))
    }

    /// A call of a value: a closure that was left as written, a parameter, or a field.
    fn opaque_closure_call(&mut self, function: &Expr, args: &[&Expr]) -> Var {
        if self.is_kernel() {
            let callee = self.value(function);
            return self.invoke(&callee, args, anchor(function));
        }
        if let Some(closure) = self.closure_from_call(function) {
            let closure = self.accumulator("closure", &closure);
            let closure = self.name(&closure);
            return self.stored_call(&syn::parse_quote!(#closure), args);
        }
        let is_inlined_later = self.variable(function).is_some_and(|var| var.ty() == Ty::Closure);
        if !is_inlined_later && self.reach(function).tracked {
            return self.stored_call(function, args);
        }
        let (callee, span) = (self.place(function), anchor(function));
        let values = self.operands(args);
        if !is_inlined_later && values.iter().any(|value| self.tracker.is_tracked(value)) {
            self.tracker.store_closures_next_time();
        }
        if values.iter().any(|value| self.tracker.is_tracked(value)) && self.variable(function).is_some() {
            self.tracker.inline_next_time(function.to_token_stream().to_string());
        }
        let original = quote_at!(span=> (#callee)(#(#values),*));
        self.call(Callee::Builtin("opaque"), values, original, Ty::Unknown, span)
    }
}

/// The type that `path` goes through, with its `::`, if it does not go through a module.
pub(super) fn owner(path: &ExprPath) -> Option<TokenStream> {
    if let Some(owner) = &path.qself {
        let ty = &owner.ty;
        return Some(quote!(<#ty>::));
    }
    let mut owner = path.path.clone();
    owner.segments.pop();
    let name = names::last(&owner);
    owner.segments.pop_punct();
    (names::is_capitalised(&name) || is_discrete_name(&name) || is_real_name(&name)).then(|| quote!(#owner::))
}

fn is_of_std(callee: &ExprPath) -> bool {
    callee.path.segments.first().is_some_and(|first| first.ident == "std" || first.ident == "core")
}

/// A call of a function of num-traits or libm, by way of those that have rules.
fn in_other_words(callee: &ExprPath, args: &[&Expr]) -> Option<Expr> {
    let (name, span) = (names::last(&callee.path), callee.span());
    let owner = callee.path.segments.iter().rev().nth(1).filter(|_| callee.qself.is_none())?.ident.to_string();
    let facade = crate::names::facade();
    let mut module = callee.path.clone();
    module.segments.pop();
    let code = match (&*owner, &*name, args) {
        ("num_traits", "abs", [a]) => quote_at!(span=> (#a).abs()),
        ("libm", "sincos", [a]) => quote_at!(span=> { let x__0 = #a; (#module sin(x__0), #module cos(x__0)) }),
        ("libm", "modf", [a]) => {
            quote_at!(span=> { let x__0 = #a; let whole__0 = #module trunc(x__0); (x__0 - whole__0, whole__0) })
        }
        ("libm", "remquo", [a, b]) if !mentions(a, |word| word == "constant") => quote_at!(span=> {
            let (a__0, b__0) = (#a, #b);
            (#module remainder(a__0, b__0), #callee(#facade::constant(a__0), #facade::constant(b__0)).1)
        }),
        ("num_traits", "clamp", [a, low, high]) => quote_at!(span=> (#a).clamp(#low, #high)),
        _ => return None,
    };
    syn::parse2(code).ok()
}
