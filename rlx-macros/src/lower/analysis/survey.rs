//! What is true of a function's body as a whole.

use std::collections::{HashMap, HashSet};

use proc_macro2::Ident;
use syn::{Block, Expr, Item, Macro};

use super::names;
use crate::tokens::for_each_ident;
use crate::walk::visit::{self, Visit};

#[derive(Default)]
pub(in crate::lower) struct Survey {
    /// Whether it has unsafe code or makes raw pointers.
    pub(in crate::lower) has_unsafe: bool,
    /// If so, a constant's name may mean something else in the reverse sweep.
    pub(in crate::lower) has_items: bool,
    /// The variables that are used other than in messages and errors.
    computed_with: HashSet<String>,
    /// How often it has each word, and the variables that it declares.
    mentions: HashMap<String, usize>,
    declared: HashSet<String>,
}

impl Survey {
    pub(in crate::lower) fn of(body: &Block) -> Self {
        let mut survey = Self::default();
        survey.visit_block(body);
        for_each_ident(quote::quote!(#body), &mut |word| *survey.mentions.entry(word.to_string()).or_default() += 1);
        survey
    }

    /// How often the body names `variable` after declaring it. A parameter has `None`.
    pub(in crate::lower) fn uses(&self, variable: &str) -> Option<usize> {
        self.declared.contains(variable).then(|| self.mentions[variable] - 1)
    }

    pub(in crate::lower) fn computes_with(&self, variable: &Ident) -> bool {
        self.computed_with.contains(&variable.to_string())
    }
}

impl Visit<'_> for Survey {
    fn visit_expr(&mut self, expr: &Expr) {
        match expr {
            Expr::Unsafe(_) | Expr::RawAddr(_) => self.has_unsafe = true,
            Expr::Cast(cast) => self.has_unsafe |= matches!(*cast.ty, syn::Type::Ptr(_)),
            Expr::MethodCall(call) => self.has_unsafe |= call.method.to_string().contains("ptr"),
            Expr::Path(path) => self.computed_with.extend(path.path.get_ident().map(Ident::to_string)),
            Expr::Call(call) => {
                if matches!(&*call.func, Expr::Path(callee) if names::last(&callee.path) == "Err" || names::is_constant_marker(&callee.path))
                {
                    let used = std::mem::take(&mut self.computed_with);
                    visit::visit_expr(self, expr);
                    self.computed_with = used;
                    return;
                }
            }
            _ => {}
        }
        visit::visit_expr(self, expr);
    }

    fn visit_pat_ident(&mut self, binding: &syn::PatIdent) {
        self.declared.insert(binding.ident.to_string());
    }

    fn visit_macro(&mut self, invocation: &Macro) {
        for_each_ident(invocation.tokens.clone(), &mut |word| {
            self.has_unsafe |= word == "unsafe";
            self.computed_with.extend((!names::is_reporting_macro(invocation)).then(|| word.to_string()));
        });
    }

    fn visit_item(&mut self, _: &Item) {
        self.has_items = true;
    }
}
