//! Names as numbers, for traits that are indexed by the name of a method, a field or a variant.

/// The 64-bit FNV-1a hash of `name`. The macro computes the same function.
pub const fn key(name: &str) -> u64 {
    let bytes = name.as_bytes();
    let (mut hash, mut i) = (0xcbf2_9ce4_8422_2325_u64, 0);
    while i < bytes.len() {
        hash = (hash ^ bytes[i] as u64).wrapping_mul(0x0100_0000_01b3);
        i += 1;
    }
    hash
}
