//! Ways of writing numeric code that need more than the rules of single operations.

use rlx_ad::{Differentiable, differentiate};

use crate::check::derivatives_of_f;

#[test]
fn a_gradient_of_constants_inside_a_function() {
    #[differentiate]
    fn g(x: f64) -> f64 {
        x * x * x
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut s = 0.0f64;
        for i in 0..3 {
            s += x[0] * s.sin() + grad_g(i as f64) * x[1];
        }
        s
    }

    derivatives_of_f!().match_differences(&[2.0, 3.0]);
}

#[test]
fn types_left_to_inference() {
    #[differentiate]
    fn single(x: f32) -> f32 {
        let k = 2.0;
        let mut s = 0.0;
        let w = [0.5, 0.25];
        for v in w {
            s += k * v * x;
        }
        let h = if x > 0.0 { 1.0 } else { -1.0 };
        s * h
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut best = None;
        let mut table = Vec::new();
        for (i, &v) in x.iter().enumerate() {
            if best.is_none() {
                best = Some(v);
            }
            table.push((i, v * v));
        }
        let n = x.len() as _;
        let m = x[0].powi(n);
        let z = Default::default();
        let r: f64 = x[1] + {
            let t: f64 = z;
            t
        };
        best.unwrap() * table[1].1 * m * r + single(1.0) as f64
    }

    derivatives_of_f!().match_differences(&[2.0, 3.0]);
}

#[test]
fn a_builder() {
    #[derive(Differentiable, Clone)]
    struct C {
        a: f64,
        v: Vec<f64>,
        name: String,
        kind: std::cmp::Ordering,
    }

    #[differentiate]
    impl C {
        fn new(a: f64) -> Self {
            Self { a, v: Vec::new(), name: format!("c{}", 1), kind: std::cmp::Ordering::Less }
        }
        fn with(mut self, v: f64) -> Self {
            self.v.push(v * self.a);
            self
        }
        fn named(self, name: &str) -> Self {
            Self { name: name.to_string(), ..self }
        }
        fn slot(&mut self, i: usize) -> &mut f64 {
            &mut self.v[i]
        }
        fn into_parts(self) -> (f64, Vec<f64>) {
            (self.a, self.v)
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut c = C::new(x[0]).with(x[1]).named("n").with(2.0);
        *c.slot(1) *= x[1];
        if c.name == "n" && c.name.len() == 1 && c.kind.is_lt() {
            c.a += 1.0;
        }
        println!("{} {:?} {:.2}", c.name, c.v, c.a);
        let (a, v) = c.into_parts();
        a * v[0] * v[1]
    }

    derivatives_of_f!().match_differences(&[2.0, 3.0]);
}

#[test]
fn operators_on_references() {
    use std::ops::*;

    #[derive(Differentiable, Clone)]
    struct V(Vec<f64>);

    #[differentiate]
    impl<'a, 'b> Add<&'b V> for &'a V {
        type Output = V;
        fn add(self, o: &'b V) -> V {
            V(self.0.iter().zip(o.0.iter()).map(|(a, b)| a + b).collect())
        }
    }

    #[differentiate]
    impl Mul<&V> for f64 {
        type Output = V;
        fn mul(self, o: &V) -> V {
            V(o.0.iter().map(|v| self * v).collect())
        }
    }

    #[differentiate]
    impl MulAssign<f64> for V {
        fn mul_assign(&mut self, k: f64) {
            self.0.iter_mut().for_each(|v| *v *= k)
        }
    }

    #[differentiate]
    impl Neg for V {
        type Output = V;
        fn neg(mut self) -> V {
            self *= -1.0;
            self
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let a = V(x.to_vec());
        let mut b = -(&a + &(2.0 * &a));
        b *= x[0];
        let c = Add::add(&b, &a);
        c.0[0] * c.0[1] + x.iter().copied().fold(1.0, Mul::mul) - x[0]
    }

    derivatives_of_f!().match_differences(&[2.0, 3.0]);
}

#[test]
fn the_functions_of_num_traits() {
    use num_traits::{AsPrimitive, Float, FloatConst, NumCast};

    #[differentiate]
    fn g<T: Float + FloatConst + 'static>(x: T) -> T
    where
        f64: AsPrimitive<T>,
    {
        let two: T = NumCast::from(2).unwrap();
        let k: T = num_traits::cast(0.5).unwrap();
        let y = Float::sin(x) * T::PI() / two + T::exp(x) * k;
        if y.is_zero() {
            T::zero()
        } else {
            y * 1.5.as_() + <T as NumCast>::from(x).unwrap() + num_traits::clamp(x, T::zero(), two)
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        g(x[0]) * x[1] + num_traits::abs(x[1]) + num_traits::cast::<f64, f64>(x[0]).unwrap()
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}

#[test]
fn the_sum_of_an_own_type() {
    #[derive(Differentiable, Clone, Copy, Default)]
    struct P(f64, f64);

    #[differentiate]
    impl std::ops::Add for P {
        type Output = P;
        fn add(self, o: P) -> P {
            P(self.0 + o.0, self.1 + o.1)
        }
    }

    #[differentiate]
    impl std::iter::Sum for P {
        fn sum<I: Iterator<Item = P>>(items: I) -> P {
            items.fold(P::default(), |a, b| a + b)
        }
    }

    #[differentiate]
    impl<'a> std::iter::Sum<&'a P> for P {
        fn sum<I: Iterator<Item = &'a P>>(items: I) -> P {
            items.fold(P::default(), |a, b| a + *b)
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let p: P = x.iter().map(|&v| P(v, v * v)).sum();
        let q = [p, P(x[0], 1.0)].iter().sum::<P>();
        p.0 * q.1 * q.0
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}

#[test]
fn scalars_with_other_bounds() {
    use std::ops::{Add, Mul};
    trait Scalar: num_traits::Float + std::iter::Sum + std::ops::AddAssign {}
    impl Scalar for f64 {}

    #[differentiate]
    fn horner<T: Copy + Add<Output = T> + Mul<Output = T>>(c: &[T], t: T) -> T {
        c[1..].iter().fold(c[0], |sum, &c| sum * t + c)
    }

    #[differentiate]
    fn norm<S: Scalar>(x: &[S]) -> S {
        x.iter().map(|&v| v * v).sum::<S>().sqrt() + S::from(2).unwrap()
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        horner(x, x[0]) * norm(x)
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}

#[test]
fn closures_and_functions_under_new_names() {
    #[differentiate]
    fn cube(v: f64) -> f64 {
        v * v * v
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let scale = |v: f64| v * x[0];
        let (again, mut a) = (1.0, vec![0.0]);
        let g = scale;
        let h = cube;
        a.clone_from(&x.to_vec());
        g(h(a[1])) * again
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}

#[test]
fn running_extrema_keep_the_conventions_at_ties_and_nan() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut least = f64::NAN;
        for v in x {
            least = v.min(least);
        }
        x.iter().copied().fold(f64::NEG_INFINITY, f64::max) + 2.0 * least
    }

    derivatives_of_f!().have_gradient(&[0.6, 1.2, 1.2, -0.3], &[0.0, 0.5, 0.5, 2.0]);
}

#[test]
fn loops_over_the_fields_of_a_constant() {
    struct Data {
        rows: Vec<f64>,
        weights: std::collections::VecDeque<f64>,
        stride: usize,
        picks: Vec<usize>,
    }

    #[differentiate(wrt(x))]
    fn loss(x: &[f64], data: &Data) -> f64 {
        let stride = data.stride;
        let mut s = 0.0;
        for (row, w) in data.rows.chunks(2).zip(&data.weights).rev() {
            s = s * x[0] + w * row[0] * x[1];
        }
        for i in data.picks.iter() {
            s += x[i * stride].powi(2) * s;
        }
        s
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        loss(x, &Data { rows: vec![1.0, 2.0, 3.0], weights: [0.5, 2.0].into(), stride: 1, picks: vec![1, 0] })
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}
