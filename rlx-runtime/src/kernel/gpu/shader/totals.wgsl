// Rounds the accumulators of one gradient, and clears them.

// `count` of the `slots`, from `first`. That is the slot `offset` of the gradient.
struct Part { slots: u32, first: u32, offset: u32, count: u32 }

var<immediate> part: Part;
@group(0) @binding(0) var<storage, read> status: array<u32>;
@group(0) @binding(1) var<storage, read_write> accumulators: array<i32>;
@group(0) @binding(2) var<storage, read_write> totals: array<u32>;

const MASK = 0x3fffffff;

var<private> words: array<i32, $DIGITS + 1u>;

// The three leading digits of a number, the position of the first, and what is left beyond the last word.
struct Leading { digits: vec3<i32>, position: i32, excess: i32 }

// Those of `direction` times the words, once all carries have moved up.
fn leading(direction: i32) -> Leading {
    var found = Leading();
    var recent = vec3<i32>();
    for (var at = 0u; at < $DIGITS; at++) {
        let low = direction * (words[at] & MASK) + found.excess;
        found.excess = direction * (words[at] >> 30u) + (low >> 30u);
        recent = vec3(low & MASK, recent.xy);
        if recent.x != 0 { found = Leading(recent, i32(at), found.excess); }
    }
    return found;
}

fn size_of(number: Leading) -> $U {
    if number.excess != 0 { return $INFINITY_BITS; }
    if number.digits.x == 0 { return $U(0); }
    let step = $T(1.0 / 1073741824.0);
    let bits = bitcast<$U>(fma(fma($T(number.digits.z), step, $T(number.digits.y)), step, $T(number.digits.x)));
    let fraction = bits & (($U(1) << $FRACTION) - $U(1));
    let exponent = i32(u32(bits >> $FRACTION)) + 30 * number.position + 1 - $BIAS - i32($FRACTION);
    if exponent > 2 * $BIAS { return $INFINITY_BITS; }
    if exponent < 1 { return (fraction | ($U(1) << $FRACTION)) >> u32(1 - exponent); }
    return ($U(u32(exponent)) << $FRACTION) | fraction;
}

fn total_bits() -> $U {
    switch words[$DIGITS] {
        case 0: {
            let number = leading(1);
            if number.excess < 0 { return $SIGN_BIT | size_of(leading(-1)); }
            return size_of(number);
        }
        case 1: { return $INFINITY_BITS; }
        case 2: { return $SIGN_BIT | $INFINITY_BITS; }
        default: { return ~$SIGN_BIT; }
    }
}

@compute @workgroup_size($WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= part.count { return; }
    let start = part.first + id.x;
    words = array($WORDS);
    for (var at = 0u; at <= $DIGITS; at++) {
        if words[at] != 0 { accumulators[start + at * part.slots] = 0; }
    }
    // After a halt, this buffer may hold what a call needs to run again.
    if status[0] != 0u { return; }
    let slot = part.offset + id.x;
    let bits = total_bits();
    $STORE
}
