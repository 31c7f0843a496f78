//! Giving names to elided lifetimes, which generated signatures with more parameters could not elide.

use proc_macro2::Span;
use syn::{Lifetime, ParenthesizedGenericArguments, Type, TypeFnPtr, TypeReference};

use crate::walk::visit_mut::{self, VisitMut};

/// Calls `visit` on each lifetime in `ty`, after spelling elided ones as `'_`.
pub(super) fn for_each_lifetime(ty: &mut Type, visit: impl FnMut(&mut Lifetime)) {
    struct Visitor<F>(F);

    impl<F: FnMut(&mut Lifetime)> VisitMut for Visitor<F> {
        fn visit_type_reference_mut(&mut self, reference: &mut TypeReference) {
            reference.lifetime.get_or_insert_with(|| Lifetime::new("'_", Span::call_site()));
            visit_mut::visit_type_reference_mut(self, reference);
        }

        fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
            self.0(lifetime);
        }

        // Function types have elision rules of their own.
        fn visit_type_fn_ptr_mut(&mut self, _: &mut TypeFnPtr) {}

        fn visit_parenthesized_generic_arguments_mut(&mut self, _: &mut ParenthesizedGenericArguments) {}
    }

    Visitor(visit).visit_type_mut(ty);
}

pub(super) fn is_elided(lifetime: &Lifetime) -> bool {
    lifetime.ident == "_"
}

pub(super) fn elides(ty: &Type) -> bool {
    let mut found = false;
    for_each_lifetime(&mut ty.clone(), |lifetime| found |= is_elided(lifetime));
    found
}

pub(crate) fn has_lifetimes(ty: &Type) -> bool {
    let mut found = false;
    for_each_lifetime(&mut ty.clone(), |lifetime| found |= lifetime.ident != "static");
    found
}

/// Names the elided lifetimes of `result` after the first lifetime among `params`, as Rust's elision does.
/// Returns the lifetime if it is a new one.
pub(super) fn name_result<'a>(result: &mut Type, params: impl Iterator<Item = &'a mut Type>) -> Option<Lifetime> {
    if !elides(result) {
        return None;
    }
    let fresh = Lifetime::new("'__result", Span::call_site());
    let mut source = None;
    for param in params {
        for_each_lifetime(param, |lifetime| {
            if source.is_none() {
                if is_elided(lifetime) {
                    *lifetime = fresh.clone();
                }
                source = Some(lifetime.clone());
            }
        });
    }
    let source = source?;
    for_each_lifetime(result, |lifetime| {
        if is_elided(lifetime) {
            *lifetime = source.clone();
        }
    });
    (source == fresh).then_some(fresh)
}

pub(crate) fn with_static_lifetimes(ty: &Type) -> Type {
    let mut ty = ty.clone();
    for_each_lifetime(&mut ty, |lifetime| *lifetime = Lifetime::new("'static", lifetime.span()));
    ty
}
