//! The forms in which solvers ask for derivatives.

use rlx_ad::{Differentiable, Parameters, differentiate};

#[differentiate(wrt(x), outputs(y), name = by_x)]
#[differentiate(wrt(p), outputs(y), name = by_p)]
fn rates(x: &[f64], p: &[f64], t: f64, y: &mut [f64]) {
    y[0] = p[0] * x[0] * x[1];
    y[1] += t * x[1];
}

type Product = fn(&[f64], &[f64], f64, &[f64], &mut [f64]);

fn product(form: Product, vector: &[f64], len: usize) -> Vec<f64> {
    let mut result = vec![f64::NAN; len];
    form(&[2.0, 3.0], &[5.0], 7.0, vector, &mut result);
    result
}

#[test]
fn products_need_no_buffer_for_the_values() {
    assert_eq!(product(jvp_only_by_x, &[1.0, 10.0], 2), [115.0, 70.0]);
    assert_eq!(product(jvp_only_by_p, &[1.0], 2), [6.0, 0.0]);
    assert_eq!(product(vjp_only_by_x, &[1.0, 10.0], 2), [15.0, 80.0]);
    assert_eq!(product(vjp_only_by_p, &[1.0, 10.0], 1), [6.0]);
}

#[test]
fn a_nan_tangent_reaches_just_what_depends_on_it() {
    let reached = product(jvp_only_by_x, &[f64::NAN, 0.0], 2);
    assert!(reached[0].is_nan() && reached[1] == 0.0);
}

#[derive(Clone, Debug, PartialEq, Differentiable)]
struct Gain<T> {
    factor: T,
}

#[differentiate]
impl<T: num_traits::Float> Gain<T> {
    #[differentiate(outputs(pair, list))]
    fn spread(&self, pair: &mut [T; 2], list: &mut Vec<T>) -> T {
        *pair = [self.factor, self.factor * self.factor];
        list.push(pair[1] * self.factor);
        self.factor + self.factor
    }
}

#[test]
fn a_method_may_have_several_outputs_and_a_result() {
    let (gain, mut pair, mut list) = (Gain { factor: 3.0_f32 }, [0.0; 2], Vec::new());
    assert_eq!(gain.jvp_only_spread(&GainTangent { factor: 1.0 }, &mut pair, &mut list), 2.0);
    assert_eq!((pair, list), ([1.0, 6.0], vec![27.0]));
}

#[differentiate(outputs(gain))]
fn tune(x: f64, gain: &mut Gain<f64>) {
    gain.factor = x * x;
}

#[derive(Differentiable)]
struct Window<'a> {
    samples: &'a mut [f64],
}

#[differentiate(outputs(window, rows))]
fn paint(x: f64, window: &mut Window, rows: &mut [&mut [f64]]) {
    (window.samples[0], rows[0][0]) = (x * x, -x);
}

#[test]
fn outputs_may_borrow() {
    let (mut window, mut rows) = (WindowTangent { samples: vec![0.0] }, [vec![0.0]]);
    jvp_paint(3.0, &mut Window { samples: &mut [0.0] }, &mut [&mut [0.0]], 1.0, &mut window, &mut rows);
    assert_eq!((window.samples[0], rows[0][0]), (6.0, -1.0));
}

#[test]
fn an_output_that_is_not_its_own_tangent_keeps_the_other_forms() {
    assert_eq!(vjp_tune(3.0, &mut Gain { factor: 0.0 }, &GainTangent { factor: 1.0 }).1, 6.0);
}

#[test]
fn a_flat_slice_gives_a_copy() {
    let gains = vec![Gain { factor: 1.0 }, Gain { factor: 2.0 }];
    assert_eq!(gains.with_flat(&[4.0, 5.0]), [Gain { factor: 4.0 }, Gain { factor: 5.0 }]);
}
