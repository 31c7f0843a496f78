//! A system of bodies, on a vector type of one's own.

use rlx_ad::{Differentiable, differentiate};

use super::Schedule;

#[derive(Clone, Copy, Differentiable)]
struct Vector(f64, f64, f64);

#[differentiate]
impl Vector {
    fn towards(self, end: Vector) -> Vector {
        Vector(end.0 - self.0, end.1 - self.1, end.2 - self.2)
    }

    fn norm_squared(self) -> f64 {
        self.0 * self.0 + self.1 * self.1 + self.2 * self.2
    }

    fn add_scaled(&mut self, other: Vector, factor: f64) {
        self.0 += factor * other.0;
        self.1 += factor * other.1;
        self.2 += factor * other.2;
    }
}

#[derive(Differentiable)]
struct Body {
    position: Vector,
    velocity: Vector,
    mass: f64,
}

#[derive(Differentiable)]
struct System {
    bodies: Vec<Body>,
}

#[differentiate]
impl System {
    fn new(state: &[f64]) -> Self {
        let body =
            |s: &[f64]| Body { position: Vector(s[0], s[1], s[2]), velocity: Vector(s[3], s[4], s[5]), mass: s[6] };
        Self { bodies: state.chunks_exact(7).map(body).collect() }
    }

    fn kick(&mut self, dt: f64, softening: f64) {
        for i in 0..self.bodies.len() {
            let (earlier, rest) = self.bodies.split_at_mut(i);
            let body = &mut rest[0];
            for other in earlier {
                let offset = body.position.towards(other.position);
                let r2 = offset.norm_squared() + softening;
                let pull = dt / (r2 * r2.sqrt());
                body.velocity.add_scaled(offset, pull * other.mass);
                other.velocity.add_scaled(offset, -pull * body.mass);
            }
        }
    }

    fn drift(&mut self, dt: f64) {
        for body in &mut self.bodies {
            body.position.add_scaled(body.velocity, dt);
        }
    }

    fn inertia(&self) -> f64 {
        self.bodies.iter().map(|body| body.mass * body.position.norm_squared()).sum()
    }
}

#[differentiate(wrt(theta))]
pub fn objective(theta: &[f64], schedule: &Schedule) -> f64 {
    let mut system = System::new(theta);
    for _ in 0..schedule.steps {
        system.kick(schedule.dt, schedule.softening);
        system.drift(schedule.dt);
    }
    system.inertia()
}
