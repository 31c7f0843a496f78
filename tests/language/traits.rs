//! The user's own traits, and impls of foreign ones.

use rlx_ad::{Differentiable, differentiate};

use crate::check::derivatives_of_f;

#[test]
fn own_trait() {
    #[differentiate]
    trait Potential {
        fn energy(&self, r: f64) -> f64;
        fn shifted(&self, r: f64) -> f64 {
            self.energy(r) - self.energy(2.5)
        }
    }

    #[derive(Differentiable)]
    struct Spring {
        k: f64,
    }

    #[differentiate]
    impl Potential for Spring {
        fn energy(&self, r: f64) -> f64 {
            self.k * r * r
        }
    }

    #[differentiate]
    fn chain<P: Potential>(p: &P, r: f64) -> f64 {
        p.shifted(r) + p.shifted(2.0 * r)
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        chain(&Spring { k: x[0] }, x[1])
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}

#[test]
fn generic_and_foreign_trait_impls() {
    #[differentiate]
    trait Curve {
        fn at(&self, t: f64) -> f64;
    }

    #[derive(Differentiable)]
    struct Line<T> {
        slope: T,
    }

    #[differentiate]
    impl<T: num_traits::Float + Into<f64>> Curve for Line<T> {
        fn at(&self, t: f64) -> f64 {
            self.slope.into() * t
        }
    }

    mod foreign {
        pub trait Cost {
            fn cost(&self, p: f64) -> Result<f64, std::io::Error>;
        }
    }

    use foreign::Cost;

    #[differentiate]
    impl Cost for Line<f64> {
        fn cost(&self, p: f64) -> Result<f64, std::io::Error> {
            Ok(self.at(p).powi(2))
        }
    }

    fn still_usable_as_an_object(curve: &dyn Curve) -> f64 {
        curve.at(1.0)
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        Line { slope: x[0] }.cost(x[1]).unwrap()
    }

    assert_eq!(still_usable_as_an_object(&Line { slope: 2.0 }), 2.0);
    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}

#[test]
fn overridden_default() {
    #[differentiate]
    trait Activation {
        fn apply(&self, v: f64) -> f64 {
            v * v
        }
        fn twice(&self, v: f64) -> f64 {
            self.apply(self.apply(v))
        }
        fn name(&self) -> String {
            "plain".into()
        }
    }

    #[derive(Differentiable)]
    struct Square;

    #[derive(Differentiable)]
    struct Cube(f64);

    #[differentiate]
    impl Activation for Square {}

    #[differentiate]
    impl Activation for Cube {
        fn apply(&self, v: f64) -> f64 {
            self.0 * v * v * v
        }
    }

    #[differentiate]
    fn through(a: &impl Activation, v: f64) -> f64 {
        a.twice(v) + a.apply(v)
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        through(&Square, x[0]) * through(&Cube(x[1]), x[0]) + Cube(x[0]).twice(x[1]) + Square.apply(x[1])
    }

    assert_eq!(Square.name(), "plain");
    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}

#[test]
fn generated_methods_of_a_trait() {
    #[differentiate]
    trait Potential {
        fn energy(&self, r: f64) -> f64;
        fn doubled(&self, r: f64) -> f64 {
            2.0 * self.energy(r)
        }
    }

    #[derive(Differentiable)]
    struct Spring {
        k: f64,
    }

    #[differentiate]
    impl Potential for Spring {
        fn energy(&self, r: f64) -> f64 {
            self.k * r * r
        }
    }

    struct Wall;

    impl Potential for Wall {
        fn energy(&self, r: f64) -> f64 {
            r
        }
    }

    let (d, dr) = Spring { k: 3.0 }.grad_energy(2.0);
    assert_eq!((d.k, dr), (4.0, 12.0));
    assert_eq!(Spring { k: 3.0 }.jvp_doubled(2.0, &SpringTangent { k: 1.0 }, 1.0), (24.0, 32.0));
    let objects: [&dyn Potential; 2] = [&Spring { k: 1.0 }, &Wall];
    assert_eq!(objects.map(|it| it.doubled(2.0)), [8.0, 4.0]);
}

#[test]
fn mutating_system() {
    #[differentiate]
    trait System<T: num_traits::Float> {
        const STATES: usize;
        fn rhs(&self, t: T, y: &[T], dy: &mut [T]);
    }

    #[derive(Differentiable)]
    struct Pendulum<T> {
        length: T,
    }

    #[differentiate]
    impl<T: num_traits::Float> System<T> for Pendulum<T> {
        const STATES: usize = 2;
        fn rhs(&self, t: T, y: &[T], dy: &mut [T]) {
            dy[0] = y[1];
            dy[1] = -y[0].sin() / self.length + t.cos();
        }
    }

    #[differentiate]
    fn euler<T: num_traits::Float, S: System<T>>(system: &S, y: &mut [T], h: T, steps: usize) {
        let (mut dy, mut t) = (vec![T::zero(); S::STATES], T::zero());
        for _ in 0..steps {
            system.rhs(t, y, &mut dy);
            for (y, dy) in y.iter_mut().zip(&dy) {
                *y = *y + h * *dy;
            }
            t = t + h;
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut y = [x[0], x[2]];
        euler(&Pendulum { length: x[1] }, &mut y, 0.1, 5);
        y[0] * y[1]
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2, -0.3]);
}

#[test]
fn static_methods_and_associated_types() {
    #[differentiate]
    trait Link {
        fn inverse(v: f64) -> f64;
    }

    struct Logit;

    #[differentiate]
    impl Link for Logit {
        fn inverse(v: f64) -> f64 {
            1.0 / (1.0 + (-v).exp())
        }
    }

    #[differentiate]
    trait Layer {
        type Output;
        fn forward(&self, v: f64) -> Self::Output;
    }

    #[derive(Differentiable)]
    struct Fork(f64);

    #[differentiate]
    impl Layer for Fork {
        type Output = (f64, f64);
        fn forward(&self, v: f64) -> Self::Output {
            (self.0 * v, v.sin())
        }
    }

    #[differentiate]
    fn predict<L: Link>(v: f64) -> f64 {
        L::inverse(v) * v
    }

    #[differentiate]
    fn run<L: Layer>(layer: &L, v: f64) -> L::Output {
        layer.forward(v * v)
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let (a, b) = run(&Fork(x[0]), x[1]);
        predict::<Logit>(a) * b + Logit::inverse(b)
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}

#[test]
fn supertraits_and_wrappers() {
    #[differentiate]
    trait Shape {
        fn area(&self) -> f64;
    }

    #[differentiate]
    trait Solid: Shape {
        fn height(&self) -> f64;
        fn volume(&self) -> f64 {
            self.area() * self.height()
        }
    }

    #[derive(Differentiable)]
    struct Disc(f64);

    #[derive(Differentiable)]
    struct Prism<S> {
        base: S,
        height: f64,
    }

    #[differentiate]
    impl Shape for Disc {
        fn area(&self) -> f64 {
            3.0 * self.0 * self.0
        }
    }

    #[differentiate]
    impl<S: Shape> Shape for Prism<S> {
        fn area(&self) -> f64 {
            self.base.area()
        }
    }

    #[differentiate]
    impl<S: Shape> Solid for Prism<S> {
        fn height(&self) -> f64 {
            self.height
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        Prism { base: Disc(x[0]), height: x[1] }.volume()
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}

#[test]
fn extension_of_std_types() {
    #[differentiate]
    trait Norm {
        fn norm(&self) -> f64;
    }

    #[differentiate]
    impl Norm for [f64] {
        fn norm(&self) -> f64 {
            self.iter().map(|v| v * v).sum::<f64>().sqrt()
        }
    }

    trait Cubed {
        fn cubed(self) -> Self;
    }

    #[differentiate]
    impl Cubed for f64 {
        fn cubed(self) -> f64 {
            self * self * self
        }
    }

    type Pair = [f64; 2];

    trait Cross {
        fn cross(self, other: Self) -> f64;
    }

    #[differentiate]
    impl Cross for Pair {
        fn cross(self, other: Pair) -> f64 {
            self[0] * other[1] - self[1] * other[0]
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        x.norm() * x[0].cubed() + [x[0], 1.0].cross([x[1], x[0]]) + x.to_vec().norm()
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}

#[test]
fn from_and_default() {
    #[derive(Differentiable, Default, Clone, Copy)]
    struct P {
        x: f64,
        y: f64,
    }

    #[differentiate]
    impl From<(f64, f64)> for P {
        fn from((x, y): (f64, f64)) -> P {
            P { x: 2.0 * x, y }
        }
    }

    #[differentiate]
    impl From<f64> for P {
        fn from(x: f64) -> P {
            P { x, ..Default::default() }
        }
    }

    #[differentiate]
    impl std::ops::Add for P {
        type Output = P;
        fn add(self, o: P) -> P {
            P { x: self.x + o.x, y: self.y + o.y }
        }
    }

    #[differentiate]
    impl std::ops::Mul<f64> for &P {
        type Output = P;
        fn mul(self, k: f64) -> P {
            P { x: self.x * k, y: self.y * k }
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let a: P = (x[0], x[1]).into();
        let b = x.iter().fold(P::default(), |sum, &v| sum + &P::from(v) * v);
        a.x * b.x + a.y
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}

#[test]
fn sum_of_own_type() {
    #[derive(Differentiable, Clone, Copy)]
    struct P(f64, f64);

    #[differentiate]
    impl std::ops::Add for P {
        type Output = P;
        fn add(self, o: P) -> P {
            P(self.0 + o.0, self.1 + o.1)
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let p = x.iter().map(|&v| P(v, v * v)).reduce(|a, b| a + b).unwrap();
        p.0 * p.1
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}

/// The hidden members of `Differentiable` and `Real` must leave common names to the user.
mod common_names {
    use rlx_ad::{Differentiable, differentiate};

    trait Store: Copy {
        type Shape: Default;
        type Buffer: Default;

        fn literal() -> usize {
            1
        }
        fn import() -> usize {
            1
        }
        fn visit(&self) -> usize {
            1
        }
        fn link(&self) -> usize {
            1
        }
        fn list(&self) -> usize {
            1
        }
        fn digest(&self) -> usize {
            1
        }
    }

    impl Store for f64 {
        type Shape = ();
        type Buffer = ();
    }

    #[differentiate]
    fn counted<T: Store + num_traits::Float>(x: T) -> T {
        let _ = (T::Shape::default(), T::Buffer::default());
        x.powi((T::literal() + T::import()) as i32)
    }

    #[test]
    fn do_not_clash() {
        let x = 3.0_f64;
        assert_eq!(x.visit() + x.link() + x.list() + x.digest(), 4);
        assert_eq!((grad_counted(x), x.zero_tangent()), (6.0, 0.0));
    }
}
