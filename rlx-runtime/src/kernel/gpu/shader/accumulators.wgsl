// An accumulator has a signed word for each power of 2³⁰, and then one with a flag for each infinity. The words of
// neighbouring slots are neighbours.

@group(0) @binding($BINDING) var<storage, read_write> accumulators: array<atomic<i32>>;

fn add_flags(start: u32, flags: i32) {
    atomicOr(&accumulators[start + $DIGITS * window.slots], flags);
}

// Whoever makes a word wrap around carries the lost 2³² to the next.
fn add_digit(start: u32, position: u32, digit: i32) {
    var rest = digit;
    for (var at = position; rest != 0; at++) {
        if at == $DIGITS {
            add_flags(start, select(1, 2, rest < 0));
            return;
        }
        let before = atomicAdd(&accumulators[start + at * window.slots], rest);
        let after = bitcast<i32>(bitcast<u32>(before) + bitcast<u32>(rest));
        rest = select(0, 4 * sign(rest), ((before ^ after) & (rest ^ after)) < 0);
    }
}
