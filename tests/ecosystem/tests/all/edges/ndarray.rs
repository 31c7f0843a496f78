//! ndarray.

use ndarray::prelude::*;
use rlx_ad::differentiate;

use super::derivatives;
use crate::check::{AT, weigh};

#[differentiate]
fn discounted(view: ArrayView2<f64>) -> Array2<f64> {
    let mut discount = 1.0;
    view.mapv(|number| {
        discount *= 0.8;
        discount * number * number
    })
}

#[differentiate]
fn running_totals(array: Array2<f64>) -> Array2<f64> {
    let mut total = 0.0;
    array.mapv_into(|number| {
        total += number;
        total
    })
}

#[test]
fn closures_run_in_the_order_of_memory() {
    let total = derivatives!(|x: f64, variant| {
        let m = Array2::from_shape_vec((4, 3), x.to_vec()).unwrap();
        let mapped = match variant {
            0 => discounted(m.t()),
            1 => discounted(m.slice(s![..;-1, ..])),
            2 => discounted(m.slice(s![..;2, ..])),
            3 => discounted(m.t().slice(s![1..;-1, ..;3])),
            4 => discounted(m.slice(s![4.., ..;-2])),
            5 => running_totals(m.t().to_owned()),
            _ => running_totals(m.slice(s![.., ..;-1]).to_owned()),
        };
        let numbers: Vec<f64> = mapped.iter().copied().collect();
        weigh(&numbers) + mapped.sum()
    });
    (0..7).for_each(|variant| total.variant(variant).is_smooth_at(&AT));
}

#[test]
fn maps_hand_on_the_layout() {
    let by_columns = Array2::from_shape_vec((4, 3).f(), AT.to_vec()).unwrap();
    for array in
        [by_columns.clone(), by_columns.clone().slice_move(s![..;2, ..;-1]), by_columns.slice_move(s![1..2, ..])]
    {
        let ones = Array2::ones(array.raw_dim());
        let (got, want) = (jvp_discounted(array.view(), ones.clone()).0, discounted(array.view()));
        assert_eq!((&got, got.strides()), (&want, want.strides()));
        let ((got, slopes), want) = (jvp_running_totals(array.clone(), ones.clone()), running_totals(array.clone()));
        assert_eq!((&got, got.strides()), (&want, want.strides()));
        let mut moved = array;
        moved.fill(1.0);
        assert_eq!(slopes, running_totals(moved));
    }
}

#[differentiate]
fn replaced(mut old: Array1<f64>, new: &Array1<f64>) -> Array1<f64> {
    old.assign(new);
    old
}

#[test]
fn nan_does_not_reach_what_was_replaced() {
    let (one, nan) = (array![1.0, 1.0], array![f64::NAN, f64::NAN]);
    assert_eq!(jvp_replaced(one.clone(), &one, nan.clone(), &one).1, one);
    assert_eq!(vjp_replaced(one.clone(), &one, nan).1.0, array![0.0, 0.0]);
}
