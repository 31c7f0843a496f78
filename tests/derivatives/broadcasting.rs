//! `broadcast!`. Complex operands are tested with that feature.

use rlx_ad::{RuleCheck, broadcast, differentiate};

#[differentiate]
fn bump<T: num_traits::Float>(x: T) -> T {
    (x * x).ln_1p()
}

/// Calls `$then` with each operation, applied to `$x`.
macro_rules! operations {
    ($then:ident $state:tt $t:ident, $x:expr) => {
        $then! { $state $t
            add ($x + $t) sub (0.5 - $x) mul ($x * 3.0_f32) div ($x / $t) neg (-$x) square ($x.square()) conj ($x.conj())
            re ($x.re) im ($x.im) cast ($x as f32) atan2 ($x.atan2($t + 1.0)) call (bump($x))
        }
    };
}

macro_rules! first_steps {
    ([] $t:ident $($name:ident $step:tt)*) => {$(
        mod $name {
            use super::*;

            operations!(second_steps [] $t, $step);
        }
    )*};
}

macro_rules! second_steps {
    ([] $t:ident $($name:ident $chain:tt)*) => {
        #[differentiate]
        fn chains($t: (f64, f32)) -> Vec<(f64, f64)> {
            vec![$(broadcast!($chain as f64)),*]
        }

        #[test]
        fn then_each_other() {
            RuleCheck::new((1.0_f64, 2.0_f32), |&t| chains(t))
                .forward(|&t, &tangent| jvp_chains(t, tangent))
                .reverse(|&t, seed| vjp_chains(t, seed))
                .assert();
            assert_eq!(jvp_chains((1.0, 2.0), (1.0, 1.0)).0, chains((1.0, 2.0)));
        }
    };
}

operations!(first_steps [] t, t);

#[differentiate]
fn squares(t: (f64, f32)) -> f64 {
    let (a, b) = broadcast!(-t.square());
    a + 10.0 * b
}

#[test]
fn a_tuple_has_a_tuple_of_its_own_types_and_takes_no_memory() {
    let gradient: (f64, f32) = grad_squares((1.0, 2.0));
    assert_eq!(gradient, (-2.0, -40.0));
    assert_eq!(crate::heap::bytes_allocated(|| grad_squares((1.0, 2.0))), 0);
}

#[differentiate(hessian)]
fn affine(matrix: &[[f64; 3]; 2], row: &[f32], column: &[Vec<f64>], shift: f64) -> f64 {
    let result: Vec<Vec<f64>> = broadcast!(matrix * row + column * shift);
    result[0].iter().sum::<f64>() + 2.0 * result[1].iter().sum::<f64>()
}

#[test]
fn a_cotangent_is_summed_where_its_argument_was_repeated() {
    let (matrix, column) = ([[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]], [vec![1.0], vec![-1.0]]);
    let (of_matrix, of_row, of_column, of_shift) = grad_affine(&matrix, &[0.5, 1.0, 2.0], &column, 2.0);
    assert_eq!((of_matrix, of_row), ([[0.5, 1.0, 2.0], [1.0, 2.0, 4.0]], vec![9.0_f32, 12.0, 15.0]));
    assert_eq!((of_column, of_shift), (vec![vec![6.0], vec![12.0]], -3.0));
    assert_eq!(hessian_affine(&matrix, &[0.5, 1.0, 2.0], &column, 2.0)[(11, 10)], 6.0);
}

#[differentiate]
fn polar(x: f64, y: f64) -> (f64, f64) {
    (x.hypot(y), y.atan2(x))
}

#[differentiate(wrt(x))]
fn unzipped(x: [f64; 2], y: &[f64; 2]) -> f64 {
    let (radii, _) = broadcast!(polar(x, y).unzip());
    let (sums, products): ([f64; 2], [f64; 2]) = broadcast!((x + y, x * y).unzip());
    let scale = |value: f64| value * x[0];
    radii[0] + sums[1] + broadcast!(scale(products).sum())
}

#[test]
fn unzip_sum_and_closures() {
    assert_eq!(value_and_grad_unzipped([3.0, 1.0], &[4.0, 2.0]), (50.0, [26.6, 7.0]));
}

#[differentiate]
fn dot<T: rlx_ad::Real>(a: &[T], b: &[T]) -> T {
    broadcast!((a * b).sum())
}

#[test]
fn generic_scalars_and_no_elements() {
    assert_eq!(grad_dot(&[1.0_f32, 2.0], &[3.0]), (vec![3.0, 3.0], vec![3.0]));
    assert_eq!(grad_dot::<f64>(&[], &[3.0]), (vec![], vec![0.0]));
}

#[test]
#[should_panic(expected = "`broadcast!` cannot combine an operand of length 2 with one of length 3")]
fn lengths_that_differ() {
    grad_dot(&[1.0; 2], &[1.0; 3]);
}

#[test]
#[should_panic(expected = "`broadcast!` needs rows of one length, and got 1 and 2")]
fn ragged_rows() {
    let rows = vec![vec![1.0], vec![2.0, 3.0]];
    let _: Vec<Vec<f64>> = broadcast!(rows + 1.0);
}
