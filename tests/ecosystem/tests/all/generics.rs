//! Generic code over the crates' types, and their arrays of other things than reals.

use nalgebra_0_35::allocator::Allocator;
use nalgebra_0_35::*;
use ndarray::{Array1, Array2, ArrayBase, Data, Ix1};
use num_traits::Float;
use rlx_ad::{Differentiable, differentiate};

use crate::check::checked;

#[derive(Differentiable)]
struct Plane<T: RealField + Copy> {
    normal: Vector3<T>,
    phase: Complex<T>,
}

#[differentiate]
impl<T: RealField + Copy> Plane<T> {
    fn height(&self, point: &Vector3<f64>) -> T {
        self.normal.dot(&point.cast::<T>()) * self.phase.re - self.phase.im * self.normal.max()
    }
}

#[differentiate]
fn entropy<T: Float + Scalar>(shares: &DVector<T>) -> T {
    let mut total = T::zero();
    for at in 0..shares.len() {
        total = total - shares[at] * shares[at].abs().ln();
    }
    total
}

#[differentiate]
fn quadratic<D: Dim>(m: &OMatrix<f64, D, D>, v: &OVector<f64, D>) -> f64
where
    DefaultAllocator: Allocator<D> + Allocator<D, D>,
{
    (m * v).dot(v) + v[0] * m[(1, 0)]
}

#[differentiate]
fn roughness<D: Dim, S: Storage<f64, D>>(v: &Vector<f64, D, S>) -> f64 {
    (1..v.len()).map(|at| (v[at] - v[at - 1]).powi(2)).sum::<f64>() * v.norm()
}

#[differentiate]
fn doubly_rough<D: Dim, S: Storage<f64, D>>(v: &Vector<f64, D, S>) -> f64 {
    2.0 * roughness(v) + v.iter().map(|entry| entry.sin()).sum::<f64>()
}

#[differentiate]
fn energy<S: Data<Elem = f64>>(a: &ArrayBase<S, Ix1>) -> f64 {
    a.sum() * a[1]
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Differentiable)]
struct Flow {
    east: f64,
    north: f64,
}

#[derive(Differentiable)]
struct Lookup {
    values: DVector<f64>,
    picks: DVector<usize>,
    counts: Array1<u32>,
}

checked! {
    scalars_and_sizes(x) {
        let (v, long) = (Vector3::new(x[0], x[1], x[2]), DVector::from_column_slice(x));
        let plane = Plane { normal: v, phase: Complex::new(x[3], x[4]) };
        let array = Array1::from_vec(x.to_vec());
        [
            plane.height(&v.zyx()), entropy(&long), quadratic(&Matrix3::from_column_slice(&x[3..]), &v),
            quadratic(&DMatrix::from_column_slice(2, 2, &x[..4]), &long.rows(4, 2).into_owned()), roughness(&v), doubly_rough(&long.rows(2, 5)),
            energy(&array), energy(&array.view()),
        ]
    }

    other_entries(x) {
        let mut grid = Array2::from_elem((2, 2), Flow { east: x[0], north: 1.0 });
        grid[(0, 1)] = Flow { east: x[1], north: x[1] * x[2] };
        grid[(1, 0)].north = x[3].sin();
        let line = DVector::from_fn(3, |at, _| Flow { east: x[at], north: x[at + 4] });
        let table = Lookup { values: DVector::from_column_slice(x), picks: DVector::from_vec(vec![7, 0, 7]), counts: Array1::ones(2) };
        [
            grid.iter().map(|flow| flow.east * flow.north).sum(), grid.map(|flow| flow.east.hypot(flow.north)).sum(), grid.row(1)[0].north,
            line.map(|flow| flow.east / flow.north).sum(), table.picks.iter().map(|&at| table.values[at].exp()).product::<f64>() * f64::from(table.counts[1]),
        ]
    }
}

#[differentiate]
fn drift(flows: &Array1<Flow>) -> f64 {
    flows[0].east * flows[1].north
}

#[test]
fn the_tangent_of_an_array_has_those_of_its_entries() {
    let gradient = grad_drift(&Array1::from_vec(vec![Flow { east: 2.0, north: 3.0 }, Flow { east: 5.0, north: 7.0 }]));
    assert_eq!(gradient.map(|flow| [flow.east, flow.north]).to_vec(), [[7.0, 0.0], [0.0, 2.0]]);
}

#[differentiate]
fn on_a_field<T: RealField + Copy>(re: T, im: T) -> [T; 4] {
    let z = Complex::new(re, im);
    let waves = z.sin() * z.cos() + z.tan() * z.sinh() + z.cosh() * z.tanh() + z.recip();
    let inverses = z.asin() * z.acos() + z.atan() * z.asinh() + z.acosh() * z.atanh() + z.ln().powc(z);
    [
        (z.exp() * z.sqrt().conjugate()).powf(im).modulus(),
        z.argument() * T::one().sqrt(),
        waves.modulus_squared(),
        inverses.im,
    ]
}

#[differentiate]
fn midpoint_step<V>(slope: impl Fn(V) -> V, state: V, step: f64) -> V
where
    V: Clone + std::ops::Add<Output = V> + std::ops::Mul<f64, Output = V> + std::ops::MulAssign<f64>,
{
    let mut change = slope(state.clone() + slope(state.clone()) * (step / 2.0));
    change *= step;
    state + change
}

#[differentiate]
trait Area {
    fn area(&self) -> f64;
}

#[differentiate]
impl Area for Vector2<f64> {
    fn area(&self) -> f64 {
        self.x * self.y
    }
}

#[differentiate]
fn area_of<A: Area>(shape: &A) -> f64 {
    shape.area()
}

#[differentiate]
fn length_of(vector: impl Into<Vector2<f64>>) -> f64 {
    vector.into().norm()
}

#[allow(non_camel_case_types)]
type c64 = Complex<f64>;

checked! {
    complex_numbers_of_a_field(x) { on_a_field(x[0], x[3]) }

    vectors_through_bounds(x) {
        let (v, long) = (Vector2::new(x[0], x[1]), DVector::from_column_slice(x));
        [
            midpoint_step(|y: Vector2<f64>| Vector2::new(y.y * x[2], -y.x), v, x[3]).x,
            midpoint_step(|y: DVector<f64>| y.component_mul(&y), long, x[4]).norm(),
            area_of(&v) * v.area(), length_of([x[2], x[3]]) * length_of(v), c64::new(x[0], x[1]).exp().re,
        ]
    }
}
