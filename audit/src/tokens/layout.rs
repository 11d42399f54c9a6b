//! Where a token sits in the table. The build script writes by this and the library reads by it.

/// Keeps the table under two fifths full, so that a miss ends after a slot or two.
pub const SLOTS: usize = 1 << 19;

/// Marks a slot that holds no rank.
pub const EMPTY: u32 = u32::MAX;

/// The slots to try for `token`, in order. The hash is FNV-1a, the same on every target.
pub fn probe(token: &[u8]) -> impl Iterator<Item = usize> + use<> {
    let hash = token.iter().fold(0x811c_9dc5_u32, |hash, &byte| {
        (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)
    });
    let first = (hash ^ (hash >> 19)) as usize % SLOTS;
    (first..first + SLOTS).map(|slot| slot % SLOTS)
}
