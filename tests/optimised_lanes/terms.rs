//! What lanes get through.

use crate::*;

lane_tests! {
    loops_and_arrays_of_a_named_size(x, data) {
        let mut total = 0.0;
        for &t in data {
            let (rows, mut sums) = (outer(x, t), [0.0; AXES]);
            for i in 0..AXES {
                sums[i] = rows[i][0] * rows[AXES - 1][i];
            }
            total += sums[0] * sums[1] + sums[2];
        }
        total
    }

    the_total_starts_active_and_goes_on(x, data) {
        let mut total = x[0] * x[1];
        for &t in data {
            total -= polynomial(x, t).powi(2) / 50.0;
        }
        total.sin() * x[2]
    }

    a_sum_of_an_iterator(x, data) {
        let scale = x[0] * x[3];
        data.iter().enumerate().map(|(i, t)| scale * polynomial(&x[i % 2..][..2], *t).cos()).sum::<f64>()
    }

    lanes_that_are_masked_hold_nan(x, data) {
        let mut total = 0.0;
        for &t in data {
            let u = polynomial(x, t) - 0.9;
            total += if u > 0.0 { u * u * u.sqrt().ln_1p() } else { u * u * (0.5 - u).sqrt() };
        }
        total
    }

    lanes_leave_a_loop_at_different_times(x, data) {
        let mut total = 0.0;
        for &t in data {
            let (mut level, mut u) = (t.abs() + 0.01, x[0]);
            while level < 1.0 {
                (level, u) = (level * 2.0, (u * x[1]).sin() + x[2]);
            }
            if t < -0.9 {
                continue;
            }
            total += u;
        }
        total
    }

    lanes_read_the_same_element(x, data) {
        let mut total = 0.0;
        for (i, &t) in data.iter().enumerate() {
            total += x[i * i % 3] * polynomial(&x[i % 2..i % 2 + 3], t);
        }
        total
    }

    windows_of_constant_data(x, data) {
        let mut total = 0.0;
        for window in data.windows(3) {
            total += polynomial(window, x[0]) * polynomial(x, window[1]);
        }
        total
    }

    scratch_that_each_item_overwrites(x, data) {
        let (mut scratch, mut total) = (vec![0.0; 4], 0.0);
        for &t in data {
            fill(&mut scratch, x, t);
            total += polynomial(&scratch, x[1]);
        }
        total
    }

    a_vector_grows_in_each_item(x, data) {
        let mut total = 0.0;
        for &t in data {
            let mut path = vec![t];
            for j in 0..9 {
                path.push((path[j] * x[j % 4]).cos());
            }
            total += polynomial(&path, 0.5);
        }
        total
    }

    an_input_that_changes_after_the_loop(x, data) {
        let (mut own, mut total) = (x.to_vec(), 0.0);
        for round in 0..2 {
            for &t in data {
                total += polynomial(&own, t).sin();
            }
            own[round] *= own[3];
        }
        total
    }

    a_struct_is_carried_through_a_loop(x, data) {
        let (wind, mut total) = (Point::new(x[0], x[1]), 0.0);
        for &t in data {
            let (mut at, mut speed) = (Point { x: t, y: 1.0 }, Point::DOWN);
            for _ in 0..12 {
                speed += 0.1 * (x[2] * (&wind - &speed) + Point::DOWN);
                at = at + 0.1 * speed;
                at.reflect(x[3] / 3.0);
            }
            total += at.length();
        }
        total
    }

    pairs_below_the_diagonal(x, data) {
        let points: Vec<Point> = data.iter().map(|t| Point::new(x[0] * t, (x[1] + 9.0 * t).cos() * x[3])).collect();
        let mut total = 0.0;
        for i in 0..points.len() {
            for j in 0..i {
                let square = (&points[i] - &points[j]).length().powi(2);
                if square < 1.0 {
                    total += (1.0 - square).powi(5) * x[2];
                }
            }
        }
        total
    }

    pairs_above_the_diagonal(x, data) {
        let points: Vec<Point> = data.iter().map(|t| Point::new(x[0] * t, (x[1] + 9.0 * t).cos() * x[3])).collect();
        let mut total = 0.0;
        for (i, own) in points.iter().enumerate() {
            let mut density = 0.1;
            for other in points.iter().skip(i + 1) {
                density += (x[2] * (own - other).length().powi(2)).exp();
            }
            total += density.sqrt();
        }
        total
    }

    items_have_derivatives(x, data) {
        let (rows, mut total): (Vec<f64>, _) = (data.iter().map(|t| (t * x[0]).sin() + x[1]).collect(), 0.0);
        for (window, &last) in rows.windows(3).zip(&rows) {
            total += polynomial(window, x[2]) * polynomial(x, last);
        }
        total
    }

    rows_have_derivatives_and_homes_of_their_own(x, data) {
        let rows: Vec<Vec<f64>> = data.iter().map(|t| vec![t * x[0], x[1], (t + x[3]).sin()]).collect();
        rows.iter().map(|row| polynomial(row, x[2]).sin()).sum::<f64>()
    }

    small_matrices(x, data) {
        let mut total = 0.0;
        for &t in data {
            let mut own = [[0.0; 2]; 2];
            for i in 0..2 {
                own[i][1 - i] += x[i] * t;
                own[i][i] = x[2 + i];
            }
            let [[a, b], [c, d]] = product(&own, product(&own, [[t, 1.0], [x[0], 0.5]]));
            total += (a * d - b * c).sin();
        }
        total
    }

        lengths_that_are_not_written(x, data) {
        let mut total = 0.0;
        for &t in data {
            total += (squared(&[[x[0], t], [x[1] * t, x[2]]])[1][0] * outer(x, t)[2][1]).sin();
        }
        total
    }

    the_rows_of_a_matrix_in_registers(x, data) {
        let mut total = 0.0;
        for &t in data {
            let (square, rows) = (outer(x, t), wide(x, t));
            total += square.iter().flatten().fold(0.0, |sum, entry| sum * t + entry) * corners(&rows);
            for (i, row) in rows.iter().enumerate() {
                total += polynomial(&row[1..], square[i][AXES - 1 - i]);
            }
        }
        total
    }

    neighbouring_items_read_neighbouring_numbers(x, data) {
        let (series, mut total): (Vec<f64>, _) = (data.iter().map(|t| (t * x[0]).sin()).collect(), 0.0);
        for i in x.len()..series.len() {
            let mut miss = series[i];
            for (lag, weight) in x.iter().enumerate() {
                miss -= weight * series[i - 1 - lag];
            }
            total += miss * miss;
        }
        total
    }
}

#[test]
fn layers_in_a_struct() {
    #[derive(Differentiable)]
    struct Layer {
        rows: Vec<[f64; 2]>,
        gain: f64,
        #[differentiable(skip)]
        offset: f64,
    }

    #[differentiate]
    impl Layer {
        fn apply(&self, input: &[f64]) -> Vec<f64> {
            self.rows
                .iter()
                .map(|row| (self.gain * polynomial(row, input[0]) + input[1] + self.offset).tanh())
                .collect()
        }
    }

    #[differentiate(wrt(x), explain)]
    fn f(x: &[f64], data: &[f64]) -> f64 {
        let layer = |at: usize| Layer { rows: vec![[x[at], x[2]], [x[3], 0.5]], gain: x[1 - at], offset: 0.25 };
        let (layers, mut total) = (vec![layer(0), layer(1)], 0.0);
        for &t in data {
            let mut signal = vec![t, 1.0];
            for layer in &layers {
                signal = layer.apply(&signal);
            }
            total += signal[0] * signal[1];
        }
        total
    }

    assert_lanes(explain_f());
    derivatives_of_f!(&times(COUNT)).match_differences(AT);
}

#[test]
fn an_item_is_a_struct_of_constants() {
    #[derive(Debug)]
    struct Visit {
        group: usize,
        at: Point,
        doses: [(f64, f64); 2],
        is_counted: bool,
    }

    #[differentiate]
    fn miss(x: &[f64], visit: &Visit) -> f64 {
        let mut level = (&visit.at - &Point::new(x[0], x[1])).length();
        for &(time, amount) in &visit.doses {
            level += amount * (x[visit.group] * time).exp();
        }
        if visit.is_counted { level.ln() } else { 0.0 }
    }

    #[differentiate(wrt(x))]
    fn f(x: &[f64], visits: &[Visit]) -> f64 {
        visits.iter().map(|visit| miss(x, visit)).sum()
    }

    let visit = |i| Visit {
        group: i % 4,
        at: Point::new(time(i), 2.0),
        doses: [(time(i + 1), 0.5), (0.25, time(i).abs())],
        is_counted: i % 5 != 0,
    };
    let visits: Vec<Visit> = (0..COUNT).map(visit).collect();
    in_lanes(|| derivatives_of_f!(&visits).match_differences(AT));
}

#[test]
fn tangents_and_hessian_products() {
    #[differentiate(wrt(x), hessian)]
    fn f(x: &[f64], data: &[f64]) -> f64 {
        data.iter().map(|t| polynomial(x, *t).tanh() * (x[0] - 0.6).abs().powi(2) + polynomial(x, *t).sin()).sum()
    }

    let (data, direction) = (times(COUNT), [0.3, -0.7, 0.2, 1.1]);
    let (hessian, gradient) = (hessian_f(AT, &data), grad_f(AT, &data));
    let along = |row: &dyn Fn(usize) -> f64| (0..4).map(|j| row(j) * direction[j]).sum::<f64>();
    in_lanes(|| approx::assert_relative_eq!(jvp_f(AT, &data, &direction).1, along(&|j| gradient[j]), epsilon = 1e-12));
    in_lanes(|| {
        for (i, found) in hvp_f(AT, &data, &direction).into_iter().enumerate() {
            approx::assert_relative_eq!(found, along(&|j| hessian[(i, j)]), epsilon = 1e-12);
        }
    });
}

#[test]
fn a_constant_and_an_input_share_their_memory() {
    #[differentiate(wrt(x))]
    fn f(x: &[f64], same: &[f64]) -> f64 {
        x.iter().zip(same).map(|(own, constant)| polynomial(&[*own, *own], *constant)).sum()
    }

    let x = times(COUNT);
    in_lanes(|| assert_eq!(grad_f(&x, &x), x.iter().map(|t| t + 1.0).collect::<Vec<_>>()));
}

#[cfg(feature = "rayon")]
#[test]
fn each_task_of_rayon_has_lanes() {
    use rayon::prelude::*;

    #[differentiate(wrt(x))]
    fn f(x: &[f64], data: &[f64]) -> f64 {
        let buffered = data
            .par_iter()
            .map_init(
                || vec![0.0; 3],
                |scratch, t| {
                    fill(scratch, x, *t);
                    polynomial(scratch, x[3])
                },
            )
            .sum::<f64>();
        buffered + data.par_iter().map(|t| polynomial(x, *t).sin()).sum::<f64>()
    }

    let pool = |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    for (threads, count) in [(1, COUNT), (2, 500), (3, 2001)] {
        let data = times(count);
        let parts: Vec<Vec<f64>> = data.chunks(15).map(|few| grad_f(AT, few)).collect();
        let want: Vec<f64> = (0..AT.len()).map(|i| parts.iter().map(|part| part[i]).sum()).collect();
        check::assert_near(&pool(threads).install(|| grad_f(AT, &data)), &want);
    }
    pool(1).install(|| in_lanes(|| drop(grad_f(AT, &times(2001)))));
}
