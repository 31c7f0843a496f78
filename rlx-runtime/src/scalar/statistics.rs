//! The values and slopes of the functions of statistics.
//!
//! Series and continued fractions run on [`Number`]s until each coefficient has converged, which gives every order.

use core::f64::consts::{FRAC_1_SQRT_2, LN_2};

use num_traits::Float;

use super::families::{BERNOULLI, LnGamma, derivative};
use super::mode::{Mode, Run};
use super::{Algebra, Layers, Math, Nested, Number, Perturbation, Primitive, rules};
use crate::flag::{No, Yes};
use crate::simd::Exact;

pub(super) const ROOT_OF_TAU: f64 = 2.506_628_274_631_000_7;
const LN_ROOT_OF_TAU: f64 = 0.918_938_533_204_672_8;

/// A number in double precision with the algebra `A`. What works on these is compiled once for all instruction sets.
type Wide<A> = Number<f64, Run<Exact, Yes, A, No>>;

type Function<A, const N: usize> = fn([Wide<A>; N]) -> Wide<A>;

fn widen<T: Primitive, M: Mode>(number: Number<T, M>) -> Wide<M::Algebra> {
    let Number { value, tangent } = number.cast::<f64>();
    Number { value, tangent }
}

fn narrow<T: Primitive, M: Mode>(Number { value, tangent }: Wide<M::Algebra>) -> Number<T, M> {
    Number::<f64, M> { value, tangent }.cast()
}

/// The value of a `function` of numbers.
pub(super) fn plain<T: Primitive, const N: usize>(function: Function<(), N>, operands: [T; N]) -> T {
    super::cast(function(operands.map(|operand| Number::constant(super::cast(operand)))).value)
}

/// A `function` of the `operands`, in double precision.
pub(super) fn wide<T: Primitive, M: Mode, const N: usize>(
    function: Function<M::Algebra, N>,
    operands: [Number<T, M>; N],
) -> Number<T, M> {
    narrow(function(operands.map(widen)))
}

/// The slope of a `function` for the operand at `position`.
pub(super) fn partial<T: Primitive, M: Mode, const N: usize>(
    function: Function<Nested<M::Algebra>, N>,
    position: usize,
    operands: [Number<T, M>; N],
) -> Number<T, M> {
    let result = function(core::array::from_fn(|at| {
        let (own, change) = (widen(operands[at]), Wide::<M::Algebra>::literal(f64::from(at == position)));
        Number { value: own.value, tangent: Layers::join(own.tangent, change) }
    }));
    narrow(result.tangent.split(result.value)[1])
}

/// Adds up terms that shrink, as long as they matter. It is NaN if that takes a million.
fn summed<A: Algebra>(terms: impl Iterator<Item = Wide<A>>) -> Wide<A> {
    let matters = |term: f64, total: f64| term.abs() > total.abs() * (f64::EPSILON / 64.0) + f64::MIN_POSITIVE;
    let mut total = Wide::<A>::literal(0.0);
    for term in terms.take(1_000_000) {
        total += term;
        if !matters(term.value, total.value)
            && !(0..A::LEN).any(|at| matters(term.tangent.get(at), total.tangent.get(at)))
        {
            return total;
        }
    }
    total * f64::NAN
}

/// `1 / (first + a₁ / (b₁ + a₂ / (b₂ + ..)))`, where `level` gives each `a` and `b`. This is Steed's method.
fn fraction<A: Algebra>(first: Wide<A>, level: impl Fn(f64) -> (Wide<A>, Wide<A>)) -> Wide<A> {
    let (mut ratio, mut depth) = (first.recip(), 0.0);
    summed(core::iter::successors(Some(ratio), |&term| {
        depth += 1.0;
        let (a, b) = level(depth);
        let before = a * ratio;
        ratio = (b + before).recip();
        Some(-(before * ratio * term))
    }))
}

/// The density of the standard normal distribution over its tail, far below zero.
fn hazard<A: Algebra>([x]: [Wide<A>; 1]) -> Wide<A> {
    fraction(-x, |depth| (Number::literal(depth + 1.0), -x)) - x
}

pub(super) fn ln_of_normal_cdf(x: f64) -> f64 {
    match x {
        f64::NEG_INFINITY => x,
        ..-20.0 => -0.5 * x * x - LN_ROOT_OF_TAU - Float::ln(plain(hazard, [x])),
        ..0.0 => Float::ln(0.5 * libm::erfc(-x * FRAC_1_SQRT_2)),
        _ => Float::ln_1p(-0.5 * libm::erfc(x * FRAC_1_SQRT_2)),
    }
}

/// Its slope, where its value is `y`. In the tail the two exponents would cancel.
pub(super) fn ln_normal_cdf_slope<T: Primitive, M: Mode>(x: Number<T, M>, y: Number<T, M>) -> Number<T, M> {
    match x < -3.0 {
        true if x.value.is_infinite() => -x,
        true => wide(hazard, [x]),
        false => (x * x * -0.5 - y).exp() / ROOT_OF_TAU,
    }
}

/// By Newton's method, on functions that are concave where it goes, so that it cannot overshoot twice.
pub(super) fn normal_quantile(p: f64) -> f64 {
    let (tail, density) = (p.min(1.0 - p), |x: f64, ln_scale: f64| Float::exp(-0.5 * x * x - ln_scale) / ROOT_OF_TAU);
    if !(0.0..=1.0).contains(&p) || tail == 0.0 {
        return if tail == 0.0 { (p - 0.5) * f64::INFINITY } else { f64::NAN };
    }
    let mut x = if tail > 0.25 { 0.0 } else { -Float::sqrt(-2.0 * Float::ln(2.0 * tail)) };
    for _ in 0..20 {
        let step = if tail > 0.25 {
            (0.5 * libm::erf(x * FRAC_1_SQRT_2) - (tail - 0.5)) / density(x, 0.0)
        } else {
            let reached = ln_of_normal_cdf(x);
            (reached - Float::ln(tail)) / density(x, reached)
        };
        x -= step;
        if step.abs() <= 1e-10 * x.abs() {
            break;
        }
    }
    if p > 0.5 { -x } else { x }
}

#[inline(always)]
pub(super) fn ln_of_sum<T: Primitive>(a: T, b: T) -> T {
    if a == b { a + T::nearest_to_f64(LN_2) } else { a.max(b) + (-(a - b).abs()).exp().ln_1p() }
}

/// The share of `exp(own)` in that sum. Equal infinities have half each.
#[inline(always)]
pub(super) fn share_of_sum<T: Primitive, M: Mode>(own: Number<T, M>, other: Number<T, M>) -> Number<T, M> {
    let gap = own - other;
    Number::apply(rules::sigmoid, [if own.value == other.value { Number { value: T::zero(), ..gap } } else { gap }])
}

/// Whether Stirling's series has full precision at `x`, for all orders of the algebra.
fn is_large<A: Algebra>(x: Wide<A>) -> bool {
    x >= 12.0 + 2.0 * A::ORDER as f64
}

/// What `ln Γ(x)` has beyond `(x - ½) ln x - x + ln √τ`, for large `x`.
fn stirling<A: Algebra>(x: Wide<A>) -> Wide<A> {
    let (inverse, terms) = (x.recip(), BERNOULLI.iter().zip(1..9).rev());
    let term = |bernoulli: f64, k: i32| bernoulli / f64::from(2 * k * (2 * k - 1));
    terms.fold(Wide::<A>::literal(0.0), |total, (&bernoulli, k)| total * inverse * inverse + term(bernoulli, k))
        * inverse
}

fn ln_gamma<A: Algebra>(x: Wide<A>) -> Wide<A> {
    Number::apply(rules::ln_gamma, [x])
}

/// For large operands, the logarithms of the gamma function would cancel.
pub(super) fn ln_of_beta([a, b]: [Wide<()>; 2]) -> Wide<()> {
    let ((small, large), sum) = (if a.value < b.value { (a, b) } else { (b, a) }, a + b);
    if !is_large(large) || small <= 0.0 {
        return ln_gamma(a) + ln_gamma(b) - ln_gamma(sum);
    }
    if large == f64::INFINITY && small > 0.0 {
        return -large;
    }
    let common = stirling(large) - stirling(sum) + (large - 0.5) * (-small / sum).ln_1p();
    match is_large(small) {
        true => common + stirling(small) + LN_ROOT_OF_TAU + (small - 0.5) * (small / sum).ln() - sum.ln() * 0.5,
        false => common + ln_gamma(small) + small - small * sum.ln(),
    }
}

/// `ψ(a) - ψ(a + b)`, term by term, so that it does not cancel for a small `b`.
pub(super) fn ln_beta_slope<A: Algebra>([mut a, b]: [Wide<A>; 2]) -> Wide<A> {
    if !(a > 0.0 && b > 0.0) {
        return derivative(LnGamma, 1, a) - derivative(LnGamma, 1, a + b);
    }
    let mut total = Wide::<A>::literal(0.0);
    while !is_large(a) {
        total += b / (a + b) / a;
        a = a + 1.0;
    }
    let (ln_ratio, mut power) = ((b / a).ln_1p(), Wide::<A>::literal(1.0));
    for (bernoulli, order) in BERNOULLI.iter().zip((2..).step_by(2).map(f64::from)) {
        power = power / a / a;
        total += power * (ln_ratio * -order).exp_m1() * (-bernoulli / order);
    }
    -(total + ln_ratio + b / (a + b) / a * 0.5)
}

/// `n ln(x / n) - (x - n)`, where `excess` is `x - n`.
fn deviance<A: Algebra>(n: Wide<A>, x: Wide<A>, excess: Wide<A>) -> Wide<A> {
    n * if excess.value.abs() < 0.5 * n.value { (excess / n).ln_1p() } else { (x / n).ln() } - excess
}

/// `ln(xᵃ e⁻ˣ / Γ(a))`.
fn ln_gamma_kernel<A: Algebra>(a: Wide<A>, x: Wide<A>) -> Wide<A> {
    match is_large(a) {
        true => deviance(a, x, x - a) + a.ln() * 0.5 - LN_ROOT_OF_TAU - stirling(a),
        false => a * x.ln() - x - ln_gamma(a),
    }
}

pub(super) fn lower_gamma<A: Algebra>([a, x]: [Wide<A>; 2]) -> Wide<A> {
    if !(a > 0.0 && x >= 0.0) {
        return (a + x) * f64::NAN;
    }
    if x == 0.0 || x == f64::INFINITY || a == f64::INFINITY {
        return Number::literal(f64::from(x.value > a.value));
    }
    let kernel = ln_gamma_kernel(a, x).exp();
    if x.value >= a.value + 1.0 {
        return 1.0 - kernel * fraction(x - a + 1.0, |depth| ((a - depth) * depth, x - a + (2.0 * depth + 1.0)));
    }
    let mut divisor = a;
    let terms = core::iter::successors(Some(a.recip()), |&term| {
        divisor = divisor + 1.0;
        Some(term * x / divisor)
    });
    kernel * summed(terms)
}

/// Its slope for `x`. A power that stays apart from the exponential has the right derivatives near zero.
pub(super) fn gamma_density<A: Algebra>([a, x]: [Wide<A>; 2]) -> Wide<A> {
    match x.value {
        _ if !(a > 0.0 && x >= 0.0) => (a + x) * f64::NAN,
        f64::INFINITY => Number::literal(0.0),
        ..1.0 => x.powf(a - 1.0) * (-x - ln_gamma(a)).exp(),
        _ => ln_gamma_kernel(a, x).exp() / x,
    }
}

/// `ln(xᵃ (1 - x)ᵇ / B(a, b))`.
fn ln_beta_kernel<A: Algebra>([a, b, x]: [Wide<A>; 3]) -> Wide<A> {
    if !is_large(a) || !is_large(b) {
        return a * x.ln() + b * (-x).ln_1p() - Number::apply(rules::ln_beta, [a, b]);
    }
    let (sum, excess) = (a + b, x * b - (1.0 - x) * a);
    let constant = (a / sum * b).ln() * 0.5 - LN_ROOT_OF_TAU + stirling(sum) - stirling(a) - stirling(b);
    deviance(a, x * sum, excess) + deviance(b, (1.0 - x) * sum, -excess) + constant
}

fn is_in_domain<A: Algebra>([a, b, x]: [Wide<A>; 3]) -> bool {
    a > 0.0 && b > 0.0 && (0.0..=1.0).contains(&x.value)
}

pub(super) fn lower_beta<A: Algebra>([a, b, x]: [Wide<A>; 3]) -> Wide<A> {
    if !is_in_domain([a, b, x]) {
        return (a + b + x) * f64::NAN;
    }
    if x == 0.0 || x == 1.0 {
        return Number::literal(x.value);
    }
    let kernel = ln_beta_kernel([a, b, x]).exp();
    // The fraction converges fast on the side of the nearer end.
    let tail = |a: Wide<A>, b: Wide<A>, x: Wide<A>| {
        let one = Wide::<A>::literal(1.0);
        kernel / a
            * fraction(one, |depth| {
                let half = Float::floor(depth / 2.0);
                let above = if depth == 2.0 * half { (b - half) * half } else { -((a + half) * (a + b + half)) };
                (above * x / ((a + (depth - 1.0)) * (a + depth)), one)
            })
    };
    if x.value * (a.value + b.value + 2.0) < a.value + 1.0 { tail(a, b, x) } else { 1.0 - tail(b, a, 1.0 - x) }
}

/// Its slope for `x`.
pub(super) fn beta_density<A: Algebra>([a, b, x]: [Wide<A>; 3]) -> Wide<A> {
    let scale = || Number::apply(rules::ln_beta, [a, b]);
    match x.value {
        _ if !is_in_domain([a, b, x]) => (a + b + x) * f64::NAN,
        ..0.5 if !is_large(a) || x == 0.0 => x.powf(a - 1.0) * ((b - 1.0) * (-x).ln_1p() - scale()).exp(),
        0.5.. if !is_large(b) || x == 1.0 => (1.0 - x).powf(b - 1.0) * ((a - 1.0) * x.ln() - scale()).exp(),
        _ => ln_beta_kernel([a, b, x]).exp() / (x * (1.0 - x)),
    }
}
