//! `join`.

use rayon::join;
use rlx_ad::{Differentiable, differentiate};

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

#[differentiate]
fn extended(mut values: Vec<f64>) -> Vec<f64> {
    values.push(values[0] * values[1]);
    values
}

#[derive(Differentiable)]
struct Pair {
    left: Vec<f64>,
    right: Vec<f64>,
    factor: f64,
}

#[differentiate]
impl Pair {
    fn scale(&mut self) {
        join(|| self.left[0] *= self.factor, || self.right[1] *= self.factor);
    }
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

    closures_that_change_their_own_copies(x) {
        let (mut factor, mut at) = (x[0], 1);
        let (a, b) = join(move || { factor *= 2.0; at += 1; factor * x[at] }, move || { factor += x[at]; factor });
        let (c, ()) = join(|| { let mut next = move || { factor *= x[3]; factor }; next() * next() }, || ());
        a * b * c + factor * x[at]
    }

    vectors_that_are_used_up(x) {
        let (left, right) = (x[..3].to_vec(), x[3..].to_vec());
        let (a, b) = join(|| left.into_iter().product::<f64>(), move || -> Vec<f64> { extended(right) });
        a * digest(&b)
    }

    fields_that_are_changed_beside_one_that_is_read(x) {
        let mut pair = Pair { left: x.to_vec(), right: x.to_vec(), factor: x[2] };
        pair.scale();
        digest(&pair.left) * digest(&pair.right)
    }

    a_mutable_reference_that_is_taken_out(x) {
        let mut value = x[0];
        let mut place = Some(&mut value);
        join(|| *place.take().unwrap() *= x[1], || ());
        value
    }
}
