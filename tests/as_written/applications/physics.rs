//! Robotics, thermodynamics, molecular dynamics and heat flow.

#![allow(clippy::suspicious_arithmetic_impl, reason = "a division multiplies by the reciprocal")]

use rlx_ad::{Differentiable, differentiate};

use crate::check::derivatives_of_f;

#[test]
fn robotics_residual() {
    #[derive(Clone, Copy, Debug, Differentiable)]
    pub struct Quaternion {
        w: f64,
        v: [f64; 3],
    }

    pub struct Observation {
        point: [f64; 3],
        pixel: (f64, f64),
        weight: f32,
    }

    #[differentiate]
    fn cross(a: &[f64; 3], b: &[f64; 3]) -> [f64; 3] {
        [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
    }

    #[differentiate]
    impl Quaternion {
        pub fn from_rotation_vector(r: &[f64]) -> Self {
            let angle = r.iter().map(|c| c.powi(2)).sum::<f64>().sqrt();
            if angle < f64::EPSILON {
                return Self { w: 1.0, v: [0.5 * r[0], 0.5 * r[1], 0.5 * r[2]] };
            }
            let (sin, cos) = (angle / 2.0).sin_cos();
            Self { w: cos, v: core::array::from_fn(|i| r[i] * sin / angle) }
        }
        pub fn rotate(&self, p: [f64; 3]) -> [f64; 3] {
            let t = cross(&self.v, &p).map(|c| 2.0 * c);
            let u = cross(&self.v, &t);
            let mut out = p;
            for (i, o) in out.iter_mut().enumerate() {
                *o += self.w * t[i] + u[i];
            }
            out
        }
    }

    #[differentiate(wrt(pose))]
    fn reprojection(pose: &[f64], observations: &[Observation]) -> f64 {
        let (rotation, translation) = pose.split_at(3);
        let q = Quaternion::from_rotation_vector(rotation);
        observations
            .iter()
            .map(|Observation { point, pixel: (u, v), weight }| {
                let [x, y, z] = q.rotate(*point);
                let depth = z + translation[2];
                let error = ((x + translation[0]) / depth - u).hypot((y + translation[1]) / depth - v);
                let huber = if error <= 0.5 { 0.5 * error * error } else { 0.5 * (error - 0.25) };
                f64::from(*weight) * huber
            })
            .sum()
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        reprojection(
            x,
            &[
                Observation { point: [1.0, 0.0, 2.0], pixel: (0.1, 0.2), weight: 2.0 },
                Observation { point: [0.0, 1.0, 1.0], pixel: (0.9, -0.4), weight: 1.0 },
            ],
        )
    }

    derivatives_of_f!().match_differences(&[0.3, -0.2, 0.5, 1.0, 2.0, 3.0]);
}

#[test]
fn peng_robinson() {
    use num_traits::{Float, FromPrimitive};

    pub struct Component {
        tc: f64,
        pc: f64,
        omega: f64,
    }

    pub struct Mixture {
        components: Vec<Component>,
        kij: Vec<Vec<f64>>,
    }

    const R: f64 = 8.314;

    #[derive(Differentiable)]
    pub struct State<T> {
        temperature: T,
        volume: T,
        moles: Vec<T>,
    }

    #[differentiate]
    impl Mixture {
        #[differentiate(wrt(state))]
        pub fn helmholtz<T: Float + FromPrimitive + std::iter::Sum + std::ops::AddAssign>(
            &self,
            state: &State<T>,
        ) -> T {
            let c = |v: f64| T::from_f64(v).unwrap();
            let n: T = state.moles.iter().copied().sum();
            let a: Vec<T> = self
                .components
                .iter()
                .map(|p| {
                    let kappa = c(0.37464 + 1.54226 * p.omega - 0.26992 * p.omega.powi(2));
                    (T::one() + kappa * (T::one() - (state.temperature / c(p.tc)).sqrt())).powi(2)
                        * c(0.45724 * (R * p.tc).powi(2) / p.pc)
                })
                .collect();
            let mut mixed = T::zero();
            for i in 0..a.len() {
                for j in 0..a.len() {
                    mixed += state.moles[i] * state.moles[j] * (a[i] * a[j]).sqrt() * c(1.0 - self.kij[i][j]);
                }
            }
            let b: T = self.components.iter().zip(&state.moles).map(|(p, &m)| m * c(0.0778 * R * p.tc / p.pc)).sum();
            let (v, root2) = (state.volume, c(std::f64::consts::SQRT_2));
            n * (v / (v - b)).ln()
                - mixed / (b * root2 * c(2.0 * R) * state.temperature)
                    * ((v + b * (T::one() + root2)) / (v + b * (T::one() - root2))).ln()
        }
    }

    fn mixture() -> Mixture {
        Mixture {
            components: vec![
                Component { tc: 190.6, pc: 4.6e6, omega: 0.011 },
                Component { tc: 305.3, pc: 4.9e6, omega: 0.1 },
            ],
            kij: vec![vec![0.0, 0.01], vec![0.01, 0.0]],
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        mixture().helmholtz(&State { temperature: x[0], volume: x[1], moles: x[2..].to_vec() })
    }

    derivatives_of_f!().match_differences(&[300.0, 0.002, 0.4, 0.6]);
}

#[test]
fn molecular_dynamics() {
    use std::ops::{Add, AddAssign, Div, Mul, Sub, SubAssign};

    #[derive(Clone, Copy, Default, Debug, PartialEq, Differentiable)]
    struct Vec2 {
        x: f64,
        y: f64,
    }

    macro_rules! elementwise {
    ($($trait:ident $method:ident $assign:ident $assign_method:ident $op:tt),*) => {$(
        #[differentiate]
        impl $trait for Vec2 { type Output = Self; fn $method(self, o: Self) -> Self::Output { Self { x: self.x $op o.x, y: self.y $op o.y } } }
        #[differentiate]
        impl $assign for Vec2 { fn $assign_method(&mut self, o: Self) { *self = *self $op o; } }
    )*};
}

    elementwise!(Add add AddAssign add_assign +, Sub sub SubAssign sub_assign -);

    #[differentiate]
    impl Mul<f64> for Vec2 {
        type Output = Self;
        fn mul(self, k: f64) -> Self {
            Self { x: self.x * k, y: self.y * k }
        }
    }

    #[differentiate]
    impl Div<f64> for Vec2 {
        type Output = Self;
        fn div(self, k: f64) -> Self {
            self * k.recip()
        }
    }

    #[derive(Clone, Differentiable)]
    struct Atom {
        at: Vec2,
        speed: Vec2,
        mass: f64,
    }

    #[derive(Differentiable)]
    struct System {
        atoms: Vec<Atom>,
        bonds: Vec<(usize, usize)>,
        stiffness: f64,
        cell: f64,
        steps: u64,
    }

    #[differentiate]
    impl System {
        fn forces(&self) -> Vec<Vec2> {
            let mut forces = vec![Vec2::default(); self.atoms.len()];
            for &(i, j) in &self.bonds {
                let mut d = self.atoms[j].at - self.atoms[i].at;
                d.x -= self.cell * (d.x / self.cell).round();
                let r = d.x.hypot(d.y);
                let force = d * (self.stiffness * (r - 1.0) / r);
                forces[i] += force;
                forces[j] -= force;
            }
            forces
        }
        fn kick(&mut self, dt: f64) {
            let forces = self.forces();
            self.atoms.iter_mut().zip(forces).for_each(|(atom, force)| atom.speed += force / atom.mass * dt);
        }
        fn verlet(&mut self, dt: f64) -> &mut Self {
            self.kick(dt / 2.0);
            for atom in self.atoms.iter_mut() {
                atom.at += atom.speed * dt;
            }
            self.kick(dt / 2.0);
            self.steps += 1;
            self
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let atoms = (0..3)
            .map(|i| Atom {
                at: Vec2 { x: x[0] * i as f64, y: x[2] * (i % 2) as f64 },
                speed: Vec2::default(),
                mass: 1.0 + i as f64,
            })
            .collect();
        let mut system = System { atoms, bonds: vec![(0, 1), (1, 2)], stiffness: x[1], cell: 10.0, steps: 0 };
        while system.steps < 6 {
            system.verlet(0.1).verlet(0.05);
        }
        system.atoms.iter().map(|a| 0.5 * a.mass * (a.speed.x.powi(2) + a.speed.y.powi(2))).sum()
    }

    derivatives_of_f!().match_differences(&[1.1, 0.9, 0.3]);
}

#[test]
fn heat_equation() {
    #[derive(Differentiable)]
    enum Boundary {
        Fixed(f64),
        Insulated,
    }

    #[differentiate]
    fn thomas(lower: &[f64], diagonal: &mut [f64], upper: &[f64], rhs: &mut [f64]) {
        let n = rhs.len();
        assert!(n > 1 && diagonal.len() == n, "need {n} rows");
        for i in 1..n {
            let w = lower[i] / diagonal[i - 1];
            diagonal[i] -= w * upper[i - 1];
            rhs[i] -= w * rhs[i - 1];
        }
        *rhs.last_mut().unwrap() /= diagonal[n - 1];
        for i in (0..n - 1).rev() {
            rhs[i] = (rhs[i] - upper[i] * rhs[i + 1]) / diagonal[i];
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        const N: usize = 6;
        let ends = [Boundary::Fixed(x[1]), Boundary::Insulated];
        let mut u = [0.0; N];
        for _ in 0..3 {
            let r: Vec<f64> = u.iter().map(|u| x[0] * (1.0 + x[2] * u)).collect();
            let off: Vec<f64> = r.iter().map(|r| -r).collect();
            let mut diagonal: Vec<f64> = r.iter().map(|r| 1.0 + 2.0 * r).collect();
            for (end, i) in ends.iter().zip([0, N - 1]) {
                match end {
                    Boundary::Fixed(value) => u[i] += r[i] * value,
                    Boundary::Insulated => diagonal[i] -= r[i],
                }
            }
            thomas(&off, &mut diagonal, &off, &mut u);
        }
        u.windows(2).map(|w| (w[0] + w[1]) / 2.0).sum()
    }

    derivatives_of_f!().match_differences(&[0.8, 1.5, 0.2]);
}
