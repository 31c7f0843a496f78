//! ndarray.

use ndarray::prelude::*;
use ndarray::{concatenate, stack};
use rlx_ad::differentiate;

use crate::check::{checked, weigh};

#[differentiate]
fn all(array: ArrayView2<f64>) -> f64 {
    let numbers: Vec<f64> = array.iter().copied().collect();
    weigh(&numbers)
}

checked! {
    constructors(x) {
        let (a, b) = (array![[x[0], x[1] * x[2]], [1.0, x[3]]], arr2(&[[x[4], x[5]], [x[6], 2.0]]));
        let squares: Array1<f64> = x[..4].iter().map(|v| v * v).collect();
        let (u, v) = (arr1(&x[7..9]), Array1::from_iter(x[9..11].iter().map(|v| v.sin())));
        [
            all(concatenate(Axis(1), &[a.view(), b.t()]).unwrap().view()), all(stack(Axis(1), &[u.view(), aview1(&x[2..4])]).unwrap().view()),
            all(Array2::from_diag(&v).view()), all(squares.view().into_shape_with_order((2, 2)).unwrap()), all(v.broadcast((3, 2)).unwrap()),
        ]
    }

    closures_and_lines(x) {
        let (mut m, k) = (Array2::from_shape_vec((3, 4), x.to_vec()).unwrap(), x[3]);
        let folded = m.t().fold(k, |total, a| total * a.cos() + a);
        let mut scale = k;
        m.slice_mut(s![..;-1, 1..]).mapv_inplace(|a| {
            scale *= 0.9;
            a * a * scale
        });
        m.map_inplace(|a| *a += k * *a);
        for (at, mut column) in m.axis_iter_mut(Axis(1)).enumerate() {
            column *= x[at];
        }
        for (mut row, other) in m.rows_mut().into_iter().zip(x) {
            row[1] *= other;
        }
        let placed: f64 = m.indexed_iter().map(|((row, col), a)| a * x[row + col]).sum();
        [folded, placed, m.columns().into_iter().map(|column| column.product()).sum(), m.outer_iter().map(|row| row.dot(&row).sqrt()).sum(), all(m.view())]
    }

    statistics_and_parts(x) {
        let mut m = Array2::from_shape_vec((3, 4), x.to_vec()).unwrap();
        let (picked, upper) = (m.select(Axis(1), &[3, 0, 3]), m.triu(1));
        let spread = [m.var(1.0), m.std(0.0), weigh(&m.var_axis(Axis(0), 0.0).to_vec()), weigh(&m.std_axis(Axis(1), 1.0).to_vec())];
        m.scaled_add(x[0], &upper);
        [weigh(&spread), all(picked.view()), all(m.tril(0).view()), weigh(&m.diag().to_vec())]
    }
}
