//! Operators, conversions and methods that generic code has through its bounds.

use rlx_ad::{Differentiable, differentiate};

use crate::check::derivatives_of_f;

const AT: [f64; 4] = [0.7, 1.3, 0.4, 2.1];

#[test]
fn a_trait_of_floats_with_the_names_of_num_traits() {
    pub trait FloatType:
        Copy
        + From<i16>
        + PartialOrd
        + std::ops::Neg<Output = Self>
        + std::ops::Add<Output = Self>
        + std::ops::Sub<Output = Self>
        + std::ops::Mul<Output = Self>
        + std::ops::Div<Output = Self>
    {
        fn zero() -> Self;

        fn one() -> Self;

        fn sqrt(self) -> Self;

        fn pi() -> Self;
    }

    impl FloatType for f64 {
        fn zero() -> f64 {
            0.0
        }

        fn one() -> f64 {
            1.0
        }

        fn sqrt(self) -> f64 {
            f64::sqrt(self)
        }

        fn pi() -> f64 {
            std::f64::consts::PI
        }
    }

    #[differentiate]
    fn g<F: FloatType>(a: F, b: F) -> F {
        let two = F::from(2i16);
        if a < F::zero() {
            return F::one();
        }
        (a * b + two.sqrt()).sqrt() * F::pi() + F::sqrt(b)
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        g(x[0], x[1])
    }

    derivatives_of_f!().match_differences(&AT);
}

#[test]
fn a_scalar_is_known_by_its_arithmetic() {
    pub trait Field: Copy + std::ops::Add<Output = Self> + std::ops::Mul<Output = Self> {
        const ONE: Self;

        fn exp(self) -> Self;
    }

    impl Field for f64 {
        const ONE: f64 = 1.0;

        fn exp(self) -> f64 {
            f64::exp(self)
        }
    }

    #[differentiate]
    fn g<F: Field>(a: &[F]) -> F {
        (a[0] * a[1] + F::ONE.exp()).exp()
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        g(x)
    }

    derivatives_of_f!().match_differences(&AT);
}

#[test]
fn constant_code_calls_the_methods_of_its_own_bound() {
    pub trait MyFloat: Copy + std::ops::Mul<Output = Self> {
        fn sqrt(self) -> Self;

        fn one() -> Self;
    }

    impl MyFloat for f64 {
        fn sqrt(self) -> f64 {
            self + 5.0
        }

        fn one() -> f64 {
            3.0
        }
    }

    #[differentiate]
    fn g<F: MyFloat>(a: F) -> F {
        a * F::one().sqrt()
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        g(x[0])
    }

    derivatives_of_f!().match_differences(&AT);
}

#[test]
fn a_trait_hides_an_operator_with_a_plain_float() {
    use std::ops::*;

    trait Vector: Add<Output = Self> + Mul<f64, Output = Self> + Copy {}

    impl<T: Add<Output = T> + Mul<f64, Output = T> + Copy> Vector for T {}

    #[differentiate]
    fn eu<V: Vector>(y: V, h: f64) -> V {
        y + y * h
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        eu(x[1], x[3])
    }

    derivatives_of_f!().match_differences(&AT);
}

#[test]
fn vectors_have_operators_through_bounds() {
    use std::ops::*;

    #[derive(Differentiable, Clone, Copy)]
    struct V(f64, f64);

    #[differentiate]
    impl Add for V {
        type Output = V;

        fn add(self, o: V) -> V {
            V(self.0 + o.0, self.1 + o.1)
        }
    }

    #[differentiate]
    impl Mul<f64> for V {
        type Output = V;

        fn mul(self, o: f64) -> V {
            V(self.0 * o, self.1 * o)
        }
    }

    #[differentiate]
    fn lerp<T: Add<Output = T> + Mul<f64, Output = T> + Copy>(a: T, b: T, t: f64) -> T {
        a * (1.0 - t) + b * t
    }

    #[differentiate]
    fn bez<T>(p: &[T], t: f64) -> T
    where
        T: Add<T, Output = T> + Mul<f64, Output = T> + Copy,
    {
        let mut q = p.to_vec();
        for k in 1..p.len() {
            for i in 0..p.len() - k {
                q[i] = lerp(q[i], q[i + 1], t);
            }
        }
        q[0]
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let v = bez(&[V(x[0], x[1]), V(x[1], x[2]), V(1.0, x[0])], x[3]);
        v.0 * v.1 + lerp(x[0], x[1], x[2])
    }

    derivatives_of_f!().match_differences(&AT);
}

#[test]
fn updates_and_a_float_on_the_left() {
    use std::ops::*;

    #[differentiate]
    fn tot<T>(p: &[T], w: f64) -> T
    where
        T: AddAssign + Neg<Output = T> + Copy,
        f64: Mul<T, Output = T>,
    {
        let mut s = -p[0];
        for &q in p {
            s += w * q;
        }
        s
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        tot(&[x[0], x[1]], x[3])
    }

    derivatives_of_f!().match_differences(&AT);
}

#[test]
fn an_impl_block_has_the_bounds() {
    use std::ops::*;

    #[derive(Differentiable)]
    struct Sp<T, F> {
        p: Vec<T>,
        k: Vec<F>,
    }

    #[differentiate]
    impl<T: Mul<F, Output = T> + Add<Output = T> + Copy, F: num_traits::Float> Sp<T, F> {
        fn at(&self, t: F) -> T {
            self.p[0] * (self.k[0] - t) + self.p[1] * t
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        Sp { p: vec![x[0], x[1]], k: vec![x[2]] }.at(x[3])
    }

    derivatives_of_f!().match_differences(&AT);
}

#[test]
fn an_associated_type_has_the_bounds() {
    use std::ops::*;

    #[differentiate]
    trait Sys {
        type State: Copy;

        fn d(&self, s: Self::State) -> Self::State;
    }

    #[derive(Differentiable)]
    struct L(f64);

    #[differentiate]
    impl Sys for L {
        type State = f64;

        fn d(&self, s: f64) -> f64 {
            s * self.0
        }
    }

    #[differentiate]
    fn eu<S: Sys>(s: &S, y: S::State, h: f64) -> S::State
    where
        S::State: Add<Output = S::State> + Mul<f64, Output = S::State>,
    {
        y + s.d(y) * h
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        eu(&L(x[0]), x[1], x[3])
    }

    derivatives_of_f!().match_differences(&AT);
}

#[test]
fn an_argument_is_converted_into_a_struct() {
    #[derive(Differentiable, Clone, Copy)]
    struct V(f64, f64);

    #[differentiate]
    impl From<(f64, f64)> for V {
        fn from(p: (f64, f64)) -> V {
            V(p.0, p.1)
        }
    }

    #[differentiate]
    fn n(p: impl Into<V>) -> f64 {
        let p = p.into();
        p.0 * p.1
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        n((x[0], x[1])) + n(V(x[2], x[3]))
    }

    derivatives_of_f!().match_differences(&AT);
}

#[test]
fn an_argument_is_converted_into_an_option() {
    #[differentiate]
    fn g(a: impl Into<f64>, b: impl Into<Option<f64>>) -> f64 {
        a.into() * b.into().unwrap_or(1.0)
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        g(x[0], x[1]) + g(x[2], None)
    }

    derivatives_of_f!().match_differences(&AT);
}

#[test]
fn a_conversion_from_a_type_parameter() {
    #[derive(Differentiable, Clone, Copy)]
    struct D<T>(T, T);

    #[differentiate]
    impl<T: num_traits::Float> From<T> for D<T> {
        fn from(p: T) -> Self {
            D(p, p * p)
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let d: D<f64> = x[0].into();
        d.1 * D::from(x[1]).1
    }

    derivatives_of_f!().match_differences(&AT);
}

#[test]
fn a_trait_of_structs_has_operators_as_supertraits() {
    #[differentiate]
    trait State: Copy + std::ops::Add<Output = Self> {
        fn norm(&self) -> f64;
    }

    #[derive(Differentiable, Clone, Copy)]
    struct V(f64);

    #[differentiate]
    impl std::ops::Add for V {
        type Output = V;

        fn add(self, o: V) -> V {
            V(self.0 + o.0)
        }
    }

    #[differentiate]
    impl State for V {
        fn norm(&self) -> f64 {
            self.0 * self.0
        }
    }

    #[differentiate]
    fn n<S: State>(s: S) -> f64 {
        s.norm()
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        n(V(x[0]) + V(x[1]))
    }

    derivatives_of_f!().match_differences(&AT);
}

#[test]
fn a_trait_for_floats_arrays_tuples_and_vectors() {
    #[differentiate]
    trait St: Clone {
        fn axpy(&mut self, k: f64, o: &Self);

        fn twice(&mut self) {
            let c = self.clone();
            self.axpy(1.0, &c)
        }
    }

    #[differentiate]
    impl St for f64 {
        fn axpy(&mut self, k: f64, o: &f64) {
            *self += k * o
        }
    }

    #[differentiate]
    impl St for Vec<f64> {
        fn axpy(&mut self, k: f64, o: &Self) {
            for (a, b) in self.iter_mut().zip(o) {
                *a += k * b
            }
        }
    }

    #[differentiate]
    impl<const N: usize> St for [f64; N] {
        fn axpy(&mut self, k: f64, o: &Self) {
            for i in 0..N {
                self[i] += k * o[i] * o[i]
            }
        }
    }

    #[differentiate]
    impl St for (f64, f64) {
        fn axpy(&mut self, k: f64, o: &Self) {
            self.0 += k * o.1
        }
    }

    #[differentiate]
    fn g<S: St>(mut s: S, k: f64) -> S {
        let c = s.clone();
        s.axpy(k, &c);
        s.twice();
        s
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut t = x.to_vec();
        t.twice();
        g(x[0], x[1]) * g(t, x[2])[3] * g([x[1], x[2]], x[0])[1] + g((x[0], x[3]), x[1]).0
    }

    derivatives_of_f!().match_differences(&AT);
}

#[test]
fn a_generic_impl_for_arrays() {
    #[differentiate]
    trait L {
        fn l(&self, o: &Self, t: f64) -> Self;
    }

    #[differentiate]
    impl L for f64 {
        fn l(&self, o: &f64, t: f64) -> f64 {
            self + (o - self) * t
        }
    }

    #[differentiate]
    impl<T: L> L for [T; 2] {
        fn l(&self, o: &Self, t: f64) -> Self {
            [self[0].l(&o[0], t), self[1].l(&o[1], t)]
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let r = [x[0], x[1]].l(&[x[2], 1.0], x[3]);
        r[0] * r[1]
    }

    derivatives_of_f!().match_differences(&AT);
}

#[test]
fn a_blanket_impl_for_floats() {
    #[differentiate]
    trait Sq {
        fn squared_by_blanket(self) -> Self;
    }

    #[differentiate]
    impl<T: num_traits::Float> Sq for T {
        fn squared_by_blanket(self) -> T {
            self * self
        }
    }

    #[differentiate]
    fn g<T: num_traits::Float>(a: T) -> T {
        a.squared_by_blanket()
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        g(x[0]) + x[1].squared_by_blanket()
    }

    derivatives_of_f!().match_differences(&AT);
}

#[test]
fn an_associated_type_of_a_supertrait() {
    #[differentiate]
    trait A {
        type S;
    }

    #[differentiate]
    trait B: A {
        fn v(&self) -> Self::S;
    }

    #[derive(Differentiable)]
    struct C(f64);

    impl A for C {
        type S = f64;
    }

    #[differentiate]
    impl B for C {
        fn v(&self) -> Self::S {
            self.0 * self.0
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        C(x[0]).v()
    }

    derivatives_of_f!().match_differences(&AT);
}
