//! The iterators whose items lanes take. They have to be such that running them once more shows nowhere.

use proc_macro2::TokenStream;
use quote::quote;
use syn::spanned::Spanned;
use syn::{Error, Expr, Result};

use super::source::root;
use crate::ir::Ty;
use crate::lower::Lowerer;
use crate::lower::analysis::{bare, names};

#[derive(Default)]
pub(super) struct Items<'a> {
    /// The containers that they come from.
    pub(super) containers: Vec<&'a Expr>,
    /// Those and the others whose methods are called.
    measured: Vec<&'a Expr>,
}

impl Items<'_> {
    /// Tests that all are of std.
    pub(super) fn confirmation(&self) -> TokenStream {
        let all = self.containers.iter().chain(&self.measured);
        quote!(true #(&& __rt::inspected(__rt::inspected(&#all).strip().strip().elements()).count().is_some())*)
    }
}

fn container(place: &Expr) -> Option<&Expr> {
    Some(bare(place)).filter(|place| root(place).is_some())
}

impl Lowerer {
    pub(super) fn repeatable_items<'a>(&self, items: &'a Expr, found: &mut Items<'a>) -> Result<()> {
        let is_repeatable = match bare(items) {
            Expr::Range(range) => {
                [&range.start, &range.end].iter().all(|end| end.as_ref().is_some_and(|it| is_count(it, found)))
            }
            Expr::Reference(it) if it.mutability.is_none() => {
                container(&it.expr).map(|it| found.containers.push(it)).is_some()
            }
            Expr::MethodCall(call) => match (&*call.method.to_string(), &call.args.iter().collect::<Vec<_>>()[..]) {
                ("zip", [other]) => {
                    return self.repeatable_items(&call.receiver, found).and(self.repeatable_items(other, found));
                }
                (name, args) if !args.iter().all(|arg| is_count(arg, found)) || name == "zip" => false,
                ("iter" | "chunks" | "chunks_exact" | "windows", _) => {
                    container(&call.receiver).map(|it| found.containers.push(it)).is_some()
                }
                ("enumerate" | "copied" | "rev" | "skip" | "take" | "step_by", _) => {
                    return self.repeatable_items(&call.receiver, found);
                }
                _ => false,
            },
            other if self.variable(other).is_some_and(|var| matches!(var.ty(), Ty::Ref { mutable: false, .. })) => {
                found.containers.push(other);
                true
            }
            _ => false,
        };
        if is_repeatable {
            Ok(())
        } else {
            Err(Error::new(items.span(), "items from anything but ranges and borrowed slices"))
        }
    }
}

fn is_count<'a>(count: &'a Expr, found: &mut Items<'a>) -> bool {
    match bare(count) {
        Expr::Lit(_) => true,
        Expr::Path(path) if root(count).is_none() => !names::last(&path.path).contains(char::is_lowercase),
        Expr::Unary(it) if matches!(it.op, syn::UnOp::Deref(_)) => root(&it.expr).is_some(),
        Expr::Cast(it) => is_count(&it.expr, found),
        Expr::Binary(it) => {
            matches!(crate::lower::analysis::operation(&it.op), crate::lower::analysis::Operation::Arithmetic(_))
                && is_count(&it.left, found)
                && is_count(&it.right, found)
        }
        Expr::MethodCall(it) if it.method == "len" && it.args.is_empty() => {
            container(&it.receiver).map(|it| found.measured.push(it)).is_some()
        }
        other => root(other).is_some(),
    }
}
