//! Code that invites a wrong derivative and still compiles: it gets the right one, or a panic.

use rlx_ad::{Differentiable, differentiate};

use crate::check::derivatives_of_f;

#[test]
fn effect_inside_a_print() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut v = x[0];
        assert!({
            v *= x[1];
            v > 0.0
        });
        v
    }

    derivatives_of_f!().match_differences(&[2.0, 3.0]);
}

#[test]
fn constant_read_changes_before_the_way_back() {
    struct Dice(std::cell::Cell<f64>);
    impl Dice {
        fn roll(&self) -> f64 {
            self.0.replace(self.0.get() + 1.0)
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let dice = Dice(std::cell::Cell::new(2.0));
        let mut s = 0.0;
        for i in 0..4 {
            s += x[i % 2] * dice.roll();
        }
        s * s
    }

    derivatives_of_f!().match_differences(&[2.0, 3.0]);
}

#[test]
fn comparison_with_effects() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut v = x.to_vec();
        if v.pop().unwrap() > 0.0 {
            v.push(x[0] * x[0]);
        }
        v[1] * v[0]
    }

    derivatives_of_f!().match_differences(&[2.0, 3.0]);
}

#[test]
fn own_option_variant() {
    #[derive(Differentiable)]
    #[allow(dead_code, reason = "it mirrors `Result`")]
    enum Outcome {
        Ok(f64),
        Err(f64),
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        match Outcome::Err(x[0]) {
            Outcome::Ok(v) => v,
            Outcome::Err(v) => v * x[1],
        }
    }

    derivatives_of_f!().match_differences(&[2.0, 3.0]);
}

#[test]
fn sorted_constants_then_written() {
    fn shuffle(v: &mut [f64]) {
        v.reverse();
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut v = vec![1.0, 2.0];
        shuffle(&mut v);
        v[0] *= x[0];
        v[0] * v[1] * x[1]
    }

    derivatives_of_f!().match_differences(&[2.0, 3.0]);
}

#[test]
fn closure_mutates_before_wake() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut v = 1.0;
        let mut scale = |k: f64| v *= k;
        scale(2.0);
        scale(x[0]);
        scale(3.0);
        v * x[1]
    }

    derivatives_of_f!().match_differences(&[2.0, 3.0]);
}

#[test]
fn effects_inside_matches() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let (mut stack, mut seen) = (x.to_vec(), 1.0);
        if matches!(stack.pop(), Some(top) if top > 0.0) {
            stack.push(x[0] * x[0]);
        }
        let is_large = matches!(x.last(), Some(v) if { seen = *v; seen > 1.0 },);
        assert!(matches!(stack[..], [first, _] if first > 0.0));
        if is_large { stack[1] * seen } else { 0.0 }
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}

#[test]
fn range_of_integer_fields() {
    #[derive(Differentiable)]
    struct Window {
        start: usize,
        end: usize,
        gain: f64,
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let window = Window { start: 0, end: 2, gain: x[0] };
        let range = window.start..window.end;
        let mut sum = 0.0;
        for i in range.clone() {
            sum += x[i] * window.gain;
        }
        if (x[0]..x[1]).contains(&1.0) { sum * x[range][1] } else { 0.0 }
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}

mod plain_function_shadows_an_annotated_one {
    use rlx_ad::differentiate;

    mod library {
        #[rlx_ad::differentiate]
        pub fn act(v: f64) -> f64 {
            v * v
        }
    }

    use library::*;
    fn act(v: f64) -> f64 {
        v * v * v
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        act(x[0])
    }

    #[test]
    #[should_panic(expected = "which has one: put #[differentiate] on it too")]
    fn panics() {
        grad_f(&[3.0]);
    }
}

mod inner_function_shadows_a_module_item {
    use rlx_ad::differentiate;

    #[differentiate]
    fn act(v: f64) -> f64 {
        v * v
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        fn act(v: f64) -> f64 {
            v * v * v
        }
        act(x[0])
    }

    #[test]
    #[should_panic(expected = "which has one: put #[differentiate] on it too")]
    fn panics() {
        grad_f(&[3.0]);
    }
}
