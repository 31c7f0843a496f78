//! Whether an expression has to be lowered: a derivative reaches it, or it jumps out of itself.

use quote::ToTokens;
use syn::{Expr, Item, Lifetime, Macro};

use super::{Operation, bare, has_let, names, operation};
use crate::ir::{Lending, Ty};
use crate::lower::{Binding, Lowerer, Want};
use crate::syntax::MacroArgs;
use crate::tokens::mentions;
use crate::walk::visit::{self, Visit};

#[derive(Clone, Copy, Default)]
pub(in crate::lower) struct Reach {
    pub(in crate::lower) tracked: bool,
    pub(in crate::lower) escapes: bool,
}

impl Lowerer {
    pub(in crate::lower) fn reach(&self, expr: &Expr) -> Reach {
        let mut search = Search { lowerer: self, found: Reach::default(), labels: Vec::new(), loops: 0, closures: 0 };
        search.visit_expr(expr);
        Reach { tracked: search.found.tracked || self.is_kernel(), ..search.found }
    }

    fn is_tracked_name(&self, name: &proc_macro2::Ident) -> bool {
        self.env.get(&name.to_string()).is_some_and(|binding| match binding {
            Binding::Var(var) => self.tracker.is_tracked(var),
            Binding::Closure(_) | Binding::Stream(..) => true,
        })
    }

    pub(in crate::lower) fn mentions_tracked(&self, code: &impl ToTokens) -> bool {
        mentions(code, |name| self.is_tracked_name(name))
    }

    /// Whether `expr` only looks at what carries derivatives, and neither changes it nor hands it to unknown code.
    pub(in crate::lower) fn is_observation(&self, expr: &Expr) -> bool {
        Observer { lowerer: self, suspects_all: false, trusts_calls: false, can_be_lowered: true, holds: true }
            .check(expr)
    }

    /// Like [`Self::is_observation`], where the user has said that unknown code may get the values.
    pub(in crate::lower) fn changes_nothing(&self, expr: &Expr) -> bool {
        Observer { lowerer: self, suspects_all: false, trusts_calls: true, can_be_lowered: false, holds: true }
            .check(expr)
    }

    /// Like [`Self::is_observation`], for code with variables that are not bound yet and may carry derivatives.
    pub(in crate::lower) fn only_observes(&self, expr: &Expr) -> bool {
        Observer { lowerer: self, suspects_all: true, trusts_calls: false, can_be_lowered: false, holds: true }
            .check(expr)
    }

    /// Whether a guard can stay as it was written. Its pattern's variables may be `tracked`.
    pub(in crate::lower) fn guard_stays(&self, guard: &Expr, tracked: bool) -> bool {
        self.stays(guard, Want::Observed)
            && (!tracked || self.only_observes(guard))
            && !mentions(guard, |word| word == "let")
    }

    /// Whether `call` has a harmless name, but could well be of a method of the user's that changes its receiver.
    pub(in crate::lower) fn may_need_rule(&self, call: &syn::ExprMethodCall) -> bool {
        let is_tracked = self.root_of(&call.receiver).is_some_and(|root| self.tracker.is_tracked(root));
        let is_search = matches!(&*call.method.to_string(), "partition_point" | "binary_search_by")
            && matches!(call.args.first(), Some(Expr::Closure(_)));
        (is_tracked || self.variable(&call.receiver).is_some())
            && !is_search
            && matches!(self.infer(&call.receiver).peeled(), Ty::Unknown | Ty::Supply(_))
            && self.could_change_reals(call)
    }

    /// Whether `expr` is an observation whose value has no derivative.
    fn loses_nothing(&self, expr: &Expr) -> bool {
        let is_inert = match expr {
            // What it binds goes on into the code that it guards.
            _ if has_let(expr) => false,
            Expr::Binary(binary) => matches!(operation(&binary.op), Operation::Comparison | Operation::Lazy),
            // Asking for the type at each link of a long chain of these would take cubic time.
            Expr::MethodCall(call) if names::real_operands(&call.method.to_string()).is_some() => false,
            Expr::Cast(_) | Expr::MethodCall(_) => self.infer(expr).is_inert(),
            Expr::Macro(invocation) => names::is_reporting_macro(&invocation.mac),
            Expr::Call(call) => match &*call.func {
                Expr::Path(callee) if names::is_constant_marker(&callee.path) && callee.path.get_ident().is_none() => {
                    return self.changes_nothing(expr);
                }
                Expr::Path(callee) => names::is_helper(&callee.path),
                _ => false,
            },
            _ => false,
        };
        is_inert && self.is_observation(expr)
    }
}

struct Search<'a> {
    lowerer: &'a Lowerer,
    found: Reach,
    /// The labels, loops and closures inside the expression that are open.
    labels: Vec<Lifetime>,
    loops: usize,
    closures: usize,
}

impl Search<'_> {
    /// Visits `expr`, whose derivative does not count if `harmless` holds.
    fn excused(&mut self, expr: &Expr, harmless: impl FnOnce(&Lowerer) -> bool, visit: impl FnOnce(&mut Self, &Expr)) {
        let before = self.found.tracked;
        visit(self, expr);
        if self.found.tracked && !before && harmless(self.lowerer) {
            self.found.tracked = false;
        }
    }

    fn observed(&mut self, expr: &Expr) {
        self.excused(expr, |lowerer| lowerer.is_observation(expr), |this, expr| this.visit_expr(expr));
    }

    fn parts(&mut self, expr: &Expr) {
        let (labels, loops, closures) = (self.labels.len(), self.loops, self.closures);
        match expr {
            Expr::Path(path) => {
                self.found.tracked |= path.path.get_ident().is_some_and(|name| self.lowerer.is_tracked_name(name))
            }
            Expr::Call(syn::ExprCall { func, .. }) => {
                let is_returned = matches!(&**func, Expr::Path(it) if names::builtin(&it.path) == Some("listed"));
                self.found.tracked |= is_returned || self.lowerer.closure_to_store(expr).is_some();
            }
            Expr::Macro(it) => self.found.escapes |= self.closures == 0 && names::is_failing_macro(&it.mac),
            Expr::Verbatim(code) => self.found.tracked |= self.lowerer.mentions_tracked(code),
            Expr::Return(_) | Expr::Try(_) => self.found.escapes |= self.closures == 0,
            Expr::Break(syn::ExprBreak { label, .. }) | Expr::Continue(syn::ExprContinue { label, .. }) => {
                self.found.escapes |= label.as_ref().map_or(self.loops == 0, |label| !self.labels.contains(label));
            }
            Expr::Closure(_) | Expr::Async(_) => self.closures += 1,
            Expr::Block(block) => self.labels.extend(block.label.iter().map(|label| label.name.clone())),
            Expr::Loop(syn::ExprLoop { label, .. })
            | Expr::While(syn::ExprWhile { label, .. })
            | Expr::ForLoop(syn::ExprForLoop { label, .. }) => {
                self.labels.extend(label.iter().map(|label| label.name.clone()));
                self.loops += 1;
            }
            _ => {}
        }
        match expr {
            Expr::Index(index) => {
                self.visit_expr(&index.expr);
                self.observed(&index.index);
            }
            Expr::If(branch) if !mentions(&branch.cond, |word| word == "let") => {
                self.observed(&branch.cond);
                self.visit_block(&branch.then_branch);
                branch.else_branch.iter().for_each(|(_, otherwise)| self.visit_expr(otherwise));
            }
            _ => visit::visit_expr(self, expr),
        }
        self.labels.truncate(labels);
        (self.loops, self.closures) = (loops, closures);
    }
}

impl Visit<'_> for Search<'_> {
    fn visit_expr(&mut self, expr: &Expr) {
        self.excused(expr, |lowerer| lowerer.loses_nothing(expr), Self::parts);
    }

    fn visit_stmt_macro(&mut self, statement: &syn::StmtMacro) {
        self.visit_expr(&Expr::Macro(syn::ExprMacro { attrs: Vec::new(), mac: statement.mac.clone() }));
    }

    fn visit_macro(&mut self, invocation: &Macro) {
        match invocation.parse_body::<MacroArgs>() {
            Ok(body) => body.args.iter().for_each(|arg| self.visit_expr(arg)),
            Err(_) => self.found.tracked |= self.lowerer.mentions_tracked(&invocation.tokens),
        }
    }

    fn visit_item(&mut self, _: &Item) {}
}

struct Observer<'a> {
    lowerer: &'a Lowerer,
    /// Whether variables that are not bound yet may carry derivatives.
    suspects_all: bool,
    trusts_calls: bool,
    /// Whether the code is lowered if it is no observation. Otherwise it would be refused.
    can_be_lowered: bool,
    holds: bool,
}

impl Observer<'_> {
    fn check(mut self, expr: &Expr) -> bool {
        self.visit_expr(expr);
        self.holds
    }

    fn is_suspect(&self, code: &impl ToTokens) -> bool {
        let is_unbound = |name: &proc_macro2::Ident| {
            crate::syntax::is_resolved(name) && !self.lowerer.env.contains_key(&name.to_string())
        };
        mentions(code, |name| self.lowerer.is_tracked_name(name) || self.suspects_all && is_unbound(name))
    }

    /// Whether unknown code could change something that carries a derivative through `operand`.
    fn lends(&self, operand: &Expr, is_receiver: bool) -> bool {
        let root = self.lowerer.root_of(operand).filter(|root| self.lowerer.tracker.is_tracked(root));
        let can_lend = |root: &crate::ir::Var| root.lending.get() != Lending::No || is_receiver && root.mutable.get();
        root.is_some_and(can_lend) && !matches!(self.lowerer.infer(operand), Ty::Real | Ty::Discrete)
    }

    fn allows(&self, expr: &Expr) -> bool {
        let passes = |args: &syn::punctuated::Punctuated<Expr, _>| {
            self.trusts_calls && !args.iter().any(|arg| self.lends(arg, false))
        };
        match expr {
            Expr::Path(_) => !matches!(self.lowerer.binding(expr), Some(Binding::Closure(_) | Binding::Stream(..))),
            Expr::Assign(assign) => !self.is_suspect(&assign.left) && !self.is_suspect(&assign.right),
            Expr::Binary(binary) => !matches!(operation(&binary.op), Operation::Update(_)) || !self.is_suspect(binary),
            Expr::Reference(reference) => reference.mutability.is_none() || !self.is_suspect(reference),
            Expr::Cast(cast) => !matches!(*cast.ty, syn::Type::Ptr(_)) || !self.is_suspect(cast),
            Expr::RawAddr(_) | Expr::Unsafe(_) | Expr::Async(_) => !self.is_suspect(expr),
            Expr::MethodCall(call) => {
                let name = call.method.to_string();
                let takes_option = name == "take" && call.args.is_empty();
                let is_harmless = names::is_harmless(&name)
                    && (names::real_operands(&name).is_some() && !self.lowerer.is_place(&call.receiver)
                        || names::is_harmless_for(&self.lowerer.infer(&call.receiver), &name))
                    && !call.args.iter().any(|arg| self.lowerer.surely_lends(arg))
                    && !(self.can_be_lowered && !self.trusts_calls && self.lowerer.may_need_rule(call));
                let passes_on_functions =
                    call.args.last().is_some_and(|arg| self.is_unknown_function(arg)) && names::takes_function(&name);
                is_harmless && !takes_option && (!passes_on_functions || self.trusts_calls)
                    || passes(&call.args) && !self.lends(&call.receiver, true)
                    || !self.is_suspect(call)
            }
            Expr::Call(call) => {
                matches!(bare(&call.func), Expr::Path(callee) if self.is_harmless_function(callee))
                    && !call.args.iter().any(|arg| self.lowerer.surely_lends(arg))
                    || passes(&call.args)
                    || !self.is_suspect(call)
            }
            _ => true,
        }
    }

    fn is_harmless_function(&self, callee: &syn::ExprPath) -> bool {
        let name = names::last(&callee.path);
        let is_known =
            self.lowerer.owner_type(callee) != Ty::Unknown && (names::is_harmless(&name) || name.starts_with("from"));
        is_known
            || names::is_capitalised(&name)
            || names::is_constant_marker(&callee.path)
            || names::is_helper(&callee.path)
    }

    fn is_unknown_function(&self, arg: &Expr) -> bool {
        matches!(bare(arg), Expr::Path(path) if !self.is_harmless_function(path))
    }
}

impl Visit<'_> for Observer<'_> {
    fn visit_expr(&mut self, expr: &Expr) {
        self.holds = self.holds && self.allows(expr);
        if !self.holds {
            return;
        }
        let (suspects_all, trusts_calls) = (self.suspects_all, self.trusts_calls);
        // What a closure or a pattern binds may come from something that carries a derivative.
        self.suspects_all |= matches!(
            expr,
            Expr::Closure(_)
                | Expr::Match(_)
                | Expr::Block(_)
                | Expr::If(_)
                | Expr::ForLoop(_)
                | Expr::While(_)
                | Expr::Loop(_)
        );
        self.trusts_calls |= matches!(expr, Expr::Call(call) if matches!(&*call.func, Expr::Path(it) if names::is_constant_marker(&it.path)));
        visit::visit_expr(self, expr);
        (self.suspects_all, self.trusts_calls) = (suspects_all, trusts_calls);
    }

    fn visit_pat_ident(&mut self, binding: &syn::PatIdent) {
        self.holds &= binding.by_ref.is_none() || binding.mutability.is_none();
    }

    fn visit_macro(&mut self, invocation: &Macro) {
        let is_known = names::is_reporting_macro(invocation)
            || names::is_error_macro(invocation)
            || names::last(&invocation.path) == "vec";
        self.holds &= is_known || !self.is_suspect(&invocation.tokens);
        for arg in invocation.parse_body::<MacroArgs>().iter().flat_map(|body| &body.args) {
            match arg {
                Expr::Assign(named) if is_known && self.lowerer.binding(&named.left).is_none() => {
                    self.visit_expr(&named.right)
                }
                other => self.visit_expr(other),
            }
        }
    }

    fn visit_item(&mut self, _: &Item) {}
}
