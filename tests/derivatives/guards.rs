//! Zero times infinity, and tangents or seeds that are NaN.

use approx::assert_relative_eq;
use rlx_ad::differentiate;
use rlx_ad::special::normal_cdf;

const INFINITY: f64 = f64::INFINITY;
const NAN: f64 = f64::NAN;

#[test]
fn an_infinite_bound_is_as_good_as_a_far_one() {
    #[differentiate(wrt(mean, spread), hessian)]
    #[differentiate(wrt(mean, spread), simd, nan_safe, name = simd_f)]
    fn f(mean: f64, spread: f64, bounds: &[f64]) -> f64 {
        let mut total = 0.0;
        for bound in bounds {
            let z = (bound - mean) / spread;
            total += (-0.5 * z * z).exp() * spread + normal_cdf(z) + z.tanh() + z.atan() + 1.0 / (1.0 + z.exp());
        }
        total
    }

    for count in [3, 999] {
        let [open, far] = [INFINITY, 1e30].map(|end| [-end, 1.0, end].repeat(count / 3));
        let all = |bounds: &[f64]| {
            let (plain, simd) = (grad_f(0.5, 2.0, bounds), grad_simd_f(0.5, 2.0, bounds));
            let mut all = vec![plain.0, plain.1, simd.0, simd.1, jvp_f(0.5, 2.0, bounds, 1.0, 1.0).1];
            all.extend(hessian_f(0.5, 2.0, bounds).as_slice());
            all
        };
        assert_relative_eq!(all(&open)[..], all(&far)[..], max_relative = 1e-12);
    }
}

#[test]
fn a_zero_wins_in_a_vector_loop() {
    #[differentiate]
    fn f(x: &[f64], y: &[f64]) -> Vec<f64> {
        x.iter().zip(y).map(|(x, y)| x * y).collect()
    }

    let [x, y, seed] =
        [[INFINITY, NAN, 0.0, 0.0], [3.0, 3.0, 3.0, 3.0], [0.0, 0.0, INFINITY, NAN]].map(|it| it.repeat(25));
    for got in vjp_f(&x, &y, seed).1.1.chunks(4) {
        assert!(got[..3] == [0.0; 3] && got[3].is_nan(), "{got:?}");
    }
}

#[test]
fn nan_reaches_the_flat_side() {
    #[differentiate]
    #[differentiate(simd, name = simd_f)]
    fn f(x: f64) -> [f64; 6] {
        [x.max(1.0), x.min(-1.0), x.clamp(1.0, 2.0), 0.5_f64.clamp(x, 2.0), x.abs(), x.copysign(-1.0)]
    }

    assert!(jvp_f(0.0, NAN).1.iter().chain(&jvp_simd_f(0.0, NAN).1).all(|tangent| tangent.is_nan()));
    for at in 0..6 {
        assert!(vjp_f(0.0, core::array::from_fn(|own| if own == at { NAN } else { 0.0 })).1.is_nan(), "{at}");
    }
}

#[test]
fn nan_stops_at_what_is_ignored() {
    #[differentiate]
    fn f(x: f64, y: f64) -> f64 {
        x.max(y) + y.min(x) + x.floor().min(y) + y.copysign(x)
    }

    assert_eq!(jvp_f(NAN, 1.0, NAN, 1.0).1, 4.0);
    assert_eq!(vjp_f(NAN, 1.0, NAN).1.0, 0.0);
}
