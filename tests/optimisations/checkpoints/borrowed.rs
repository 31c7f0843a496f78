//! Checkpointed loops whose variables borrow data that has changed or gone by the time of the reverse sweep.

use std::cell::Cell;

use rlx_ad::{Differentiable, differentiate};

use crate::check::{all_mode_tests, digest};
use crate::heap::within;

const AT: &[f64] = &[0.6, 1.2, -0.3];

/// Has no tangent.
#[derive(Clone)]
struct Clock {
    step: f64,
    ticks: Cell<u32>,
}

impl Clock {
    fn tick(&self) -> f64 {
        self.step * f64::from(self.ticks.replace(self.ticks.get() + 1) % 3)
    }
}

#[derive(Clone, Differentiable)]
struct Reservoir<'a, 'b> {
    level: f64,
    rates: &'a [f64],
    rows: &'b [Vec<f64>],
    #[differentiable(skip)]
    clock: &'a Clock,
}

#[differentiate]
impl Reservoir<'_, '_> {
    fn change(&self, level: f64, row: &[f64]) -> f64 {
        self.clock.tick() * (level * self.rates[0] + row[1] * self.rates[1]).cos()
    }

    fn advance(&mut self, day: usize) {
        self.level += self.change(self.level, &self.rows[day]);
    }

    fn last_level(&self) -> f64 {
        let mut level = self.level;
        #[differentiate(checkpoint)]
        for row in self.rows {
            level += self.change(level, row);
        }
        level
    }

    fn run(&mut self) {
        #[differentiate(checkpoint)]
        for day in 0..self.rows.len() {
            self.level += 0.01 * (self.level * self.rates[2] + self.rows[day][0]).sin();
        }
    }
}

fn table() -> Vec<Vec<f64>> {
    (0..90).map(|i| vec![0.01 * f64::from(i); 2 + i as usize % 3]).collect()
}

all_mode_tests! {
    a_struct_of_references(x) {
        let (mut rates, mut rows, clock) = (x.to_vec(), table(), Clock { step: 0.01, ticks: Cell::new(0) });
        let mut reservoir = Reservoir { level: x[2], rates: &rates, rows: &rows, clock: &clock };
        reservoir.level = reservoir.last_level();
        reservoir.run();
        #[differentiate(checkpoint)]
        for day in 0..90 {
            reservoir.advance(day);
        }
        let level = reservoir.level;
        rows.clear();
        rates.fill(level.sin());
        digest(&rates)
    }

    in_each_term_of_a_sum_over_rows_that_die(x) {
        let mut total = 0.0;
        for path in 0..270 {
            let (rows, clock) = (vec![vec![0.001 * f64::from(path); 2]; 10], Clock { step: 0.1, ticks: Cell::new(0) });
            total += Reservoir { level: x[2], rates: x, rows: &rows, clock: &clock }.last_level();
        }
        total
    }

    data_that_changes_between_entries(x) {
        let (mut level, mut inflow, mut rates) = (0.5, vec![0.0; 40], x.to_vec());
        for day in 0..4 {
            inflow[39] = f64::from(day / 2);
            #[differentiate(checkpoint)]
            for (hour, amount) in inflow.iter().enumerate() {
                level += 0.02 * (amount + rates[hour % 3] * level).cos();
            }
            rates[1] *= if day == 2 { level } else { 1.0 };
        }
        level
    }

    histories_that_are_pushed_to_or_read(x) {
        let (mut level, mut levels, mut pairs, mut days, mut read) = (x[0], vec![x[1]], Vec::new(), Vec::new(), vec![x[2]]);
        #[differentiate(checkpoint)]
        for day in 0..120 {
            level += 0.02 * (x[1] * level + read[day / 2]).cos();
            levels.push(level);
            read.push(level.sin());
            if day % 7 == 0 {
                pairs.push(vec![level, x[2]]);
                days.push(day);
            }
        }
        assert!(days.iter().copied().eq((0..120).step_by(7)));
        levels.push(x[0]);
        digest(&levels) + digest(&read) + pairs.iter().map(|pair| pair[0] * pair[1]).sum::<f64>()
    }
}

#[test]
fn slices_of_slices() {
    #[differentiate(wrt(rate))]
    fn f(rate: f64, rows: &[&[f64]]) -> f64 {
        let (mut level, picked) = (1.0, vec![rows[1], rows[0]]);
        #[differentiate(checkpoint)]
        for (row, other) in rows.iter().zip(&picked) {
            level *= rate * row[0] + other[0];
        }
        level
    }

    assert_eq!(grad_f(2.0, &[&[3.0], &[5.0]]), 3.0 * 13.0 + 11.0 * 5.0);
}

#[test]
fn a_parameter_that_borrows() {
    #[derive(Clone, Differentiable)]
    struct Forcing<'a, T> {
        amounts: &'a [T],
        #[differentiable(skip)]
        name: &'a str,
        #[differentiable(skip)]
        shape: &'a fn(&f64) -> f64,
    }

    /// It cannot be copied, and still has a derivative.
    #[derive(Differentiable)]
    struct Traced<'a> {
        level: f64,
        #[differentiable(skip)]
        _log: &'a dyn Fn(f64),
    }

    #[differentiate(wrt(rate))]
    fn f(rate: f64, forcing: &Forcing<f64>) -> f64 {
        let mut level = 0.0;
        #[differentiate(checkpoint)]
        for amount in forcing.amounts {
            level += rate * (forcing.shape)(amount) * forcing.name.len() as f64;
        }
        Traced { level, _log: &|_| {} }.level
    }

    let (amounts, shape) = (vec![0.5; 100_000], (|amount| amount * amount) as fn(&f64) -> f64);
    let forcing = Forcing { amounts: &amounts, name: "rain", shape: &shape };
    assert_eq!(within(1 << 19, || grad_f(2.0, &forcing)), 100_000.0);
}
