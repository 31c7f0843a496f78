//! Finds the loops that add up the products of two rows. Their reverse adds a multiple of each row to the other's adjoints,
//! and needs no frames. See the runtime's `steps/dot_product.rs`.

use std::collections::HashMap;

use super::analysis::indices::Strides;
use crate::ir::{DotProduct, Expr, Function, Loop, Op, Place, Row, Step, Stmt, Subscript, Ty, Var};

pub(super) fn run(function: &mut Function) {
    let cells = super::analysis::uses::addressed(&function.forward);
    function.forward.rewrite_loops(|looped, _| {
        looped.dot_product = find(looped).filter(|found| !cells.contains(&found.total.id)).map(Box::new);
    });
}

fn find(looped: &Loop) -> Option<DotProduct> {
    // A loop of constant length keeps its frames in registers.
    let may_vary = |length: &Expr| matches!(length, Expr::Var(var) if var.ty() != Ty::Receipt);
    let is_plain = looped.round.is_none() && !looped.is_immediate && looped.bound.iter().all(|it| may_vary(&it.length));
    let stmts = looped.straight().filter(|_| is_plain)?;
    let mut strides = Strides::of(looped, &stmts);
    // What each variable refers to or is a copy of, and the integers of the first iteration.
    let (mut places, mut integers) = (HashMap::<usize, &Place>::new(), vec![(looped.counter.clone(), 0.into())]);
    let (mut products, mut sums) = (Vec::new(), Vec::new());
    for stmt in &stmts {
        match (stmt, stmt.pure()) {
            (_, Some((var, value))) if var.ty() == Ty::Discrete => integers.push((var.clone(), value.clone())),
            (Stmt::Let { var, op: Op::Read(place) | Op::Borrow(place), .. }, _)
                if !var.can_change() && !var.is_put_off.get() && *var.ty().peeled() == Ty::Real =>
            {
                places.insert(var.id, place);
            }
            (Stmt::Let { var, op: Op::Rule { rule, operands }, .. }, _) if rule.name == "mul" && !var.can_change() => {
                products.push((var, operands));
            }
            (Stmt::Accumulate { place, value, negate }, _) if place.steps.is_empty() => {
                sums.push((&place.root, value, *negate));
            }
            _ => return None,
        }
    }
    let (&[(product, operands)], &[(total, term, negate)]) = (&products[..], &sums[..]) else { return None };
    (product.is_active() && total.is_active() && !strides.is_inside(total) && original(term, &places) == product)
        .then_some(())?;
    let [left, right] =
        [0, 1].map(|at| row(places.get(&original(&operands[at], &places).id)?, &integers, &mut strides));
    Some(DotProduct { total: total.clone(), negate, rows: [left?, right?], kept: Vec::new() })
}

/// The variable that `var` is a copy of, or reads through.
fn original<'a>(mut var: &'a Var, places: &HashMap<usize, &'a Place>) -> &'a Var {
    while let Some(place) = places.get(&var.id).filter(|place| matches!(place.steps[..], [] | [Step::Deref { .. }])) {
        var = &place.root;
    }
    var
}

/// The row that `element` goes along, if that is a slice from outside the loop which can still be named after it.
fn row(element: &Place, integers: &[(Var, Expr)], strides: &mut Strides) -> Option<Row> {
    let [
        path @ ..,
        Step::Elements(Ty::Slice(_) | Ty::Vec(_)),
        Step::Index { index: Subscript::Position(position), written, located: None },
    ] = &element.steps[..]
    else {
        return None;
    };
    // An iterator may have taken the container with it.
    let is_at_hand = written.is_some() || matches!(element.root.ty(), Ty::Ref { mutable: false, .. });
    let start = Expr::Let(integers.to_vec(), Box::new(position.into()));
    let is_row = is_at_hand
        && element.root.inline.is_none()
        && path.iter().all(|step| matches!(step, Step::Deref { .. }))
        && strides.place(element).is_some_and(|(root, stride)| root == element.root && stride == 1)
        && start.variables().iter().all(|var| !strides.is_inside(var) && !var.mutable.get());
    is_row.then(|| Row { element: element.clone(), start })
}
