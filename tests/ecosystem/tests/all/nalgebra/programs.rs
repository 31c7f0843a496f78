//! Programs in the style of nalgebra's users.

use rlx_ad::{Differentiable, RuleCheck, differentiate};

use super::nalgebra::{DMatrix, DVector, Isometry3, Point2, Point3, RealField, Vector2, Vector3};

#[derive(Clone, Differentiable)]
struct Camera {
    pose: Isometry3<f64>,
    focal: f64,
    centre: Point2<f64>,
}

#[differentiate]
impl Camera {
    fn project(&self, point: &Point3<f64>) -> Option<Point2<f64>> {
        let local = self.pose.inverse_transform_point(point);
        (local.z > 0.0).then(|| self.centre + Vector2::new(local.x, local.y) * (self.focal / local.z))
    }
}

#[differentiate(wrt(camera, points))]
fn reprojection(camera: &Camera, points: &[Point3<f64>], seen: &[Point2<f64>]) -> f64 {
    points.iter().zip(seen).filter_map(|(point, seen)| Some((camera.project(point)? - seen).norm_squared())).sum()
}

#[test]
fn bundle_adjustment() {
    let pose = Isometry3::new(Vector3::new(0.1, -0.2, -4.0), Vector3::new(0.05, 0.1, -0.2));
    let camera = Camera { pose, focal: 3.0, centre: Point2::new(0.2, 0.1) };
    let points = vec![Point3::new(0.5, 0.3, 1.0), Point3::new(-1.0, 0.4, 0.2), Point3::new(0.3, 0.2, -9.0)];
    let seen = [Point2::new(0.4, 0.5), Point2::new(-0.9, 0.3), Point2::origin()];
    RuleCheck::new((camera, points), |(camera, points)| reprojection(camera, points, &seen))
        .forward(|(camera, points), (of_camera, of_points)| {
            jvp_reprojection(camera, points, &seen, of_camera, of_points)
        })
        .reverse(|(camera, points), seed| vjp_reprojection(camera, points, &seen, seed))
        .assert();
}

#[differentiate(wrt(length, noise))]
fn marginal_likelihood(length: f64, noise: f64, times: &DVector<f64>, values: &DVector<f64>) -> Option<f64> {
    let n = times.len();
    let kernel = DMatrix::from_fn(n, n, |i, j| (-0.5 * ((times[i] - times[j]) / length).powi(2)).exp());
    let factors = (kernel + DMatrix::identity(n, n) * noise).cholesky()?;
    let penalty = values.map(|value| value * noise).sum();
    Some(-0.5 * values.dot(&factors.solve(values)) - factors.l().diagonal().map(|root| root.ln()).sum() + penalty)
}

#[test]
fn gaussian_process() {
    let times = DVector::from_fn(10, |i, _| 0.3 * i as f64);
    let values = times.map(f64::sin);
    RuleCheck::new((0.8, 0.1), |&(length, noise)| marginal_likelihood(length, noise, &times, &values))
        .forward(|&(length, noise), &(a, b)| jvp_marginal_likelihood(length, noise, &times, &values, a, b))
        .reverse(|&(length, noise), seed| vjp_marginal_likelihood(length, noise, &times, &values, seed))
        .assert();
    assert_eq!(grad_marginal_likelihood(0.8, -5.0, &times, &values), None);
}

/// Solvers that work on dual numbers ask for residuals in this form.
#[differentiate(wrt(position))]
fn range_residual<T: RealField>(position: &Vector3<T>, beacon: &Vector3<T>, range: T) -> T {
    let squared = (position - beacon).norm_squared();
    (squared.sqrt() - range.clone()).powi(2) / range.max(T::one()).sqrt()
}

#[test]
fn a_generic_field() {
    let gradient = grad_range_residual(&Vector3::new(3.0_f32, 4.0, 0.0), &Vector3::zeros(), 4.0);
    approx::assert_relative_eq!(gradient, Vector3::new(0.6, 0.8, 0.0));
}
