//! Code that uses anyhow, tracing, itertools, libm and num-dual.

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
