//! Constants of types without a tangent, and annotated modules.

use rlx_ad::differentiate;

use crate::check::derivatives_of_f;

#[test]
fn constants_of_any_type() {
    struct Config {
        steps: usize,
        rate: f64,
        name: String,
    }

    struct Lcg(u64);

    impl Lcg {
        fn next(&mut self) -> f64 {
            self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1);
            (self.0 >> 40) as f64 / 16777216.0
        }
    }

    enum Scheme {
        Euler,
        Damped(f64),
    }

    #[differentiate]
    fn step(y: f64, config: &Config, scheme: &Scheme, rng: &mut Lcg) -> f64 {
        let noise = rng.next();
        match scheme {
            Scheme::Euler => y + config.rate * y * noise,
            Scheme::Damped(d) => y * d + noise * y.sin(),
        }
    }

    #[differentiate]
    fn path(mut y: f64, config: &Config, other: Option<&Config>, schemes: &[Scheme], rng: &mut Lcg) -> f64 {
        for i in 0..config.steps {
            y = step(y, other.unwrap_or(config), &schemes[i % 2], rng);
        }
        y * config.name.len() as f64
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let config = Config { steps: 4, rate: 0.3, name: "ab".into() };
        path(x[0] * x[1], &config, None, &[Scheme::Euler, Scheme::Damped(0.9)], &mut Lcg(3))
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}

#[test]
fn generic_generator() {
    trait Rng {
        fn draw(&mut self) -> f64;
    }

    struct Counter(f64);

    impl Rng for Counter {
        fn draw(&mut self) -> f64 {
            self.0 += 0.25;
            self.0
        }
    }

    #[differentiate]
    fn a<R: Rng + ?Sized>(y: f64, rng: &mut R) -> f64 {
        y * y * rng.draw()
    }

    #[differentiate]
    fn b(y: f64, rng: &mut impl Rng) -> f64 {
        a(y, rng) + y * rng.draw()
    }

    #[differentiate]
    fn c(y: f64, rng: &mut dyn Rng) -> f64 {
        a(y, rng) * rng.draw()
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut rng = Counter(0.0);
        b(x[0], &mut rng) * c(x[1], &mut rng)
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}

#[test]
fn module_with_everything() {
    #[differentiate]
    mod physics {
        use std::ops::{Add, Mul};
        pub const G: f64 = 9.81;
        #[derive(Clone, Copy, Debug, Default, PartialEq)]
        pub struct V2 {
            pub x: f64,
            pub y: f64,
        }
        impl Add for V2 {
            type Output = Self;
            fn add(self, o: Self) -> Self {
                V2 { x: self.x + o.x, y: self.y + o.y }
            }
        }
        impl Mul<f64> for V2 {
            type Output = Self;
            fn mul(self, s: f64) -> Self {
                V2 { x: self.x * s, y: self.y * s }
            }
        }
        impl std::fmt::Display for V2 {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                write!(f, "{} {}", self.x, self.y)
            }
        }
        #[derive(Debug)]
        pub enum Error {
            Diverged { at: f64 },
            Io(std::io::Error),
        }
        pub trait Drag {
            fn force(&self, v: V2) -> V2;
        }
        pub struct Air {
            pub k: f64,
            pub since: std::time::Instant,
        }
        impl Drag for Air {
            fn force(&self, v: V2) -> V2 {
                v * (-self.k * norms::length(v))
            }
        }
        pub mod norms {
            pub fn length(v: super::V2) -> f64 {
                v.x.hypot(v.y)
            }
        }
        pub fn fly<D: Drag>(mut v: V2, drag: &D) -> Result<V2, Error> {
            let mut p = V2::default();
            for _ in 0..5 {
                v = v + (drag.force(v) + V2 { x: 0.0, y: -G }) * 0.01;
                p = p + v * 0.01;
            }
            if !p.x.is_finite() {
                return Err(Error::Diverged { at: 0.0 });
            }
            Ok(p)
        }
        pub fn save(p: V2, path: &std::path::Path) -> std::io::Result<()> {
            std::fs::write(path, p.to_string())
        }
        pub fn parse(text: &str) -> Option<V2> {
            let (x, y) = text.split_once(' ')?;
            Some(V2 { x: x.parse().ok()?, y: y.parse().ok()? })
        }
        pub fn pause(t: f64) -> std::time::Duration {
            std::time::Duration::from_secs_f64(t)
        }
        pub fn bytes(v: &[f64]) -> Vec<u8> {
            v.iter().flat_map(|v| v.to_le_bytes()).collect()
        }
        pub fn sorted(mut v: Vec<f64>) -> std::collections::BinaryHeap<u64> {
            v.dedup();
            v.into_iter().map(f64::to_bits).collect()
        }
        pub fn cell(v: f64) -> f64 {
            let c = std::cell::Cell::new(v);
            c.set(c.get() * v);
            c.get()
        }
        pub fn raw(v: &[f64]) -> f64 {
            // SAFETY: no caller passes an empty slice.
            unsafe { *v.as_ptr() }
        }
        pub async fn later(v: f64) -> f64 {
            v
        }
        pub const fn half(v: f64) -> f64 {
            v / 2.0
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let air = physics::Air { k: x[0], since: std::time::Instant::now() };
        let p = physics::fly(physics::V2 { x: x[1], y: physics::cell(2.0) }, &air).unwrap();
        p.x * physics::half(p.y)
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}

#[test]
fn constant_result() {
    struct Plan {
        steps: usize,
    }

    #[differentiate]
    fn plan(t: f64) -> Plan {
        Plan { steps: (t * 5.0) as usize }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut y = x[0];
        for _ in 0..plan(x[1] + 0.1).steps {
            y *= x[1];
        }
        y
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2]);
}
