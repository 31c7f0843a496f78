//! `join`.

use rayon::join;
use rlx_ad::differentiate;

use crate::check::digest;
use crate::threaded_tests;

#[differentiate]
fn tree(x: &[f64]) -> f64 {
    if x.len() == 1 {
        return x[0].sin();
    }
    let (left, right) = x.split_at(x.len() / 2);
    let (a, b) = rayon::join(|| tree(left), || tree(right));
    a * b + a
}

threaded_tests! {
    two_readers_of_the_same_input(x) {
        let (product, squares) = join(|| x[0] * x[1], || x.iter().map(|v| v * v).collect::<Vec<f64>>());
        product * digest(&squares)
    }

    a_recursion(x) {
        tree(x)
    }

    two_writers_of_their_own_halves(x) {
        let mut values = x.to_vec();
        let (mut total, (left, right)) = (0.0, values.split_at_mut(3));
        rayon::join(
            || left.iter_mut().for_each(|v| *v *= x[6]),
            || {
                right[0] = right[1] * right[2];
                total = digest(right);
            },
        );
        digest(&values) * total
    }

    one_side_that_is_constant(x) {
        let (count, value) = rayon::join(|| (1..5).sum::<usize>(), move || x[2].exp());
        count as f64 * value
    }
}
