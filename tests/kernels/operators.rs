//! The shapes of the generated functions.

use num_traits::Float;
use rlx_ad::{Differentiable, differentiate};

use crate::check::{assert_close, samples};
#[cfg(feature = "gpu")]
use crate::check::{download, upload};

kernel!([batch]
fn polar<T: Float>(radius: T, angle: T) -> [T; 2] {
    [radius * angle.cos(), radius * angle.sin()]
});

#[test]
fn a_jacobian_has_each_items_columns_in_order() {
    let expected = [[1.0, 0.0], [0.0, 2.0], [1.0, 0.0], [0.0, 3.0]];
    assert_eq!(batch_jacobian_polar(&[2.0f32, 3.0], &[0.0; 2]), expected);
    assert_eq!(batch_jacobian_polar(&[2.0f64], &[0.0]), [[1.0, 0.0], [0.0, 2.0]]);
    let mut columns = [[9.0; 2]; 4];
    batch_write_jacobian_polar(&[2.0f32, 3.0], &[0.0; 2], &mut columns);
    assert_eq!(columns, expected);
    #[cfg(feature = "gpu")]
    assert_eq!(download(&gpu_jacobian_polar(&upload(&[2.0f32, 3.0]), &upload(&[0.0; 2])).unwrap()), expected);
}

#[derive(Clone, Copy, Differentiable)]
struct Line {
    slope: f64,
    offset: f64,
}

#[differentiate]
impl Line {
    #[differentiate(wrt(self), batch)]
    fn error(&self, x: f64, y: f64) -> f64 {
        (self.slope * x + self.offset - y).powi(2)
    }

    #[differentiate(batch(self), name = rise)]
    fn height(self, x: f64) -> f64 {
        self.slope * x
    }
}

#[test]
fn methods() {
    let line = Line { slope: 2.0, offset: 1.0 };
    assert_eq!(line.batch_error(&[1.0, 2.0], &[0.0, 1.0]), [9.0, 16.0]);
    assert_eq!(line.batch_grad_error(&[1.0, 2.0], &[0.0, 1.0]), LineTangent { slope: 22.0, offset: 14.0 });
    let (own, for_x) = Line::batch_grad_rise(&[line; 3], 5.0);
    assert_eq!((own[2].slope, for_x), (5.0, 6.0));
}

kernel!([batch(x, power)]
fn scaled(x: f64, power: i32, unused: f64, weights: &[f64]) -> f64 {
    weights[1] * x.powi(power) + 0.0 * rlx_ad::constant(unused)
});

#[test]
fn buffers_are_overwritten() {
    let (mut values, mut for_x, mut for_unused, mut for_weights) = ([9.0; 3], [9.0; 3], 9.0, [9.0; 2]);
    let (x, powers) = ([2.0, 0.0, 2.0], [3, 0, -1]);
    batch_write_grad_scaled(&x, &powers, 1.0, &[0.0, 2.0], &mut values, &mut for_x, &mut for_unused, &mut for_weights);
    assert_eq!((values, for_x, for_unused, for_weights), ([16.0, 2.0, 1.0], [24.0, 0.0, -0.5], 0.0, [0.0, 9.5]));
    #[cfg(feature = "gpu")]
    {
        let [mut own, mut slopes, mut unused, mut weights] = [3, 3, 1, 2].map(|len| upload(&vec![9.0; len]));
        let (x, powers, one, given) = (upload(&x), upload(&powers), upload(&[1.0]), upload(&[0.0, 2.0]));
        gpu_write_grad_scaled(&x, &powers, &one, &given, &mut own, &mut slopes, &mut unused, &mut weights).unwrap();
        assert_eq!([own, slopes, unused, weights].map(|it| download(&it)), [&values[..], &for_x, &[0.0], &for_weights]);
    }
}

#[test]
fn an_empty_batch_has_zero_sums() {
    assert_eq!(batch_value_and_grad_scaled(&[], &[], 1.0, &[1.0, 2.0]), (vec![], (vec![], 0.0, vec![0.0; 2])));
    #[cfg(feature = "gpu")]
    {
        let (own, unused, weights) =
            gpu_grad_scaled(&upload(&[]), &upload(&[]), &upload(&[1.0]), &upload(&[1.0, 2.0])).unwrap();
        assert_eq!([own, unused, weights].map(|it| download(&it)), [&[][..], &[0.0], &[0.0; 2]]);
    }
}

kernel!([batch]
fn steps_to_one(mut n: u32) -> u32 {
    let mut steps = 0;
    while n != 1 {
        n = if n & 1 == 0 { n / 2 } else { 3 * n + 1 };
        steps += 1;
    }
    steps
});

#[test]
fn a_function_without_inputs_has_values() {
    assert_eq!(batch_steps_to_one(&[1, 6, 27]), [0, 8, 111]);
    #[cfg(feature = "gpu")]
    assert_eq!(download(&gpu_steps_to_one(&upload(&[1, 6, 27])).unwrap()), [0, 8, 111]);
}

#[differentiate(batch)]
fn exact(x: f64) -> f64 {
    (x.exp() * x.sin() + x.abs().powf(0.3)).tanh() / x.powi(3)
}

#[test]
fn without_simd_values_are_those_of_the_function() {
    let x = samples(1000, 1);
    assert_close("values", &batch_exact(&x), &x.iter().map(|&x| exact(x)).collect::<Vec<_>>(), 0.0);
}

program!(with_simd[simd] | a, b, w | { (a.exp() * b.sin() + a.abs().powf(w[0])).tanh() * (b * b).ln_1p() * a.cos() });
