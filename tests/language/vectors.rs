//! The rules for `Vec`.

use crate::check::{digest, gradient_tests};

const AT: &[f64] = &[0.6, 1.2, -0.3, 0.8, 2.1];

gradient_tests! {
    macros(x) {
        let (listed, mut repeated) = (vec![x[0], 2.0, x[1]], vec![x[2] * x[3]; 3]);
        repeated[1] *= x[4];
        digest(&listed) * digest(&repeated)
    }

    capacity(x) {
        let mut v = x.to_vec();
        v.reserve(100);
        let roomy = v.capacity() > v.len() && !v.is_empty();
        v.shrink_to_fit();
        if roomy { digest(&v) } else { 0.0 }
    }

    as_slices(x) {
        let mut v = x.to_vec();
        v.as_mut_slice()[1] *= x[3];
        digest(v.as_slice())
    }

    into_boxed_slice(x) {
        let mut boxed = x.to_vec().into_boxed_slice();
        boxed[0] *= x[1];
        digest(&boxed)
    }

    push_past_the_capacity(x) {
        let mut v = vec![x[0]];
        for i in 0..20 {
            v.push(0.5 * v[i] * x[i % 5] + x[1]);
        }
        digest(&v)
    }

    pop_until_empty(x) {
        let (mut v, mut total) = (x.to_vec(), 1.0);
        while let Some(top) = v.pop() {
            total = total * top + 1.0;
        }
        total
    }

    insert(x) {
        let mut v = x.to_vec();
        v.insert(1, x[0] * x[4]);
        v.insert(6, 3.0);
        digest(&v)
    }

    remove(x) {
        let mut v = x.to_vec();
        let removed = v.remove(1);
        removed * digest(&v)
    }

    swap_remove(x) {
        let mut v = x.to_vec();
        let (inner, last) = (v.swap_remove(1), v.swap_remove(3));
        inner * digest(&v) + last
    }

    slots_are_reused_after_truncate_and_clear(x) {
        let mut v = x.to_vec();
        v.truncate(2);
        v.push(x[4] * x[0]);
        let before = digest(&v);
        v.clear();
        v.push(1.0);
        v.push(x[3]);
        before * digest(&v)
    }

    resize(x) {
        let mut v = x.to_vec();
        v.resize(2, x[3]);
        v.resize(7, x[2] * x[4]);
        digest(&v)
    }

    extend_from_slice(x) {
        let mut v = vec![1.0];
        v.extend_from_slice(x);
        v.extend_from_slice(&[2.0, 3.0]);
        digest(&v)
    }

    append(x) {
        let (mut v, mut other) = (x[2..].to_vec(), x[..2].to_vec());
        v.append(&mut other);
        other.push(x[4]);
        digest(&v) * digest(&other)
    }

    split_off(x) {
        let mut v = x.to_vec();
        let tail = v.split_off(2);
        v.push(x[0]);
        digest(&v) * digest(&tail)
    }

    retain(x) {
        let mut v = x.to_vec();
        v.retain(|entry| *entry < 1.0);
        digest(&v)
    }
}
