//! What is known of the number of a loop's iterations before the program runs.

use std::collections::HashMap;

use super::{Block, Expr, Literal, Ty, intrinsic};

/// The largest literal that bounds a loop which the optimiser may unroll whole.
const FEW_TRIPS: f64 = 16.0;

/// A limit on a loop's iterations that the optimiser may know, also in the reverse sweep.
#[derive(Clone)]
pub(crate) struct Bound {
    /// The runtime's `Length`. That of a container is a constant if it turns out to be an array.
    pub(crate) length: Expr,
    /// The number of iterations, from constants and lengths as far as it can be.
    pub(crate) count: Expr,
}

impl Block {
    /// Gives each counted loop its `trips` and its `bound`.
    pub(crate) fn bound_loops(&mut self) {
        let mut formulas = HashMap::new();
        self.walk(&mut |stmt| {
            if let Some((var, value)) = stmt.pure().filter(|(var, _)| var.ty() == Ty::Discrete && !var.mutable.get()) {
                let formula = substituted(value, &formulas);
                formulas.extend(
                    (formula.variables().is_empty() || length(&formula).is_some()).then_some((var.id, formula)),
                );
            }
        });
        self.rewrite_loops(|looped, _| {
            let count = looped.limit.as_ref().map(|limit| substituted(&limit.into(), &formulas));
            looped.trips = count.as_ref().and_then(literal);
            looped.bound = count.and_then(|count| {
                let count = looped.trips.map_or(count, Expr::from);
                let length = match count.variables().is_empty() {
                    true => intrinsic!("Folded", &count),
                    false => length(&count)?.clone(),
                };
                Some(Bound { length, count })
            });
        });
    }
}

/// `expr` with `formulas` for its variables. It has no more than a few operations from each.
fn substituted(expr: &Expr, formulas: &HashMap<usize, Expr>) -> Expr {
    fn size(expr: &Expr) -> usize {
        1 + expr.parts().into_iter().map(size).sum::<usize>()
    }

    let mut expr = expr.clone();
    match &expr {
        Expr::Var(var) if let Some(formula) = formulas.get(&var.id).filter(|it| size(it) < 16) => {
            expr = formula.clone()
        }
        _ => expr.parts_mut().into_iter().for_each(|part| *part = substituted(part, formulas)),
    }
    expr
}

/// The value of an integer that is written out and small, or of the length of a range between such.
fn literal(expr: &Expr) -> Option<usize> {
    match expr {
        Expr::Intrinsic(call) if call.name == "range_len" => {
            let is_closed = matches!(call.args[2], Expr::Literal(Literal::Bool(true)));
            (literal(&call.args[1])? + usize::from(is_closed)).checked_sub(literal(&call.args[0])?)
        }
        _ => expr.literal().filter(|number| (0.0..=FEW_TRIPS).contains(number)).map(|number| number as usize),
    }
}

/// The length of a container that `count` cannot exceed.
fn length(count: &Expr) -> Option<&Expr> {
    let Expr::Intrinsic(call) = count else { return None };
    match call.name {
        "length_of" => call.args.first(),
        "least" => call.args.iter().filter_map(length).min_by_key(|length| !is_of_array(length)),
        "surplus" | "size" => length(&call.args[0]),
        _ => None,
    }
}

fn is_of_array(length: &Expr) -> bool {
    matches!(length, Expr::Var(var) if var.ty() == Ty::Receipt)
}
