//! 256 integers of `width` bits each, least significant bit first.
//!
//! This is ByteEncode and ByteDecode of FIPS 203 (Algorithms 5 and 6), and SimpleBitPack and
//! SimpleBitUnpack of FIPS 204 (Algorithms 16 and 18).

/// Appends 32 * `width` bytes to `out`. Every value is below 2^`width`.
pub(crate) fn pack(values: [u32; 256], width: usize, out: &mut Vec<u8>) {
    let (mut pending, mut count) = (0u64, 0);
    for value in values {
        pending |= u64::from(value) << count;
        count += width;
        while count >= 8 {
            out.push(pending as u8);
            pending >>= 8;
            count -= 8;
        }
    }
}

/// One array for every 32 * `width` bytes.
pub(crate) fn unpack(bytes: &[u8], width: usize) -> impl Iterator<Item = [u32; 256]> {
    bytes.chunks_exact(32 * width).map(move |chunk| {
        let (mut pending, mut count, mut next) = (0u64, 0, 0);
        std::array::from_fn(|_| {
            while count < width {
                pending |= u64::from(chunk[next]) << count;
                next += 1;
                count += 8;
            }
            let value = pending & ((1 << width) - 1);
            pending >>= width;
            count -= width;
            value as u32
        })
    })
}
