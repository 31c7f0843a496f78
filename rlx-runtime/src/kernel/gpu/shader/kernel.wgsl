// The frame of every kernel.

struct Window {
    // The position of the window in the batch, and of its first item in the bindings.
    first: u32,
    skipped: u32,
    count: u32,
    // The columns of the scratch memory.
    threads: u32,
    // The elements of a result for each item.
    per_item: u32,
    // The rows of the stack, which follow those of the sums.
    depth: u32,
    summed: u32,
    // What is combined with this is no constant, so the shader compiler assumes nothing about it.
    zero: u32,
    // The length of each port, and for a sum its first row and number of rows.
    ports: array<vec4<u32>, $PORTS>,
}

@group(0) @binding(0) var<uniform> window: Window;
@group(0) @binding(1) var<storage, read_write> status: array<atomic<u32>>;
@group(0) @binding(2) var<storage, read_write> scratch: array<u32>;

var<private> thread: u32;
var<private> height: u32;
var<private> peak: u32;

fn cell(row: u32) -> u32 {
    return row * window.threads + thread;
}

// A full stack goes on counting, so that the host learns the depth that it needs.
fn push(word: u32) {
    if height < window.depth { scratch[cell(window.summed + height)] = word; }
    height += 1u;
    peak = max(peak, height);
}

// After an overflow the words would be out of step. Zeros end the inner loops of a run that is thrown away.
fn pop() -> u32 {
    if peak > window.depth { return 0u; }
    height -= 1u;
    return scratch[cell(window.summed + height)];
}

fn fail(fault: u32) {
    atomicMax(&status[fault], ~(window.first + thread));
}

fn run(item: u32) {
$BODY
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    thread = id.x;
    if thread >= window.count { return; }
    run(window.skipped + thread);
    if peak > 0u && peak > atomicLoad(&status[0]) { atomicMax(&status[0], peak); }

    // Mesa's software driver gives a shader a budget of iterations, and then silently leaves every loop after one.
    var last = 1u;
    for (var round = window.zero; round < 2u; round++) { last = last * 3u + window.zero; }
    if last != 9u { atomicStore(&status[1], 1u); }
}
