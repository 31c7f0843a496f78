//! The operands that the functions are tested on, in both precisions.

/// Inputs of each kind: spread over all bit patterns, and over each interval.
const SAMPLES: u64 = 2000;

/// An evenly spread sequence over all of `u64`: multiples of the golden ratio.
fn spread() -> impl Iterator<Item = u64> {
    (1..=SAMPLES).map(|i| i.wrapping_mul(0x9e37_79b9_7f4a_7c15))
}

/// Numbers in `[-radius, radius]`.
fn within(radius: f64) -> impl Iterator<Item = f64> {
    spread().map(move |bits| bits as i64 as f64 / i64::MAX as f64 * radius)
}

macro_rules! inputs {
    ($float:ident, $bits:ty) => {
        pub mod $float {
            use core::$float::consts::{FRAC_PI_4, LN_2, SQRT_2};
            use std::vec::Vec;

            use super::super::quadrants::nearest_to_an_axis;
            use super::{SAMPLES, spread, within};

            const TINY: $float = $float::from_bits(1);

            fn with_neighbours(points: impl IntoIterator<Item = $float>) -> Vec<$float> {
                points.into_iter().flat_map(|x| [x.next_down(), x, x.next_up()]).flat_map(|x| [x, -x]).collect()
            }

            fn patterns() -> impl Iterator<Item = $bits> {
                spread().map(|bits| (bits >> (64 - <$bits>::BITS)) as $bits)
            }

            fn subnormals() -> impl Iterator<Item = $float> {
                patterns().map(|bits| $float::from_bits(bits & !$float::INFINITY.to_bits()))
            }

            /// Special values, the points where a reduction changes `k` or a result leaves the range, and samples in
            /// between.
            pub fn general() -> Vec<[$float; 1]> {
                let max = $float::MAX;
                let mut edges =
                    std::vec![0.0, TINY, $float::MIN_POSITIVE, $float::EPSILON, 20.0, max, $float::INFINITY];
                edges.extend([TINY.ln(), TINY.ln() - LN_2, $float::MIN_POSITIVE.ln(), max.ln()]);
                edges.extend([$float::NAN, 1.0 / $float::EPSILON, max / 2.0, max / 4.0]);
                for i in -24..=24 {
                    let power = (i as $float / 2.0).exp2();
                    edges.extend([power, power - 1.0, i as $float * LN_2 / 4.0]);
                }
                let mut inputs = with_neighbours(edges);
                inputs.extend(patterns().map($float::from_bits));
                inputs.extend(patterns().map(|bits| $float::from_bits(bits | $float::INFINITY.to_bits())).take(100));
                inputs.extend(subnormals());
                for radius in [0.01, 0.5, 1.0, 3.0, 25.0, 1.01 * f64::from(-TINY.ln())] {
                    inputs.extend(within(radius).map(|x| x as $float));
                }
                inputs.into_iter().map(|x| [x]).collect()
            }

            /// Also the points where the quadrant or the way to find it changes, and for every exponent the angle
            /// whose reduction cancels the most.
            pub fn angles() -> Vec<[$float; 1]> {
                let eighths = (1..200).chain((1..200).map(|i| i * 7919)).map(|i| i as $float * FRAC_PI_4);
                let mut inputs = with_neighbours(eighths.chain((0..32).map(|i| (i as $float).exp2())));
                inputs.extend([1e22, 1e300_f64 as $float]);
                inputs.extend(within(2e6).map(|x| x as $float));
                let hardest = |exponent| nearest_to_an_axis($float::MANTISSA_DIGITS, exponent) as $float;
                inputs.extend((1..=$float::MAX_EXP).map(hardest));
                inputs.into_iter().map(|x| [x]).chain(general()).collect()
            }

            /// All pairs of special values, and bases of each kind with exponents that spread the results over the
            /// whole range, subnormal ones included.
            pub fn powers() -> Vec<[$float; 2]> {
                let mut special =
                    std::vec![0.0, 0.5, 1.0, 2.0, 3.0, $float::MIN_POSITIVE, $float::INFINITY, $float::NAN];
                special.extend([0.5, 1.0, 2.0, 4.0].map(|factor| factor / $float::EPSILON));
                let special = with_neighbours(special);
                let mut inputs: Vec<_> = special.iter().flat_map(|&x| special.iter().map(move |&y| [x, y])).collect();

                let mut bases: Vec<_> = patterns().map($float::from_bits).chain(subnormals()).collect();
                // The logarithm is least accurate around √2 and √½, and exponents are largest around 1.
                for (centre, radius) in [(SQRT_2, 0.02), (1.0 / SQRT_2, 0.01), (1.0, 1e-5), (1.0, 0.5), (0.0, 10.0)] {
                    bases.extend(within(radius).map(|x| centre + x as $float));
                }
                let logarithms: Vec<_> = within(1.01 * f64::from(-TINY.ln())).collect();
                for (i, x) in bases.into_iter().enumerate() {
                    let y = logarithms[i * 7919 % (SAMPLES as usize - 1)] as $float / x.abs().ln();
                    inputs.extend([[x.abs(), y], [-x.abs(), y.round()]]);
                }
                inputs
            }
        }
    };
}

inputs!(f32, u32);
inputs!(f64, u64);
