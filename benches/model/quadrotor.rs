//! A quadrotor with a camera, flown for a second under a controller: about a hundred lines on nalgebra's types.

use nalgebra::{Isometry3, Matrix3, Matrix4, Point3, Translation3, UnitQuaternion, Vector3, Vector4};
use rlx_ad::{Differentiable, differentiate};

const STEP: f64 = 0.02;

#[derive(Clone, Copy, Differentiable)]
struct State {
    position: Vector3<f64>,
    velocity: Vector3<f64>,
    attitude: UnitQuaternion<f64>,
    spin: Vector3<f64>,
}

#[derive(Differentiable)]
struct Craft {
    mass: f64,
    inertia: Matrix3<f64>,
    drag: Matrix3<f64>,
    mixer: Matrix4<f64>,
    gains: Vector4<f64>,
    camera: Isometry3<f64>,
}

#[differentiate]
impl Craft {
    fn new(p: &[f64]) -> Self {
        let (arm, twist) = (p[4], p[5]);
        let mount = UnitQuaternion::from_euler_angles(p[10], p[11], 0.0);
        Self {
            mass: p[0],
            inertia: Matrix3::from_diagonal(&Vector3::new(p[1], p[1], p[2])),
            drag: Matrix3::identity() * p[3],
            mixer: Matrix4::new(
                1.0, 1.0, 1.0, 1.0, arm, 0.0, -arm, 0.0, 0.0, arm, 0.0, -arm, twist, -twist, twist, -twist,
            ),
            gains: Vector4::new(p[6], p[7], p[8], p[9]),
            camera: Isometry3::from_parts(Translation3::new(0.1, 0.0, -0.05), mount),
        }
    }

    /// The thrust of each rotor.
    fn control(&self, state: &State, goal: &Vector3<f64>) -> Vector4<f64> {
        let wanted = (goal - state.position) * self.gains[0] - state.velocity * self.gains[1] + Vector3::z() * 9.8;
        let up = state.attitude * Vector3::z();
        let tilt = state.attitude.inverse() * up.cross(&wanted.normalize());
        let torque = self.inertia * (tilt * self.gains[2] - state.spin * self.gains[3]);
        let demand = Vector4::new(self.mass * wanted.dot(&up), torque.x, torque.y, torque.z);
        (self.mixer.try_inverse().unwrap() * demand).map(|thrust| 8.0 * (thrust / 8.0).tanh())
    }

    fn advance(&self, state: &State, thrusts: &Vector4<f64>) -> State {
        let wrench = self.mixer * thrusts;
        let turn = state.attitude.to_rotation_matrix().into_inner();
        let resistance = turn * self.drag * turn.transpose() * state.velocity * state.velocity.norm();
        let force = state.attitude * Vector3::new(0.0, 0.0, wrench[0]) - resistance;
        let torque = Vector3::new(wrench[1], wrench[2], wrench[3]) - state.spin.cross(&(self.inertia * state.spin));
        let velocity = state.velocity + (force / self.mass - Vector3::z() * 9.8) * STEP;
        let spin = state.spin + self.inertia.try_inverse().unwrap() * torque * STEP;
        State {
            position: state.position + velocity * STEP,
            velocity,
            attitude: state.attitude * UnitQuaternion::from_scaled_axis(spin * STEP),
            spin,
        }
    }

    /// Where the camera sees a `mark`.
    fn sight(&self, state: &State, mark: &Point3<f64>) -> (f64, f64) {
        let pose = Isometry3::from_parts(Translation3::from(state.position), state.attitude) * self.camera;
        let seen = pose.inverse() * mark;
        (seen.x / seen.z, seen.y / seen.z)
    }
}

/// How far the mark is from each of the `sightings`.
#[differentiate(wrt(parameters), jacobian)]
pub fn residuals(parameters: &[f64], sightings: &[[f64; 2]]) -> Vec<f64> {
    let (craft, goal, mark) = (Craft::new(parameters), Vector3::new(1.0, 0.5, 2.5), Point3::new(0.5, 0.5, 0.0));
    let mut state = State {
        position: Vector3::new(0.0, 0.0, 2.0),
        velocity: Vector3::new(0.1, 0.0, 0.0),
        attitude: UnitQuaternion::identity(),
        spin: Vector3::zeros(),
    };
    let mut residuals = Vec::new();
    for sighting in sightings {
        state = craft.advance(&state, &craft.control(&state, &goal));
        let (u, v) = craft.sight(&state, &mark);
        residuals.push(u - sighting[0]);
        residuals.push(v - sighting[1]);
    }
    residuals
}

/// The sum of their squares.
#[differentiate(wrt(parameters), hessian)]
pub fn cost(parameters: &[f64], sightings: &[[f64; 2]]) -> f64 {
    residuals(parameters, sightings).iter().map(|residual| residual * residual).sum()
}
