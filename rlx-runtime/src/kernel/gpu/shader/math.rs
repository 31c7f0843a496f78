//! Fills in `math.wgsl` for one precision, with the constants of the vector math.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::f64::consts;

use super::fill;
use super::numbers::name;
use crate::kernel::ir::{Target, Ty};
use crate::simd::Tables;

/// The body of a function of `x` that evaluates `c[0] + c[1] x + ..`.
fn polynomial(coefficients: &[f64]) -> String {
    let terms = coefficients.iter().rev().map(|coefficient| format!("$T({coefficient:e})"));
    terms.reduce(|higher, lower| format!("fma({higher}, x, {lower})")).unwrap_or_default()
}

fn tables(ty: Ty) -> Tables {
    if ty == Ty::F32 { Tables::of::<f32>() } else { Tables::of::<f64>() }
}

fn word(ty: Ty, bits: u64) -> String {
    format!("{bits}{}", if ty == Ty::F32 { "u" } else { "lu" })
}

pub(super) fn library(ty: Ty) -> String {
    let tables = tables(ty);
    let fraction = tables.fraction_bits;
    // The series of `(atan(t) / t - 1) / t²`, to the last bit for `|t| <= tan(π/12)`.
    let arctangent: Vec<f64> =
        (1..=fraction as i32 / 4 + 1).map(|n| (-1.0_f64).powi(n) / f64::from(2 * n + 1)).collect();
    let turns = (0..).zip(tables.turns).map(|(at, &bits)| format!("case {at}u: {{ return {}; }} ", word(ty, bits)));
    let real = |value: f64| format!("$T({value:e})");
    // The series of `erf(x) / x` in `x²` for `|x| <= 1/2`, and the terms of `tail` that reach the last bit.
    let factorial = |n: i32| (1..=n).map(f64::from).product::<f64>();
    let error = (0..=fraction as i32 / 5 + 2).map(|n| (-1.0_f64).powi(n) / factorial(n) / f64::from(2 * n + 1));
    let error: Vec<f64> = error.map(|term| term * consts::FRAC_2_SQRT_PI).collect();
    let squares = (1..=fraction as i32 / 7 + 6).rev().map(|n| f64::from(n * n) / 4.0);
    let poles: String = squares.map(|square| format!("{} / (x + {square:?}) + ", real((-square).exp()))).collect();
    let values = [
        ("ERF_SERIES", polynomial(&error)),
        ("ERFC_POLES", poles + "0.5 / x"),
        ("FRAC_1_SQRT_2", real(consts::FRAC_1_SQRT_2)),
        ("EXP_SERIES", polynomial(&tables.exp)),
        ("ATANH_SERIES", polynomial(&tables.atanh)),
        ("SIN_SERIES", polynomial(&tables.sin)),
        ("COS_SERIES", polynomial(&tables.cos)),
        ("ATAN_SERIES", polynomial(&arctangent)),
        ("TURNS", turns.collect()),
        ("EXP_LIMIT", real(tables.exp_limit)),
        ("LN_2_HIGH", real(tables.ln_2[0])),
        ("LN_2_LOW", real(tables.ln_2[1])),
        ("LN_2", real(consts::LN_2)),
        ("LOG2_E", real(consts::LOG2_E)),
        ("LOG10_E", real(consts::LOG10_E)),
        ("SQRT_3", real(3_f64.sqrt())),
        ("PI", real(consts::PI)),
        ("SMALL_ANGLE", real(tables.small_angle)),
        ("QUARTER_0", real(tables.quarter_turn[0])),
        ("QUARTER_1", real(tables.quarter_turn[1])),
        ("QUARTER_2", real(tables.quarter_turn[2])),
        ("QUARTER_3", real(tables.quarter_turn[3])),
    ];
    for_precision(ty, &fill(include_str!("math.wgsl"), &values))
}

/// Fills in the names of a real type, and the layout of its bits.
pub(super) fn for_precision(ty: Ty, source: &str) -> String {
    let (width, fraction) = (Target::Gpu.bits(ty) as usize, tables(ty).fraction_bits);
    let values = [
        ("SIGN_BIT", word(ty, 1 << (width - 1))),
        ("INFINITY_BITS", word(ty, (1 << (width - 1)) - (1 << fraction))),
        ("FRACTION", format!("{fraction}u")),
        ("BIAS", format!("{}i", (1 << (width - fraction - 2)) - 1)),
        ("WIDTH", format!("{width}u")),
        ("T", name(ty).to_string()),
        ("U", format!("u{width}")),
        ("I", format!("i{width}")),
    ];
    fill(source, &values)
}
