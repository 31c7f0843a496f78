//! Statements, and the variables that they declare.

use proc_macro2::Ident;
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::{Expr, Local, Pat, PatIdent, Type};

use super::analysis::{Operation, bare, names, operation};
use super::{Binding, Item, Lowerer, Want};
use crate::ir::{Lending, Op, Place, Stmt, Ty, Var};
use crate::names::quote_at;
use crate::syntax::{is_resolved, source_name};
use crate::walk::visit::Visit;

const INTEGER_SUFFIX: &str = "_integer";

/// The variable, if `pattern` is nothing more.
pub(super) fn plain_binding(pattern: &Pat) -> Option<&PatIdent> {
    match pattern {
        Pat::Ident(binding) if binding.by_ref.is_none() && crate::syntax::is_only_name(binding) => Some(binding),
        _ => None,
    }
}

struct Variables<'a>(Vec<&'a PatIdent>);

impl<'a> Visit<'a> for Variables<'a> {
    fn visit_pat_ident(&mut self, variable: &'a PatIdent) {
        self.0.push(variable);
    }
}

fn split_annotation(pattern: &Pat) -> (&Pat, Option<&Type>) {
    match pattern {
        Pat::Type(typed) => (&typed.pat, Some(&typed.ty)),
        Pat::Paren(inner) => split_annotation(&inner.pat),
        other => (other, None),
    }
}

impl Lowerer {
    /// Lowers `stmts` in the tracker's innermost block. `finish` gets the last expression, if there is one.
    pub(super) fn statements<R>(
        &mut self,
        stmts: &[syn::Stmt],
        finish: impl FnOnce(&mut Self, Option<&Expr>) -> R,
    ) -> R {
        for (position, stmt) in stmts.iter().enumerate() {
            for name in self.tracker.advance() {
                self.wake(&name);
            }
            let invocation;
            let (expr, semicolon) = match stmt {
                syn::Stmt::Local(local) => {
                    self.local(local);
                    continue;
                }
                syn::Stmt::Item(item) => {
                    self.out.push(Stmt::Item(Box::new(item.clone())));
                    continue;
                }
                syn::Stmt::Macro(it) => {
                    invocation = Expr::Macro(syn::ExprMacro { attrs: it.attrs.clone(), mac: it.mac.clone() });
                    (&invocation, it.semi_token)
                }
                syn::Stmt::Expr(expr, semicolon) => (expr, *semicolon),
            };
            if position + 1 == stmts.len() && semicolon.is_none() {
                return finish(self, Some(expr));
            }
            self.dropping(|this| (drop(this.expr(expr, Want::Nothing)), Vec::new()));
        }
        finish(self, None)
    }

    /// The value of the block that `stmts` make up.
    pub(super) fn evaluate(&mut self, stmts: &[syn::Stmt], want: Want) -> Var {
        let (lowered, value) =
            self.nested(Vec::new(), |this| this.statements(stmts, |this, tail| Some(this.tail(tail?, want))));
        let exits = matches!(lowered.last(), Some(Stmt::Exit(_)));
        if value.is_some() || exits || want == Want::Nothing {
            self.out.extend(lowered);
            return value.unwrap_or_else(|| if exits { self.never.clone() } else { self.unit.clone() });
        }
        // The value is `()` unless the end cannot be reached, which only Rust can tell.
        let end = self.vars.fresh("end", Ty::Unknown, proc_macro2::Span::call_site());
        let body = crate::ir::Block { id: self.vars.block_id(), stmts: lowered };
        self.out.push(Stmt::Scope { label: None, end: Some(end.clone()), body });
        end
    }

    /// The value of the expression that ends a block or an arm, whose temporaries end with it.
    pub(super) fn tail(&mut self, expr: &Expr, want: Want) -> Var {
        if self.extends(&mut expr.clone(), false) {
            return self.expr(expr, want);
        }
        self.dropping_all_but(|this| this.expr(expr, want))
    }

    /// Runs `lower` on the statements of one of the user's blocks.
    pub(super) fn in_block<R>(&mut self, lower: impl FnOnce(&mut Self) -> R) -> R {
        self.tracker.enter();
        let result = self.scoped(lower);
        self.tracker.leave();
        result
    }

    /// Runs `lower`, and then takes back the names that it has bound.
    pub(super) fn scoped<R>(&mut self, lower: impl FnOnce(&mut Self) -> R) -> R {
        let start = self.shadowed.len();
        let result = lower(self);
        for (name, previous) in self.shadowed.drain(start..).rev() {
            match previous {
                Some(previous) => self.env.insert(name, previous),
                None => self.env.remove(&name),
            };
        }
        result
    }

    pub(super) fn bind(&mut self, name: String, binding: Binding) {
        let previous = self.env.insert(name.clone(), binding);
        self.shadowed.push((name, previous));
    }

    /// Gives a sleeping variable the shadow of a constant.
    fn wake(&mut self, name: &str) {
        let Some(Binding::Var(old)) = self.env.get(name).cloned() else { return };
        let new = self.vars.successor(&old);
        new.lending.set(old.lending.get());
        self.out.push(Stmt::Let { var: new.clone(), value: None, op: Op::Constant });
        self.tracker.mark(&new);
        self.bind(name.to_owned(), Binding::Var(new));
    }

    /// A variable for `binding`, which is still to be defined and then published.
    pub(super) fn variable_for(&mut self, binding: &PatIdent, ty: Ty, annotation: Option<&Type>) -> Var {
        annotation.inspect(|annotation| self.confirm_spelling(annotation));
        let ty = annotation.map_or_else(|| ty.clone(), |annotation| self.ty_of(annotation).refined(&ty));
        let ty = if self.tracker.is_real(&binding.ident.to_string()) { ty.refined(&Ty::Real) } else { ty };
        let var = self.vars.fresh(source_name(&binding.ident.to_string()), ty, binding.ident.span());
        var.mutable.set(binding.mutability.is_some() && binding.by_ref.is_none());
        var.annotate(annotation);
        var
    }

    pub(super) fn publish(&mut self, binding: &PatIdent, var: &Var, can_sleep: bool) {
        let name = binding.ident.to_string();
        // Unsafe code may hold a pointer to a variable while it sleeps.
        let can_sleep =
            can_sleep && var.mutable.get() && var.lending.get() == Lending::No && !self.surroundings.survey.has_unsafe;
        self.tracker.declare(&name, var, can_sleep);
        self.publish_integer(&name, var);
        self.bind(name, Binding::Var(var.clone()));
    }

    /// Gives an index's operand a copy that is known to be an integer, so that the index can be computed again.
    fn publish_integer(&mut self, name: &str, var: &Var) {
        if self.tracker.is_integer(name) {
            let copy = self.constant(quote_at!(var.span()=> __rt::integer(&#var)), Ty::Discrete, var.span());
            self.bind(format!("{name}{INTEGER_SUFFIX}"), Binding::Var(copy));
        }
    }

    /// The index of a slice, with its operands replaced by such copies.
    pub(super) fn with_integer_operands(&mut self, index: &Expr) -> Expr {
        let mut index = bare(index).clone();
        let operands = match &mut index {
            Expr::Binary(sum) if matches!(operation(&sum.op), Operation::Arithmetic("add" | "sub" | "mul")) => {
                vec![&mut sum.left, &mut sum.right]
            }
            Expr::Range(range) => range.start.iter_mut().chain(&mut range.end).collect(),
            Expr::Path(path)
                if self
                    .variable(&Expr::Path(path.clone()))
                    .is_some_and(|var| var.ty() == Ty::Unknown && !var.mutable.get()) =>
            {
                let name = path.to_token_stream().to_string();
                let copy = Ident::new(&format!("{name}{INTEGER_SUFFIX}"), path.span());
                if path.path.get_ident().is_some_and(is_resolved) {
                    self.tracker.treat_as_integer(name);
                }
                if self.env.contains_key(&copy.to_string()) {
                    path.path = copy.into();
                }
                Vec::new()
            }
            _ => Vec::new(),
        };
        for operand in operands {
            let replaced = self.with_integer_operands(operand);
            **operand = syn::parse_quote!((#replaced));
        }
        index
    }

    fn local(&mut self, local: &Local) {
        let lowered =
            local.init.as_ref().filter(|init| !self.stays(&init.expr, Want::Value) || self.is_fresh(&init.expr));
        match lowered.and_then(|init| Some((init, self.extended(&local.pat, &init.expr)?))) {
            Some((init, extended)) => {
                let init = Some(syn::LocalInit { expr: Box::new(extended), ..init.clone() });
                self.declare(&Local { init, ..local.clone() });
            }
            None if local.init.as_ref().is_some_and(|init| self.extended(&local.pat, &init.expr).is_some()) => {
                self.declare(local);
                if local.init.as_ref().is_some_and(|init| self.has_temporaries(&init.expr)) {
                    // This stands for the temporary that lives on, so that the block gets a drop scope.
                    self.constant(quote!(()), Ty::Unknown, local.let_token.span);
                }
            }
            None => self.dropping(|this| (this.declare(local), Vec::new())),
        }
    }

    fn declare(&mut self, local: &Local) {
        let (pattern, annotation) = split_annotation(&local.pat);
        match &local.init {
            None => self.deferred(pattern, annotation),
            Some(syn::LocalInit { expr, diverge: Some((_, otherwise)), .. }) => {
                self.let_else(pattern, annotation, expr, otherwise)
            }
            Some(init) => match plain_binding(pattern) {
                Some(binding) => self.simple_local(binding, annotation, bare(&init.expr)),
                None if annotation.is_some() || matches!(bare(&init.expr), Expr::Tuple(_)) => {
                    let item = self.item(&init.expr);
                    self.bind_item(&local.pat, item, true);
                }
                None => {
                    let subject = self.subject(&init.expr);
                    self.destructure(pattern, subject);
                }
            },
        }
    }

    /// `let pattern;`
    fn deferred(&mut self, pattern: &Pat, annotation: Option<&Type>) {
        match (pattern, annotation) {
            (Pat::Ident(binding), _) => {
                let var = self.variable_for(binding, Ty::Unknown, annotation);
                var.mutable.set(true);
                self.out.push(Stmt::Declare(var.clone()));
                self.publish(binding, &var, false);
            }
            (Pat::Tuple(parts), None) => parts.elems.iter().for_each(|part| self.deferred(part, None)),
            (Pat::Tuple(parts), Some(Type::Tuple(types))) => {
                parts.elems.iter().zip(&types.elems).for_each(|(part, ty)| self.deferred(part, Some(ty)));
            }
            (Pat::Slice(parts), _) => {
                let element = if let Some(Type::Array(array)) = annotation { Some(&*array.elem) } else { None };
                parts.elems.iter().for_each(|part| self.deferred(part, element));
            }
            _ => {
                let message = "#[differentiate] needs a `let` of its own for each variable that is assigned later";
                self.refuse(pattern.span(), message);
                // Otherwise each assignment would be refused too, as one to a static.
                let mut variables = Variables(Vec::new());
                variables.visit_pat(pattern);
                variables.0.into_iter().for_each(|variable| self.deferred(&Pat::Ident(variable.clone()), None));
            }
        }
    }

    fn simple_local(&mut self, binding: &PatIdent, annotation: Option<&Type>, init: &Expr) {
        let (name, stays) = (binding.ident.to_string(), self.stays(init, Want::Value) && !self.is_fresh(init));
        let is_closure = matches!(init, Expr::Closure(_)) || self.closure_in(init).is_some();
        let is_function = matches!(init, Expr::Path(_)) && self.binding(init).is_none() && binding.mutability.is_none();
        let is_range = matches!(init, Expr::Range(_)) && self.is_kernel();
        if is_closure && annotation.is_some() && self.is_kernel() {
            self.refuse(binding.span(), names::CLOSURE_AS_VALUE);
        }
        if self.tracker.is_inlined(&name) {
            // A copy of a closure can only be inlined together with the original.
            let original = super::closure::without_clones(init);
            if self.variable(original).is_some_and(|var| var.ty() == Ty::Closure) {
                self.tracker.inline_next_time(quote!(#original).to_string());
            }
        }
        let becomes_object = self.tracker.stores_closures() && self.surroundings.survey.may_become_object(&name);
        let stored = match init {
            Expr::Closure(_) if becomes_object && !self.is_kernel() => Some(self.stored_closure(init, None)),
            _ if self.tracker.is_stored(&name) && !self.keep_as_value(init) => Some(self.supply(init)),
            _ if self.tracker.is_inlined(&name)
                && let Some(closure) = self.closure_from_call(init) =>
            {
                Some(closure)
            }
            _ => self.boxed_closure(init, annotation),
        };
        if let Some(value) = stored {
            self.bind_value(binding, annotation, &value, false);
        } else if let Some(source) = super::iterators::peeked(init).filter(|_| !stays) {
            self.bind_peekable(name, source);
        } else if is_closure && !stays || (is_closure || is_function) && self.tracker.is_inlined(&name) {
            let closure = self.callable(init);
            self.bind(name, Binding::Closure(closure));
        } else if is_range || !stays && self.is_stream(init) {
            let stream = self.stream(init, false);
            let taken = binding.mutability.map(|_| self.counter("taken", 0, binding.span()));
            self.bind(name, Binding::Stream(stream, taken));
        } else if self.is_place(init) {
            let place = self.place(init);
            let var = self.variable_for(binding, place.ty.clone(), annotation);
            self.define(&var, crate::ir::Expr::from(place.clone()), Op::Read(place));
            self.publish(binding, &var, true);
        } else if stays {
            let var = self.variable_for(binding, self.infer(init), annotation);
            // Its temporaries end with the statement, as they do in the user's own code.
            self.define(&var, self.as_written(init), Op::Constant);
            self.describe_opaque(&var, init);
            self.publish(binding, &var, true);
        } else {
            let is_inert = annotation.is_some_and(|annotation| self.ty_of(annotation).is_inert());
            let older = self.real_calls.len();
            annotation.inspect(|annotation| self.expect(&self.ty_of(annotation), init));
            let value = self.expr(init, if is_inert { Want::Observed } else { Want::Value });
            self.real_calls.truncate(older);
            self.bind_value(binding, annotation, &value, true);
        }
    }

    /// Whether a variable can stand for `value` without taking it over: it is dropped no later, or nobody can tell.
    fn can_share(&self, value: &Var) -> bool {
        let last = self.out.iter().rfind(|stmt| !matches!(stmt, Stmt::Verbatim(_) | Stmt::Item(_)));
        !value.may_drop()
            || last.is_some_and(|stmt| {
                stmt.defines().contains(&value) && matches!(stmt, Stmt::Call(_) | Stmt::Let { value: Some(_), .. })
            })
    }

    fn bind_value(&mut self, binding: &PatIdent, annotation: Option<&Type>, value: &Var, can_sleep: bool) {
        // A derivative that reaches a variable later must find it by its name, so only settled values are shared.
        let is_settled = self.tracker.is_tracked(value) || matches!(value.ty(), Ty::Real | Ty::Discrete);
        if is_settled
            && !matches!(value.ty(), Ty::Supply(_))
            && binding.mutability.is_none()
            && annotation.is_none()
            && value.inline.is_none()
            && self.can_share(value)
        {
            self.bind(binding.ident.to_string(), Binding::Var(value.clone()));
            return;
        }
        let var = self.variable_for(binding, value.ty(), annotation);
        if let (Ty::Supply(_), None) = (value.ty(), annotation) {
            var.mutable.set(true);
        }
        self.define(&var, crate::ir::Expr::from(Place::whole(value)), Op::Read(Place::whole(value)));
        self.publish(binding, &var, can_sleep);
    }

    /// Binds an irrefutable pattern, which may have a type. Only a `let` statement's variables can sleep.
    pub(super) fn bind_item(&mut self, pattern: &Pat, item: Item, can_sleep: bool) {
        let (pattern, annotation) = split_annotation(pattern);
        if let (Pat::Tuple(patterns), Item::Tuple(parts), None) = (pattern, &item, annotation)
            && patterns.elems.len() == parts.len()
        {
            let named = patterns.elems.iter().zip(parts).filter(|(pattern, _)| !matches!(pattern, Pat::Rest(_)));
            return named.for_each(|(pattern, part)| self.bind_item(pattern, part.clone(), can_sleep));
        }
        let value = self.whole(item, pattern.span());
        match plain_binding(pattern) {
            Some(binding) => self.bind_value(binding, annotation, &value, can_sleep),
            None => {
                let value = self.annotated(value, annotation);
                self.destructure(pattern, Place::whole(&value));
            }
        }
    }

    /// `value`, converted to the type that the user wrote for it.
    pub(super) fn annotated(&mut self, value: Var, annotation: Option<&Type>) -> Var {
        let Some(annotation) = annotation else { return value };
        self.confirm_spelling(annotation);
        let var = self.copy(&value, self.ty_of(annotation).refined(&value.ty()));
        var.annotate(Some(annotation));
        var
    }
}
