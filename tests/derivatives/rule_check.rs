//! The public rule checker.

use rlx_ad::{Differentiable, RuleCheck, differentiate};

#[derive(Clone, Differentiable)]
struct Line {
    points: Vec<f64>,
    tension: f32,
}

#[differentiate]
fn ends(line: &Line) -> (f64, [f64; 1]) {
    (line.points[0].sin() * f64::from(line.tension), [line.points[1].powi(3)])
}

fn check() -> RuleCheck<'static, Line, (f64, [f64; 1])> {
    RuleCheck::new(Line { points: vec![0.5, 2.0], tension: 3.0 }, ends)
}

#[test]
fn generated_derivatives_pass() {
    assert_eq!(check().forward(jvp_ends).reverse(vjp_ends).run(), Ok(()));
}

#[test]
fn it_names_the_entry_that_is_off() {
    let wrong = |line: &Line, seed: (f64, [f64; 1])| vjp_ends(line, (seed.0, [0.5 * seed.1[0]]));
    let message = check().forward(jvp_ends).reverse(wrong).run().unwrap_err().to_string();
    assert!(message.starts_with("d result.1[0] / d input.points[1] is 6 in reverse mode, but 1"), "{message}");
    assert_eq!(message.lines().count(), 1);
}

#[test]
fn it_checks_values_and_nan() {
    let wrong = |line: &Line, tangent: &LineTangent| ((0.0, [8.0]), (f64::NAN, jvp_ends(line, tangent).1.1));
    let message = check().forward(wrong).run().unwrap_err().to_string();
    assert!(message.starts_with("result.0 is 0 in forward mode, but 1.43"), "{message}");
    assert!(message.contains("d result.0 / d input.tension is NaN in forward mode"), "{message}");
}

#[test]
fn it_does_not_pass_without_a_mode() {
    assert!(check().run().is_err());
}
