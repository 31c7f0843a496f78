//! Named sizes, such as `const DIM: usize = 3`. Only a loop of a known length is unrolled, and lets its arrays stay in registers.
//!
//! A macro cannot see a constant's value, so it guesses from the file around its item. A wrong guess stops the lanes.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::quote;
use syn::{Expr, Item, Pat};

use super::values::LONGEST_ARRAY;
use crate::lower::analysis::bare;
use crate::walk::visit_mut::{self, VisitMut};

/// Replaces each such name by its value.
#[derive(Default)]
pub(super) struct Sizes {
    /// The names that were looked for.
    seen: Vec<(Ident, Option<usize>)>,
}

impl Sizes {
    /// Whether each guess holds.
    pub(super) fn tests(&self) -> impl Iterator<Item = TokenStream> {
        self.seen.iter().filter_map(|(name, guess)| guess.map(|guess| quote!(__rt::lanes::is_size(&#name, #guess))))
    }

    fn guess(&mut self, name: &Ident) -> Option<usize> {
        if let Some((_, guess)) = self.seen.iter().find(|(seen, _)| seen == name) {
            return *guess;
        }
        let file = std::fs::read_to_string(name.span().local_file()?).ok()?;
        let guess = declared(&file, &name.to_string()).filter(|size| *size <= LONGEST_ARRAY);
        self.seen.push((name.clone(), guess));
        guess
    }
}

/// The value of the constant `name`, if `file` gives it one literal.
fn declared(file: &str, name: &str) -> Option<usize> {
    let header = format!("const {name}:");
    let mut values = file.split(&header).skip(1).map(|rest| {
        let (ty, value) = rest.split(';').next()?.split_once('=')?;
        value.trim().parse().ok().filter(|_| ty.trim() == "usize")
    });
    let first = values.next()?;
    first.filter(|_| values.all(|other| other == first))
}

impl VisitMut for Sizes {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if let Expr::Path(syn::ExprPath { qself: None, path, .. }) = bare(expr)
            && let Some(name) = path.get_ident().filter(|name| !name.to_string().contains(char::is_lowercase))
            && !crate::syntax::is_resolved(name)
            && let Some(size) = self.guess(name)
        {
            let mut size = Literal::usize_suffixed(size);
            size.set_span(name.span());
            *expr = syn::parse_quote!(#size);
        }
        visit_mut::visit_expr_mut(self, expr);
    }

    fn visit_pat_mut(&mut self, pattern: &mut Pat) {
        if let Pat::Type(typed) = pattern {
            self.visit_type_mut(&mut typed.ty);
        }
    }

    fn visit_item_mut(&mut self, _: &mut Item) {}
}

#[cfg(test)]
mod tests {
    use super::declared;

    #[test]
    fn only_one_literal_is_a_guess() {
        assert_eq!(declared("pub const DIM: usize = 3;\nconst DIMS: usize = 4;", "DIM"), Some(3));
        assert_eq!(declared("const DIM: usize = 2; mod solid { const DIM: usize = 3; }", "DIM"), None);
        assert_eq!(declared("const DIM: usize = 2; fn f<const DIM: usize>() { let a = 1; }", "DIM"), None);
        assert_eq!(declared("const DIM: usize = 1 + 2;", "DIM"), None);
        assert_eq!(declared("const DIM: u32 = 3;", "DIM"), None);
    }
}
