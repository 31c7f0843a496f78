//! Matrices that several products keep are saved once, but only where they are the same.

use nalgebra_0_35::{Matrix2, Vector2};

use crate::check::checked;

checked! {
    a_matrix_and_its_transpose_that_a_loop_never_changes(x) {
        let a = Matrix2::new(x[0], x[1], x[2], x[3]);
        let mut p = Matrix2::new(x[4], x[5], x[6], x[7]);
        for _ in 0..x.len() / 4 {
            p = a * p * a.transpose() + p * p;
        }
        [p[(0, 0)], p[(0, 1)], p[(1, 0)], p[(1, 1)]]
    }

    a_matrix_that_a_method_changes_in_place(x) {
        let mut a = Matrix2::new(x[0], x[1], x[2], x[3]);
        let mut v = Vector2::new(x[4], x[5]);
        for _ in 0..x.len() / 4 {
            v = a * (a.transpose() * v);
            a.scale_mut(x[6]);
        }
        [v.x, v.y]
    }

    the_transpose_of_a_matrix_that_is_mutable_before_the_loop_or_in_it(x) {
        let (mut a, mut b) = (Matrix2::new(x[0], x[1], x[2], x[3]), Matrix2::new(x[4], x[5], x[6], x[7]));
        let mut v = Vector2::new(x[8], x[9]);
        a[(0, 1)] *= x[10];
        for _ in 0..x.len() / 4 {
            v = a.transpose() * (b.transpose() * v);
            b.column_mut(0).scale_mut(x[11]);
        }
        [v.x, v.y]
    }

    one_matrix_on_both_sides_of_products(x) {
        let (mut a, b) = (Matrix2::new(x[0], x[1], x[2], x[3]), Matrix2::new(x[4], x[5], x[6], x[7]));
        let before = (a * b) * (b * a) + a * x[8];
        a[(0, 1)] = x[9];
        let after = a * Vector2::new(x[10], x[11]);
        [before[(0, 1)], before[(1, 0)], after.x, after.y]
    }
}
