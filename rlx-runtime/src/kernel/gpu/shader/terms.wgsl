// How a kernel adds a term to a shared gradient.

fn add_exactly(slot: u32, spread: u32, term: $T) {
    let size = magnitude_$T(term);
    if (slot - window.first_slot >= window.slots) | (size == $U(0)) { return; }
    let start = (spread & (window.copies - 1u)) * ($DIGITS + 1u) * window.slots + slot - window.first_slot;
    if !is_finite_$T(term) {
        add_flags(start, select(select(1, 2, is_negative_$T(term)), 3, is_nan_$T(term)));
        return;
    }
    // The term is `mantissa` times `2^exponent` of the smallest subnormal number.
    let exponent = max(u32(size >> $FRACTION), 1u) - 1u;
    let mantissa = size - ($U(exponent) << $FRACTION);
    let upper = mantissa >> (30u - exponent % 30u);
    let direction = select(1, -1, is_negative_$T(term));
    add_digit(start, exponent / 30u, direction * i32(u32(low_bits_$T(mantissa << (exponent % 30u), 30u))));
    add_digit(start, exponent / 30u + 1u, direction * i32(u32(low_bits_$T(upper, 30u))));
    if $FRACTION > 30u { add_digit(start, exponent / 30u + 2u, direction * i32(u32(upper >> 30u))); }
}

// Where all threads of a workgroup have the same slot, their terms make a row of this tile. One thread adds up each
// row, in a fixed order. A row has a spare column, so that those threads read different banks.
var<workgroup> tile: array<$T, $ROWS * ($COLUMNS + 1u)>;
var<private> rows: u32;
var<private> slot_of_row: u32;

fn add_together(slot: u32, term: $T) {
    tile[rows * ($COLUMNS + 1u) + lane] = term;
    if lane == rows { slot_of_row = slot; }
    rows += 1u;
}

fn empty_tile() {
    workgroupBarrier();
    if lane < rows {
        let row = lane * ($COLUMNS + 1u);
        add_exactly(slot_of_row, thread / $COLUMNS, $ROW_SUM);
    }
    workgroupBarrier();
    rows = 0u;
}

fn make_room(needed: u32) {
    if rows + needed > $ROWS { empty_tile(); }
}
