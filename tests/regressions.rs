//! The smallest form of each fault that the random programs have found.

use rlx_ad::differentiate;

/// Checks the value and the derivatives of `$f(x)` in both modes. All numbers must be exact in binary.
macro_rules! check {
    ($value_and_grad:ident, $jvp:ident, at $x:expr, value $value:expr, grad $grad:expr) => {
        assert_eq!($value_and_grad(&$x), ($value, $grad.to_vec()));
        for (input, partial) in $grad.into_iter().enumerate() {
            let direction: Vec<f64> = (0..$x.len()).map(|i| f64::from(i == input)).collect();
            assert_eq!($jvp(&$x, &direction), ($value, partial));
        }
    };
}

#[test]
fn reductions_combine_all_items() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let least = x.iter().copied().min_by(|a, b| a.total_cmp(b)).unwrap();
        least + x.iter().copied().reduce(|a, b| a * b).unwrap()
    }
    check!(value_and_grad_f, jvp_f, at [3.0, 2.0, 5.0], value 32.0, grad [10.0, 16.0, 6.0]);
}
