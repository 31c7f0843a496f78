// Moves the other copies of the accumulators to the first. Each thread takes one of their `words`.

struct Copies { slots: u32, words: u32 }

var<immediate> window: Copies;

@compute @workgroup_size($WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= window.words { return; }
    let word = atomicExchange(&accumulators[($DIGITS + 1u) * window.slots + id.x], 0);
    let position = id.x / window.slots % ($DIGITS + 1u);
    if position < $DIGITS {
        add_digit(id.x % window.slots, position, word);
    } else if word != 0 {
        add_flags(id.x % window.slots, word);
    }
}
