//! The signatures and contracts of the generated functions.

use rlx_ad::{Differentiable, differentiate};

#[test]
#[deny(warnings)]
fn signatures() {
    #[differentiate]
    fn energy(x: &[f64], k: f64, from: usize) -> f64 {
        let mut s = 0.0;
        for i in from..x.len() {
            s += k * x[i] * x[i];
        }
        s
    }

    let x = [1.0, 2.0, 3.0];
    assert_eq!(grad_energy(&x, 0.5, 1), (vec![0.0, 2.0, 3.0], 13.0));
    assert_eq!(value_and_grad_energy(&x, 0.5, 1), (6.5, (vec![0.0, 2.0, 3.0], 13.0)));
    assert_eq!(jvp_energy(&x, 0.5, 1, &[1.0, 1.0, 0.0], 1.0), (6.5, 15.0));
    assert_eq!(vjp_energy(&x, 0.5, 1, 2.0), (6.5, (vec![0.0, 4.0, 6.0], 26.0)));
    let (mut dx, mut dk) = ([9.0; 3], 9.0);
    assert_eq!(write_grad_energy(&x, 0.5, 1, &mut dx, &mut dk), 6.5);
    assert_eq!((dx, dk), ([0.0, 2.0, 3.0], 13.0));
}

#[test]
fn constants_need_no_trait() {
    struct Data {
        label: std::time::Instant,
        y: Vec<f32>,
    }

    #[differentiate(wrt(w))]
    fn loss(data: &Data, w: f32) -> f32 {
        let _ = data.label.elapsed();
        (w - data.y[0]).powi(2)
    }

    assert_eq!(grad_loss(&Data { label: std::time::Instant::now(), y: vec![1.0] }, 4.0), 6.0f32);
}

#[test]
fn structural_tangents() {
    #[derive(Differentiable)]
    struct Layer {
        weights: Vec<f64>,
        bias: (f64, f32),
        width: usize,
    }

    #[differentiate]
    impl Layer {
        fn apply(&self, x: f64) -> f64 {
            self.weights[0] * x + self.bias.0 * self.bias.1 as f64 * self.width as f64
        }
    }

    let layer = Layer { weights: vec![2.0, 7.0], bias: (3.0, 0.5), width: 2 };
    assert_eq!(layer.apply(5.0), 13.0);
    let (d, dx): (LayerTangent, f64) = layer.grad_apply(5.0);
    let bias: rlx_ad::Tangent<(f64, f32)> = d.bias;
    assert_eq!((d.weights, bias, dx), (vec![5.0, 0.0], (1.0f64, 6.0f32), 2.0));
}

#[test]
fn zeros_have_the_shape_of_the_input() {
    #[differentiate]
    fn fixed(_x: &[f64], _t: (f32, [f64; 2])) -> f64 {
        42.0
    }

    #[differentiate]
    fn fixed_vector(_x: f64) -> Vec<f64> {
        vec![1.0, 2.0, 3.0]
    }

    let (x, t) = ([1.0, 2.0], (1.0, [2.0, 3.0]));
    assert_eq!(value_and_grad_fixed(&x, t), (42.0, (vec![0.0; 2], (0.0f32, [0.0; 2]))));
    assert_eq!(jvp_fixed(&x, t, &x, t), (42.0, 0.0));
    assert_eq!(grad_fixed(&[], t).0, Vec::<f64>::new());
    assert_eq!(jvp_fixed_vector(1.5, 1.0).1, vec![0.0; 3]);
    assert_eq!(vjp_fixed_vector(1.5, vec![1.0; 3]).1, 0.0);
}

#[test]
fn mutable_parameters() {
    #[differentiate(wrt(x), outputs(y))]
    fn rhs(x: &[f64], rate: f64, y: &mut [f64]) {
        y[0] = rate * x[0] * x[1];
        y[1] = -x[0];
    }

    #[differentiate]
    fn square(v: &mut f64) {
        *v *= *v;
    }

    let (mut y, mut dy) = ([9.0; 2], [9.0; 2]);
    jvp_rhs(&[2.0, 3.0], 0.5, &mut y, &[1.0, 0.0], &mut dy);
    assert_eq!((y, dy), ([3.0, -2.0], [1.5, -1.0]));
    y = [9.0; 2];
    assert_eq!(vjp_rhs(&[2.0, 3.0], 0.5, &mut y, &[1.0, 1.0]).1, vec![0.5, 1.0]);
    assert_eq!(y, [3.0, -2.0], "arguments end as the function leaves them");
    let mut v = 3.0;
    assert_eq!((vjp_square(&mut v, &1.0).1, v), (6.0, 9.0));
}

#[test]
fn panics_and_threads() {
    #[differentiate]
    fn product(x: &[f64], n: usize) -> f64 {
        let mut p = 1.0;
        for i in 0..n {
            p *= x[i];
        }
        p
    }

    let x = [2.0, 3.0, 4.0];
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                for _ in 0..3 {
                    assert!(std::panic::catch_unwind(|| grad_product(&x, 4)).is_err());
                    assert!(
                        std::panic::catch_unwind(|| jvp_product(&x, 2, &[1.0, 1.0])).is_err(),
                        "a tangent of the wrong length"
                    );
                    assert!(
                        std::panic::catch_unwind(|| write_grad_product(&x, 3, &mut [0.0; 4])).is_err(),
                        "a buffer of the wrong length"
                    );
                    assert_eq!(grad_product(&x, 3), vec![12.0, 8.0, 6.0]);
                }
            });
        }
    });
}

#[test]
fn inside_a_function_body() {
    const K: f64 = 3.0;
    #[differentiate]
    fn local(x: f64) -> f64 {
        K * x * x
    }
    assert_eq!(grad_local(2.0), 12.0);
}

#[test]
fn two_sets_of_inputs() {
    #[differentiate(wrt(x))]
    #[differentiate(wrt(k), name = spring_k)]
    fn spring(x: f64, k: f64) -> f64 {
        k * x * x
    }

    assert_eq!((grad_spring(3.0, 2.0), grad_spring_k(3.0, 2.0)), (12.0, 9.0));
    let mut dx = 9.0;
    assert_eq!((write_vjp_spring(3.0, 2.0, 0.5, &mut dx), dx), (18.0, 6.0));
}

#[test]
fn fallible_objective() {
    #[differentiate]
    fn log_of(x: f64) -> Result<f64, std::io::Error> {
        if x <= 0.0 {
            return Err(std::io::Error::other("not positive"));
        }
        Ok(x.ln())
    }

    assert_eq!(grad_log_of(4.0).unwrap(), 0.25);
    assert_eq!(value_and_grad_log_of(1.0).unwrap(), (0.0, 1.0));
    assert!(grad_log_of(-1.0).is_err());
}
