//! Ways to take a number out of sight and bring it back.

use std::cell::{Cell, RefCell};

use rlx_ad::{Differentiable, differentiate};

static mut STASH: f64 = 0.0;

#[differentiate]
fn cell(x: f64) -> f64 {
    let cell = Cell::new(1.0);
    cell.set(x);
    cell.get() * x
}

#[differentiate]
fn ref_cell(x: f64) -> f64 {
    let cell = RefCell::new(1.0);
    *cell.borrow_mut() = x;
    cell.into_inner()
}

#[differentiate]
fn range(x: f64) -> f64 {
    let range = 0.0..x;
    range.end - range.start
}

#[derive(Differentiable)]
struct Interval {
    low: f64,
    high: f64,
}

#[differentiate]
fn range_of_fields(interval: &Interval) -> f64 {
    let (low, high) = (interval.low..=interval.high).into_inner();
    high - low
}

#[differentiate]
fn bits(x: f64) -> f64 {
    f64::from_bits(x.to_bits())
}

#[differentiate]
fn pointer(x: f64) -> f64 {
    let mut v = 1.0;
    let p = &raw mut v;
    unsafe { *p = x };
    v
}

#[differentiate]
fn transmute(x: f64) -> f64 {
    let a: [f64; 1] = unsafe { std::mem::transmute(x) };
    a[0]
}

#[differentiate]
fn static_in_unsafe(x: f64) -> f64 {
    unsafe { STASH = x };
    x
}

#[differentiate]
fn static_as_a_target(x: f64) -> f64 {
    STASH = x;
    x
}

fn main() {}
