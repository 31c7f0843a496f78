//! Tuples, structs and enums, with their methods and operators.

use rlx_ad::{Differentiable, differentiate};

use crate::check::derivatives_of_f;

#[test]
fn method_mutates_self() {
    #[derive(Differentiable)]
    struct Body {
        pos: f64,
        vel: f64,
    }

    #[differentiate]
    impl Body {
        fn step(&mut self, dt: f64) {
            self.pos += self.vel * dt;
            self.vel *= 0.5;
        }
    }

    #[differentiate]
    fn struct_method(pos: f64, vel: f64) -> f64 {
        let mut b = Body { pos, vel };
        let before = b.pos * b.vel;
        b.step(2.0);
        before + b.pos * b.vel
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        struct_method(x[0], x[1])
    }

    derivatives_of_f!().have_gradient(&[2.0, 3.0], &[4.5, 9.0]);
}

#[test]
fn cast_to_index() {
    #[differentiate]
    fn table_lookup(x: f64) -> f64 {
        let table = [0.0, 1.0, 4.0, 9.0];
        let cell = x as usize;
        table[cell] + (x - cell as f64) * (table[cell + 1] - table[cell])
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        table_lookup(x[0])
    }

    derivatives_of_f!().have_gradient(&[2.25], &[5.0]);
}

#[test]
fn nested_tuples() {
    #[differentiate]
    fn turn(p: (f64, (f64, i32)), by: f64) -> ((f64, f64), bool) {
        let (a, (b, k)) = p;
        ((a * by.cos() - b * k as f64, p.1.0 * by.sin() + a), a > b)
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut p = (x[0], (x[1], 2));
        for _ in 0..3 {
            let (q, flipped) = turn(p, x[2]);
            (p.0, p.1.0) = if flipped { (q.1, q.0) } else { q };
        }
        p.0 * p.1.0
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2, -0.3]);
}

#[test]
fn own_vector_type() {
    use std::ops::{Add, AddAssign, Mul, Neg};
    #[derive(Clone, Copy, Differentiable)]
    struct V(f64, f64);
    #[differentiate]
    impl Add for V {
        type Output = V;
        fn add(self, o: V) -> V {
            V(self.0 + o.0, self.1 + o.1)
        }
    }

    #[differentiate]
    impl Mul<V> for f64 {
        type Output = V;
        fn mul(self, v: V) -> V {
            V(self * v.0, self * v.1)
        }
    }

    #[differentiate]
    impl Mul for V {
        type Output = f64;
        fn mul(self, o: V) -> f64 {
            self.0 * o.0 + self.1 * o.1
        }
    }

    #[differentiate]
    impl Neg for V {
        type Output = V;
        fn neg(self) -> V {
            -1.0 * self
        }
    }

    #[differentiate]
    impl AddAssign for V {
        fn add_assign(&mut self, o: V) {
            *self = *self + o;
        }
    }

    #[differentiate]
    impl V {
        const UP: V = V(0.0, 1.0);
        fn polar(r: f64, angle: f64) -> Self {
            Self(r * angle.cos(), r * angle.sin())
        }
        fn abs(&self) -> f64 {
            (*self * *self).sqrt()
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let (mut at, mut speed) = (V::polar(x[0], x[1]), V::UP);
        for _ in 0..4 {
            speed += (x[2] / at.abs().powi(3)) * -at;
            at += 0.1 * speed;
        }
        at * speed
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2, -0.3]);
}

#[test]
fn structs_in_a_vec() {
    #[derive(Clone, Differentiable)]
    struct Particle {
        at: [f64; 2],
        mass: f64,
        pinned: bool,
        #[differentiable(skip)]
        name: std::path::PathBuf,
    }

    #[derive(Differentiable)]
    struct World {
        particles: Vec<Particle>,
        gravity: f64,
    }

    #[differentiate]
    impl World {
        fn heaviest(&self) -> &Particle {
            if self.particles[0].mass > self.particles[1].mass { &self.particles[0] } else { &self.particles[1] }
        }
        fn step(&mut self) {
            for p in &mut self.particles {
                if !p.pinned {
                    p.at[1] += self.gravity * p.mass * p.at[0];
                    p.at[0] *= p.at[1];
                }
            }
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let first = Particle { at: [x[0], 1.0], mass: x[1], pinned: false, name: "a".into() };
        let second = Particle { mass: 2.0 * x[1], ..first.clone() };
        let mut world = World { particles: vec![first, second], gravity: x[2] };
        world.step();
        world.step();
        let Particle { at: [u, v], .. } = world.heaviest();
        u * v
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2, -0.3]);
}

#[test]
fn enums_and_errors() {
    #[derive(Differentiable)]
    enum Shape {
        Disc(f64),
        Plate { wide: f64, high: f64 },
        Point,
    }

    #[differentiate]
    fn area(shape: &Shape) -> Result<f64, String> {
        match shape {
            Shape::Disc(r) if *r < 0.0 => Err(format!("radius {r} is negative")),
            Shape::Disc(r) => Ok(3.0 * r * r),
            Shape::Plate { wide, high } => Ok(wide * high),
            Shape::Point => Ok(0.0),
        }
    }

    #[differentiate]
    fn total(shapes: &[Shape]) -> Result<f64, String> {
        let mut s = 1.0;
        for shape in shapes {
            s += s * area(shape)?;
        }
        Ok(s)
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let Ok(good) = total(&[Shape::Disc(x[0]), Shape::Point, Shape::Plate { wide: x[1], high: x[2] }]) else {
            return 0.0;
        };
        good + total(&[Shape::Disc(x[0]), Shape::Disc(x[2])]).unwrap_or(x[1])
    }

    derivatives_of_f!().match_differences(&[0.6, 1.2, -0.3]);
}
