// One pass of `sums.rs`. The lines that mention doubles by their type are left out where there are none.

enable wgpu_f64;

struct Fold { first_row: u32, rows: u32, element: u32, threads: u32, columns: u32, folded: u32 }

@group(0) @binding(0) var<uniform> fold: Fold;
@group(0) @binding(1) var<storage, read> widths: array<u32>;
@group(0) @binding(2) var<storage, read_write> scratch: array<u32>;
@group(0) @binding(3) var<storage, read_write> totals: array<u32>;

fn keep(row: u32, column: u32, word: u32) {
    scratch[(fold.first_row + row) * fold.threads + column] = word;
    if fold.folded == 1u { totals[row] = word; }
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    let index = id.y * groups.x * 64u + id.x;
    let row = index / fold.folded;
    let column = index % fold.folded;
    let width = widths[row % fold.element];
    if row >= fold.rows || width == 0u { return; }

    var narrow = 0.0f;
    var wide = f64(0);
    for (var other = column; other < fold.columns; other += fold.folded) {
        let at = (fold.first_row + row) * fold.threads + other;
        narrow += bitcast<f32>(scratch[at]);
        if width == 2u { wide += bitcast<f64>(u64(scratch[at]) | (u64(scratch[at + fold.threads]) << 32u)); }
    }
    if width == 1u { keep(row, column, bitcast<u32>(narrow)); }
    if width == 2u { keep(row, column, u32(bitcast<u64>(f64(wide)))); }
    if width == 2u { keep(row + 1u, column, u32(bitcast<u64>(f64(wide)) >> 32u)); }
}
