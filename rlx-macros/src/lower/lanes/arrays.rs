//! Spells out `array::from_fn`, which takes its length from its type.

use syn::{Block, Expr, Type, parse_quote};

use super::values::LONGEST_ARRAY;
use crate::lower::analysis::{bare, names};
use crate::lower::call::owner;
use crate::syntax::sites;
use crate::walk::visit::{self, Visit};

/// Most small arrays of numeric code have an element for each axis of space.
const USUAL_DIMENSION: usize = 3;

/// A guess for the length of an array whose type `body` does not spell out: that of the first short range from zero, or
/// repeated array, in it. rustc has to confirm it.
pub(super) fn dimension(body: &Block) -> usize {
    struct Finder(Option<usize>);
    impl Visit<'_> for Finder {
        fn visit_expr(&mut self, expr: &Expr) {
            let number = |expr: &Expr| sites::number(bare(expr));
            let len = match expr {
                Expr::Range(range) if range.start.as_deref().and_then(number) == Some(0) => range.end.as_deref(),
                Expr::Repeat(repeat) => Some(&*repeat.len),
                _ => None,
            };
            self.0 = self.0.or(len.and_then(number).filter(|len| (2..=LONGEST_ARRAY).contains(len)));
            visit::visit_expr(self, expr);
        }
    }
    let mut finder = Finder(None);
    finder.visit_block(body);
    finder.0.unwrap_or(USUAL_DIMENSION)
}

/// Lets `array::from_fn` know the lengths that its type has.
pub(super) fn give_length(expr: &mut Expr, ty: &Type) {
    match (expr, ty) {
        (Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Group(syn::ExprGroup { expr, .. }), _) => {
            give_length(expr, ty)
        }
        (Expr::Call(call), Type::Array(syn::TypeArray { len, elem, .. })) if matches!(bare(&call.func), Expr::Path(it) if names::last(&it.path) == "from_fn" && owner(it).is_none()) =>
        {
            // Rows have to be in registers, for which it takes a guess if a constant has their length or their number.
            if let Type::Array(row) = &**elem
                && sites::number(len).and(sites::number(&row.len)).is_none()
            {
                return;
            }
            if let Some(Expr::Closure(closure)) = call.args.first_mut() {
                give_length(&mut closure.body, elem);
            }
            call.args.push(len.clone());
        }
        _ => {}
    }
}

/// `array::from_fn(function)`, which has `len` elements.
pub(super) fn generated(function: &Expr, len: &Expr) -> Expr {
    let is_stateless = matches!(bare(function), Expr::Closure(closure) if closure.capture.is_none());
    match sites::number(len).filter(|len| is_stateless && (1..=LONGEST_ARRAY).contains(len)) {
        Some(len) => {
            let positions = (0..len).map(proc_macro2::Literal::usize_unsuffixed);
            parse_quote!([#((#function)(#positions)),*])
        }
        None => parse_quote!((0..#len).map(#function).collect::<Vec<_>>()),
    }
}
