//! Adjusts cameras and points to their images, by Levenberg–Marquardt on a sparse Jacobian with faer's Cholesky.
//!
//! The argument is the number of points. Each is seen five times, which makes ten residuals.

use anyhow::ensure;
use faer::sparse::linalg::matmul::sparse_sparse_matmul;
use faer::sparse::{SparseColMat, SparseColMatRef};
use faer::{ColRef, Par, Side, linalg::solvers::Solve};
use rlx_ad::{Differentiable, Parameters, SparseMatrix, VectorSpace, differentiate};

const CAMERAS: usize = 40;
const VIEWS: usize = 5;

/// The largest error of a coordinate in an image.
const NOISE: f64 = 1e-3;

#[derive(Clone, Differentiable)]
struct Camera {
    /// The axis of its rotation, times the tangent of half the angle.
    turn: [f64; 3],
    shift: [f64; 3],
}

#[derive(Clone, Differentiable)]
struct Scene {
    cameras: Vec<Camera>,
    points: Vec<[f64; 3]>,
}

struct Sighting {
    camera: usize,
    point: usize,
    image: [f64; 2],
}

#[differentiate]
fn cross(a: [f64; 3], b: [f64; 3]) -> [f64; 3] {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

#[differentiate]
impl Camera {
    fn project(&self, point: [f64; 3]) -> [f64; 2] {
        let once = cross(self.turn, point);
        let twice = cross(self.turn, once);
        let scale = 2.0 / (1.0 + self.turn.iter().map(|it| it * it).sum::<f64>());
        let seen: [f64; 3] = std::array::from_fn(|i| point[i] + scale * (once[i] + twice[i]) + self.shift[i]);
        [seen[0] / seen[2], seen[1] / seen[2]]
    }
}

#[differentiate(wrt(scene), jacobian, sparse)]
fn residuals(scene: &Scene, sightings: &[Sighting]) -> Vec<f64> {
    let mut residuals = Vec::with_capacity(2 * sightings.len());
    for sighting in sightings {
        let [x, y] = scene.cameras[sighting.camera].project(scene.points[sighting.point]);
        residuals.push(x - sighting.image[0]);
        residuals.push(y - sighting.image[1]);
    }
    residuals
}

/// The step against which the residuals are best, with the diagonal of the normal equations enlarged by `damping`.
fn damped_step(jacobian: &SparseMatrix, residuals: &[f64], damping: f64) -> anyhow::Result<Vec<f64>> {
    let jacobian: SparseColMatRef<usize, f64> = jacobian.into();
    let transposed: SparseColMat<usize, f64> = jacobian.transpose().to_col_major()?;
    let mut normal = sparse_sparse_matmul(transposed.as_ref(), jacobian, 1.0, Par::Seq)?;
    (0..normal.ncols()).for_each(|i| normal[(i, i)] *= 1.0 + damping);
    let step = normal.sp_cholesky(Side::Lower)?.solve(&transposed * ColRef::from_slice(residuals));
    Ok(step.iter().copied().collect())
}

fn adjust(mut scene: Scene, sightings: &[Sighting]) -> anyhow::Result<Scene> {
    let (mut jacobian, mut damping) = (SparseMatrix::default(), 1e-3);
    for _ in 0..30 {
        let now = write_sparse_jacobian_residuals(&scene, sightings, &mut jacobian);
        let trial = scene.with_flat(&scene.to_flat().minus(&damped_step(&jacobian, &now, damping)?));
        let gain = 1.0 - residuals(&trial, sightings).norm() / now.norm();
        if gain > 0.0 {
            (scene, damping) = (trial, 0.1 * damping);
        } else {
            damping *= 10.0;
        }
        if gain.abs() < 1e-4 {
            break;
        }
    }
    println!("{} residuals, {} entries, {} colours", jacobian.rows(), jacobian.nonzeros(), jacobian.colours());
    // A row has one camera and one point, less the shift along the other axis of the image.
    let owned: SparseColMat<usize, f64> = jacobian.into();
    ensure!(owned.compute_nnz() == 8 * owned.nrows(), "the pattern has other entries than those");
    Ok(scene)
}

fn main() -> anyhow::Result<()> {
    let (count, mut random) = (solvers::size(10_000, 200)?, fastrand::Rng::with_seed(1));
    let mut spread = |width: f64| width * (2.0 * random.f64() - 1.0);
    let mut camera = |_| Camera { turn: [0.5; 3].map(&mut spread), shift: [spread(0.5), spread(0.5), 4.0] };
    let cameras = (0..CAMERAS).map(&mut camera).collect();
    let truth = Scene { cameras, points: (0..count).map(|_| [1.0; 3].map(&mut spread)).collect() };
    let mut sighting = |at: usize| {
        let (point, view) = (at / VIEWS, at % VIEWS);
        let camera = (point + view * (1 + point / CAMERAS % 7)) % CAMERAS;
        Sighting {
            camera,
            point,
            image: truth.cameras[camera].project(truth.points[point]).map(|it| it + spread(NOISE)),
        }
    };
    let sightings: Vec<Sighting> = (0..VIEWS * count).map(&mut sighting).collect();

    let start = truth.with_flat(&truth.to_flat().mapped(|number| number + spread(0.05)));
    let error = |scene: &Scene| residuals(scene, &sightings).norm() / (2.0 * sightings.len() as f64).sqrt();
    let (before, after) = (error(&start), error(&adjust(start, &sightings)?));
    println!("the error has gone from {before:.2e} to {after:.2e}, and is {:.2e} for the true scene", error(&truth));
    ensure!(after < error(&truth), "a least-squares fit is at least as good as the truth");
    Ok(())
}
