//! The rules for methods of slices and arrays.

use crate::check::{digest, gradient_tests};

const AT: &[f64] = &[0.6, 1.2, -0.3, 0.8, 2.1];

gradient_tests! {
    questions(x) {
        let found = x.contains(&x[2]) && x.starts_with(&x[..2]) && x.ends_with(&x[3..]);
        if found && !x.is_sorted() && !x.is_empty() { x[0] * x[x.len() - 1] } else { 0.0 }
    }

    elements(x) {
        x.first().unwrap() * x.last().unwrap() + x.get(2).unwrap().sin() + digest(x.get(1..4).unwrap())
    }

    missing_elements(x) {
        let none = &x[..0];
        none.first().unwrap_or(&x[1]) * none.last().unwrap_or(&x[2]) * x.get(9).unwrap_or(&x[3])
    }

    mutable_elements(x) {
        let mut v = x.to_vec();
        *v.first_mut().unwrap() *= x[1];
        *v.last_mut().unwrap() *= x[2];
        *v.get_mut(2).unwrap() *= x[3];
        v.get_mut(1..3).unwrap()[0] *= x[4];
        digest(&v)
    }

    splits(x) {
        let (low, high) = x.split_at(2);
        let (first, tail) = x.split_first().unwrap();
        let (last, head) = x.split_last().unwrap();
        digest(low) * digest(high) + first * digest(tail) + last * digest(head)
    }

    mutable_splits(x) {
        let mut v = x.to_vec();
        let (low, high) = v.split_at_mut(2);
        low[1] *= high[2];
        let (first, tail) = v.split_first_mut().unwrap();
        *first *= tail[0];
        let (last, head) = v.split_last_mut().unwrap();
        head[2] *= *last;
        digest(&v)
    }

    arrays_as_slices(x) {
        let mut array = [x[0], x[1], x[2]];
        array.as_mut_slice()[1] *= x[3];
        digest(array.as_slice())
    }

    repeated_array(x) {
        let mut array = [x[0] * x[1]; 3];
        array[1] *= x[2];
        digest(&array)
    }

    swap_and_reverse(x) {
        let mut v = x.to_vec();
        v.swap(0, 3);
        v[1..].reverse();
        digest(&v)
    }

    rotations(x) {
        let mut v = x.to_vec();
        v.rotate_left(2);
        v[..4].rotate_right(1);
        digest(&v)
    }

    swap_with_slice(x) {
        let (mut v, mut constants) = (x.to_vec(), [1.0, 2.0]);
        v[1..3].swap_with_slice(&mut constants);
        digest(&v) * digest(&constants)
    }

    fill(x) {
        let mut v = x.to_vec();
        v[1..4].fill(x[0] * x[2]);
        digest(&v)
    }

    copy_from_slice(x) {
        let mut v = x.to_vec();
        v[..2].copy_from_slice(&x[3..]);
        v[4..].copy_from_slice(&[7.0]);
        digest(&v)
    }

    clone_from_slice(x) {
        let source = [x[..2].to_vec(), x[2..].to_vec()];
        let mut rows = [vec![x[4]], vec![0.0]];
        rows.clone_from_slice(&source);
        rows[1][0] *= x[0];
        digest(&rows[0]) * digest(&rows[1]) + digest(&source[1])
    }

    copy_within(x) {
        let mut v = x.to_vec();
        v.copy_within(0..3, 1);
        v.copy_within(4.., 0);
        digest(&v)
    }

    copies(x) {
        let mut owned = x.to_owned();
        owned[0] *= x[1];
        digest(&owned) * digest(&x[1..3].repeat(3))
    }

    concat(x) {
        let (vectors, arrays) = ([x[3..].to_vec(), vec![x[0]]], [[x[1], x[2]], [x[0], 1.0]]);
        digest(&[&x[2..], &x[..1]].concat()) * digest(&vectors.concat()) + digest(&arrays.concat())
    }

    sort(x) {
        let mut v = x.to_vec();
        v.sort_unstable_by(|a, b| b.partial_cmp(a).unwrap());
        digest(&v)
    }

    questions_about_a_number(x) {
        let v = x[0];
        let ordinary = v.is_finite() && v.is_normal() && v.is_sign_positive();
        let odd = v.is_nan() || v.is_infinite() || v.is_subnormal() || v.is_sign_negative();
        if ordinary && !odd && v.total_cmp(&x[1]).is_lt() { v * x[1] } else { 0.0 }
    }
}
