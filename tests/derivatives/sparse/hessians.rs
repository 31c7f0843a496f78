//! Patterns of second derivatives, and star colourings.

use rlx_ad::{differentiate, special};

use super::{assert_same, pattern, wave};

#[differentiate(wrt(x), hessian, sparse)]
fn lagrangian(x: &[f64], weight: f64, multipliers: &[f64]) -> f64 {
    let cost: f64 = x.iter().map(|v| v.powi(3)).sum::<f64>() + 2.0 * x.iter().sum::<f64>();
    weight * cost + x.windows(2).zip(multipliers).map(|(w, m)| m * (w[0] * w[1] - 1.0)).sum::<f64>()
}

#[test]
fn linear_terms_add_no_entries_and_zero_multipliers_remove_none() {
    let (n, x) = (20_000, vec![0.5; 20_000]);
    let mut h = sparse_hessian_lagrangian(&x, 0.0, &vec![0.0; n - 1]);
    assert_eq!((h.nonzeros(), h.colours()), (3 * n - 2, 3));
    write_sparse_hessian_lagrangian(&x, 2.0, &vec![7.0; n - 1], &mut h);
    assert!(h.entries().all(|(r, c, value)| value == if r == c { 6.0 } else { 7.0 }));
}

#[differentiate(wrt(x), hessian, sparse)]
fn weighted_groups(x: &[f64], weights: &[f64]) -> f64 {
    let mut total = 0.0;
    for (g, weight) in weights.iter().enumerate() {
        let mut inner = 0.0;
        for i in 0..x.len() / weights.len() {
            inner += x[g + i * weights.len()].exp();
        }
        total += weight * inner;
    }
    total
}

#[test]
fn an_inner_sum_with_no_weight_keeps_its_entries() {
    assert_eq!(sparse_hessian_weighted_groups(&wave(300, 0.0), &[0.0, 1.0, 0.0]).nonzeros(), 300);
}

#[differentiate(hessian, sparse)]
fn prior(ln_scale: f64, effects: &[f64]) -> f64 {
    effects.iter().map(|e| 0.5 * (e * (-ln_scale).exp()).powi(2) + ln_scale).sum()
}

#[test]
fn a_shared_parameter_keeps_a_hessian_cheap() {
    let h = sparse_hessian_prior(0.0, &vec![3.0; 10_000]);
    assert_eq!((h.nonzeros(), h.colours()), (30_001, 2));
    assert_eq!((h.get(0, 0), h.get(0, 5), h.get(5, 0), h.get(5, 5)), (180_000.0, -6.0, -6.0, 1.0));
}

#[test]
#[should_panic(expected = "the Hessian has 3 rows and 3 columns, but the matrix to refill has 2 rows and 2 columns")]
fn a_matrix_of_another_shape() {
    write_sparse_hessian_prior(0.0, &[1.0, 2.0], &mut sparse_hessian_prior(0.0, &[1.0]));
}

#[differentiate(hessian, sparse)]
fn kinks(x: &[f64]) -> f64 {
    let logistic = |z: f64| z.max(0.0) + (-z.abs()).exp().ln_1p();
    x.chunks(4).map(|x| logistic(x[0] - x[1]) + x[2].hypot(x[3]).powi(2)).sum()
}

#[test]
fn ties_and_the_origin_do_not_spoil_it() {
    let h = sparse_hessian_kinks(&[0.0; 40]);
    assert_eq!(pattern(&h), pattern(&sparse_hessian_kinks(&wave(40, 0.1))));
    assert_eq!([h.get(4, 4), h.get(4, 5), h.get(6, 6), h.get(6, 7), h.get(7, 7)], [0.25, -0.25, 2.0, 0.0, 2.0]);
}

#[differentiate(hessian, sparse)]
fn contacts(x: &[f64]) -> Result<f64, String> {
    let mut energy = special::log_sum_exp(&x[..3]) + x[3].floor() * x[4];
    for i in 0..x.len() {
        for j in 0..i {
            let gap = x[i] - x[j];
            if gap == 0.0 {
                return Err(format!("{i} meets {j}"));
            } else if gap.abs() < 0.2 {
                energy += (0.04 - gap * gap).powi(3) * 1e4;
            }
        }
    }
    Ok(energy)
}

#[test]
fn new_contacts_add_entries_and_colours() {
    let mut h = sparse_hessian_contacts(&Vec::from_iter((0..40).map(f64::from))).unwrap();
    assert_eq!(h.nonzeros(), 9);
    for phase in [0.1, 0.7, 0.1] {
        let (x, before) = (wave(40, phase), h.nonzeros());
        assert_eq!(write_sparse_hessian_contacts(&x, &mut h), contacts(&x));
        assert!(h.nonzeros() >= before && h.entries().all(|(r, c, value)| value == h.get(c, r)));
        assert_same(&h, &hessian_contacts(&x).unwrap());
    }
    assert!(h.colours() > 8);
    assert_eq!(sparse_hessian_contacts(&[0.0; 5]), Err("1 meets 0".to_owned()));
}
