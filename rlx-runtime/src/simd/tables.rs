//! The constants of the vector math, for the shaders' versions of it.

use alloc::vec::Vec;

use super::exp::ExpConstants;
use super::ln::LnConstants;
use super::sin_cos::SinCosConstants;

/// Those of one precision. The traits that they come from explain them.
pub(crate) struct Tables {
    pub(crate) fraction_bits: usize,
    pub(crate) exp_limit: f64,
    pub(crate) ln_2: [f64; 2],
    pub(crate) exp: Vec<f64>,
    pub(crate) atanh: Vec<f64>,
    pub(crate) sin: Vec<f64>,
    pub(crate) cos: Vec<f64>,
    pub(crate) small_angle: f64,
    pub(crate) quarter_turn: [f64; 4],
    pub(crate) turns: &'static [u64],
}

impl Tables {
    #[allow(private_bounds)]
    pub(crate) fn of<F: ExpConstants + LnConstants + SinCosConstants + Into<f64>>() -> Tables {
        let widened = |coefficients: &[F]| coefficients.iter().map(|&coefficient| coefficient.into()).collect();
        Tables {
            fraction_bits: F::FRACTION_BITS,
            exp_limit: F::LIMIT.into(),
            ln_2: [F::LN_2_HIGH.into(), F::LN_2_LOW.into()],
            exp: widened(F::EXP),
            atanh: widened(F::ATANH),
            sin: widened(F::SIN),
            cos: widened(F::COS),
            small_angle: F::SMALL.into(),
            quarter_turn: F::FRAC_PI_2_PIECES.map(Into::into),
            turns: F::TURNS,
        }
    }
}
