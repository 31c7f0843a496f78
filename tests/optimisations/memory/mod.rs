//! What derivatives allocate.

mod constant_data;
mod forward_mode;

use rlx_ad::differentiate;

use crate::heap::{bytes_allocated, within};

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

#[test]
fn spare_capacity_gets_no_shadow() {
    #[differentiate]
    fn from_the_start(mut level: f64, steps: usize) -> f64 {
        for _ in 0..steps {
            let mut stages = Vec::with_capacity(4096);
            stages.push(0.25 * level);
            stages.push(0.75 * level);
            level = stages[0] + stages[1];
        }
        level
    }

    #[differentiate]
    fn reserved_later(mut level: f64, steps: usize) -> f64 {
        for _ in 0..steps {
            let mut stages = vec![[0.5 * level; 4]];
            stages.reserve(3000);
            stages.extend_from_slice(&[[0.25 * level; 4]]);
            stages.resize(3, [0.25 * level; 4]);
            level = stages[0][0] + stages[1][1] + stages[2][2];
        }
        level
    }

    #[differentiate]
    fn filled(level: f64, len: usize) -> f64 {
        let mut all = Vec::with_capacity(len);
        (0..len).for_each(|i| all.push(level * i as f64));
        all.iter().sum()
    }

    assert_eq!(within(1 << 20, || grad_from_the_start(2.0, 1000)), 1.0);
    assert_eq!(within(1 << 20, || jvp_from_the_start(2.0, 1000, 1.0)), (2.0, 1.0));
    assert_eq!(within(2 << 20, || grad_reserved_later(2.0, 1000)), 1.0);
    assert_eq!(grad_filled(2.0, 10_001), 50_005_000.0);
}
