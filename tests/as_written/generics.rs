//! Generic code as libraries write it.

use rlx_ad::{Differentiable, differentiate};

use crate::check::derivatives_of_f;

#[test]
fn float_with_casts() {
    use num_traits::{Float, FromPrimitive, NumCast};

    #[differentiate]
    fn g<T: Float + FromPrimitive + From<f32>>(v: &[T]) -> T {
        let half = <T as From<f32>>::from(0.5);
        let n = T::from_usize(v.len()).unwrap();
        let two: T = NumCast::from(2.0).unwrap();
        v.iter().fold(T::zero(), |s, &v| s + v * v * half) / n * two + T::from_f64(0.1).unwrap() * v[0]
    }

    #[differentiate]
    fn h<T: Float>(v: T) -> f64 {
        (v * T::from(3).unwrap()).to_f64().unwrap().sin()
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        g(x) * h(x[0])
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}

#[test]
fn own_scalar_trait() {
    use num_traits::Float;

    trait Scalar: Float + std::ops::AddAssign + std::fmt::Debug {
        fn lit(v: f64) -> Self;
    }

    impl Scalar for f64 {
        fn lit(v: f64) -> f64 {
            v
        }
    }

    #[differentiate]
    trait System {
        type Scalar: Scalar;
        fn slope(&self, y: Self::Scalar) -> Self::Scalar;
    }

    #[derive(Differentiable)]
    struct Logistic<T>(T);

    #[differentiate]
    impl<T: Scalar> System for Logistic<T> {
        type Scalar = T;
        fn slope(&self, y: T) -> T {
            self.0 * y * (T::one() - y)
        }
    }

    #[differentiate]
    fn solve<S: System>(system: &S, mut y: S::Scalar) -> S::Scalar {
        for _ in 0..3 {
            y += system.slope(y) * S::Scalar::lit(0.1);
        }
        y.sqrt()
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        solve(&Logistic(x[1]), x[0])
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}

#[test]
fn state_is_an_associated_type() {
    #[differentiate]
    trait Norm {
        fn norm(&self) -> f64;
    }

    #[differentiate]
    trait System {
        type State: Norm + Clone;
        type Label;
        fn start(&self) -> Self::State;
        fn step(&self, state: &Self::State, dt: f64) -> Self::State;
        fn origin(v: f64) -> Self::State;
        #[differentiate(skip)]
        fn label(&self) -> Self::Label;
    }

    #[derive(Clone, Differentiable)]
    struct Phase(f64, f64);

    #[derive(Differentiable)]
    struct Pendulum(f64);

    #[differentiate]
    impl Norm for Phase {
        fn norm(&self) -> f64 {
            self.0.hypot(self.1)
        }
    }

    #[differentiate]
    impl System for Pendulum {
        type State = Phase;
        type Label = std::path::PathBuf;
        fn start(&self) -> Phase {
            Phase(self.0, 0.0)
        }
        fn step(&self, s: &Phase, dt: f64) -> Phase {
            Phase(s.0 + dt * s.1, s.1 - dt * self.0 * s.0.sin())
        }
        fn origin(v: f64) -> Phase {
            Phase(v, v)
        }
        #[differentiate(skip)]
        fn label(&self) -> Self::Label {
            "p".into()
        }
    }

    #[derive(Differentiable)]
    struct Solver<S> {
        system: S,
    }

    #[differentiate]
    impl<S> Solver<S>
    where
        S: System,
    {
        fn run(&self, dt: f64) -> f64 {
            let mut s = self.system.start();
            for _ in 0..3 {
                s = self.system.step(&s.clone(), dt);
            }
            s.norm()
        }
    }

    #[differentiate]
    fn size<S: System>(state: &S::State) -> f64 {
        state.norm()
    }

    #[differentiate]
    fn first(system: &impl System) -> f64 {
        system.start().norm()
    }

    #[differentiate]
    fn made<S: System>(v: f64) -> f64 {
        S::origin(v).norm()
    }

    #[differentiate]
    fn outer<S: System>(system: &S) -> f64 {
        first(system)
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        Solver { system: Pendulum(x[0]) }.run(x[1]) * size::<Pendulum>(&Phase(x[0], x[1]))
            + outer(&Pendulum(x[1]))
            + made::<Pendulum>(x[0])
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}

#[test]
fn a_default_method_takes_a_gradient() {
    #[differentiate]
    trait Well {
        fn depth(&self, r: f64) -> f64;
        #[differentiate(skip)]
        fn pull(&self, r: f64) -> f64 {
            -self.grad_depth(r).1
        }
    }

    #[derive(Differentiable)]
    struct Cubic(f64);

    #[differentiate]
    impl Well for Cubic {
        fn depth(&self, r: f64) -> f64 {
            self.0 * r * r * r
        }
    }

    assert_eq!(Cubic(0.5).pull(2.0), -6.0);
}

#[test]
fn annotated_trait_of_scalars() {
    use std::ops::*;

    #[differentiate]
    pub trait Num:
        Copy + PartialOrd + Add<Output = Self> + Mul<Output = Self> + Sub<Output = Self> + Div<Output = Self>
    {
        const HALF: Self;
        fn of(v: f64) -> Self;
        fn root(self) -> Self;
    }

    #[differentiate]
    impl Num for f64 {
        const HALF: f64 = 0.5;
        fn of(v: f64) -> f64 {
            v
        }
        fn root(self) -> f64 {
            self.sqrt()
        }
    }

    #[differentiate]
    fn hyp<T: Num>(a: T, b: T) -> T {
        (a * a + b * b * T::HALF + T::of(1.0)).root()
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        hyp(x[0], x[1])
    }

    derivatives_of_f!().match_differences(&[0.3, 0.7]);
}

#[test]
fn traits_of_scalars_with_defaults() {
    #[differentiate]
    pub trait Scalar: num_traits::Float {
        fn lit(v: f64) -> Self;
        fn sq(self) -> Self {
            self * self
        }
        fn soft(self) -> Self;
        fn both(self) -> Self {
            self.soft().sq()
        }
    }

    macro_rules! imp { ($($t:ty),*) => {$( #[differentiate] impl Scalar for $t { fn lit(v: f64) -> Self { v as $t } fn soft(self) -> Self { self.exp().ln_1p() } } )*}; }
    imp!(f32, f64);

    #[differentiate]
    pub trait Ext: num_traits::Float {
        fn cube(self) -> Self {
            self * self * self
        }
        fn inv1(self) -> Self;
    }

    #[differentiate]
    impl<T: num_traits::Float> Ext for T {
        fn inv1(self) -> T {
            (self + T::one()).recip()
        }
    }

    #[differentiate]
    fn g<T: Scalar + Ext>(a: T) -> T {
        a.both() * T::lit(2.0) + a.soft().cube().inv1()
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        g(x[0] * x[1]) + x[0].both() + x[1].soft() + x[1].cube().inv1()
    }

    derivatives_of_f!().match_differences(&[0.3, 0.7]);
}

#[test]
#[should_panic(expected = "put #[differentiate] on the `impl` block of this trait for `f64`")]
fn impl_for_a_scalar_needs_the_attribute() {
    #[differentiate]
    pub trait Scalar: num_traits::Float {
        fn sq(self) -> Self {
            self * self
        }
    }

    impl Scalar for f64 {
        fn sq(self) -> f64 {
            self * self * self
        }
    }

    #[differentiate]
    fn g<T: Scalar>(a: T) -> T {
        a.sq()
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        g(x[0])
    }

    derivatives_of_f!().match_differences(&[0.3]);
}

#[test]
fn as_ref_to_a_slice() {
    #[differentiate]
    fn tot(a: impl AsRef<[f64]>, k: impl Into<f64>) -> f64 {
        a.as_ref().iter().product::<f64>() * k.into()
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        tot(x, x[0]) + tot(vec![x[1], 2.0], 2.0)
    }

    derivatives_of_f!().match_differences(&[0.3, 0.7]);
}
