// Writes 1 if the guards hold for numbers that arithmetic has made, which fast math takes to be finite.

struct Operands { zero: u32, one: f32, infinity: f32 }

var<immediate> window: Operands;
@group(0) @binding(0) var<storage, read_write> verdict: u32;

@compute @workgroup_size(1)
fn main() {
    let one = window.one;
    let zero = bitcast<f32>(window.zero);
    let infinity = one / zero;
    let nan = window.infinity * zero;
    let are_told = is_nan_f32(nan) & is_infinite_f32(infinity) & !is_finite_f32(window.infinity + one);
    let is_unordered = !(less_f32(nan, one) | at_most_f32(one, nan) | equal_f32(nan, nan));
    let is_skipped = equal_f32(min_f32(nan, one), one) & equal_f32(max_f32(one, nan), one);
    let zero_wins = equal_f32(scale_f32(zero, infinity), zero) & is_nan_f32(scale_f32(nan, zero));
    verdict = u32(are_told & is_unordered & is_skipped & zero_wins);
}
