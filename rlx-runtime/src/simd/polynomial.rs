//! Polynomial evaluation with short dependency chains.

use super::Isa;
use super::float::{Binary, mul_add};

/// `c[0] + c[1] x + c[2] x² + ...` for 1 to 12 coefficients, by Estrin's scheme.
///
/// `c` must be a constant, so that the tests of its length fold away. There is no loop, because an inner loop that
/// was not unrolled in time would stop the caller's loop from being vectorised.
#[inline(always)]
pub(super) fn polynomial<I: Isa, F: Binary>(x: F, c: &[F]) -> F {
    let x2 = x * x;
    let x4 = x2 * x2;
    let low = cubic::<I, F>(x, x2, c);
    match c.len() {
        ..=4 => low,
        5..=8 => mul_add::<I, F>(cubic::<I, F>(x, x2, &c[4..]), x4, low),
        9..=12 => {
            let high = mul_add::<I, F>(cubic::<I, F>(x, x2, &c[8..]), x4, cubic::<I, F>(x, x2, &c[4..]));
            mul_add::<I, F>(high, x4, low)
        }
        _ => unreachable!("too many coefficients"),
    }
}

/// The terms up to `x³`.
#[inline(always)]
fn cubic<I: Isa, F: Binary>(x: F, x2: F, c: &[F]) -> F {
    match *c {
        [] => F::zero(),
        [c0] => c0,
        [c0, c1] => mul_add::<I, F>(c1, x, c0),
        [c0, c1, c2] => mul_add::<I, F>(mul_add::<I, F>(c2, x, c1), x, c0),
        [c0, c1, c2, c3, ..] => mul_add::<I, F>(mul_add::<I, F>(c3, x, c2), x2, mul_add::<I, F>(c1, x, c0)),
    }
}
