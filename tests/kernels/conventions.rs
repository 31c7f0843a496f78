//! The derivatives at singular points, which every back end shares.

use crate::check::assert_close;
#[cfg(feature = "gpu")]
use crate::check::{download, upload};

const INFINITY: f32 = f32::INFINITY;
const NAN: f32 = f32::NAN;

kernel!([batch]
fn singular(which: u32, x: f32, y: f32) -> f32 {
    match which {
        0 => x.abs() + x.hypot(y),
        1 => x.max(y),
        2 => x.clamp(0.0, 1.0),
        3 => x.sqrt(),
        4 => x.powf(y),
        5 => x.floor() + x.round() + x.signum() + (y as i32) as f32,
        6 => x.sqrt() * y,
        _ => x * y,
    }
});

/// Which function, `x`, `y`, a seed, and both derivatives.
const CASES: [(u32, f32, f32, f32, [f32; 2]); 19] = [
    (0, 0.0, 0.0, 1.0, [0.0, 0.0]),
    (1, 2.0, 2.0, 1.0, [0.5, 0.5]),
    (1, NAN, 2.0, 1.0, [0.0, 1.0]),
    (2, 0.0, 0.0, 1.0, [1.0, 0.0]),
    (2, 1.0, 0.0, 1.0, [1.0, 0.0]),
    (3, 0.0, 0.0, 1.0, [INFINITY, 0.0]),
    (3, 0.0, 0.0, 0.0, [0.0, 0.0]),
    (3, 4.0, 0.0, NAN, [NAN, 0.0]),
    (4, 0.0, 0.0, 1.0, [0.0, 0.0]),
    (4, 0.0, 1.0, 1.0, [1.0, 0.0]),
    (4, 0.0, 2.5, 1.0, [0.0, 0.0]),
    (5, 1.5, 2.5, 1.0, [0.0, 0.0]),
    (6, 0.0, 0.0, 1.0, [0.0, 0.0]),
    (7, 0.0, 0.0, NAN, [NAN, NAN]),
    (7, NAN, INFINITY, 0.0, [0.0, 0.0]),
    (7, 0.0, 0.0, INFINITY, [0.0, 0.0]),
    (1, 1.0, 2.0, NAN, [NAN, NAN]),
    (1, NAN, 2.0, NAN, [0.0, NAN]),
    (2, 2.0, 0.0, NAN, [NAN, 0.0]),
];

#[test]
fn singular_points() {
    let (which, x, y, seeds) = (CASES.map(|it| it.0), CASES.map(|it| it.1), CASES.map(|it| it.2), CASES.map(|it| it.3));
    let compare = |for_x: &[f32], for_y: &[f32], along_x: &[f32]| {
        assert_close("x", for_x, &CASES.map(|it| it.4[0]), 0.0);
        assert_close("y", for_y, &CASES.map(|it| it.4[1]), 0.0);
        let scalar = CASES.map(|(which, x, y, seed, _)| jvp_singular(which, x, y, seed, 0.0).1);
        assert_close("tangent", along_x, &scalar, 0.0);
    };
    let (_, (for_x, for_y)) = batch_vjp_singular(&which, &x, &y, &seeds);
    compare(&for_x, &for_y, &batch_jvp_singular(&which, &x, &y, &seeds, &[0.0; CASES.len()]).1);
    #[cfg(feature = "gpu")]
    {
        let (which, [x, y, seeds, zeros]) = (upload(&which), [x, y, seeds, [0.0; CASES.len()]].map(|it| upload(&it)));
        let (_, (for_x, for_y)) = gpu_vjp_singular(&which, &x, &y, &seeds).unwrap();
        let (_, along_x) = gpu_jvp_singular(&which, &x, &y, &seeds, &zeros).unwrap();
        compare(&download(&for_x), &download(&for_y), &download(&along_x));
    }
}

kernel!([batch, simd, nan_safe]
fn guarded(x: f32, y: f32) -> f32 {
    x * y
});

#[test]
fn with_nan_safe_a_zero_seed_wins() {
    assert_eq!(batch_vjp_guarded(&[NAN], &[INFINITY], &[0.0]).1, (vec![0.0], vec![0.0]));
    #[cfg(feature = "gpu")]
    {
        let (_, (for_x, for_y)) = gpu_vjp_guarded(&upload(&[NAN]), &upload(&[INFINITY]), &upload(&[0.0])).unwrap();
        assert_eq!((download(&for_x), download(&for_y)), (vec![0.0], vec![0.0]));
    }
}

#[test]
fn adjoints_keep_their_range_and_their_digits() {
    #[rlx_ad::differentiate(batch)]
    fn log_logistic(x: f32) -> f32 {
        (1.0 / (1.0 + (-x).exp())).ln()
    }

    #[rlx_ad::differentiate(batch)]
    fn cost(rate: f32, days: u32) -> f64 {
        let mut total = 0.0;
        for day in 0..days {
            total += (rate + day as f32) as f64 * 0.1;
        }
        total
    }

    assert_close("far out", &batch_grad_log_logistic(&[-80.0]), &[1.0], 1e-5);
    assert_eq!(batch_grad_cost(&[2.0], &[20_000]), [2000.0]);
}
