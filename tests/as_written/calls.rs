//! The ways to name a callee, and to pass it what its receiver holds.

use rlx_ad::{Differentiable, differentiate};

use crate::check::derivatives_of_f;

const AT: [f64; 4] = [0.7, 1.3, 0.4, 2.1];

#[test]
fn an_argument_reads_the_mutable_receiver() {
    #[derive(Differentiable, Clone, Copy)]
    struct V {
        x: f64,
    }

    #[derive(Differentiable)]
    struct S {
        a: V,
        b: f64,
        t: f64,
    }

    #[differentiate]
    impl S {
        fn push(&mut self, v: V, k: f64) {
            self.t += v.x * k;
        }

        fn run(&mut self) {
            self.push(self.a, self.b);
            self.push(self.a, 2.0);
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut s = S { a: V { x: x[0] }, b: x[1], t: 0.0 };
        s.run();
        s.push(s.a, s.b);
        s.t
    }

    derivatives_of_f!().match_differences(&AT);
}

#[test]
fn arguments_read_fields_and_elements_of_the_receiver() {
    #[derive(Differentiable, Clone)]
    struct S {
        a: Vec<f64>,
        k: f64,
        c: Cfg,
    }

    #[derive(Differentiable, Clone, Copy)]
    struct Cfg {
        dt: f64,
        n: usize,
    }

    #[differentiate]
    impl S {
        fn adv(&mut self, c: Cfg, i: usize) -> f64 {
            self.a[i] *= c.dt * self.k;
            self.a[i]
        }

        fn set(&mut self, v: f64) {
            self.k = v
        }

        fn run(&mut self) {
            for i in 0..self.c.n {
                let r = self.adv(self.c, i);
                self.set(self.a[i] + r);
                self.set(self.c.dt);
            }
            let v = self.adv(self.c, self.c.n);
            self.a.resize(self.a.len() + 1, self.k * v);
            self.a.insert(0, self.k);
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut s = S { a: x.to_vec(), k: x[0], c: Cfg { dt: x[1], n: 2 } };
        s.run();
        s.a.iter().sum()
    }

    derivatives_of_f!().match_differences(&AT);
}

#[test]
fn an_argument_reborrows_from_the_receiver() {
    #[derive(Differentiable)]
    struct I<'a> {
        x: &'a [f64],
        y: &'a mut Vec<f64>,
    }

    #[differentiate]
    impl I<'_> {
        fn go(&mut self) {
            self.y.push(self.x[0] * self.x[1]);
            self.n(self.x);
        }

        fn n(&mut self, z: &[f64]) {
            self.y[0] += z[2];
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut y = vec![];
        I { x, y: &mut y }.go();
        y[0]
    }

    derivatives_of_f!().match_differences(&AT);
}

#[test]
fn a_method_is_named_through_its_trait() {
    #[differentiate]
    trait Shape {
        fn area(&self) -> f64;

        fn twice(&self, k: f64) -> f64 {
            Shape::area(self) * k
        }
    }

    #[derive(Differentiable)]
    struct C(f64);

    #[differentiate]
    impl Shape for C {
        fn area(&self) -> f64 {
            self.0 * self.0
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let c = C(x[0]);
        Shape::area(&c) + Shape::twice(&c, x[1]) + <C as Shape>::area(&c) + C::area(&c)
    }

    derivatives_of_f!().match_differences(&AT);
}

#[test]
fn such_a_method_is_passed_on() {
    #[differentiate]
    trait Shape {
        fn area(&self) -> f64;
    }

    #[derive(Differentiable)]
    struct C(f64);

    #[differentiate]
    impl Shape for C {
        fn area(&self) -> f64 {
            self.0 * self.0
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let c = [C(x[0]), C(x[1])];
        c.iter().map(Shape::area).sum()
    }

    derivatives_of_f!().match_differences(&AT);
}

#[test]
fn such_a_method_of_a_float() {
    #[differentiate]
    trait Ease: Copy {
        fn out(self) -> Self;

        fn inn(self) -> Self;
    }

    #[differentiate]
    impl Ease for f64 {
        fn out(self) -> f64 {
            self * self
        }

        fn inn(self) -> f64 {
            1.0 - Ease::out(1.0 - self)
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        x[0].inn()
    }

    derivatives_of_f!().match_differences(&AT);
}

#[test]
fn such_a_method_has_an_inherent_namesake() {
    #[differentiate]
    trait S {
        fn a(&self) -> f64;
    }

    #[derive(Differentiable)]
    struct C(f64);

    #[differentiate]
    impl S for C {
        fn a(&self) -> f64 {
            self.0 * self.0
        }
    }

    #[differentiate]
    impl C {
        fn a(&self) -> f64 {
            S::a(self).sin()
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let c = C(x[0]);
        S::a(&c) * C::a(&c)
    }

    derivatives_of_f!().match_differences(&AT);
}

#[test]
fn a_type_in_lower_case() {
    #[allow(non_camel_case_types)]
    type real = f64;

    #[differentiate]
    fn g(a: real) -> real {
        real::sqrt(a) + real::max(a, 0.1)
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        g(x[0])
    }

    derivatives_of_f!().match_differences(&AT);
}

#[test]
fn an_alias_that_is_named_like_a_trait() {
    pub type Float = f64;
    pub type Vec3 = [Float; 3];

    #[differentiate]
    fn dot(a: Vec3, b: &Vec3) -> Float {
        a.iter().zip(b).map(|(a, b)| a * b).sum::<Float>()
            + Float::sqrt(a[0])
            + Float::from(1u8)
            + (3 as Float) * Float::EPSILON
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let a = [x[0], x[1], x[2]];
        dot(a, &a) as f64
    }

    derivatives_of_f!().match_differences(&AT);
}

#[test]
#[allow(non_snake_case)]
fn a_function_with_a_capital() {
    #[differentiate]
    fn J_nu(a: f64) -> f64 {
        a.sin()
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        J_nu(x[0])
    }

    derivatives_of_f!().match_differences(&AT);
}

#[test]
#[allow(non_snake_case)]
fn a_capital_alone_in_a_module() {
    #[differentiate]
    mod m {
        fn N(a: f64) -> f64 {
            a.sin()
        }

        pub fn p(a: f64) -> f64 {
            N(a) * a
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        m::p(x[0])
    }

    derivatives_of_f!().match_differences(&AT);
}

#[test]
fn methods_that_are_named_like_those_of_std() {
    #[derive(Differentiable, Clone, Copy)]
    struct V(f64, f64);

    #[differentiate]
    impl V {
        fn min(self, o: V) -> V {
            V(self.0.min(o.0), self.1.min(o.1))
        }

        fn sum(self) -> f64 {
            self.0 + self.1
        }

        fn zip(self, o: V) -> V {
            V(self.0, o.1)
        }

        fn rev(self) -> V {
            V(self.1, self.0)
        }

        fn abs(self) -> f64 {
            self.0.hypot(self.1)
        }

        fn len(&self) -> f64 {
            self.abs()
        }

        fn into_inner(self) -> (f64, f64) {
            (self.0, self.1)
        }

        fn scale(self, k: f64) -> V {
            V(self.0 * k, self.1 * k)
        }

        fn from_slice(s: &[f64]) -> V {
            V(s[0], s[1])
        }

        fn filter(&mut self, k: f64) -> f64 {
            self.0 *= k;
            self.0
        }

        fn count(&self) -> f64 {
            self.0
        }
    }

    #[differentiate]
    fn g(a: V, mut b: V) -> f64 {
        a.min(b).sum() * a.zip(b).rev().len() + a.scale(2.0).into_inner().1 + b.filter(a.0) + b.count()
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        g(V::from_slice(x), V(x[2], x[3]))
    }

    derivatives_of_f!().match_differences(&AT);
}

#[test]
#[allow(clippy::op_ref)]
fn an_operator_forwards_to_its_namesake() {
    #[derive(Differentiable, Clone, Copy)]
    struct A(f64);

    macro_rules! operator {
        ($operator:ident, $method:ident, $symbol:tt) => {
            #[differentiate]
            impl std::ops::$operator for A {
                type Output = A;

                #[inline]
                fn $method(self, other: A) -> A {
                    A(self.0 $symbol other.0)
                }
            }

            #[differentiate]
            impl<'a> std::ops::$operator<&'a A> for A {
                type Output = A;

                fn $method(self, other: &A) -> A {
                    std::ops::$operator::$method(self, *other)
                }
            }
        };
    }
    operator!(Add, add, +);
    operator!(Mul, mul, *);

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        (A(x[0]) * &A(x[1]) + A(x[2])).0
    }

    derivatives_of_f!().match_differences(&AT);
}

#[test]
fn a_part_of_the_result_becomes_a_slice() {
    #[derive(Differentiable)]
    struct P(Vec<f64>);

    #[differentiate]
    impl P {
        fn s(&self) -> Option<&[f64]> {
            Some(&self.0)
        }

        fn pair(&self) -> (&[f64], f64) {
            (&self.0, self.0[0])
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let p = P(x.to_vec());
        p.s().unwrap()[1] * p.pair().1
    }

    derivatives_of_f!().match_differences(&AT);
}

#[test]
fn a_result_borrows_from_a_type_with_a_lifetime() {
    #[derive(Differentiable)]
    struct P<'a, T> {
        d: [T; 2],
        r: &'a [T],
    }

    #[differentiate]
    impl<'a, T: num_traits::Float> P<'a, T> {
        fn items(&self) -> impl Iterator<Item = &T> {
            self.r.iter()
        }

        fn first(&self) -> &T {
            &self.r[0]
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let p = P { d: [x[0], x[1]], r: &x[1..] };
        p.items().map(|a| a * p.first()).sum::<f64>()
    }

    derivatives_of_f!().match_differences(&AT);
}

#[test]
fn methods_that_are_named_like_the_runtimes() {
    #[derive(Clone, Copy, Differentiable)]
    struct Phase(f64);

    #[differentiate]
    impl Phase {
        fn argument(&self, by: f64) -> f64 {
            self.0 * by
        }

        fn own(&self) -> f64 {
            self.0
        }

        fn borrowed(&self, rate: f64) -> f64 {
            self.0 + rate
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let phase = Phase(x[0]);
        phase.argument(x[1]) * phase.own() * phase.borrowed(x[2])
    }

    derivatives_of_f!().match_differences(&AT);
}
