//! The rules for `core::mem`, `Box` and cloning.

use std::mem;

use crate::check::{digest, gradient_tests};

const AT: &[f64] = &[0.6, 1.2, -0.3, 0.8];

gradient_tests! {
    swap(x) {
        let (mut a, mut b) = (x[0], 2.0);
        mem::swap(&mut a, &mut b);
        let (mut short, mut long) = (vec![a], x.to_vec());
        mem::swap(&mut short, &mut long);
        b * digest(&short) + digest(&long)
    }

    replace(x) {
        let mut v = x.to_vec();
        let old = mem::replace(&mut v[1], x[2] * x[3]);
        old * digest(&v)
    }

    take(x) {
        let (mut v, mut number) = (x.to_vec(), x[0]);
        let taken = mem::take(&mut v);
        v.push(mem::take(&mut number));
        digest(&taken) * digest(&v) + number
    }

    a_dropped_value_still_passes_its_adjoint_on(x) {
        let v = x.to_vec();
        let total = digest(&v);
        drop(v);
        total * x[0]
    }

    boxes(x) {
        let mut boxed = Box::new((x[0], x[1]));
        boxed.0 *= x[2];
        let (a, b) = *boxed;
        a * b.sin()
    }

    a_clone_is_independent_of_its_original(x) {
        let mut rows = vec![x[..2].to_vec(), x[2..].to_vec()];
        let (mut clone, owned) = (rows.clone(), rows[0].to_owned());
        clone[0][0] *= x[3];
        rows[0][1] *= x[2];
        digest(&rows[0]) * digest(&clone[0]) + digest(&clone[1]) * digest(&owned)
    }
}
