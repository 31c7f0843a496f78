//! Takes the shared parts out of the reverse half of a call.

use super::Tangent;
use crate::ir::{Call, Define, Expr, Kept, Saved, Stmt, Ty, Var, intrinsic};

impl Tangent<'_> {
    /// What is saved of `back`, and the statements that follow the `call` to make that.
    pub(super) fn divide(&mut self, call: &Call, back: &Var) -> (Saved, Vec<Stmt>) {
        self.backs.insert(call.result.id, back.clone());
        if call.kept.is_empty() {
            return (Saved { var: back.clone(), back: back.into() }, Vec::new());
        }
        let (mut stmts, mut parts) = (Vec::new(), intrinsic!("parts", back));
        let mut substitutes = Vec::new();
        for kept in &call.kept {
            let mut own = intrinsic!("first_part", &parts);
            parts = intrinsic!("later_parts", parts);
            substitutes.push(match kept {
                None => [Expr::List(Vec::new()), Expr::List(Vec::new())],
                Some(Kept::Alike(part)) => [intrinsic!("alike", part), intrinsic!("alike", part)],
                Some(Kept::Apart(part)) => {
                    stmts.push(Define::plain(part, own).into());
                    [part.into(), part.into()]
                }
                Some(Kept::Invariant { part, outside, only_numbers, pure, accesses }) => {
                    own = if *only_numbers { intrinsic!("if_copy", own) } else { own };
                    own = pure.iter().fold(own, |own, call| intrinsic!("if_pure", own, &self.backs[&call.id]));
                    own = accesses.iter().fold(own, |own, access| intrinsic!("if_on", own, access));
                    stmts.push(Define::plain(part, own).into());
                    stmts.push(Stmt::Mark { var: outside.clone(), value: part.into() });
                    [part.into(), outside.into()]
                }
            });
        }
        let [forward, reverse] =
            [0, 1].map(|sweep| Expr::List(substitutes.iter().map(|it| it[sweep].clone()).collect()));
        let var = self.vars.auxiliary("back", Ty::Inert, call.span);
        stmts.push(Define::plain(&var, intrinsic!("lean", back, forward)).into());
        (Saved { back: intrinsic!("reunited", &var, reverse), var }, stmts)
    }
}
