//! What an annotated module may hold beside numeric code.

use rlx_ad::differentiate;

use crate::check::derivatives_of_f;

#[test]
fn errors_and_input() {
    #[differentiate]
    mod model {
        use std::collections::HashMap;
        use std::fmt;
        pub const G: f64 = 9.81;
        #[derive(Debug, Clone, Copy, PartialEq)]
        pub enum Drag {
            None,
            Linear(f64),
            Quad { c: f64 },
        }
        #[derive(Debug)]
        pub enum Error {
            Negative(f64),
            Io(std::io::Error),
        }
        impl fmt::Display for Error {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{self:?}")
            }
        }
        impl std::error::Error for Error {}
        impl From<std::io::Error> for Error {
            fn from(e: std::io::Error) -> Self {
                Error::Io(e)
            }
        }
        #[derive(Debug, Clone)]
        pub struct Body {
            pub m: f64,
            pub drag: Drag,
            pub tags: HashMap<String, String>,
            pub born: std::time::Duration,
        }
        impl Default for Body {
            fn default() -> Self {
                Body { m: 1.0, drag: Drag::None, tags: HashMap::new(), born: Default::default() }
            }
        }
        impl Body {
            pub fn with_mass(mut self, m: f64) -> Self {
                self.m = m;
                self
            }
            pub fn load(p: &std::path::Path) -> Result<Self, Error> {
                let t = std::fs::read_to_string(p)?;
                Ok(Body { m: t.trim().parse().unwrap(), ..Default::default() })
            }
            pub fn acc(&self, v: f64) -> Result<f64, Error> {
                if self.m < 0.0 {
                    return Err(Error::Negative(self.m));
                }
                Ok(G - match self.drag {
                    Drag::None => 0.0,
                    Drag::Linear(c) => c * v,
                    Drag::Quad { c } => c * v * v,
                } / self.m)
            }
        }
        pub mod solve {
            use super::*;
            pub fn fall(b: &Body) -> Result<f64, Box<dyn std::error::Error>> {
                let mut v = 0.0;
                for _ in 0..3 {
                    v += 0.05 * b.acc(v)?;
                }
                Ok(v)
            }
        }
        #[cfg(test)]
        mod tests {
            #[test]
            fn t() {}
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let b = model::Body { drag: model::Drag::Quad { c: x[1] }, ..Default::default() }.with_mass(x[0]);
        model::solve::fall(&b).unwrap()
    }

    derivatives_of_f!().match_differences(&[0.3, 0.7]);
}

#[test]
fn impls_on_types_without_tangents() {
    #[differentiate]
    mod m {
        use std::time::Duration;
        #[derive(Clone, Copy)]
        pub struct T(pub f64);
        impl std::ops::Add<Duration> for T {
            type Output = T;
            fn add(self, d: Duration) -> T {
                T(self.0 + d.as_secs_f64())
            }
        }
        impl From<T> for Duration {
            fn from(t: T) -> Duration {
                Duration::from_secs_f64(t.0)
            }
        }
        impl From<T> for f64 {
            fn from(t: T) -> f64 {
                t.0 * t.0
            }
        }
        impl std::ops::MulAssign<f64> for T {
            fn mul_assign(&mut self, k: f64) {
                self.0 *= k
            }
        }
        impl std::ops::Neg for &T {
            type Output = T;
            fn neg(self) -> T {
                T(-self.0)
            }
        }
        pub struct Dir(pub std::path::PathBuf);
        impl std::ops::Deref for Dir {
            type Target = std::path::PathBuf;
            fn deref(&self) -> &Self::Target {
                &self.0
            }
        }
        pub struct Names(pub Vec<std::path::PathBuf>);
        impl std::ops::Index<usize> for Names {
            type Output = std::path::PathBuf;
            fn index(&self, i: usize) -> &Self::Output {
                &self.0[i]
            }
        }
        impl Iterator for Names {
            type Item = std::path::PathBuf;
            fn next(&mut self) -> Option<Self::Item> {
                self.0.pop()
            }
        }
        pub struct Up(pub f64, pub u8);
        impl Iterator for Up {
            type Item = f64;
            fn next(&mut self) -> Option<f64> {
                self.1 = self.1.checked_sub(1)?;
                self.0 *= self.0;
                Some(self.0)
            }
            fn size_hint(&self) -> (usize, Option<usize>) {
                (self.1.into(), Some(self.1.into()))
            }
        }
        pub struct Wrap<I>(pub I);
        impl<I: Iterator<Item = f64>> Iterator for Wrap<I> {
            type Item = f64;
            fn next(&mut self) -> Option<f64> {
                self.0.next()
            }
        }
        pub struct Rows<'a>(pub &'a [f64]);
        impl<'a> Iterator for Rows<'a> {
            type Item = &'a f64;
            fn next(&mut self) -> Option<&'a f64> {
                let (a, b) = self.0.split_first()?;
                self.0 = b;
                Some(a)
            }
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut t = m::T(x[0]);
        t *= x[1];
        let mut s = f64::from(-&t);
        for v in m::Up(x[1], 2) {
            s += v;
        }
        for v in m::Rows(x) {
            s *= v;
        }
        s
    }

    derivatives_of_f!().match_differences(&[0.3, 0.7]);
}

#[test]
fn functions_that_no_derivative_reaches() {
    #[differentiate]
    mod m {
        use std::collections::{BTreeSet, BinaryHeap};
        use std::time::{Duration, Instant};
        pub struct Clock {
            pub start: Instant,
            pub step: Duration,
            pub k: f64,
        }
        pub fn later(t: Instant, d: Duration) -> Instant {
            t + d
        }
        impl Clock {
            pub fn end(&self) -> Instant {
                self.start + self.step * 2
            }
            pub fn tick(&mut self) {
                self.start += self.step;
            }
            pub fn scaled(&self) -> Duration {
                self.step.mul_f64(self.k) + Duration::from_secs(1)
            }
            pub fn secs(&self, x: f64) -> f64 {
                (self.step + self.step).as_secs_f64() * x * self.k
            }
            pub fn name(&self) -> String {
                String::from("a") + &self.k.to_string()
            }
        }
        pub fn sorted(v: &[f64]) -> BTreeSet<u64> {
            v.iter().map(|t| t.to_bits()).collect()
        }
        pub fn top(v: &[f64]) -> u64 {
            let mut h = BinaryHeap::new();
            for t in v {
                h.push(t.to_bits());
            }
            h.pop().unwrap()
        }
        pub fn bytes(v: f64) -> [u8; 8] {
            v.to_le_bytes()
        }
        pub fn wrap(v: f64) -> std::num::Wrapping<u8> {
            std::num::Wrapping(v as u8) + std::num::Wrapping(1)
        }
        pub fn join(v: &[f64]) -> String {
            v.iter().map(|t| format!("{t}")).collect::<Vec<_>>().join(",")
        }
        pub fn text(v: &[f64]) -> String {
            v.iter().map(|t| t.to_string()).collect()
        }
        pub fn cell(c: &std::cell::RefCell<Vec<f64>>, v: f64) {
            c.borrow_mut().push(v);
            c.borrow_mut()[0] += v;
        }
        pub fn lock(c: &std::sync::Mutex<f64>, v: f64) -> f64 {
            let mut g = c.lock().unwrap();
            *g += v;
            *g
        }
        pub fn parse(s: &str, k: f64) -> Result<f64, std::num::ParseFloatError> {
            Ok(s.parse::<f64>()? * k)
        }
        pub fn write(w: &mut impl std::io::Write, v: &[f64]) -> std::io::Result<()> {
            for t in v {
                writeln!(w, "{t}")?;
                w.write_all(&t.to_le_bytes())?;
            }
            Ok(())
        }
        pub fn apply(g: fn(f64) -> f64, v: f64) -> f64 {
            g(v)
        }
        pub fn conv(p: impl Into<(f64, f64)>) -> f64 {
            p.into().0
        }
        pub fn range(r: std::ops::Range<f64>) -> f64 {
            r.end - r.start
        }
        pub fn dedup(v: &mut Vec<f64>) {
            v.dedup();
            v.sort_by(f64::total_cmp);
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        m::Clock { start: std::time::Instant::now(), step: std::time::Duration::from_secs(1), k: x[0] }.secs(x[1])
    }

    derivatives_of_f!().match_differences(&[0.3, 0.7]);
}

#[test]
fn macros_of_the_module() {
    #[differentiate]
    mod m {
        macro_rules! horner { ($x:expr; $c:expr) => { $c }; ($x:expr; $c:expr, $($r:expr),+) => { $c + $x * horner!($x; $($r),+) }; }
        pub fn p(x: f64) -> f64 {
            horner!(x; 1.0, 2.0, 3.0)
        }
        #[derive(Clone, Copy)]
        pub struct V(pub f64, pub f64);
        macro_rules! op { ($t:ident, $m:ident, $o:tt) => { impl std::ops::$t for V { type Output = V; fn $m(self, b: V) -> V { V(self.0 $o b.0, self.1 $o b.1) } } }; }
        op!(Add, add, +);
        op!(Mul, mul, *);
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let v = m::V(x[0], x[1]);
        m::p((v * v + v).0) * x[1]
    }

    derivatives_of_f!().match_differences(&[0.3, 0.7]);
}

#[test]
fn generic_library() {
    #[differentiate]
    mod geo {
        use num_traits::Float;
        use std::ops::{Add, Index, IndexMut, Mul, Sub};
        pub trait Real: Float + std::fmt::Debug + Default + 'static {
            fn two() -> Self {
                Self::one() + Self::one()
            }
            fn sqr(self) -> Self {
                self * self
            }
        }
        impl Real for f32 {}
        impl Real for f64 {}
        #[derive(Clone, Copy, Debug, Default, PartialEq)]
        pub struct V<T, const N: usize>(pub [T; N])
        where
            [T; N]: Default;
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub struct P<T: Real = f64> {
            pub x: T,
            pub y: T,
        }
        impl<T: Real> P<T> {
            pub const fn new(x: T, y: T) -> Self {
                Self { x, y }
            }
            pub fn norm(&self) -> T {
                (self.x.sqr() + self.y.sqr()).sqrt()
            }
            pub fn cast<U: Real>(self) -> Option<P<U>> {
                Some(P { x: U::from(self.x)?, y: U::from(self.y)? })
            }
            pub fn map<U: Real>(self, mut f: impl FnMut(T) -> U) -> P<U> {
                P { x: f(self.x), y: f(self.y) }
            }
            pub fn iter(&self) -> impl Iterator<Item = T> {
                [self.x, self.y].into_iter()
            }
            pub fn mid(self, o: Self) -> Self {
                (self + o) * T::two().recip()
            }
        }
        impl<T: Real> Add for P<T> {
            type Output = Self;
            fn add(self, o: Self) -> Self {
                Self::new(self.x + o.x, self.y + o.y)
            }
        }
        impl<'a, T: Real> Sub<&'a P<T>> for &'a P<T> {
            type Output = P<T>;
            fn sub(self, o: &P<T>) -> P<T> {
                P::new(self.x - o.x, self.y - o.y)
            }
        }
        impl<T: Real> Mul<T> for P<T> {
            type Output = Self;
            fn mul(self, k: T) -> Self {
                Self::new(self.x * k, self.y * k)
            }
        }
        impl<T: Real> Index<usize> for P<T> {
            type Output = T;
            fn index(&self, i: usize) -> &T {
                match i {
                    0 => &self.x,
                    _ => &self.y,
                }
            }
        }
        impl<T: Real> IndexMut<usize> for P<T> {
            fn index_mut(&mut self, i: usize) -> &mut T {
                match i {
                    0 => &mut self.x,
                    _ => &mut self.y,
                }
            }
        }
        impl<T: Real> From<(T, T)> for P<T> {
            fn from((x, y): (T, T)) -> Self {
                Self { x, y }
            }
        }
        impl<T: Real> std::iter::Sum for P<T> {
            fn sum<I: Iterator<Item = Self>>(it: I) -> Self {
                it.fold(P::new(T::zero(), T::zero()), Add::add)
            }
        }
        pub fn length<T: Real>(pts: &[P<T>]) -> T {
            pts.windows(2).map(|w| (&w[1] - &w[0]).norm()).fold(T::zero(), |a, b| a + b)
        }
        pub fn dist<T: Real>(a: impl Into<P<T>>, b: P<T>) -> T {
            (&a.into() - &b).norm()
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        use geo::*;
        let a: P = (x[0], x[1]).into();
        let mut b = P::new(1.0, x[0]).mid(a);
        b[1] *= x[1];
        length(&[a, b, a * 2.0]) + b.cast::<f64>().unwrap().norm() + [a, b].into_iter().sum::<P>().x
    }

    derivatives_of_f!().match_differences(&[0.3, 0.7]);
}

#[test]
fn an_operator_without_a_rule_is_no_error_until_it_is_reached() {
    #[differentiate]
    mod m {
        use std::ops::*;

        pub trait L {
            fn l(self, t: f64) -> Self;
        }

        impl<T: Mul<f64, Output = T>> L for T {
            fn l(self, t: f64) -> T {
                self * t
            }
        }

        #[derive(Clone, Copy)]
        pub struct V(pub f64);
        #[differentiate(skip)]
        impl Add for V {
            type Output = V;

            fn add(self, o: V) -> V {
                V(self.0 + o.0)
            }
        }

        impl Neg for V {
            type Output = V;

            fn neg(self) -> V {
                V(-self.0 * 2.0)
            }
        }

        pub fn u(a: V) -> V {
            a + a
        }

        pub fn g(a: V, k: &[f32]) -> f64 {
            (-a).0 * 2.0 * (k[0] * 3.0) as f64 + a.0 / 3.0
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        m::g(m::V(x[0]), &[2.0])
    }

    derivatives_of_f!().match_differences(&[0.7, 1.3, 0.4, 2.1]);
}

#[test]
fn a_constant_without_a_tangent_is_passed_on() {
    #[differentiate]
    mod m {
        use std::time::Duration;

        fn secs(d: Duration) -> f64 {
            d.as_secs() as f64
        }

        pub fn p(a: f64, d: Duration) -> f64 {
            a * secs(d)
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        m::p(x[0], std::time::Duration::from_secs(2))
    }

    derivatives_of_f!().match_differences(&[0.7, 1.3, 0.4, 2.1]);
}

#[test]
fn as_ref_is_covered() {
    #[differentiate]
    mod roots {
        pub struct Roots(pub [f64; 2]);

        impl AsRef<[f64]> for Roots {
            fn as_ref(&self) -> &[f64] {
                &self.0
            }
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        roots::Roots([x[0], x[1]]).as_ref().iter().product()
    }

    derivatives_of_f!().have_gradient(&[2.0, 3.0], &[3.0, 2.0]);
}
