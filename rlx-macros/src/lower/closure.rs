//! Closures, which are inlined at each call, and templates, which lower std's methods through ordinary syntax.

use std::rc::Rc;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident};
use syn::{Expr, ExprClosure, ReturnType, parse_quote_spanned};

use super::analysis::{Survey, anchor, bare, names};
use super::tracking::TEMPLATE_SUFFIX;
use super::{Binding, Item, Lowerer, Want};
use crate::ir::{Ty, Var};
use crate::names::{generated, quote_at};
use crate::tokens::{for_each_ident, is_punct, mentions, replace_idents};
use crate::walk::visit::{self, Visit};

/// Something that can be called.
pub(super) struct Closure {
    /// A closure expression, or any other expression for a function.
    code: Expr,
    /// What its variables meant where it was made. Those that it borrows and that can change are looked up later.
    captures: Vec<(String, Binding)>,
    /// The captures that it has taken over, and that go wherever it is moved or copied.
    owned: Vec<String>,
}

impl Closure {
    /// Whether it owns something that a call may change.
    pub(super) fn has_state(&self) -> bool {
        self.captures.iter().filter(|(name, _)| self.owned.contains(name)).any(|(_, binding)| match binding {
            Binding::Closure(inner) => inner.has_state(),
            _ => true,
        })
    }

    pub(super) fn code(&self) -> &Expr {
        &self.code
    }

    /// How many arguments it takes, if that is written out.
    pub(super) fn arity(&self) -> Option<usize> {
        match &self.code {
            Expr::Closure(closure) => Some(closure.inputs.len()),
            _ => None,
        }
    }

    /// Its first parameter, if that is a plain name, and its body, if that has no type written out.
    pub(super) fn first_parameter_and_body(&self) -> Option<(&Ident, &Expr)> {
        let Expr::Closure(ExprClosure { inputs, body, output: ReturnType::Default, .. }) = &self.code else {
            return None;
        };
        let first = match inputs.first()? {
            syn::Pat::Type(typed) => &typed.pat,
            untyped => untyped,
        };
        Some((&super::bindings::plain_binding(first)?.ident, body))
    }

    /// Whether it uses an argument other than in messages and errors.
    pub(super) fn computes_with_argument(&self, survey: &Survey) -> bool {
        matches!(&self.code, Expr::Closure(closure) if mentions(&closure.inputs, |name| survey.computes_with(name)))
    }
}

/// What `expr` is a clone of, or else `expr`.
pub(super) fn without_clones(expr: &Expr) -> &Expr {
    match bare(expr) {
        Expr::MethodCall(call) if call.method == "clone" && call.args.is_empty() => without_clones(&call.receiver),
        other => other,
    }
}

impl Lowerer {
    /// Whether `expr` is spelled like a function or a closure.
    pub(super) fn is_function(&self, expr: &Expr) -> bool {
        match (without_clones(expr), self.binding(without_clones(expr))) {
            (Expr::Closure(_), _) | (_, Some(Binding::Closure(_))) => true,
            (_, Some(Binding::Var(var))) => matches!(var.ty(), Ty::Callable(_) | Ty::Closure),
            (Expr::Path(path), _) => names::last(&path.path).contains(char::is_lowercase),
            (Expr::Reference(reference), _) => self.is_function(&reference.expr),
            (Expr::Block(block), _) => {
                matches!(block.block.stmts.last(), Some(syn::Stmt::Expr(Expr::Closure(_), None)))
            }
            _ => false,
        }
    }

    /// Evaluates an expression for a function or a closure.
    pub(super) fn callable(&mut self, expr: &Expr) -> Rc<Closure> {
        if let Some(closure) = self.closure_in(expr) {
            return self.moved(&closure);
        }
        if let Some(var) = self.variable(expr).cloned() {
            // A closure that was left as written may be `Copy`, and calls of the copy must not change the original.
            let (code, taken) = (bare(expr).clone(), Binding::Var(self.copy(&var, var.ty())));
            let name = code.to_token_stream().to_string();
            return Rc::new(Closure { code, captures: vec![(name.clone(), taken)], owned: vec![name] });
        }
        self.captured(expr)
    }

    /// [`Self::callable`] for anything but an inlined closure in a variable. Any other variable stays where it is.
    fn captured(&mut self, expr: &Expr) -> Rc<Closure> {
        let mut code = match bare(expr) {
            Expr::Reference(reference) => return self.lent_callable(&reference.expr),
            known @ (Expr::Closure(_) | Expr::Path(_)) => known.clone(),
            other => {
                let function = self.value(other);
                let name = self.name(&function);
                syn::parse_quote!(#name)
            }
        };
        let moves = matches!(&code, Expr::Closure(closure) if closure.capture.is_some());
        if moves {
            self.copy_moved_places(&mut code);
        }
        let mut names = Vec::new();
        for_each_ident(code.to_token_stream(), &mut |name| names.push(name.to_string()));
        names.sort();
        names.dedup();
        let mut closure = Closure { code, captures: Vec::new(), owned: Vec::new() };
        for name in names {
            let Some(binding) = self.env.get(&name).cloned() else { continue };
            let is_owned = match &binding {
                Binding::Var(var) if var.mutable.get() && !moves => continue,
                Binding::Var(var) if !var.mutable.get() => {
                    let is_value = !matches!(var.ty(), Ty::Callable(_) | Ty::Closure);
                    moves && var.may_drop() && is_value && uses_whole(&closure.code, &name)
                }
                _ => moves,
            };
            closure.owned.extend(is_owned.then(|| name.clone()));
            closure.captures.push((name, binding));
        }
        self.moved(&closure)
    }

    /// The closure in a variable, which `expr` moves, copies or clones.
    pub(super) fn closure_in(&self, expr: &Expr) -> Option<Rc<Closure>> {
        match self.binding(without_clones(expr)) {
            Some(Binding::Closure(closure)) => Some(closure.clone()),
            _ => None,
        }
    }

    /// [`Self::callable`], where a closure in a variable stays there.
    pub(super) fn lent_callable(&mut self, expr: &Expr) -> Rc<Closure> {
        match self.binding(expr) {
            Some(Binding::Closure(closure)) => closure.clone(),
            Some(Binding::Var(_)) => self.captured(expr),
            _ => self.callable(expr),
        }
    }

    /// `closure`, with new variables for what it owns. Rust moves or copies those as it does the closure.
    fn moved(&mut self, closure: &Closure) -> Rc<Closure> {
        let capture = |(name, binding): &(String, Binding)| match binding {
            _ if !closure.owned.contains(name) => (name.clone(), binding.clone()),
            Binding::Var(var) if var.mutable.get() => (name.clone(), Binding::Var(self.accumulator(&var.stem(), var))),
            Binding::Var(var) => (name.clone(), Binding::Var(self.copy(var, var.ty()))),
            Binding::Closure(inner) => (name.clone(), Binding::Closure(self.moved(inner))),
            Binding::Stream(..) => (name.clone(), binding.clone()),
        };
        let captures = closure.captures.iter().map(capture).collect();
        Rc::new(Closure { code: closure.code.clone(), captures, owned: closure.owned.clone() })
    }

    /// Binds what `closure` has captured, and returns its code.
    pub(super) fn install(&mut self, closure: &Closure) -> Expr {
        closure.captures.iter().for_each(|(name, binding)| self.bind(name.clone(), binding.clone()));
        closure.code.clone()
    }

    /// Binds the parameters of `closure` to `args`, and lets `lower` have the expression for its result.
    pub(super) fn inline<R>(
        &mut self,
        closure: &Closure,
        args: Vec<Item>,
        lower: impl FnOnce(&mut Self, &Expr) -> R,
    ) -> R {
        let outer = std::mem::replace(&mut self.outside_repetition, self.vars.len());
        let result = self.scoped(|this| {
            this.install(closure);
            if let Expr::Closure(ExprClosure { inputs, body, .. }) = &closure.code {
                for (pattern, arg) in inputs.iter().zip(args) {
                    let arg = this.taken_over(arg);
                    this.bind_item(pattern, arg, false);
                }
                return lower(this, body);
            }
            let (function, span) = (&closure.code, anchor(&closure.code));
            let args: Vec<Var> = args.into_iter().map(|arg| this.whole(arg, span)).collect();
            // Errors about these arguments belong at the function, since the user has not written them.
            let named = |arg| Ident::new(&this.name(arg).to_string(), generated(span));
            let args: Vec<Ident> = args.iter().map(named).collect();
            lower(this, &parse_quote_spanned!(generated(span)=> #function(#(#args),*)))
        });
        self.outside_repetition = outer;
        result
    }

    /// `arg` in variables of the closure's own, so that it is dropped when that returns.
    fn taken_over(&mut self, arg: Item) -> Item {
        match arg {
            Item::Value(value) if value.may_drop() => Item::Value(self.copy(&value, value.ty())),
            Item::Value(_) => arg,
            Item::Tuple(parts) => Item::Tuple(parts.into_iter().map(|part| self.taken_over(part)).collect()),
        }
    }

    /// Calls `closure`, and leaves a tuple that it returns in parts.
    pub(super) fn apply_to_items(&mut self, closure: &Closure, args: Vec<Item>, want: Want) -> Item {
        let annotation = match &closure.code {
            Expr::Closure(ExprClosure { output: ReturnType::Type(_, ty), .. }) if want != Want::Nothing => Some(&**ty),
            _ => None,
        };
        let result = |this: &mut Self, body: &Expr| {
            let value = if this.reach(body).escapes {
                let outcome = this.outcome(if want == Want::Nothing { Want::Value } else { want }, anchor(body));
                this.returning(outcome, |this| this.tail(body, Want::Value))
            } else if want == Want::Value && annotation.is_none() {
                return this.item(body);
            } else {
                this.expr(body, want)
            };
            Item::Value(this.annotated(value, annotation))
        };
        self.dropping(|this| {
            let item = this.inline(closure, args, result);
            let kept = if want == Want::Nothing { Vec::new() } else { item.values() };
            (if want == Want::Nothing { Item::Value(this.unit.clone()) } else { item }, kept)
        })
    }

    pub(super) fn apply(&mut self, closure: &Closure, args: Vec<Item>, want: Want) -> Var {
        let result = self.apply_to_items(closure, args, want);
        self.whole(result, anchor(&closure.code))
    }

    /// Lowers `code`, in which each name that ends in `_` is a variable of the template or one of `bindings`.
    pub(super) fn template(
        &mut self,
        bindings: Vec<(&str, Binding)>,
        code: TokenStream,
        want: Want,
        span: Span,
    ) -> Var {
        let code = replace_idents(code, &mut |before, name, _| {
            // In a pattern, a bare `None` would parse as a variable that matches everything.
            if (name == "None" || name == "Some") && !is_punct(before.last(), ':') {
                return Some(quote_at!(span=> ::core::option::Option::#name));
            }
            let stem = name.to_string().strip_suffix('_').filter(|stem| !stem.is_empty())?.to_owned();
            Some(format_ident!("{stem}{TEMPLATE_SUFFIX}", span = generated(span)).into_token_stream())
        });
        self.scoped(|this| {
            for (name, binding) in bindings {
                this.bind(format!("{name}{TEMPLATE_SUFFIX}"), binding);
            }
            this.expr(&parse_quote_spanned!(generated(span)=> { #code }), want)
        })
    }
}

/// Whether `closure` uses the variable `name` other than through its fields, which Rust captures apart.
pub(super) fn uses_whole(closure: &Expr, name: &str) -> bool {
    struct Search<'a>(&'a str, bool);

    impl Visit<'_> for Search<'_> {
        fn visit_expr(&mut self, expr: &Expr) {
            match expr {
                Expr::Field(field) if matches!(bare(&field.base), Expr::Path(_)) => {}
                Expr::Path(path) => self.1 |= path.path.is_ident(self.0),
                _ => visit::visit_expr(self, expr),
            }
        }
    }

    let mut search = Search(name, false);
    search.visit_expr(closure);
    search.1
}
