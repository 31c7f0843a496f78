//! What derivatives allocate.

use rlx_ad::differentiate;

use crate::heap::bytes_allocated;

/// Without the memory that the thread has kept from earlier calls.
fn bytes_allocated_afresh<R>(job: impl FnOnce() -> R) -> usize {
    rlx_ad::release_memory();
    bytes_allocated(job)
}

/// Both parameters are inputs here: only its caller knows that `data` is constant.
#[differentiate]
fn scaled_sum(scale: f64, data: &[f64]) -> f64 {
    let mut total = 0.0;
    for value in data {
        total += scale * value;
    }
    total
}

#[differentiate(wrt(scale))]
fn loss(scale: f64, data: &[f64]) -> f64 {
    scaled_sum(scale, data).powi(2)
}

#[test]
fn a_constant_argument_gets_no_shadow() {
    let (short, long) = ([1.0; 4], vec![1.0; 100_000]);
    assert_eq!(grad_loss(0.5, &long), 1e10);

    let reverse = |data| bytes_allocated_afresh(|| grad_loss(0.5, data));
    assert_eq!(reverse(&long), reverse(&short));
    let forward = |data| bytes_allocated_afresh(|| jvp_loss(0.5, data, 1.0));
    assert_eq!(forward(&long), forward(&short));

    // The count does see a shadow where there is one.
    let as_input = bytes_allocated_afresh(|| jvp_scaled_sum(0.5, &long, 1.0, &long));
    assert!(as_input >= size_of_val(&long[..]), "{as_input} bytes");
}

#[test]
fn repeated_gradients_reuse_their_memory() {
    let (data, mut of_scale, mut of_data) = (vec![1.0; 100_000], 0.0, vec![0.0; 100_000]);
    let mut gradient = || bytes_allocated(|| write_grad_scaled_sum(0.5, &data, &mut of_scale, &mut of_data));
    let [first, _, third] = [gradient(), gradient(), gradient()];
    assert!(first > 0);
    assert_eq!(third, 0);
}
