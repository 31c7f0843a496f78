//! Hessian-vector products from the same generated sweeps, instantiated for forward over reverse.
//!
//! This drives the private interface by hand, in the sequence that the generated drivers use.

use approx::assert_relative_eq;
use rlx_ad::__private::{self as rt, Back, Exact, ForwardOverReverse, Part, Session, Yes};
use rlx_ad::differentiate;

use crate::check::{differences, unit};

#[differentiate]
fn diffuse(state: &mut [f64], rate: f64) {
    for i in 1..state.len() {
        state[i] = (state[i] * state[i - 1]).tanh() + rate * state[i].exp();
    }
}

#[differentiate]
fn f(x: &[f64]) -> f64 {
    let mut state = x.to_vec();
    let mut total = 0.0;
    for step in 0..3 {
        diffuse(&mut state, 0.2 * x[step]);
        total += state[2] / (1.0 + state[1] * state[1]).sqrt();
    }
    total
}

/// The gradient of `f`, and its Hessian times `direction`.
fn gradient_and_product(x: &[f64], direction: &[f64]) -> (Vec<f64>, Vec<f64>) {
    let session = Session::<ForwardOverReverse<Exact>>::open();
    let tape = session.tape();
    let mut shadow = rt::fresh_shadow(tape, &x);
    rt::import(tape, ("tangent", "x"), &x, direction, &mut shadow, Part::Tangent);
    let mut origin = rt::origin(tape, &x, &mut shadow);

    let inputs = (rt::input::<Yes, Yes, _, _>(shadow), ());
    let (value, (mut seed, back)) = f::__rlx_rule().rule().sweep(rt::site(), tape, (x,), inputs);
    rt::import(tape, ("seed", "result"), &value, &1.0, &mut seed, Part::Adjoint);
    let (adjoint, ()) = Back::reverse(back, tape, seed);
    origin.settle(tape, adjoint);

    let (mut gradient, mut product) = (vec![f64::NAN; x.len()], vec![f64::NAN; x.len()]);
    origin.write(tape, &mut gradient, Part::Adjoint);
    origin.write(tape, &mut product, Part::AdjointTangent);
    (gradient, product)
}

#[test]
fn products_match_differences_of_the_gradient() {
    let at = [0.6, 1.2, -0.3];
    for direction in [unit(3, 0), unit(3, 1), unit(3, 2), vec![0.5, -2.0, 1.5]] {
        let (gradient, product) = gradient_and_product(&at, &direction);
        let slope = |x: &[f64]| grad_f(x).iter().zip(&direction).map(|(g, d)| g * d).sum();
        assert_relative_eq!(gradient[..], grad_f(&at)[..], max_relative = 1e-13);
        assert_relative_eq!(product[..], differences(slope, &at)[..], max_relative = 1e-8);
    }
}
