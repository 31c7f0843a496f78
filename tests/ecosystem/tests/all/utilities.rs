//! Code that uses anyhow, tracing, itertools, libm and num-dual, or iterates over tables.

use rlx_ad::{Differentiable, differentiate};

/// Checks both modes of the `f` in scope against differences.
macro_rules! check_f {
    ($at:expr) => {
        rlx_ad::RuleCheck::new($at, |x| f(x))
            .forward(|x, tangent| jvp_f(x, tangent))
            .reverse(|x, seed| {
                let (value, gradient) = vjp_f(x, seed);
                (value, gradient.try_into().unwrap())
            })
            .assert()
    };
}

#[test]
fn errors_and_logs() {
    use anyhow::{Context, Result, anyhow, bail, ensure};

    #[differentiate]
    fn root(v: f64) -> Result<f64> {
        ensure!(v.is_finite(), "{v} is not finite");
        if v < 0.0 {
            bail!("negative: {}", v);
        }
        if v > 1e9 {
            return Err(anyhow!("large: {v:.2}"));
        }
        tracing::debug!(value = v, twice = 2.0 * v, ?v, "taking a root of {}", v);
        Ok(v.sqrt())
    }

    #[differentiate]
    fn both(x: &[f64]) -> Result<f64> {
        let _span = tracing::info_span!("both", first = x[0]).entered();
        let a = root(x[0]).with_context(|| format!("at {}", x[0]))?;
        let b = x.get(1).context("too short")?;
        Ok(a * b)
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        both(x).unwrap() + root(-x[0]).unwrap_or(x[1])
    }

    check_f!([0.6, 1.2]);
}

#[test]
fn dual_number_code() {
    use num_dual::DualNum;

    #[derive(Differentiable)]
    struct Gas<D> {
        a: D,
        b: f64,
    }

    #[differentiate]
    impl<D: DualNum<Primitive = f64> + Copy> Gas<D> {
        fn pressure(&self, t: D, v: D) -> D {
            let mut p = t * 8.314 / (v - self.b) - self.a / v.powi(2) + D::from(0.5) * v.recip();
            if v.re() > 1.0 {
                p += 1.0;
                p *= v.ln() * 2.0;
            }
            p + [t, v].iter().map(|&u| u.sqrt()).sum::<D>() + D::one() - v.powd(t)
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        Gas { a: x[0], b: 0.1 }.pressure(x[0] * 2.0, x[1])
    }

    check_f!([0.6, 1.2]);
}

#[test]
fn itertools_zips() {
    use itertools::{Itertools, izip};

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let steps: Vec<f64> = x.iter().tuple_windows().map(|(a, b)| b - a).collect();
        izip!(x, &steps, 1..).map(|(a, b, i)| a * b.powi(i)).sum()
    }

    check_f!([0.6, 1.2, 0.3]);
}

#[test]
fn libm_functions_with_two_results() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let ((sin, cos), (rest, turns)) = (libm::sincos(x[0]), libm::remquo(x[1], x[0] + 2.0));
        sin * rest * turns as f64 + cos * libm::modf(x[1]).0
    }

    check_f!([0.6, 7.2]);
}

#[test]
fn zips_of_arrays() {
    use ndarray::{Zip, prelude::*};

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let a = array![[x[0], x[1]], [1.0, x[0] * x[1]]];
        let mut b = Zip::from(&a).and(a.view()).map_collect(|p, q| p * q.sin());
        Zip::from(b.view_mut()).and(&a.t()).for_each(|p, q| *p += q);
        let mut n = Array1::<f64>::zeros(2);
        Zip::from(&mut n).and(a.rows()).for_each(|n, r| *n = r.dot(&r));
        Zip::from(b.rows_mut()).and(&n).for_each(|mut r, &k| r /= k);
        Zip::indexed(&mut b).for_each(|(i, j), p| *p *= x[i] + j as f64);
        b.zip_mut_with(&n, |p, &k| *p *= k);
        azip!((index i, p in &mut n) *p *= x[i]);
        let mut s = 0.0;
        Zip::from(&b).for_each(|v| s += v * v);
        s + Zip::from(&a).and(&b).fold(0.0, |t, p, q| t + p * q) + n.sum()
    }

    check_f!([0.3, 0.7]);
}

#[test]
fn azip() {
    use ndarray::prelude::*;

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let a = Array1::from(x.to_vec());
        let mut b = Array1::<f64>::ones(2);
        azip!((p in &mut b, &q in &a) *p += q * q);
        b.product()
    }

    check_f!([0.3, 0.7]);
}

#[test]
fn closures_along_an_axis() {
    use ndarray::prelude::*;

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let a = array![[x[0], x[1]], [1.0, x[0] * x[1]]];
        a.map_axis(Axis(1), |r| r.dot(&r).sqrt()).sum() + a.fold_axis(Axis(0), 1.0, |p, q| p * q).sum()
    }

    check_f!([0.3, 0.7]);
}

#[test]
fn tables_that_calls_return() {
    use nalgebra_0_35::DVector;

    #[differentiate]
    fn build(x: &[f64]) -> DVector<f64> {
        DVector::from_column_slice(x)
    }

    #[differentiate]
    fn sq(x: f64) -> f64 {
        x * x
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let m = build(x);
        let mut s = build(x).map(|v| v * v).sum()
            + build(x).map(sq).sum()
            + m.map(|v| v.sin()).sum()
            + m.fold(1.0, |a, b| a * b)
            + (m.clone() * 2.0).abs().map(|v| v * v).sum();
        for v in build(x).iter() {
            s *= v;
        }
        s
    }

    check_f!([0.3, 0.7]);
}

#[test]
#[should_panic(expected = "goes through an array by rows")]
fn zip_in_another_order_is_refused() {
    #[differentiate]
    fn f(a: &ndarray::Array2<f64>) -> f64 {
        ndarray::Zip::from(a.t()).fold(0.0, |total, v| 0.5 * total + v)
    }

    grad_f(&ndarray::array![[1.0, 2.0], [3.0, 4.0]]);
}

#[test]
fn logged_variable_changes() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut total = x[0];
        total *= x[1];
        tracing::debug!(total, "so far");
        total
    }

    assert_eq!(grad_f(&[2.0, 3.0]), [3.0, 2.0]);
}
