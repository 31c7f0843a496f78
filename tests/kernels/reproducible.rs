//! Results depend neither on an item's place in the batch nor on the number of threads.

use crate::check::samples;

#[rlx_ad::differentiate(batch, simd)]
fn orbit(x: f64, w: &[f64]) -> f64 {
    let (mut y, mut steps) = (x, 0);
    while y < 3.0 {
        y += (y * w[steps % 3]).sin().exp();
        steps += 1;
    }
    y.ln()
}

const W: [f64; 3] = [0.3, -1.1, 0.7];

fn bits(values: &[f64]) -> Vec<u64> {
    values.iter().map(|value| value.to_bits()).collect()
}

#[test]
fn an_items_result_is_the_same_anywhere() {
    let x = samples(700, 1);
    let (values, (slopes, _)) = batch_value_and_grad_orbit(&x, &W);
    for part in [0..1, 5..38, 333..700, 699..700] {
        let (own, (own_slopes, _)) = batch_value_and_grad_orbit(&x[part.clone()], &W);
        assert_eq!((bits(&own), bits(&own_slopes)), (bits(&values[part.clone()]), bits(&slopes[part])));
    }
}

#[cfg(feature = "rayon")]
#[test]
fn sums_are_the_same_on_any_number_of_threads() {
    let x = samples(50_000, 2);
    let [one, others @ ..] = [1, 2, 7].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let (own, shared) = pool.install(|| batch_grad_orbit(&x, &W));
        (bits(&own), bits(&shared))
    });
    assert!(others.iter().all(|other| *other == one));
}
