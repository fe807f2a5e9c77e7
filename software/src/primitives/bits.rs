//! 256 integers of `width` bits each, least significant bit first.
//!
//! This is ByteEncode and ByteDecode of FIPS 203 (Algorithms 5 and 6), and SimpleBitPack and
//! SimpleBitUnpack of FIPS 204 (Algorithms 16 and 18).

/// Appends 32 * `width` bytes to `out`. Every value must be below 2^`width`.
pub(crate) fn pack(values: [u32; 256], width: usize, out: &mut Vec<u8>) {
    let mut pending = 0u64;
    let mut pending_bits = 0;
    for value in values {
        pending |= u64::from(value) << pending_bits;
        pending_bits += width;
        while pending_bits >= 8 {
            out.push(pending as u8);
            pending >>= 8;
            pending_bits -= 8;
        }
    }
}

/// Returns an array for every 32 * `width` bytes.
pub(crate) fn unpack(bytes: &[u8], width: usize) -> impl Iterator<Item = [u32; 256]> {
    bytes.chunks_exact(32 * width).map(move |chunk| {
        let mut pending = 0u64;
        let mut pending_bits = 0;
        let mut next_byte = 0;
        std::array::from_fn(|_| {
            while pending_bits < width {
                pending |= u64::from(chunk[next_byte]) << pending_bits;
                next_byte += 1;
                pending_bits += 8;
            }
            let value = pending & ((1 << width) - 1);
            pending >>= width;
            pending_bits -= width;
            value as u32
        })
    })
}
