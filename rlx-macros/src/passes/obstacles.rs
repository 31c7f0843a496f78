//! Finds out what stands between a loop and its lanes: a recurrence, which nothing helps, or bounds checks.
//!
//! LLVM finishes a loop with such checks one iteration at a time. So a block of lanes is entered only if the indices
//! of its last iteration are in bounds, which lets LLVM drop them.

use std::collections::HashSet;

use quote::quote;

use super::simplify::effects::changes;
use super::strides::Strides;
use crate::ir::{Block, Function, Op, Place, Step, Stmt, Ty, Vars};

pub(super) fn run(function: &mut Function) {
    let vars = &function.vars;
    function.forward.rewrite(&mut |block| {
        for stmt in &mut block.stmts {
            let Stmt::Loop(looped) = stmt else { continue };
            looped.is_serial = has_recurrence(&looped.body, vars);
            let Some(stmts) = looped.limit.as_ref().and_then(|_| looped.body.straight()) else { continue };
            let strides = Strides::of(&looped.counter, &stmts, vars);
            let (mut integers, mut tests) = (Vec::new(), Vec::new());
            for stmt in &stmts {
                match stmt {
                    Stmt::Let { var, code: Some(code), op: Op::Constant { pure: true } }
                        if var.ty() == Ty::Discrete =>
                    {
                        integers.extend(strides.integer(code).map(|_| quote!(let #var = #code;)));
                    }
                    Stmt::Let { op: Op::Read(place), .. }
                    | Stmt::Store { place, .. }
                    | Stmt::Accumulate { place, .. } => {
                        tests.extend(in_bounds(place, &strides));
                    }
                    _ => {}
                }
            }
            looped.fits = (!tests.is_empty()).then(|| quote!({ #(#integers)* #(#tests)&&* }));
        }
    });
}

/// The test that the index of `place` is in bounds, if it counts up through a container that stays the same.
fn in_bounds(place: &Place, strides: &Strides) -> Option<proc_macro2::TokenStream> {
    let [.., Step::Elements(Ty::Slice(_) | Ty::Vec(_)), Step::Index { offset: Some(index), .. }] = &place.steps[..]
    else {
        return None;
    };
    let syn::ExprIndex { expr: container, .. } = syn::parse2(place.code.clone()).ok()?;
    let (root, stride) = strides.place(place)?;
    (root == place.root && stride > 0).then(|| quote!(#index < #container.len()))
}

/// Whether `body` gives a number from outside a new value, other than by adding a term that has a derivative.
fn has_recurrence(body: &Block, vars: &Vars) -> bool {
    let (mut inside, mut found) = (HashSet::new(), false);
    body.walk(&mut |stmt| {
        inside.extend(stmt.defines().iter().map(|var| var.name.clone()));
        if matches!(stmt, Stmt::Store { .. } | Stmt::Run(_)) {
            found |= changes(stmt, vars).iter().any(|var| var.ty() == Ty::Real && !inside.contains(&var.name));
        }
    });
    found
}
