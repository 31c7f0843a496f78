// The functions of real numbers, for the type `T` with the bits `U`. `math.rs` fills in what follows a dollar sign.
//
// WGSL's own have no doubles, little accuracy, and no defined special values. A shader compiler may also regroup sums
// and assume that numbers are finite, as Metal's and DirectX's do. So nothing here rounds by adding a constant, NaN is
// told by its bits, and reals are compared only by `less`, `at_most` and `equal`.

fn bits_$T(x: $T) -> $U { return bitcast<$U>(x); }
// With a constant mask, LLVM would know a test for NaN when it saw one.
fn magnitude_$T(x: $T) -> $U { return bits_$T(x) & (~$SIGN_BIT ^ $U(window.zero)); }
fn infinity_$T() -> $T { return bitcast<$T>($INFINITY_BITS | $U(window.zero)); }
fn nan_$T() -> $T { return bitcast<$T>($INFINITY_BITS | ($U(1u + window.zero) << ($FRACTION - 1u))); }
fn is_nan_$T(x: $T) -> bool { return magnitude_$T(x) > $INFINITY_BITS; }
fn is_finite_$T(x: $T) -> bool { return magnitude_$T(x) < $INFINITY_BITS; }
fn is_infinite_$T(x: $T) -> bool { return magnitude_$T(x) == $INFINITY_BITS; }
fn is_negative_$T(x: $T) -> bool { return bits_$T(x) >= $SIGN_BIT; }
fn negated_$T(x: $T) -> $T { return bitcast<$T>(bits_$T(x) ^ $SIGN_BIT); }
fn copysign_$T(x: $T, s: $T) -> $T { return bitcast<$T>((bits_$T(x) & ~$SIGN_BIT) | (bits_$T(s) & $SIGN_BIT)); }
fn low_bits_$T(bits: $U, count: u32) -> $U { return bits & (($U(1) << count) - $U(1)); }
fn two_to_$T(k: i32) -> $T { return bitcast<$T>($U(u32(k + $BIAS)) << $FRACTION); }

fn are_ordered_$T(a: $T, b: $T) -> bool { return !(is_nan_$T(a) | is_nan_$T(b)); }
fn less_$T(a: $T, b: $T) -> bool { return (a < b) & are_ordered_$T(a, b); }
fn at_most_$T(a: $T, b: $T) -> bool { return (a <= b) & are_ordered_$T(a, b); }
fn equal_$T(a: $T, b: $T) -> bool { return (a == b) & are_ordered_$T(a, b); }
fn is_zero_$T(x: $T) -> bool { return equal_$T(x, 0.0); }

// The zero is hidden, or the whole would be taken for the product.
fn scale_$T(change: $T, slope: $T) -> $T {
    let vanishes = !is_nan_$T(change) & (is_zero_$T(change) | is_zero_$T(slope));
    return select(change * slope, bitcast<$T>($U(window.zero)), vanishes);
}

fn min_$T(a: $T, b: $T) -> $T { return select(a, b, less_$T(b, a) | is_nan_$T(a)); }
fn max_$T(a: $T, b: $T) -> $T { return select(a, b, less_$T(a, b) | is_nan_$T(a)); }

fn midpoint_$T(a: $T, b: $T) -> $T {
    let sum = a + b;
    return select(fma(a, $T(0.5), b * 0.5), sum * 0.5, is_finite_$T(sum));
}

// By bits, since Mesa's software driver can leave the fraction on a large double.
fn trunc_$T(x: $T) -> $T {
    let bits = bits_$T(x);
    let exponent = i32((bits & $INFINITY_BITS) >> $FRACTION) - $BIAS;
    let fraction = low_bits_$T(bits, $FRACTION - u32(clamp(exponent, 0, i32($FRACTION))));
    return bitcast<$T>(select(bits - fraction, bits & $SIGN_BIT, exponent < 0));
}

fn floor_$T(x: $T) -> $T {
    let whole = trunc_$T(x);
    return select(whole, whole - 1.0, is_finite_$T(x) & less_$T(x, whole));
}

fn ceil_$T(x: $T) -> $T { return negated_$T(floor_$T(negated_$T(x))); }

fn round_$T(x: $T) -> $T {
    let whole = trunc_$T(x);
    return select(whole, whole + copysign_$T(1.0, x), is_finite_$T(x) & at_most_$T(0.5, abs(x - whole)));
}

fn next_up_$T(x: $T) -> $T {
    let bits = bits_$T(x);
    if is_nan_$T(x) | (bits == $INFINITY_BITS) { return x; }
    if bits == $SIGN_BIT { return bitcast<$T>($U(1u + window.zero)); }
    return bitcast<$T>(select(bits + $U(1), bits - $U(1), bits > $SIGN_BIT));
}

// Long division, which is exact. Positive numbers are ordered like their bits.
fn rem_$T(x: $T, y: $T) -> $T {
    if !is_finite_$T(x) | is_nan_$T(y) | is_zero_$T(y) { return nan_$T(); }
    let divisor = bits_$T(abs(y));
    if divisor >> $FRACTION == $U(0) { return x - y * trunc_$T(x / y); }
    var rest = bits_$T(abs(x));
    while rest >= divisor {
        let aligned = (rest & $INFINITY_BITS) | low_bits_$T(divisor, $FRACTION);
        let multiple = select(aligned, aligned - ($U(1) << $FRACTION), aligned > rest);
        rest = bits_$T(bitcast<$T>(rest) - bitcast<$T>(multiple));
    }
    return copysign_$T(bitcast<$T>(rest), x);
}

fn powi_$T(x: $T, n: i32) -> $T {
    var product = $T(1);
    var square = x;
    for (var rest = u32(abs(n)); rest != 0u; rest >>= 1u) {
        product = select(product, product * square, (rest & 1u) == 1u);
        square *= square;
    }
    return select(product, 1.0 / product, n < 0);
}

fn hypot_$T(a: $T, b: $T) -> $T {
    if is_infinite_$T(a) | is_infinite_$T(b) { return infinity_$T(); }
    if is_nan_$T(a) | is_nan_$T(b) { return nan_$T(); }
    let large = max(abs(a), abs(b));
    let ratio = min(abs(a), abs(b)) / large;
    return select(large * sqrt(fma(ratio, ratio, $T(1))), large, is_zero_$T(large));
}

// Exponentials and logarithms

fn exp_series_$T(x: $T) -> $T { return $EXP_SERIES; }
fn atanh_series_$T(x: $T) -> $T { return $ATANH_SERIES; }

// For `|r| <= ln 2 / 2`.
fn small_exp_m1_$T(r: $T) -> $T { return fma(r * r, exp_series_$T(r), r); }

// `2^k e^r`. The power may be out of range, but its two halves are not.
fn scaled_exp_$T(r: $T, k: i32) -> $T {
    let first = bits_$T(1.0 + small_exp_m1_$T(r)) + bitcast<$U>($I(k >> 1u) << $FRACTION);
    return bitcast<$T>(first) * two_to_$T(k - (k >> 1u));
}

fn exp_$T(x: $T) -> $T {
    let bounded = clamp(x, -$EXP_LIMIT, $EXP_LIMIT);
    let k = floor(fma(bounded, $LOG2_E, $T(0.5)));
    return select(scaled_exp_$T(fma(-k, $LN_2_LOW, fma(-k, $LN_2_HIGH, bounded)), i32(k)), x, is_nan_$T(x));
}

fn exp2_$T(x: $T) -> $T {
    let bounded = clamp(x, -1.25 * $EXP_LIMIT, 1.25 * $EXP_LIMIT);
    let k = floor(bounded + 0.5);
    return select(scaled_exp_$T((bounded - k) * $LN_2, i32(k)), x, is_nan_$T(x));
}

fn exp_m1_$T(x: $T) -> $T {
    if is_zero_$T(x) { return x; }
    return select(exp_$T(x) - 1.0, small_exp_m1_$T(x), less_$T(abs(x), 0.346));
}

// For `√½ <= 1 + f <= √2`.
fn small_ln_1p_$T(f: $T) -> $T {
    let s = f / (2.0 + f);
    let z = s * s;
    return fma(-s, fma(-z, atanh_series_$T(z), f), f);
}

// The logarithm of `x` is `k` times that of 2, plus `ln m` times that of `e`.
fn logarithm_$T(x: $T, of_two: $T, of_e: $T) -> $T {
    if is_zero_$T(x) { return -infinity_$T(); }
    if is_negative_$T(x) { return nan_$T(); }
    if !is_finite_$T(x) { return x; }
    let is_subnormal = bits_$T(x) >> $FRACTION == $U(0);
    let bits = bits_$T(select(x, x * two_to_$T(60), is_subnormal));
    let m = bitcast<$T>(low_bits_$T(bits, $FRACTION) | bits_$T(1.0));
    let is_high = bits_$T(m) > bits_$T(1.4142);
    let k = i32(u32(bits >> $FRACTION)) - $BIAS - select(0, 60, is_subnormal) + select(0, 1, is_high);
    return fma($T(k), of_two, small_ln_1p_$T(select(m, m * 0.5, is_high) - 1.0) * of_e);
}

fn ln_$T(x: $T) -> $T { return logarithm_$T(x, $LN_2, 1.0); }
fn log2_$T(x: $T) -> $T { return logarithm_$T(x, 1.0, $LOG2_E); }
fn log10_$T(x: $T) -> $T { return logarithm_$T(x, $LN_2 * $LOG10_E, $LOG10_E); }

fn ln_1p_$T(x: $T) -> $T {
    if less_$T(-0.29, x) & less_$T(x, 0.41) { return copysign_$T(small_ln_1p_$T(x), x); }
    return ln_$T(1.0 + x);
}

fn powf_$T(x: $T, y: $T) -> $T {
    if is_zero_$T(y) | equal_$T(x, 1.0) | (equal_$T(x, -1.0) & is_infinite_$T(y)) { return 1.0; }
    if is_nan_$T(x) | is_nan_$T(y) { return nan_$T(); }
    let is_whole = equal_$T(trunc_$T(y), y);
    if is_whole & at_most_$T(abs(y), 8.0) { return powi_$T(x, i32(y)); }
    if !is_whole & less_$T(x, 0.0) & is_finite_$T(x) { return nan_$T(); }
    let size = exp_$T(y * ln_$T(abs(x)));
    return select(size, copysign_$T(size, x), is_whole & !equal_$T(trunc_$T(y * 0.5), y * 0.5));
}

fn cbrt_$T(x: $T) -> $T {
    if is_zero_$T(x) | !is_finite_$T(x) { return x; }
    let rough = copysign_$T(exp_$T(ln_$T(abs(x)) / 3.0), x);
    return fma(x / (rough * rough) - rough, $T(1.0 / 3.0), rough);
}

// Hyperbolic functions

fn tanh_$T(x: $T) -> $T {
    let growth = exp_m1_$T(2.0 * min(abs(x), $T(20)));
    return select(copysign_$T(growth / (growth + 2.0), x), x, is_nan_$T(x));
}

// `(e^x + sign e^-x) / 2` for a positive `x`, which overflows only if the result does.
fn half_sum_$T(x: $T, sign: $T) -> $T {
    let root = exp_$T(0.5 * x);
    let half = bitcast<$T>(bits_$T(0.5 * root) | $U(window.zero)) * root;
    return half + 0.25 * sign / half;
}

fn cosh_$T(x: $T) -> $T { return half_sum_$T(abs(x), 1.0); }

fn sinh_$T(x: $T) -> $T {
    let growth = exp_m1_$T(abs(x));
    return copysign_$T(select(half_sum_$T(abs(x), -1.0), 0.5 * (growth + growth / (growth + 1.0)), less_$T(abs(x), 1.0)), x);
}

fn asinh_$T(x: $T) -> $T {
    let size = abs(x);
    if less_$T(1e9, size) { return copysign_$T(ln_$T(size) + $LN_2, x); }
    return copysign_$T(ln_1p_$T(size + size * size / (1.0 + sqrt(fma(size, size, $T(1))))), x);
}

fn acosh_$T(x: $T) -> $T {
    if less_$T(x, 1.0) { return nan_$T(); }
    if less_$T(1e9, x) { return ln_$T(x) + $LN_2; }
    return ln_1p_$T(fma(sqrt(x - 1.0), sqrt(x + 1.0), x - 1.0));
}

fn atanh_$T(x: $T) -> $T { return copysign_$T(0.5 * ln_1p_$T(2.0 * abs(x) / (1.0 - abs(x))), x); }

// Angles, by the method of `simd/quadrant.rs`

fn sin_series_$T(x: $T) -> $T { return $SIN_SERIES; }
fn cos_series_$T(x: $T) -> $T { return $COS_SERIES; }
fn atan_series_$T(x: $T) -> $T { return $ATAN_SERIES; }

fn turns_word_$T(at: u32) -> $U {
    switch at { $TURNS default: { return $U(0); } }
}

// The word that starts at this bit of `1 / 2π`, after the leading zeros.
fn turns_$T(bit: u32) -> $U {
    let shift = bit % $WIDTH;
    return (turns_word_$T(bit / $WIDTH) << shift) | ((turns_word_$T(bit / $WIDTH + 1u) >> 1u) >> ($WIDTH - 1u - shift));
}

// `quarters π/2 + rest`.
struct Angle_$T { quarters: u32, rest: $T }

fn large_angle_$T(x: $T) -> Angle_$T {
    let half = $WIDTH / 2u;
    let exponent = u32(bits_$T(x) >> $FRACTION) - u32($BIAS);
    let m = low_bits_$T(bits_$T(x), $FRACTION) | ($U(1) << $FRACTION);
    let a = turns_$T(exponent);
    let b = turns_$T(exponent + $WIDTH);
    let c = turns_$T(exponent + 2u * $WIDTH);
    let m1 = m >> half;
    let m0 = low_bits_$T(m, half);
    let lower = m0 * low_bits_$T(b, half);
    let upper = m0 * (b >> half);
    let low = low_bits_$T(lower, half) + m1 * (c >> half) + ((m0 * (c >> half)) >> half) + ((m1 * low_bits_$T(c, half)) >> half);
    let middle = low_bits_$T(upper, half) + m1 * low_bits_$T(b, half) + (lower >> half) + (low >> half);
    let high = m * a + m1 * (b >> half) + (upper >> half) + (middle >> half);

    // Without its first two bits, which count quarters, the turn is a signed fraction of a quarter.
    let signed = bitcast<$I>(high << 2u) >> 2u;
    let spare = $WIDTH - 2u - $FRACTION;
    let first = $T(signed >> spare) * two_to_$T(-i32($FRACTION));
    let second = $T((low_bits_$T(high, spare) << half) | low_bits_$T(middle, half)) * two_to_$T(2 - i32($WIDTH + half));
    let third = $T(low_bits_$T(low, half)) * two_to_$T(2 - i32(2u * $WIDTH));
    return Angle_$T(u32((high - bitcast<$U>(signed)) >> ($WIDTH - 2u)), (first + second + third) * ($PI / 2.0));
}

fn angle_$T(x: $T) -> Angle_$T {
    if !is_finite_$T(x) { return Angle_$T(0u, nan_$T()); }
    if at_most_$T($SMALL_ANGLE, x) { return large_angle_$T(x); }
    let k = floor(fma(x, 2.0 / $PI, $T(0.5)));
    return Angle_$T(u32(k), fma(-k, $QUARTER_3, fma(-k, $QUARTER_2, fma(-k, $QUARTER_1, fma(-k, $QUARTER_0, x)))));
}

fn wave_$T(angle: Angle_$T, ahead: u32) -> $T {
    let z = angle.rest * angle.rest;
    let quarters = angle.quarters + ahead;
    let size = select(fma(angle.rest * z, sin_series_$T(z), angle.rest), fma(z, cos_series_$T(z), $T(1)), (quarters & 1u) == 1u);
    return select(size, -size, (quarters & 2u) == 2u);
}

fn odd_$T(size: $T, x: $T) -> $T { return bitcast<$T>(bits_$T(size) ^ (bits_$T(x) & $SIGN_BIT)); }
fn sin_$T(x: $T) -> $T { return odd_$T(wave_$T(angle_$T(abs(x)), 0u), x); }
fn cos_$T(x: $T) -> $T { return wave_$T(angle_$T(abs(x)), 1u); }

fn tan_$T(x: $T) -> $T {
    let angle = angle_$T(abs(x));
    return odd_$T(wave_$T(angle, 0u) / wave_$T(angle, 1u), x);
}

fn atan2_$T(y: $T, x: $T) -> $T {
    if is_nan_$T(x) | is_nan_$T(y) { return nan_$T(); }
    var ratio = min(abs(x), abs(y)) / max(abs(x), abs(y));
    if equal_$T(abs(x), abs(y)) { ratio = select($T(1), $T(0), is_zero_$T(x)); }
    // Above `tan(π/12)`, the angle is measured from `π/6`.
    let is_turned = less_$T(0.2679, ratio);
    let t = select(ratio, fma(ratio, $SQRT_3, $T(-1)) / (ratio + $SQRT_3), is_turned);
    var angle = fma(t * (t * t), atan_series_$T(t * t), t) + select($T(0), $PI / 6.0, is_turned);
    if less_$T(abs(x), abs(y)) { angle = $PI / 2.0 - angle; }
    if is_negative_$T(x) { angle = $PI - angle; }
    return copysign_$T(angle, y);
}

fn atan_$T(x: $T) -> $T { return atan2_$T(x, 1.0); }
fn asin_$T(x: $T) -> $T { return atan2_$T(x, sqrt((1.0 - x) * (1.0 + x))); }
fn acos_$T(x: $T) -> $T { return atan2_$T(sqrt((1.0 - x) * (1.0 + x)), x); }

// Error functions

fn erf_series_$T(x: $T) -> $T { return $ERF_SERIES; }
fn erfc_poles_$T(x: $T) -> $T { return $ERFC_POLES; }

// For `x >= 1/2`: the trapezoidal rule, with steps of 1/2, for `(2x / π) e^-x² ∫ e^-t² / (t² + x²) dt` from zero.
// Its error is what the poles of that integrand add, as long as they are close.
fn tail_$T(size: $T) -> $T {
    let x = min(size, $T(30));
    let high = floor(x * 64.0) / 64.0;
    let bell = exp_$T(-high * high) * exp_$T((high - x) * (high + x));
    return x / $PI * erfc_poles_$T(x * x) * bell - select($T(0), 2.0 / exp_m1_$T(4.0 * $PI * x), less_$T(x, 2.0 * $PI));
}

fn erf_$T(x: $T) -> $T {
    if !at_most_$T(0.5, abs(x)) { return x * erf_series_$T(x * x); }
    return copysign_$T(1.0 - tail_$T(abs(x)), x);
}

fn erfc_$T(x: $T) -> $T {
    if !at_most_$T(0.5, abs(x)) { return 1.0 - x * erf_series_$T(x * x); }
    let tail = tail_$T(abs(x));
    return select(tail, 2.0 - tail, is_negative_$T(x));
}

fn normal_cdf_$T(x: $T) -> $T { return 0.5 * erfc_$T(x * -$FRAC_1_SQRT_2); }
