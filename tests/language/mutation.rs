//! Variables, arrays and vectors that are overwritten, directly or through references.

use rlx_ad::differentiate;

use crate::check::derivatives_of_f;

#[test]
fn evaluation_order() {
    #[differentiate]
    fn eval_order(x: f64) -> f64 {
        let mut v = x;
        let r =
            v * {
                v += 1.0;
                v
            } * {
                v *= v;
                v
            };
        v += {
            v = 3.0 * x;
            v
        }; // for primitives Rust evaluates the right side first
        r + v
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        eval_order(x[0])
    }

    derivatives_of_f!().have_gradient(&[2.0], &[87.0]);
}

#[test]
fn overwritten_cells() {
    #[differentiate]
    fn overwrite_cells(xs: &[f64]) -> f64 {
        let mut a = [xs[0], xs[1], xs[2]];
        for i in 1..3 {
            a[i] = a[i] * a[i - 1];
        }
        a[0] = 7.0;
        a[0] + a[1] + a[2]
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        overwrite_cells(x)
    }

    derivatives_of_f!().have_gradient(&[2.0, 3.0, 4.0], &[15.0, 10.0, 6.0]);
}

#[test]
fn operand_is_target() {
    #[differentiate]
    fn self_op(x: f64) -> f64 {
        let mut v = x;
        v *= v;
        v -= 0.5 * v;
        v /= v + 1.0;
        v
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        self_op(x[0])
    }

    derivatives_of_f!().match_differences(&[2.0]);
}

#[test]
fn two_indices_of_one_cell() {
    #[differentiate]
    fn same_cell(x: f64, y: f64, i: usize, j: usize) -> f64 {
        let mut a = [x, y];
        a[i] = 3.0 * a[j];
        a.swap(i, j);
        a[i] *= a[j];
        a[0] + a[1]
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        same_cell(x[0], x[1], 0, 0) + same_cell(x[0], x[1], 0, 1)
    }

    derivatives_of_f!().have_gradient(&[2.0, 5.0], &[36.0, 34.0]);
}

#[test]
fn reference_chosen_by_branch() {
    #[differentiate]
    fn ref_choice(x: f64, y: f64) -> f64 {
        let (mut a, mut b) = (x, y);
        for k in 0..3 {
            let r = if k % 2 == 0 { &mut a } else { &mut b };
            *r *= x;
        }
        a + b
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        ref_choice(x[0], x[1])
    }

    derivatives_of_f!().have_gradient(&[2.0, 3.0], &[15.0, 2.0]);
}

#[test]
fn reassigned_parameter() {
    #[differentiate]
    fn reassigned_param(mut x: f64, y: f64) -> f64 {
        x = 1.0 / x;
        x * y
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        reassigned_param(x[0], x[1])
    }

    derivatives_of_f!().have_gradient(&[2.0, 3.0], &[-0.75, 0.5]);
}

#[test]
fn vec_grows_and_shrinks() {
    #[differentiate]
    fn grow_vec(x: f64) -> f64 {
        let mut v = vec![x];
        for i in 0..3 {
            let t = v[i] * x;
            v.push(t);
        }
        let top = v.pop().unwrap();
        v[0] = 2.0 * top;
        v.truncate(2);
        v.iter().sum()
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        grow_vec(x[0])
    }

    derivatives_of_f!().have_gradient(&[2.0], &[68.0]);
}

#[test]
fn shadowed_variables() {
    #[differentiate]
    fn shadowing(x: f64, d_x: f64) -> f64 {
        let x = x * d_x;
        let tape = {
            let x = x * x;
            x + 1.0
        };
        let x = tape - -x;
        x
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        shadowing(x[0], x[1])
    }

    derivatives_of_f!().have_gradient(&[2.0, 3.0], &[39.0, 26.0]);
}

#[test]
fn long_reuse_chain() {
    #[differentiate]
    fn reuse_chain(v: f64) -> f64 {
        let v = v * v / v;
        let v = v * v / v;
        let v = v * v / v;
        let v = v * v / v;
        let v = v * v / v;
        let v = v * v / v;
        let v = v * v / v;
        let v = v * v / v;
        let v = v * v / v;
        let v = v * v / v;
        let v = v * v / v;
        let v = v * v / v;
        let v = v * v / v;
        let v = v * v / v;
        let v = v * v / v;
        let v = v * v / v;
        let v = v * v / v;
        let v = v * v / v;
        let v = v * v / v;
        let v = v * v / v;
        v
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        reuse_chain(x[0])
    }

    derivatives_of_f!().have_gradient(&[1.5], &[1.0]);
}

#[test]
fn cholesky_in_place() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut a = vec![vec![x[0], 0.0, 0.0], vec![x[1], x[3], 0.0], vec![x[2], x[4], x[5]]];
        let mut log_det = 0.0;
        for j in 0..3 {
            for i in j..3 {
                for k in 0..j {
                    a[i][j] -= a[i][k] * a[j][k];
                }
            }
            let pivot = a[j][j].sqrt();
            for i in j..3 {
                let row = &mut a[i];
                row[j] /= pivot;
            }
            log_det += 2.0 * pivot.ln();
        }
        log_det
    }

    derivatives_of_f!().match_differences(&[4.0, 1.0, 0.5, 3.0, 0.2, 2.0]);
}

#[test]
fn double_buffer() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut now = x.to_vec();
        let mut next = vec![0.0; x.len()];
        for _ in 0..5 {
            next.copy_from_slice(&now);
            for i in 1..now.len() - 1 {
                next[i] += 0.3 * now[i] * (now[i - 1] - 2.0 * now[i] + now[i + 1]);
            }
            std::mem::swap(&mut now, &mut next);
            next.fill(x[0]);
        }
        let (low, high) = now.split_at_mut(2);
        low[1] *= high[0];
        std::mem::replace(&mut high[1], next[2]) * now[1] * now[3]
    }

    derivatives_of_f!().match_differences(&[0.2, 0.9, 0.4, 0.1]);
}

#[test]
fn assertions_and_printing() {
    const SCALE: f64 = 3.0;
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        assert_eq!(x.len(), 2, "two inputs");
        let y = SCALE * x[0] * std::f64::consts::PI;
        debug_assert!(y.is_finite(), "{y} is not finite");
        if y > 1e9 {
            println!("y = {y}, {}", x[1]);
            unreachable!()
        }
        y * x[1]
    }

    derivatives_of_f!().match_differences(&[0.5, 1.5]);
}
