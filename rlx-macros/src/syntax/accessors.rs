//! The bodies of `Index`, `IndexMut` and `DerefMut`, which place expressions run without derivatives.
//!
//! An `Index` also runs more often than in the user's program, to find an element's shadow.

use proc_macro2::TokenStream;
use quote::quote;
use syn::spanned::Spanned;
use syn::{Block, Error, Expr, Item, Result, Stmt};

use crate::names::{quote_at, real_operands};
use crate::walk::visit::{self, Visit};

/// What an accessor does beside finding a place.
#[derive(Default)]
pub(crate) struct Effects {
    /// The places that it assigns to, or calls a method on only for its effect.
    changed: Vec<Expr>,
    /// The calls of methods of `self` that are there for their effect, which may be a check of bounds.
    methods: Vec<syn::ExprMethodCall>,
    /// The first effect on something outside its arguments.
    outside: Option<proc_macro2::Span>,
    /// Whether it calls a method that could change a cell.
    pub(crate) calls: bool,
}

impl Effects {
    pub(crate) fn of(body: &Block) -> Self {
        let mut effects = Self::default();
        effects.visit_block(body);
        effects
    }

    /// Refuses an `Index` whose extra runs would be noticed.
    pub(crate) fn check_repeatable(&self) -> Result<()> {
        let message = "#[differentiate] runs an `Index` more than once, so it must only find the element: \
            check with `assert!`, and do the rest in a method";
        self.outside.map_or(Ok(()), |span| Err(Error::new(span, message)))
    }

    /// Statements, on `self`, that compile only if it changes no real number.
    pub(crate) fn check_no_reals(&self) -> TokenStream {
        let checks = self.changed.iter().map(|place| quote_at!(place.span()=> __rt::Changed(&#place).settle();));
        let calls = self.methods.iter().map(|syn::ExprMethodCall { receiver, method, args, .. }| {
            let args = args.iter().map(|_| quote!(__rt::anything()));
            quote_at!(method.span()=> (*&*#receiver).#method(#(#args),*);)
        });
        quote!(#(#checks)* #(#calls)*)
    }

    fn change(&mut self, place: &Expr) {
        // The whole field stands for its elements, whose indices are not in scope.
        fn field(place: &Expr) -> Option<&Expr> {
            match place {
                Expr::Path(_) => is_self(place).then_some(place),
                Expr::Field(part) => {
                    field(&part.base).map(|base| if std::ptr::eq(base, &*part.base) { place } else { base })
                }
                Expr::Index(index) => field(&index.expr),
                Expr::Paren(inner) => field(&inner.expr),
                Expr::Unary(unary) => field(&unary.expr),
                Expr::MethodCall(call) => field(&call.receiver),
                _ => None,
            }
        }
        self.changed.extend(field(place).cloned());
    }
}

impl Visit<'_> for Effects {
    fn visit_stmt(&mut self, stmt: &Stmt) {
        match stmt {
            Stmt::Expr(Expr::Call(call), Some(_)) => self.outside = self.outside.or(Some(call.span())),
            Stmt::Expr(Expr::MethodCall(call), Some(_)) if is_self(&call.receiver) => self.methods.push(call.clone()),
            Stmt::Expr(Expr::MethodCall(call), Some(_)) => self.change(&call.receiver),
            _ => {}
        }
        visit::visit_stmt(self, stmt);
    }

    fn visit_expr(&mut self, expr: &Expr) {
        match expr {
            Expr::Assign(assign) if !matches!(&*assign.right, Expr::Path(it) if it.path.is_ident("None")) => {
                self.change(&assign.left)
            }
            Expr::Binary(syn::ExprBinary { left, op, .. }) if is_update(op) => self.change(left),
            Expr::MethodCall(call) => {
                let name = call.method.to_string();
                let is_static = matches!(&*call.receiver, Expr::Path(it) if it.path.segments.last().is_some_and(|last| !last.ident.to_string().contains(char::is_lowercase)));
                let computes =
                    real_operands(&name).is_some() || ["len", "unwrap", "expect", "iter", "position"].contains(&&*name);
                self.calls |= !computes && (name != "get" || call.args.is_empty());
                if is_static && !computes && name != "get" {
                    self.outside = self.outside.or(Some(call.span()));
                }
            }
            _ => {}
        }
        visit::visit_expr(self, expr);
    }

    fn visit_macro(&mut self, invocation: &syn::Macro) {
        if invocation.path.segments.last().is_some_and(|last| last.ident.to_string().contains("print")) {
            self.outside = self.outside.or(Some(invocation.span()));
        }
    }

    fn visit_item(&mut self, _: &Item) {}
}

fn is_self(expr: &Expr) -> bool {
    matches!(expr, Expr::Path(path) if path.path.is_ident("self"))
}

fn is_update(operator: &syn::BinOp) -> bool {
    let symbol = quote!(#operator).to_string();
    symbol.ends_with('=') && !["==", "!=", "<=", ">="].contains(&&*symbol)
}
