//! The format in which the feature `serde` stores tangents. Files outlast releases, so the texts here must not change.

use rlx_ad::{Diagonal, Differentiable, Parameters, Tangent};

#[derive(Differentiable)]
enum Activation {
    Linear,
    Leaky(f32),
    Clipped {
        low: f64,
        high: f64,
    },
    #[allow(dead_code, reason = "only its tangent is made")]
    Cached(#[differentiable(skip)] std::fs::File, f64, f64),
}

#[derive(Differentiable)]
struct Scale(f64);

#[derive(Differentiable)]
struct Marker;

#[derive(Differentiable)]
struct Model<'a, T, const N: usize> {
    weights: Vec<[T; 2]>,
    borrowed: &'a [f64],
    layers: usize,
    r#type: Option<(Scale, Marker)>,
    #[differentiable(skip)]
    history: [f64; N],
    activations: Vec<Activation>,
}

const MODEL: &str = concat!(
    r#"{"weights":[[1.0,2.0]],"borrowed":[3.0],"layers":null,"type":[4.0,null],"#,
    r#""activations":["Linear",{"Leaky":5.0},{"Clipped":{"low":6.0,"high":7.0}}]}"#
);

#[test]
fn a_tangent_is_stored_by_the_names_of_its_fields_and_variants() {
    let model = Model {
        weights: vec![[0.0_f32; 2]],
        borrowed: &[0.0],
        layers: 3,
        r#type: Some((Scale(0.0), Marker)),
        history: [9.0; 40],
        activations: vec![Activation::Linear, Activation::Leaky(0.0), Activation::Clipped { low: 0.0, high: 0.0 }],
    };
    let tangent = model.zero_tangent().with_flat(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]);
    assert_eq!(serde_json::to_string(&tangent).unwrap(), MODEL);
    assert_eq!(serde_json::from_str::<Tangent<Model<f32, 40>>>(MODEL).unwrap(), tangent);
    assert_eq!(model.history[0], 9.0);
}

#[test]
fn skipped_fields_take_no_place() {
    let cached: ActivationTangent = serde_json::from_str(r#"{"Cached":[1.0,2.0]}"#).unwrap();
    assert_eq!(cached, ActivationTangent::Cached(rlx_ad::NoTangent, 1.0, 2.0));
}

#[derive(Differentiable)]
struct Tree {
    value: f64,
    next: Option<Box<Tree>>,
    children: Vec<Self>,
}

#[test]
fn a_recursive_tangent() {
    let leaf = r#"{"value":2.0,"next":null,"children":[]}"#;
    let text = format!(r#"{{"value":1.0,"next":{leaf},"children":[{leaf}]}}"#);
    let tangent: TreeTangent = serde_json::from_str(&text).unwrap();
    assert_eq!((tangent.to_flat(), serde_json::to_string(&tangent).unwrap()), (vec![1.0, 2.0, 2.0], text));
}

#[test]
fn the_tangent_of_another_type_is_refused() {
    let error = |text| serde_json::from_str::<TreeTangent>(text).unwrap_err().to_string();
    assert!(error(r#"{"value":1.0,"mass":1.0}"#).starts_with("unknown field `mass`"));
    assert!(error(r#"{"next":null,"children":[]}"#).starts_with("missing field `value`"));
}

#[test]
fn a_structured_matrix_is_stored_as_its_entries() {
    let diagonal = Diagonal::new(vec![1.0, 2.0]);
    assert_eq!(serde_json::to_string(&diagonal).unwrap(), "[1.0,2.0]");
    assert_eq!(serde_json::from_str::<Diagonal<f64>>("[1.0,2.0]").unwrap(), diagonal);
    let lower: rlx_ad::LowerTriangular<f64> = serde_json::from_str("[1.0,2.0,3.0]").unwrap();
    assert_eq!((lower.at(1, 0), serde_json::to_string(&lower).unwrap()), (2.0, "[1.0,2.0,3.0]".to_owned()));
    let error = serde_json::from_str::<rlx_ad::UpperTriangular<f64>>("[1.0,2.0]").unwrap_err().to_string();
    assert!(error.starts_with("invalid length 2, expected the entries of a triangle"));
}

/// serde has no impl for so long an array.
#[derive(Differentiable)]
struct Wide<const N: usize> {
    fixed: [f64; 100],
    any: [f64; N],
}

#[derive(Differentiable)]
enum Nothing {}

#[test]
fn a_tangent_that_cannot_be_stored_is_still_a_tangent() {
    assert_eq!(Wide { fixed: [1.0; 100], any: [1.0] }.zero_tangent().dimension(), 101);
    assert!(serde_json::from_str::<NothingTangent>("\"Any\"").is_err());
}
