// The frame of every kernel. `status.rs` explains the status.

struct Window {
    // What is combined with this is no constant, so the shader compiler assumes nothing about it.
    zero: u32,
    // The position of the window in the batch, and its items.
    first: u32,
    count: u32,
    // The columns of the stacks.
    threads: u32,
    // The elements of a result for each item.
    per_item: u32,
    // The budget of an item.
    depth: u32,
    work: u32,
    report: u32,
    serial: u32,
    may_halt: u32,
    // The accumulators of this run.
    first_slot: u32,
    slots: u32,
    copies: u32,
    $LENGTHS
}

var<immediate> window: Window;
@group(0) @binding(0) var<storage, read_write> status: array<atomic<u32>>;
var<workgroup> halt: u32;

// A thread that is not running has no effects, but it goes on to every barrier.
const RUNNING = 0u;
const OUT_OF_TIME = 1u;
const ABSENT = 2u;

var<private> state: u32;
var<private> thread: u32;
var<private> lane: u32;
// In loops that the workgroup goes through in lockstep, and in the others.
var<private> common_work: u32;
var<private> own_work: u32;
var<private> peak: u32;

fn fail(fault: u32) {
    if state == RUNNING {
        atomicMax(&status[window.report + fault], ~(window.first + thread));
        state = ABSENT;
    }
}

fn is_in_time(work: u32) -> bool {
    if work > window.work { state = max(state, OUT_OF_TIME); }
    return work <= window.work;
}

fn all_go_on(cost: u32) -> bool {
    common_work = min(common_work + cost, $ENDLESS);
    return is_in_time(common_work);
}

fn goes_on(cost: u32) -> bool {
    own_work = min(own_work + cost, $ENDLESS);
    return is_in_time(own_work) & (state == RUNNING);
}

fn raise(at: u32, value: u32) {
    if value > atomicLoad(&status[at]) { atomicMax(&status[at], value); }
}

fn report_budget() {
    if state == ABSENT { return; }
    raise(window.report, peak);
    raise(window.report + 1u, max(common_work, own_work));
    if (state == OUT_OF_TIME) | (peak > window.depth) {
        raise(0u, ~window.serial);
        atomicOr(&status[window.report + 2u], 1u);
    }
}

// Mesa's software driver gives a shader a budget of iterations, and then silently leaves every loop after one.
fn report_lost_loops() {
    var last = 1u;
    for (var round = window.zero; round < 2u; round++) { last = last * 3u + window.zero; }
    if last != 9u { atomicOr(&status[window.report + 2u], 2u); }
}

@compute @workgroup_size($WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>, @builtin(local_invocation_index) index: u32) {
    thread = id.x;
    lane = index;
    if window.may_halt != 0u {
        if lane == 0u { halt = atomicLoad(&status[0]); }
        if ~workgroupUniformLoad(&halt) < window.serial { return; }
    }
    state = select(ABSENT, RUNNING, thread < window.count);
    let item = window.first % $ALIGNMENT + min(thread, window.count - 1u);
$BODY
}
