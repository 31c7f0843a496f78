//! Sums on the small vectors of other crates. They get lanes with `--release`.

use approx::assert_relative_eq;
use glam::{DVec2, DVec3};
use nalgebra_0_35::{Point3, Vector2, Vector3};
use rlx_ad::__private::lanes::COMPLETED;
use rlx_ad::differentiate;

const AT: [f64; 4] = [0.6, 1.2, -0.3, 0.8];
const DIRECTION: [f64; 4] = [1.0, -0.5, 0.25, 2.0];

/// Defines a test for each `name(x, t) { term }`. Fewer than sixteen items take the scalar loop, which is the reference.
macro_rules! term_tests {
    ($($name:ident($x:ident, $t:ident) { $($term:tt)* })*) => {$(
        #[test]
        fn $name() {
            #[differentiate]
            fn term($x: &[f64], $t: f64) -> f64 {
                $($term)*
            }

            #[differentiate(wrt(x), hessian)]
            fn f(x: &[f64], times: &[f64]) -> f64 {
                times.iter().map(|t| term(x, *t)).sum::<f64>()
            }

            let (times, before): (Vec<f64>, _) = ((0..37).map(|i| f64::sin(i.into())).collect(), COMPLETED.get());
            let (value, gradient) = value_and_grad_f(&AT, &times);
            assert_eq!(value.to_bits(), f(&AT, &times).to_bits());
            let product = hvp_f(&AT, &times, &DIRECTION);
            for i in 0..AT.len() {
                let parts = || times.chunks(15);
                assert_relative_eq!(gradient[i], parts().map(|it| grad_f(&AT, it)[i]).sum(), max_relative = 1e-10);
                assert_relative_eq!(product[i], parts().map(|it| hvp_f(&AT, it, &DIRECTION)[i]).sum(), max_relative = 1e-10);
            }
            let has_lanes =
                !cfg!(debug_assertions) && (rlx_ad::instruction_set() != "portable" || !cfg!(target_arch = "x86_64"));
            assert_eq!(COMPLETED.get() - before, if has_lanes { 2 } else { 0 });
        }
    )*};
}

term_tests! {
    nalgebra_in_space(x, t) {
        let (wind, mut velocity, mut way) = (Vector3::new(x[0], x[1], x[2]), Vector3::new(t, 1.0, x[3]), Vector3::zeros());
        for _ in 0..20 {
            let relative: Vector3<f64> = velocity - wind;
            velocity += (wind.cross(&relative) - relative * relative.norm()) * 0.03;
            velocity -= -relative.normalize() / 50.0;
            way += 0.1 * velocity.component_mul(&wind);
        }
        way.dot(&velocity) + velocity.norm_squared() * velocity.y
    }

    nalgebra_in_the_plane(x, t) {
        let mut at = Vector2::new(x[0] * t, x[1]);
        for _ in 0..20 {
            at = (at + Vector2::new(x[2], x[3] + t) * at.x).normalize();
        }
        at.dot(&Vector2::new(t, x[0]))
    }

    nalgebra_points(x, t) {
        let (goal, mut at) = (Point3::new(x[0], x[1], x[2]), Point3::new(t, x[3], 0.5));
        for _ in 0..20 {
            at += (goal - at) * (0.05 * at.z.cos());
        }
        (at - goal).norm() * at.x
    }

    glam_in_space(x, t) {
        let (wind, mut velocity) = (DVec3::new(x[0], x[1], x[2]), DVec3::new(t, 1.0, x[3]));
        for _ in 0..20 {
            let relative = velocity - wind;
            velocity += (wind.cross(relative) - relative * relative.length()) * 0.03;
            velocity -= -relative.normalize() / 50.0 * wind;
        }
        velocity.dot(wind) + velocity.length_squared() * velocity.distance(wind)
    }

    glam_in_the_plane(x, t) {
        let mut at = DVec2::new(x[0] * t, x[1]);
        for _ in 0..20 {
            at = (at + at.x * DVec2::new(x[2], x[3] + t)).normalize();
        }
        at.dot(DVec2::new(t, x[0]))
    }
}

#[test]
fn a_length_whose_square_is_out_of_range() {
    #[differentiate(wrt(x))]
    fn f(x: &[f64], scales: &[f64]) -> f64 {
        let mut total = 0.0;
        for &scale in scales {
            for _ in 0..20 {
                total += (Vector2::new(x[0], x[1]) * scale).norm();
            }
        }
        total
    }

    for scale in [1e-170, 1e170] {
        let gradient = grad_f(&[3.0, 4.0], &[scale; 16]);
        assert_relative_eq!(gradient[0], 320.0 * 0.6 * scale, epsilon = 0.0, max_relative = 1e-10);
    }
}
