//! What kernels lack is no error where no kernel reaches it.

use rlx_ad::differentiate;

mod offset {
    pub fn offset(n: usize) -> usize {
        n + 1
    }
}

use offset::offset;

#[repr(C, packed)]
struct Packed(u8, [u32; 2]);

#[differentiate]
fn apply(function: fn(usize) -> usize, x: f64) -> f64 {
    x * function(2) as f64
}

#[differentiate(wrt(x))]
fn unusual(x: f64) -> f64 {
    let (nothing, names): (u8, std::collections::HashSet<&str>) = (Default::default(), Default::default());
    let doubled: fn(usize) -> usize = |n| n * 2;
    apply(doubled, x) * (offset(names.len()) + usize::from(nothing)) as f64
}

#[differentiate(wrt(x))]
fn unaligned(x: f64, packed: &Packed) -> f64 {
    let counts: std::collections::BTreeMap<u8, u8> = Default::default();
    x * f64::from(packed.1[0] + 1) * offset(counts.len()) as f64
}

fn main() {
    let packed = Packed(0, [2, 3]);
    assert_eq!((grad_unusual(1.0), grad_unaligned(1.0, &packed), packed.0), (4.0, 3.0, 0));
}
