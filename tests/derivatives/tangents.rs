//! Arithmetic on tangents, steps, and flat slices.

use rlx_ad::{Differentiable, NoTangent, Parameters, VectorSpace, differentiate};

#[derive(Clone, Debug, PartialEq, Differentiable)]
enum Activation {
    Linear,
    Leaky(f32),
}

#[derive(Clone, Debug, PartialEq, Differentiable)]
struct Model<T> {
    weights: Vec<[T; 2]>,
    layers: usize,
    bias: Option<T>,
    #[differentiable(skip)]
    scale: f64,
    activation: Activation,
}

fn model() -> Model<f64> {
    Model {
        weights: vec![[1.0, 2.0], [3.0, 4.0]],
        layers: 7,
        bias: Some(5.0),
        scale: 9.0,
        activation: Activation::Leaky(0.5),
    }
}

#[differentiate]
fn size(model: &Model<f64>) -> f64 {
    0.5 * model.weights.as_flattened().iter().map(|w| w * w).sum::<f64>() + model.bias.unwrap_or(0.0)
}

#[test]
fn numbers_come_in_the_order_of_fields_and_elements() {
    let mut model = model();
    assert_eq!((model.dimension(), model.to_flat()), (6, vec![1.0, 2.0, 3.0, 4.0, 5.0, 0.5]));
    model.read_flat(&[6.0, 5.0, 4.0, 3.0, 2.0, 1.0]);
    let weights = vec![[6.0, 5.0], [4.0, 3.0]];
    assert_eq!(model, Model { weights, bias: Some(2.0), activation: Activation::Leaky(1.0), ..self::model() });
    assert_eq!(
        Model::<f32> { weights: vec![], layers: 1, bias: None, scale: 1.0, activation: Activation::Linear }.dimension(),
        0
    );
}

#[test]
fn a_step_moves_every_number() {
    let mut model = model();
    model.step(-0.5, &grad_size(&model));
    assert_eq!((model.to_flat(), model.layers, model.scale), (vec![0.5, 1.0, 1.5, 2.0, 4.5, 0.5], 7, 9.0));
    let mut slice = [1.0_f32, 2.0];
    slice[..].step(2.0, &[1.0, -1.0]);
    assert_eq!(slice, [3.0, 0.0]);
}

#[test]
fn tangents_are_a_vector_space() {
    let (gradient, zero) = (grad_size(&model()), model().zero_tangent());
    assert_eq!((gradient.dot(&gradient), gradient.norm(), zero.norm()), (31.0, 31.0_f64.sqrt(), 0.0));
    assert_eq!(gradient.clone() + gradient.clone(), gradient.clone() * 2.0);
    assert_eq!(zero.clone() - gradient.clone(), -gradient.clone());
    assert_eq!(gradient.clone().minus(&gradient), zero);
    assert_eq!(
        (1.0_f64, vec![2.0_f32], NoTangent).plus(&(0.5, vec![1.0], NoTangent)).scaled(2.0),
        (3.0, vec![6.0], NoTangent)
    );
    assert_eq!([3e200, 4e200].norm(), f64::hypot(3e200, 4e200));
}

#[test]
#[should_panic(expected = "`self.weights` has length 2, but its direction has length 1")]
fn a_step_of_another_shape() {
    let mut gradient = grad_size(&model());
    gradient.weights.pop();
    model().step(1.0, &gradient);
}

#[test]
#[should_panic(expected = "the value has 6 numbers, but the slice has length 2")]
fn a_slice_of_another_length() {
    model().read_flat(&[1.0, 2.0]);
}

#[test]
fn maps_and_zips_reach_every_number() {
    let mut gradient = grad_size(&model()).mapped(|g| g * g + 1.0);
    assert_eq!(gradient.to_flat(), [2.0, 5.0, 10.0, 17.0, 2.0, 1.0]);
    gradient = gradient.zipped(&grad_size(&model()), |a, b| a - 2.0 * b);
    assert_eq!(gradient.to_flat(), [0.0, 1.0, 4.0, 9.0, 0.0, 1.0]);
}

#[test]
#[should_panic(expected = "`self` has length 2, but its partner has length 1")]
fn a_zip_with_another_shape() {
    let _ = vec![1.0, 2.0].zipped(&vec![1.0], f64::max);
}
