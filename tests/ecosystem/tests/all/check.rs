//! Checks a list of expressions to the third order.

use approx::assert_relative_eq;

/// Numbers in general position.
pub const AT: [f64; 12] = [0.6, 1.2, -0.3, 0.45, -0.8, 0.35, 0.9, -0.55, 0.25, 1.1, 0.7, -0.15];
pub const ALONG: [f64; 12] = [0.3, -0.2, 0.5, 0.1, 0.4, -0.6, -0.3, 0.2, 0.7, -0.1, 0.25, 0.45];

/// A sum in which every number counts differently, so that a derivative in the wrong position shows.
#[rlx_ad::differentiate]
pub fn weigh(numbers: &[f64]) -> f64 {
    numbers.iter().enumerate().map(|(position, number)| (number + position as f64).sin()).sum()
}

/// Defines a test for each `name(x) { body }`, where the body gives an array of numbers.
///
/// The rule checker takes their first derivatives. The second and third are those of the array's weighted sum.
macro_rules! checked {
    ($($name:ident($x:ident) { $($body:tt)* })*) => {$(
        #[test]
        fn $name() {
            use $crate::check::{ALONG, AT, weigh};

            #[rlx_ad::differentiate]
            fn f($x: &[f64]) -> Vec<f64> {
                let numbers = { $($body)* };
                numbers.to_vec()
            }

            #[rlx_ad::differentiate(hessian)]
            fn total(x: &[f64]) -> f64 {
                weigh(&f(x))
            }

            #[rlx_ad::differentiate(higher_order)]
            fn line(t: f64) -> f64 {
                let x: Vec<f64> = AT.iter().zip(ALONG).map(|(at, along)| at + t * along).collect();
                total(&x)
            }

            rlx_ad::RuleCheck::new(AT, |x| f(x))
                .forward(|x, tangent| jvp_f(x, tangent))
                .reverse(|x, seed| {
                    let (value, gradient) = vjp_f(x, seed);
                    (value, gradient.try_into().unwrap())
                })
                .assert();
            assert_eq!(vjp_f(&AT, f(&AT)).0, f(&AT));
            $crate::check::higher_orders(grad_total, hvp_total, nth_grad_line(0.0, rlx_ad::Order::<3>));
        }
    )*};
}

pub(crate) use checked;

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The slope along [`ALONG`] at [`AT`], by fourth-order differences.
fn slope(function: impl Fn(&[f64]) -> Vec<f64>) -> Vec<f64> {
    let moved =
        |steps: f64| function(&Vec::from_iter(AT.iter().zip(ALONG).map(|(at, along)| at + 1e-4 * steps * along)));
    let [a, b, c, d] = [2.0, 1.0, -1.0, -2.0].map(moved);
    (0..a.len()).map(|i| (8.0 * (b[i] - c[i]) - (a[i] - d[i])) / 12e-4).collect()
}

#[track_caller]
pub fn higher_orders(grad: fn(&[f64]) -> Vec<f64>, hvp: fn(&[f64], &[f64]) -> Vec<f64>, third: f64) {
    let product = hvp(&AT, &ALONG);
    assert_relative_eq!(&product[..], &slope(grad)[..], epsilon = 1e-7 * (1.0 + dot(&product, &product).sqrt()));
    assert_relative_eq!(third, slope(|x| vec![dot(&hvp(x, &ALONG), &ALONG)])[0], epsilon = 1e-6, max_relative = 1e-6);
}
