//! The tangent types that `#[derive(Differentiable)]` generates.

use num_traits::Float;
use rlx_ad::{Differentiable, NoTangent, Tangent, differentiate};

#[derive(Differentiable)]
struct Layer {
    weights: Vec<f64>,
    gain: Gain,
    width: usize,
    #[differentiable(skip)]
    range: std::ops::Range<f64>,
}

#[derive(Differentiable)]
struct Gain(f32, Option<f64>);

#[differentiate]
fn response(layer: &Layer) -> f64 {
    layer.weights[layer.width] * f64::from(layer.gain.0) + layer.gain.1.unwrap_or(0.0) * layer.range.end
}

fn layer() -> Layer {
    Layer { weights: vec![2.0, 3.0], gain: Gain(0.5, Some(4.0)), width: 1, range: 0.0..7.0 }
}

fn layer_tangent(weights: Vec<f64>, gain: f32, offset: f64) -> Tangent<Layer> {
    LayerTangent { weights, gain: GainTangent(gain, Some(offset)), width: NoTangent, range: NoTangent }
}

#[test]
fn a_struct_keeps_its_fields_shapes_and_precisions() {
    assert_eq!(layer().zero_tangent(), layer_tangent(vec![0.0; 2], 0.0, 0.0));
    assert_eq!(grad_response(&layer()), layer_tangent(vec![0.0, 0.5], 3.0, 7.0));
    assert_eq!(jvp_response(&layer(), &layer_tangent(vec![9.0, 2.0], 10.0, 100.0)), (29.5, 731.0));
}

#[test]
fn tangents_clone_compare_and_print() {
    let tangent = layer_tangent(vec![1.0], 2.0, 3.0);
    assert_eq!(tangent.clone(), tangent);
    assert_ne!(tangent, layer_tangent(vec![1.0], 2.0, 4.0));
    assert_eq!(
        format!("{tangent:?}"),
        "LayerTangent { weights: [1.0], gain: GainTangent(2.0, Some(3.0)), width: NoTangent, range: NoTangent }"
    );
}

#[test]
#[should_panic(expected = "`layer.weights` has length 2, but its tangent has length 3")]
fn a_wrong_shape_is_reported_with_its_path() {
    jvp_response(&layer(), &layer_tangent(vec![0.0; 3], 0.0, 0.0));
}

#[test]
fn skipped_and_discrete_fields_take_no_room() {
    #[derive(Differentiable)]
    struct Tagged(f64, u64, #[differentiable(skip)] [f64; 4]);

    #[derive(Differentiable)]
    struct Marker;

    assert_eq!(Tagged(1.0, 2, [3.0; 4]).zero_tangent(), TaggedTangent(0.0, NoTangent, NoTangent));
    assert_eq!(size_of::<TaggedTangent>(), size_of::<f64>());
    assert_eq!(Marker.zero_tangent(), MarkerTangent);
}

#[derive(Differentiable)]
enum Shape {
    Disc(f64),
    Plate { wide: f64, high: f64 },
    Point,
}

#[differentiate]
fn area(shape: &Shape) -> f64 {
    match shape {
        Shape::Disc(radius) => 3.0 * radius * radius,
        Shape::Plate { wide, high } => wide * high,
        Shape::Point => 0.0,
    }
}

#[test]
fn an_enum_gets_the_tangent_of_its_variant() {
    assert_eq!(grad_area(&Shape::Disc(2.0)), ShapeTangent::Disc(12.0));
    assert_eq!(grad_area(&Shape::Plate { wide: 2.0, high: 5.0 }), ShapeTangent::Plate { wide: 5.0, high: 2.0 });
    assert_eq!(grad_area(&Shape::Point), ShapeTangent::Point);
    assert_eq!(jvp_area(&Shape::Disc(2.0), &ShapeTangent::Disc(0.5)), (12.0, 6.0));
}

#[test]
#[should_panic(expected = "`shape` has variant `Disc`, but its tangent has variant `Point`")]
fn a_wrong_variant_is_reported() {
    jvp_area(&Shape::Disc(2.0), &ShapeTangent::Point);
}

#[test]
fn generic_parameters_reach_the_tangent() {
    #[derive(Differentiable)]
    struct Affine<T, const N: usize> {
        slopes: [T; N],
        offset: T,
    }

    #[differentiate]
    fn at_two<T: Float, const N: usize>(map: &Affine<T, N>) -> T {
        map.slopes[N - 1] * (T::one() + T::one()) + map.offset
    }

    let single = grad_at_two(&Affine { slopes: [1.0_f32, 5.0], offset: 3.0 });
    assert_eq!((single.slopes, single.offset), ([0.0_f32, 2.0], 1.0_f32));
    let direction = AffineTangent::<f64, 1> { slopes: [1.0], offset: 10.0 };
    assert_eq!(jvp_at_two(&Affine { slopes: [5.0_f64], offset: 3.0 }, &direction), (13.0, 12.0));
}

#[test]
fn a_tree_of_boxes() {
    #[derive(Differentiable)]
    enum Tree {
        Leaf(f64),
        Product(Box<Tree>, Box<Tree>),
    }

    #[differentiate]
    fn evaluate(tree: &Tree) -> f64 {
        match tree {
            Tree::Leaf(value) => *value,
            Tree::Product(left, right) => evaluate(left) * evaluate(right),
        }
    }

    macro_rules! three_leaves {
        ($kind:ident, $a:expr, $b:expr, $c:expr) => {{
            let [a, b, c] = [$a, $b, $c].map(|value| Box::new($kind::Leaf(value)));
            $kind::Product(a, Box::new($kind::Product(b, c)))
        }};
    }

    let tree = three_leaves!(Tree, 2.0, 3.0, 5.0);
    assert_eq!(grad_evaluate(&tree), three_leaves!(TreeTangent, 15.0, 10.0, 6.0));
    assert_eq!(jvp_evaluate(&tree, &three_leaves!(TreeTangent, 1.0, 0.0, 2.0)), (30.0, 27.0));
}

#[test]
fn a_list_of_optional_boxes() {
    #[derive(Differentiable)]
    struct Node {
        value: f64,
        next: Option<Box<Node>>,
    }

    #[differentiate]
    fn product(node: &Node) -> f64 {
        match &node.next {
            Some(next) => node.value * product(next),
            None => node.value,
        }
    }

    let list = Node { value: 2.0, next: Some(Box::new(Node { value: 3.0, next: None })) };
    let gradient = NodeTangent { value: 3.0, next: Some(Box::new(NodeTangent { value: 2.0, next: None })) };
    assert_eq!(grad_product(&list), gradient);
    assert_eq!(jvp_product(&list, &gradient), (6.0, 13.0));
}
