//! The reverse of a dot product.

use super::Adjoint;
use crate::ir::{Arm, Block, DotProduct, Expr, Loop, Stmt, intrinsic};

impl Adjoint<'_> {
    /// Reverses a loop that is this dot `product`. If its length turns out to be a constant, it is a loop like any other.
    pub(super) fn pull_rows(&mut self, looped: &mut Loop, product: &DotProduct) {
        let (seed, count) = (self.adjoint(&product.total), looped.limit.as_ref().map_or(0.into(), Expr::from));
        let seed = if product.negate { intrinsic!("negated", seed) } else { seed.into() };
        let pulls = product.kept.iter().zip(product.kept.iter().rev()).filter_map(|(own, other)| {
            let leaves = Expr::Tuple(vec![own.link.as_ref()?.into(), (&own.offset).into(), count.clone()]);
            let other = Expr::Tuple(vec![(&other.numbers).into(), Expr::Holds(other.is_in_place.clone())]);
            Some(Stmt::Do(own.link.as_ref()?.activity.get(), intrinsic!("pull_row", Expr::Tape, &seed, leaves, other)))
        });
        let pulls: Vec<Stmt> = pulls.collect();
        let Some(length) = looped.bound.as_ref().map(|bound| bound.length.clone()) else {
            return self.out.stmts.extend(pulls);
        };
        let before = self.out.stmts.len();
        self.repeat(looped, false);
        let arms = [(true, self.out.stmts.split_off(before)), (false, pulls)].map(|(is_constant, stmts)| Arm {
            pattern: Some(is_constant.into()),
            body: Block { id: self.function.vars.block_id(), stmts },
        });
        let scrutinee = Expr::Confirmed(vec![intrinsic!("is_constant", length)]);
        self.out.stmts.push(Stmt::Branch { scrutinee, arms: arms.into() });
    }
}
