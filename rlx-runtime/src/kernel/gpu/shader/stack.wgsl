// What the reverse sweep needs of a loop. Each thread has a column, which it fills from the last row. What a whole
// workgroup has in common is saved once, from the first row of its first column. All pushes come before all pops.

@group(0) @binding($BINDING) var<storage, read_write> stacks: array<u32>;

var<private> own_height: u32;
var<private> common_height: u32;
var<private> is_common_lost: bool;
var<private> is_common_visible: bool;

// A full stack goes on counting, so that the host learns the depth that it needs.
fn push(word: u32) {
    own_height += 1u;
    peak = max(peak, own_height + common_height);
    if (state == RUNNING) & (peak <= window.depth) {
        stacks[(window.depth - own_height) * window.threads + thread] = word;
    }
}

// After an overflow the words would be out of step. Zeros end the inner loops of a run that is thrown away.
fn pop() -> u32 {
    if (state != RUNNING) | (peak > window.depth) { return 0u; }
    own_height -= 1u;
    return stacks[(window.depth - 1u - own_height) * window.threads + thread];
}

fn push_common(word: u32) {
    is_common_lost |= common_height >= window.depth;
    if (lane == 0u) & !is_common_lost { stacks[common_height * window.threads + thread] = word; }
    common_height += 1u;
    peak = max(peak, own_height + common_height);
}

fn pop_common() -> u32 {
    if !is_common_visible { storageBarrier(); }
    is_common_visible = true;
    if is_common_lost | (common_height == 0u) { return 0u; }
    common_height -= 1u;
    return stacks[common_height * window.threads + thread - lane];
}
