//! What a checkpointed loop keeps.

use approx::assert_relative_eq;
use rlx_ad::{Differentiable, differentiate};

use crate::heap::within;

#[derive(Clone, Differentiable)]
struct Weather {
    inflow: Vec<f64>,
    #[differentiable(skip)]
    hours: usize,
}

#[differentiate(wrt(level, rate))]
fn after_a_day(mut level: f64, rate: f64, weather: &Weather, day: usize) -> f64 {
    #[differentiate(checkpoint)]
    for hour in 0..weather.hours {
        level += weather.inflow[day * weather.hours + hour] - rate * level;
    }
    level
}

#[test]
fn what_is_only_read_is_not_copied_for_each_entry() {
    #[differentiate(wrt(rate))]
    fn of_a_parameter(rate: f64, inflow: &[f64], days: usize) -> f64 {
        let (mut level, hours) = (1.0, inflow.len() / days);
        for day in 0..days {
            #[differentiate(checkpoint)]
            for hour in 0..hours {
                level += inflow[day * hours + hour] - rate * level;
            }
        }
        level
    }

    #[differentiate]
    fn of_a_local_in_a_callee(rate: f64) -> f64 {
        let weather = Weather { inflow: vec![0.25; 20_000], hours: 200 };
        (0..100).fold(1.0, |level, day| after_a_day(level, rate, &weather, day))
    }

    #[differentiate]
    fn of_an_active_local(rate: f64) -> f64 {
        let (mut level, rates) = (1.0, vec![rate; 20_000]);
        for day in 0..100 {
            #[differentiate(checkpoint)]
            for hour in 0..200 {
                level += 0.25 - rates[day * 200 + hour] * level;
            }
        }
        level
    }

    let inflow = vec![0.25; 40_000];
    assert_relative_eq!(within(1 << 20, || grad_of_a_parameter(0.5, &inflow, 200)), -1.0, epsilon = 1e-10);
    assert_relative_eq!(within(1 << 20, || grad_of_a_local_in_a_callee(0.5)), -1.0, epsilon = 1e-10);
    assert_relative_eq!(within(2 << 20, || grad_of_an_active_local(0.5)), -1.0, epsilon = 1e-10);
}

#[test]
fn a_long_slice_takes_less_than_its_own_size() {
    #[differentiate(wrt(rate))]
    fn f(rate: f64, inflow: &[f64]) -> f64 {
        let mut level = 1.0;
        #[differentiate(checkpoint)]
        for (amount, next) in inflow.iter().zip(&inflow[1..]) {
            level += 0.5 * (amount + next) - rate * level;
        }
        level
    }

    let inflow = vec![0.25; 200_000];
    assert_relative_eq!(within(1 << 19, || grad_f(0.5, &inflow)), -1.0, epsilon = 1e-10);
}

#[test]
fn a_history_is_not_copied_for_each_checkpoint() {
    #[differentiate]
    fn pushed(rate: f64, steps: usize, substeps: usize) -> f64 {
        let (mut level, mut history) = (0.5, Vec::new());
        #[differentiate(checkpoint)]
        for _ in 0..steps {
            for _ in 0..substeps {
                level += 0.25 - rate * level;
            }
            history.push(level);
        }
        history.iter().sum::<f64>() / steps as f64
    }

    #[differentiate]
    fn read(rate: f64, steps: usize) -> f64 {
        let mut history = vec![0.5];
        #[differentiate(checkpoint)]
        for step in 0..steps {
            history.push(history[step] + 0.25 - rate * history[step]);
        }
        history[steps]
    }

    assert_relative_eq!(within(2 << 20, || grad_pushed(0.5, 20_000, 1)), -1.0 + 1.0 / 20_000.0, epsilon = 1e-10);
    assert_relative_eq!(within(1 << 20, || grad_pushed(0.5, 5_000, 100)), -1.0, epsilon = 1e-10);
    assert_relative_eq!(within(6 << 20, || grad_read(0.5, 20_000)), -1.0, epsilon = 1e-10);
}
