//! The ways to write a sum.

use crate::*;

#[differentiate]
fn square(x: f64) -> f64 {
    x * x
}

#[differentiate(wrt(x))]
fn at_time(x: &[f64], t: f64) -> f64 {
    polynomial(x, t).sin()
}

#[derive(Differentiable)]
struct Series(Vec<f64>);

#[differentiate]
impl Series {
    fn len(&self) -> usize {
        self.0.len()
    }

    fn values(&self) -> &[f64] {
        &self.0
    }
}

lane_tests! {
    a_fold(x, data) {
        data.iter().fold(x[0] * x[1], |total, &t| {
            let u = polynomial(x, t);
            total - u * u + t
        })
    }

    a_for_each(x, data) {
        let mut total = 0.0;
        data.iter().for_each(|&t| total += polynomial(x, t).sin());
        total
    }

    maps_in_a_row(x, data) {
        data.iter().map(move |&t| polynomial(x, t) - t).map(square).map(f64::cos).sum()
    }

    filters_before_and_after_a_map(x, data) {
        data.iter().enumerate().filter(|(i, t)| i % 3 != 1 && **t > -0.8).map(|(_, &t)| polynomial(x, t)).filter(|u| *u > 0.7).sum()
    }

    a_loop_over_such_a_chain(x, data) {
        let mut total = 0.0;
        for u in data.iter().filter(|t| **t < 0.9).map(|&t| polynomial(x, t)) {
            total = total + u.sin() - u * u;
        }
        total
    }

    a_named_iterator(x, data) {
        let residuals = data.iter().map(|&t| polynomial(x, t) - t);
        residuals.map(|r| r * r).sum()
    }

    a_closure_from_outside(x, data) {
        let model = |t: f64, shift| polynomial(x, 0.3 * (t + shift));
        data.iter().map(|&t| model(t, model(0.5 * t, x[0]).cos()).sin()).sum()
    }

    tallies_beside_the_total(x, data) {
        let (mut total, mut count, mut weights) = (0.0, 0, 0.0);
        for &t in data {
            weights += t * t;
            total += t * t * polynomial(x, t).sin();
            count += 1;
        }
        total / weights + x[0] * count as f64
    }

    ranges_of_active_containers(x, data) {
        let active: Vec<f64> = data.iter().map(|t| t * x[0]).collect();
        active[1..].iter().cloned().zip(&data[..data.len().min(30)]).map(|(u, t)| polynomial(x, u * t).sin()).sum()
    }

    a_getter(x, data) {
        let series = Series(data.iter().map(|t| t * x[0]).collect());
        series.values().iter().map(|&u| polynomial(x, u).sin()).sum()
    }

    a_length_of_its_own(x, data) {
        let (series, mut total) = (Series(data.to_vec()), 0.0);
        for i in 0..series.len() {
            total += at_time(x, data[i]);
        }
        total
    }

    a_callee_changes_its_second_argument(x, data) {
        let (anchor, mut total) = (Point::new(x[0], x[1]), 0.0);
        for &t in data {
            let mut point = Point { x: t, y: x[2] };
            anchor.pull(&mut point, x[3]);
            total += point.x * polynomial(x, point.y);
        }
        total
    }
}
