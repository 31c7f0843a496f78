//! Closures and functions that are passed to a callee. A closure becomes a function of its captures and arguments.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::spanned::Spanned;
use syn::{Expr, ExprClosure, ExprPath, Member, Pat, ReturnType, parse_quote};

use super::analysis::{Change, Operation, bare, names, operation};
use super::builder::Outcome;
use super::closure::uses_whole;
use super::place::base;
use super::{Binding, Item, Lowerer, Surroundings, Want};
use crate::ir::{Activity, Call, Callable, Callback, Callee, Lending, Nested, Param, Ty, Var};
use crate::names::{generated, quote_at};
use crate::tokens::{for_each_ident, replace_idents};
use crate::walk::visit::{self, Visit};
use crate::walk::visit_mut::{self, VisitMut};

/// How a closure is handed on.
pub(super) struct Passing<'a> {
    /// The `&` or `&mut` before it.
    pub(super) prefix: TokenStream,
    /// Its place among the arguments.
    pub(super) position: usize,
    pub(super) lent: &'a [Var],
    /// Whether it outlives the call that it goes to.
    pub(super) is_stored: bool,
}

impl Lowerer {
    /// If `arg` is something to call: its value as the original call takes it, and its rule.
    ///
    /// The call borrows the `lent` variables in its other operands, so a closure can only read them.
    pub(super) fn callback(&mut self, arg: &Expr, position: usize, lent: &[Var]) -> Option<(Var, Callback)> {
        self.passed(arg, position, lent, false)
    }

    /// [`Self::callback`] for a callee whose result may hold `arg`.
    pub(super) fn lasting_callback(&mut self, arg: &Expr, position: usize) -> Option<(Var, Callback)> {
        self.passed(arg, position, &[], !matches!(bare(arg), Expr::Reference(_)))
    }

    fn passed(&mut self, arg: &Expr, position: usize, lent: &[Var], is_stored: bool) -> Option<(Var, Callback)> {
        let (target, prefix) = match bare(arg) {
            Expr::Reference(syn::ExprReference { and_token, mutability, expr, .. }) => {
                (bare(expr), quote!(#and_token #mutability))
            }
            other => (other, TokenStream::new()),
        };
        let passing = Passing { prefix: prefix.clone(), position, lent, is_stored };
        let (plain, callable, captures) = match (target, self.binding(target).cloned()) {
            (_, Some(Binding::Var(var))) if matches!(var.ty(), Ty::Callable(_)) => {
                (quote!(#var), Callable::Parameter, vec![var])
            }
            (_, Some(Binding::Var(var))) => {
                if var.ty() == Ty::Closure {
                    self.tracker.inline_next_time(target.to_token_stream().to_string());
                }
                return None;
            }
            (Expr::Closure(_), _) | (_, Some(Binding::Closure(_))) => self.closure_callback(target, &passing)?,
            (Expr::Path(path), None) if !names::is_capitalised(&names::last(&path.path)) => {
                match self.real_function(path) {
                    Some(closure) => self.closure_callback(&closure, &passing)?,
                    None if self.is_kernel() => return None,
                    None => (
                        quote!(#path),
                        Callable::Function { callee: self.callee_at(path), path: quote!(#path) },
                        Vec::new(),
                    ),
                }
            }
            _ => return None,
        };
        let value = self.standing_for(quote!(#prefix #plain), Ty::Closure, arg.span());
        for capture in &captures {
            self.tracker.derive(capture, &value, capture.lending.get());
        }
        Some((value, Callback { position, callable, captures, shadows: Vec::new() }))
    }

    /// A method of the rule table, such as `f64::sin`, as a closure.
    fn real_function(&self, path: &ExprPath) -> Option<Expr> {
        let arity = names::real_operands(&names::last(&path.path)).filter(|_| self.owner_type(path) == Ty::Real)?;
        let params: Vec<Ident> = (0..arity).map(|position| format_ident!("operand__{position}")).collect();
        Some(parse_quote!(|#(#params),*| #path(#(#params),*)))
    }

    /// A call of a parameter that is a closure or a function.
    pub(super) fn invoke(&mut self, callee: &Var, args: &[&Expr], span: proc_macro2::Span) -> Var {
        let result = if let Ty::Callable(result) = callee.ty() { result } else { Box::default() };
        let values = self.operands(args);
        let params: Vec<Ident> = (0..values.len()).map(|position| format_ident!("__argument{position}")).collect();
        let caller = self.standing_for(quote_at!(span=> |#(#params),*| #callee(#(#params),*)), Ty::Closure, span);
        self.tracker.flow(callee, &caller);
        let (result, original) =
            (self.vars.fresh("t", *result, span), self.opaque(quote_at!(span=> #callee(#(#values),*))));
        let args = [caller].into_iter().chain(values).map(|value| (value, span)).collect();
        let callback = Callback {
            position: 0,
            callable: Callable::Parameter,
            captures: vec![callee.clone()],
            shadows: Vec::new(),
        };
        self.emit_call(
            Call { callbacks: vec![callback], ..Call::new(result, Callee::Invoke, args, original, span) },
            None,
        )
    }

    /// Returns the closure as written, its rule, and what it captures. Without a rule it stays as it was written.
    pub(super) fn closure_callback(
        &mut self,
        expr: &Expr,
        passing: &Passing,
    ) -> Option<(TokenStream, Callable, Vec<Var>)> {
        let Passing { prefix, lent, is_stored, .. } = passing;
        let stays = self.stays(expr, Want::Value) && self.closure_in(expr).is_none();
        // One that is stored takes what it owns into boxes of its own.
        let is_copied = !(stays || *is_stored && matches!(expr, Expr::Closure(_)));
        let closure = is_copied.then(|| if prefix.is_empty() { self.callable(expr) } else { self.lent_callable(expr) });
        self.scoped(|this| {
            if stays && !is_stored && matches!(expr, Expr::Closure(closure) if closure.capture.is_some()) {
                this.copy_counters(expr);
            }
            let mut code = closure.map_or_else(|| expr.clone(), |closure| this.install(&closure));
            Expand(this).visit_expr_mut(&mut code);
            let Expr::Closure(mut code) = bare(&code).clone() else { return None };
            let original = this.substitute(&ExprClosure { capture: code.capture.filter(|_| stays), ..code.clone() });
            let changes = |(name, _): &(Ident, Var)| this.change_of(&parse_quote!(#name), [&*code.body]) == Change::Yes;
            let is_unique = this.variables_in(&code.body).iter().any(changes);
            let captures = this.capture_as(&mut code.body, lent, *is_stored && code.capture.is_some());
            match this.nested_function(&code, &captures, passing) {
                Ok(nested) => Some((
                    original,
                    Callable::Closure(Box::new(Nested { is_unique, ..nested })),
                    captures.into_iter().map(|(_, var)| var).collect(),
                )),
                Err(_) if stays && !is_stored => None,
                Err(errors) => {
                    this.errors.push(errors);
                    Some((original, Callable::Parameter, Vec::new()))
                }
            }
        })
    }

    /// Gives a `move` closure its own copy of each variable that can change and that no derivative can reach.
    fn copy_counters(&mut self, closure: &Expr) {
        let mut variables = self.variables_in(closure);
        variables.sort_by_key(|(name, _)| name.to_string());
        variables.dedup_by_key(|(name, _)| name.to_string());
        for (name, var) in variables.into_iter().filter(|(_, var)| var.mutable.get() && var.ty().is_inert()) {
            let copy = self.accumulator(&var.stem(), &var);
            self.bind(name.to_string(), Binding::Var(copy));
        }
    }

    /// Whether all that `body` uses is a value that the runtime can hold. Otherwise it is refused with this `message`.
    pub(super) fn can_capture_values(&mut self, body: &Expr, message: &str) -> bool {
        let mut can = true;
        for_each_ident(quote!(#body), &mut |name| match self.env.get(&name.to_string()) {
            Some(Binding::Var(var)) if var.ty() == Ty::Closure => self.tracker.inline_next_time(name.to_string()),
            Some(Binding::Var(var)) if !matches!(var.ty(), Ty::Callable(_)) => {}
            Some(Binding::Var(_) | Binding::Stream(..)) if std::mem::take(&mut can) => {
                self.errors.add(name.span(), message)
            }
            _ => {}
        });
        can
    }

    /// The first argument of a call of the runtime: a `plain` closure, for which the rule gets `callable`.
    pub(super) fn stand_in(
        &mut self,
        plain: TokenStream,
        callable: Callable,
        captures: Vec<(Ident, Var)>,
        span: proc_macro2::Span,
    ) -> (Var, Callback) {
        let value = self.standing_for(plain, Ty::Closure, span);
        let captures: Vec<Var> = captures.into_iter().map(|(_, var)| var).collect();
        captures.iter().for_each(|capture| self.tracker.derive(capture, &value, capture.lending.get()));
        (value, Callback { position: 0, callable, captures, shadows: Vec::new() })
    }

    /// Evaluates what `body` captures, and makes it refer to that by the returned names.
    pub(super) fn capture(&mut self, body: &mut Expr, lent: &[Var]) -> Vec<(Ident, Var)> {
        self.capture_as(body, lent, false)
    }

    /// If it `owns` what it captures, it may outlive the variables, so a box stands for each borrow.
    fn capture_as(&mut self, body: &mut Expr, lent: &[Var], owns: bool) -> Vec<(Ident, Var)> {
        let mut places = Vec::new();
        SplitFields { lowerer: self, body: &body.clone(), places: &mut places }.visit_expr_mut(body);
        for_each_ident(body.to_token_stream(), &mut |name| {
            if matches!(self.env.get(&name.to_string()), Some(Binding::Var(_)))
                && !places.iter().any(|(known, _)| known == name)
            {
                places.push((name.clone(), parse_quote!(#name)));
            }
        });
        let mut changes = Changes { lowerer: self, found: Vec::new() };
        changes.visit_expr(body);
        let changed = changes.found;

        let (mut captures, mut borrowed) = (Vec::new(), Vec::new());
        for (name, expr) in places {
            let mut place = self.place(&expr);
            let (root, is_whole) = (place.root.clone(), place.steps.is_empty() && !place.root.mutable.get());
            // No borrow checker would confirm the guess for a kernel, or object to a `&mut`.
            let mutable = self.is_kernel() || changed.contains(&name) && !lent.contains(&root) && root.can_change();
            let is_copied = match &place.ty {
                Ty::Ref { mutable: false, .. } | Ty::Callable(_) | Ty::Discrete => true,
                other => *other == Ty::Real && !self.tracker.is_tracked(&root),
            };
            let stands_for_target = !(is_whole && matches!(place.ty, Ty::Ref { .. })) || root.stands_for_target.get();
            let var = if is_copied && is_whole {
                root
            } else if is_whole && matches!(place.ty, Ty::Ref { .. }) {
                place = place.dereferenced();
                self.borrow(place, mutable, name.span())
            } else if owns {
                borrowed.push(name.clone());
                let (ty, value) = (place.ty.clone().reference(mutable), self.read(place, name.span()));
                let boxed = quote_at!(name.span()=> __rt::Box::new(#value));
                let var = self.call(Callee::Builtin("boxed"), vec![value], boxed, ty, name.span());
                var.lending.set(if mutable { Lending::Yes } else { Lending::No });
                var
            } else {
                borrowed.push(name.clone());
                self.borrow(place, mutable, name.span())
            };
            if mutable {
                self.tracker.mark(&var);
                var.stands_for_target.set(stands_for_target);
            }
            captures.push((name, var));
        }
        let rewritten = replace_idents(body.to_token_stream(), &mut |_, name, _| {
            borrowed.contains(name).then(|| quote_at!(name.span()=> (*#name)))
        });
        *body = syn::parse2(rewritten).unwrap_or_else(|_| body.clone());
        captures
    }

    fn nested_function(
        &self,
        closure: &ExprClosure,
        captures: &[(Ident, Var)],
        Passing { prefix, position, is_stored, .. }: &Passing,
    ) -> syn::Result<Nested> {
        let (inputs, body) = (&closure.inputs, &*closure.body);
        let annotation = |pattern: &Pat| if let Pat::Type(typed) = pattern { Some((*typed.ty).clone()) } else { None };
        let mut plain = TokenStream::new();
        // The closures of one call declare their witnesses side by side, so their names have to differ.
        let nested = self.surroundings.nested();
        let function = super::converge(&Surroundings { depth: nested.depth + position, ..nested }, |inner| {
            let mut params = self.captured_parameters(inner, captures);
            for pattern in inputs {
                let ty = annotation(pattern);
                let value = inner.vars.fresh(
                    "argument",
                    ty.as_ref().map(|ty| inner.ty_of(ty)).unwrap_or_default(),
                    pattern.span(),
                );
                value.annotate(ty);
                value.lending.set(if value.ty().can_lend() { Lending::Maybe } else { Lending::No });
                params.push(inner.nested_parameter(&value, true));
            }
            let arguments: Vec<Var> = params[captures.len()..].iter().map(|param| param.value.clone()).collect();
            let (patterns, code) = (inputs.iter(), inner.substitute(body));
            plain = quote!(#(let #patterns = #arguments;)* #code);

            let output = if let ReturnType::Type(_, ty) = &closure.output { Some(&**ty) } else { None };
            let result = inner.vars.fresh("result", output.map(|ty| inner.ty_of(ty)).unwrap_or_default(), body.span());
            result.annotate(output);
            inputs
                .iter()
                .zip(arguments)
                .for_each(|(pattern, value)| inner.bind_item(pattern, Item::Value(value), false));
            inner.returning(Outcome::typed(&result), |inner| inner.tail(body, Want::Value));
            (params, result)
        })?;
        Ok(Nested { function, plain, prefix: prefix.clone(), is_unique: false, is_stored: *is_stored })
    }

    /// Makes `captures` the first parameters of the function that `inner` lowers.
    pub(super) fn captured_parameters(&self, inner: &mut Lowerer, captures: &[(Ident, Var)]) -> Vec<Param> {
        let parameter = |(name, outer): &(Ident, Var)| {
            let value = inner.vars.fresh(&outer.stem(), outer.ty(), name.span());
            value.lending.set(outer.lending.get());
            value.calls_mutate.set(outer.calls_mutate.get());
            value.stability.set(outer.stability.get());
            value.stands_for_target.set(outer.stands_for_target.get());
            inner.bind(name.to_string(), Binding::Var(value.clone()));
            inner.nested_parameter(&value, self.tracker.is_tracked(outer))
        };
        captures.iter().map(parameter).collect()
    }

    fn nested_parameter(&mut self, value: &Var, tracked: bool) -> Param {
        if tracked {
            self.tracker.mark_source(value);
        }
        Param::new(value, if tracked { Activity::ALWAYS } else { Activity::NEVER })
    }

    /// Whether the fields of `variable` are captured apart.
    fn is_split(&self, variable: &Expr) -> bool {
        self.variable(variable).is_some_and(|var| var.mutable.get() || var.lending.get() != Lending::No)
    }
}

/// Writes out the closures that a closure refers to.
pub(super) struct Expand<'a>(pub(super) &'a mut Lowerer);

impl VisitMut for Expand<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if let Some(Binding::Closure(closure)) = self.0.binding(expr).cloned() {
            let mut code = self.0.install(&closure);
            if let Expr::Closure(code) = &mut code {
                code.capture = None;
            }
            *expr = parse_quote!((#code));
        }
        visit_mut::visit_expr_mut(self, expr);
    }
}

/// Gives each field of a variable that can change a name of its own. Rust captures such fields apart, and the call
/// may borrow another one mutably.
struct SplitFields<'a> {
    lowerer: &'a Lowerer,
    body: &'a Expr,
    places: &'a mut Vec<(Ident, Expr)>,
}

impl VisitMut for SplitFields<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let Expr::Field(field) = &*expr else { return visit_mut::visit_expr_mut(self, expr) };
        if !self.lowerer.is_split(&field.base)
            || uses_whole(self.body, &bare(&field.base).to_token_stream().to_string())
        {
            return visit_mut::visit_expr_mut(self, expr);
        }
        let member = match &field.member {
            Member::Named(name) => syn::ext::IdentExt::unraw(name).to_string(),
            Member::Unnamed(position) => position.index.to_string(),
        };
        let name = Ident::new(
            &format!("field_{member}_of_{}", bare(&field.base).to_token_stream()),
            generated(field.member.span()),
        );
        if !self.places.iter().any(|(known, _)| *known == name) {
            self.places.push((name.clone(), expr.clone()));
        }
        *expr = parse_quote!(#name);
    }
}

/// The variables that code may change, or change something through.
struct Changes<'a> {
    lowerer: &'a Lowerer,
    found: Vec<Ident>,
}

impl Visit<'_> for Changes<'_> {
    fn visit_expr(&mut self, expr: &Expr) {
        let mut changed: Vec<&Expr> = match expr {
            Expr::Assign(assign) => vec![&assign.left],
            Expr::Binary(binary) if matches!(operation(&binary.op), Operation::Update(_)) => vec![&binary.left],
            Expr::Reference(reference) if reference.mutability.is_some() => vec![&reference.expr],
            Expr::MethodCall(call) if !self.lowerer.seems_harmless(call) => vec![&call.receiver],
            Expr::Call(call) => vec![&call.func],
            _ => Vec::new(),
        };
        // A `&mut` variable that is passed on is reborrowed.
        if let Expr::Call(syn::ExprCall { args, .. }) | Expr::MethodCall(syn::ExprMethodCall { args, .. }) = expr {
            let lends = |var: &Var| matches!(var.ty(), Ty::Ref { mutable: true, .. });
            changed.extend(args.iter().filter(|arg| self.lowerer.variable(arg).is_some_and(lends)));
        }
        for place in changed {
            for_each_ident(base(place).to_token_stream(), &mut |name| self.found.push(name.clone()));
        }
        visit::visit_expr(self, expr);
    }
}
