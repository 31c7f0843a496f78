//! What would panic in the function stops the batch, and so do arguments of the wrong length.

#[cfg(feature = "gpu")]
use crate::check::upload;

kernel!([batch]
fn lookup(x: f32, at: i32, table: &[f32]) -> f32 {
    assert!(x < 100.0, "too large");
    table[(12 / (at + 1)) as usize] * x
});

fn assert_fails(x: &[f32], at: &[i32], message: &str) {
    let panic = std::panic::catch_unwind(|| batch_grad_lookup(x, at, &[1.0; 5])).unwrap_err();
    assert_eq!(panic.downcast_ref::<String>().unwrap(), message);
    #[cfg(feature = "gpu")]
    {
        let slopes = gpu_grad_lookup(&upload(x), &upload(at), &upload(&[1.0; 5])).and_then(|it| it.1.download());
        assert_eq!(slopes.unwrap_err().to_string(), message);
    }
}

#[test]
fn a_fault_names_its_cause_and_item() {
    assert_fails(&[1.0; 3], &[3, 3, 1], "an index is out of bounds in `lookup`, for item 2");
    assert_fails(&[1.0; 2], &[3, -1], "an integer was divided by zero in `lookup`, for item 1");
    assert_fails(&[1.0], &[i32::MAX], "an integer overflowed in `lookup`, for item 0");
    let mut x = vec![1.0; 20_000];
    x[17_123] = 200.0;
    assert_fails(&x, &[3; 20_000], "an assertion failed or a panic was reached in `lookup`, for item 17123");
}

#[test]
fn lengths_must_agree() {
    assert_fails(&[1.0; 3], &[3; 2], "`at` has length 2, but `x` has length 3");
}

#[test]
#[should_panic(expected = "`gradient_of_table` has length 4, but `table` has length 5")]
fn a_buffer_has_its_inputs_length() {
    batch_write_grad_lookup(&[1.0], &[3], &[1.0; 5], &mut [0.0], &mut [0.0], &mut [0.0; 4]);
}

mod annotated {
    #[rlx_ad::differentiate]
    pub fn activation(x: f64) -> f64 {
        x.tanh()
    }
}

mod hidden {
    pub use super::annotated::*;

    pub fn activation(x: f64) -> f64 {
        x.max(0.0)
    }
}

#[rlx_ad::differentiate(batch)]
fn layer(x: f64) -> f64 {
    hidden::activation(x)
}

#[test]
#[should_panic(expected = "put #[differentiate] on it too")]
fn a_function_that_hides_an_annotated_one_is_not_taken_for_it() {
    batch_layer(&[1.0]);
}

#[derive(rlx_ad::Differentiable)]
struct Area(f64);

impl Area {
    #[allow(clippy::should_implement_trait)]
    fn from(side: f64) -> Self {
        Self(side * side)
    }
}

#[rlx_ad::differentiate]
impl From<f64> for Area {
    fn from(area: f64) -> Self {
        Self(area)
    }
}

#[rlx_ad::differentiate(batch(side))]
fn area(side: f64) -> f64 {
    Area::from(side).0
}

#[test]
#[should_panic(expected = "put #[differentiate] on it too")]
fn a_function_that_hides_a_conversion_is_not_taken_for_it() {
    batch_area(&[3.0]);
}
