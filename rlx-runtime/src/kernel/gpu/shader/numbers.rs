//! Operations on numbers in WGSL, with Rust's results.

use alloc::format;
use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;

use crate::kernel::ir::{Binary, Comparison, Function, Op, Target, Ty};

pub(super) fn name(ty: Ty) -> &'static str {
    match ty {
        Ty::Bool => "bool",
        Ty::I32 | Ty::Isize => "i32",
        Ty::U32 | Ty::Usize => "u32",
        Ty::I64 => "i64",
        Ty::U64 => "u64",
        Ty::F32 => "f32",
        Ty::F64 => "f64",
    }
}

fn bits(ty: Ty) -> u32 {
    Target::Gpu.bits(ty)
}

pub(super) fn from_words(ty: Ty, [low, high]: [String; 2]) -> String {
    match (ty, bits(ty)) {
        (Ty::Bool, _) => format!("({low} != 0u)"),
        (_, 32) => format!("bitcast<{}>({low})", name(ty)),
        _ => format!("bitcast<{}>(u64({low}) | (u64({high}) << 32u))", name(ty)),
    }
}

pub(super) fn to_words(ty: Ty, value: &str) -> Vec<String> {
    match (ty, bits(ty)) {
        (Ty::Bool, _) => vec![format!("u32({value})")],
        (_, 32) => vec![format!("bitcast<u32>({value})")],
        _ => vec![format!("u32(bitcast<u64>({value}))"), format!("u32(bitcast<u64>({value}) >> 32u)")],
    }
}

pub(super) fn constant(ty: Ty, pattern: u64) -> String {
    let value = if ty == Ty::F32 { f32::from_bits(pattern as u32).into() } else { f64::from_bits(pattern) };
    // A shader compiler takes `x * 0` for zero, and may reject an infinity.
    let hidden = if ty.is_real() && (value == 0.0 || !value.is_finite()) { "window.zero" } else { "0u" };
    match (ty, bits(ty)) {
        (Ty::Bool, _) => format!("{}", pattern != 0),
        (_, 32) => format!("bitcast<{}>({}u | {hidden})", name(ty), pattern as u32),
        _ => format!("bitcast<{}>({pattern}lu | u64({hidden}))", name(ty)),
    }
}

/// The least and the greatest value of an integer type.
fn extremes(ty: Ty) -> [String; 2] {
    let top = 1 << (bits(ty) - 1);
    if ty.is_signed() { [top, top - 1] } else { [0, u64::MAX] }.map(|pattern| constant(ty, pattern))
}

fn cast(from: Ty, to: Ty, value: &str) -> String {
    let (source, target) = (name(from), name(to));
    if from == Ty::Bool {
        return format!("{target}(u32({value}))");
    } else if to.is_real() {
        return format!("{target}({value})");
    } else if !from.is_real() {
        return format!("bitcast<{target}>({}{}({value}))", &source[..1], bits(to));
    }
    let limit = f64::from(bits(to) - u32::from(to.is_signed())).exp2();
    let saturated =
        format!("select({target}({value}), {}, at_most_{source}({source}({limit:e}), {value}))", extremes(to)[1]);
    format!("select({saturated}, {target}(0), is_nan_{source}({value}))")
}

fn binary(op: Binary, ty: Ty, a: &str, b: &str) -> String {
    let symbol = match op {
        Binary::Add => "+",
        Binary::Sub => "-",
        Binary::Mul => "*",
        Binary::Div => "/",
        Binary::Rem => "%",
        Binary::And => "&",
        Binary::Or => "|",
        Binary::Xor if ty == Ty::Bool => "!=",
        Binary::Xor => "^",
        Binary::Shl => return format!("({a} << (u32({b}) & {}u))", bits(ty) - 1),
        Binary::Shr => return format!("({a} >> (u32({b}) & {}u))", bits(ty) - 1),
    };
    format!("({a} {symbol} {b})")
}

fn overflows(op: Binary, ty: Ty, a: &str, b: &str) -> String {
    let (result, zero) = (binary(op, ty, a, b), format!("{}(0)", name(ty)));
    match op {
        Binary::Add => format!("({result} < {a}) != ({b} < {zero})"),
        Binary::Sub => format!("({a} < {b}) != ({result} < {zero})"),
        _ if ty.is_signed() => {
            let least = &extremes(ty)[0];
            format!("(({b} != {zero}) & ({result} / {b} != {a})) | (({b} == ~{zero}) & ({a} == {least}))")
        }
        _ => format!("({b} != {zero}) & ({result} / {b} != {a})"),
    }
}

/// A pure operation that gives a `to`, on operands of which the first is a `from`.
pub(super) fn expression(op: Op, from: Ty, to: Ty, operands: &[String]) -> String {
    let ty = name(from);
    match (op, operands) {
        (Op::Constant(pattern), []) => constant(to, pattern),
        (Op::Neg, [a]) => format!("negated_{ty}({a})"),
        (Op::Not, [a]) => format!("{}{a}", if from == Ty::Bool { "!" } else { "~" }),
        (Op::Binary(op), [a, b]) => binary(op, from, a, b),
        (Op::Overflows(op), [a, b]) => overflows(op, from, a, b),
        (Op::Compare(comparison), [a, b]) => {
            let (function, symbol) = match comparison {
                Comparison::Less => ("less", "<"),
                Comparison::LessOrEqual => ("at_most", "<="),
                Comparison::Equal => ("equal", "=="),
            };
            match from {
                Ty::F32 | Ty::F64 => format!("{function}_{ty}({a}, {b})"),
                Ty::Bool => format!("(u32({a})) {symbol} (u32({b}))"),
                _ => format!("({a}) {symbol} ({b})"),
            }
        }
        (Op::Function(function @ (Function::abs | Function::sqrt)), [a]) => format!("{function:?}({a})"),
        (Op::Function(Function::mul_add), _) => format!("fma({})", operands.join(", ")),
        (Op::Function(function), _) => format!("{function:?}_{ty}({})", operands.join(", ")),
        (Op::Powi, [a, n]) => format!("powi_{ty}({a}, {n})"),
        (Op::IsNan, [a]) => format!("is_nan_{ty}({a})"),
        (Op::Cast, [a]) => cast(from, to, a),
        (Op::Select, [condition, yes, no]) => format!("select({no}, {yes}, {condition})"),
        (Op::Scale, [change, slope]) => format!("scale_{ty}({change}, {slope})"),
        _ => unreachable!("{op:?} is no pure operation with these operands"),
    }
}
