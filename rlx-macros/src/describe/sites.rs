//! The witnesses and sites of one function.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::Expr;

#[derive(Default)]
pub(crate) struct Sites {
    pub(crate) witnesses: Vec<Ident>,
    /// The witnesses of literals, which may still need their default type.
    pub(crate) literals: Vec<Ident>,
    /// What messages call each site, and its code.
    pub(crate) labels: Vec<String>,
    pub(crate) lookups: Vec<TokenStream>,
}

impl Sites {
    /// Adds a site, and returns its number. `lookup` gets the type that stands for its position.
    pub(super) fn add(&mut self, label: String, lookup: impl FnOnce(TokenStream) -> TokenStream) -> String {
        let number = self.lookups.len();
        self.labels.push(label);
        self.lookups.push(lookup(quote!(__k::At<__Own, __D, #number>)));
        number.to_string()
    }

    fn witness(&mut self, expr: &mut Expr, wrap: fn(&Ident, &Expr) -> TokenStream) -> Ident {
        let witness = format_ident!("__witness{}", self.witnesses.len());
        self.witnesses.push(witness.clone());
        *expr = Expr::Verbatim(wrap(&witness, expr));
        witness
    }

    /// The witness of an expression that is no place.
    pub(super) fn of_value(&mut self, expr: &mut Expr) -> Ident {
        self.witness(expr, |witness, expr| quote!(__k::pass(#witness, #expr)))
    }

    /// The witness of any expression.
    pub(super) fn of_place(&mut self, expr: &mut Expr) -> Ident {
        match may_be_unaligned(expr) {
            true => self.witness(expr, |witness, expr| quote!((*__k::see_raw(#witness, &raw const #expr)))),
            false => self.witness(expr, |witness, expr| quote!((*__k::see(#witness, &(#expr))))),
        }
    }
}

/// The witness of what `witness` refers to.
pub(super) fn peeled(witness: &Ident) -> TokenStream {
    quote!(#witness.peel().peel())
}

/// Whether `expr` could be in a packed struct, and is not in a temporary, of which there are no raw borrows.
fn may_be_unaligned(expr: &Expr) -> bool {
    fn is_place(expr: &Expr) -> bool {
        match expr {
            Expr::Field(field) => is_place(&field.base),
            Expr::Paren(inner) => is_place(&inner.expr),
            Expr::Group(inner) => is_place(&inner.expr),
            Expr::Index(index) => is_place(&index.expr),
            Expr::Path(path) => path.path.get_ident().is_some_and(crate::syntax::is_resolved),
            Expr::Unary(unary) => matches!(unary.op, syn::UnOp::Deref(_)),
            Expr::Verbatim(code) => matches!(code.clone().into_iter().next(), Some(proc_macro2::TokenTree::Group(_))),
            _ => false,
        }
    }
    !matches!(expr, Expr::Path(_) | Expr::Verbatim(_)) && is_place(expr)
}
