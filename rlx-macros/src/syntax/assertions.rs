//! Writes a kernel's assertions as plain code without messages, and refuses the other macros.

use quote::quote;
use syn::spanned::Spanned;
use syn::{Block, Error, Expr, Item, Macro, Result, Stmt};

use super::MacroArgs;
use super::resolve::matches_as_match;
use crate::errors::Errors;
use crate::walk::visit_mut::{self, VisitMut};

/// Leaves no macro in `body` but `cfg!` and `unreachable!()`. An error names what kernels lack.
pub(crate) fn spell_out(body: &mut Block) -> Result<()> {
    let mut macros = Macros(Errors::default());
    macros.visit_block_mut(body);
    macros.0.or(())
}

/// The code for an assertion, a panic or `matches!`.
pub(crate) fn plain(invocation: &Macro) -> Result<Expr> {
    let name = invocation.path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default();
    let args = invocation.parse_body::<MacroArgs>().map(|body| body.args).unwrap_or_default();
    let condition = match (name.trim_start_matches("debug_"), &args[..]) {
        ("panic" | "unreachable" | "todo" | "unimplemented", _) => return syn::parse2(quote!(::core::unreachable!())),
        ("cfg", _) => return syn::parse2(quote!(#invocation)),
        ("assert", [condition, ..]) => quote!((#condition)),
        ("assert_eq", [left, right, ..]) => quote!((#left) == (#right)),
        ("assert_ne", [left, right, ..]) => quote!((#left) != (#right)),
        _ => {
            let lacking = || Error::new(invocation.path.span(), format!("the macro `{name}!`"));
            return matches_as_match(invocation).ok_or_else(lacking);
        }
    };
    let check = quote!(if #condition {} else { ::core::unreachable!() });
    syn::parse2(if name.starts_with("debug_") { quote!(if ::core::cfg!(debug_assertions) { #check }) } else { check })
}

struct Macros(Errors);

impl VisitMut for Macros {
    fn visit_stmt_mut(&mut self, stmt: &mut Stmt) {
        if let Stmt::Macro(syn::StmtMacro { mac, semi_token, .. }) = stmt {
            *stmt = Stmt::Expr(Expr::Macro(syn::ExprMacro { attrs: Vec::new(), mac: mac.clone() }), *semi_token);
        }
        visit_mut::visit_stmt_mut(self, stmt);
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if let Expr::Macro(invocation) = expr {
            match plain(&invocation.mac) {
                Ok(code) => *expr = code,
                Err(error) => self.0.push(error),
            }
        }
        visit_mut::visit_expr_mut(self, expr);
    }

    fn visit_item_mut(&mut self, _: &mut Item) {}
}
