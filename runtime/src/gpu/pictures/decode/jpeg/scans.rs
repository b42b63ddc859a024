//! Finding out whether a JPEG has been cut short, which its decoder does not always notice.
//!
//! A JPEG is a series of segments, each of which starts with 0xff and a marker. The picture is stored as 64 coefficients
//! for each block of 8x8 samples of each component. A scan is a segment followed by coded coefficients. In a progressive
//! JPEG, each scan brings only some of the coefficients, or only some of their bits. See ITU-T T.81, annex B.

use std::collections::HashMap;

use crate::gpu::pictures::Cause;

const BASELINE_FRAME: u8 = 0xc0;
const PROGRESSIVE_FRAME: u8 = 0xc2;
const END_OF_IMAGE: u8 = 0xd9;
const START_OF_SCAN: u8 = 0xda;

/// The scans of a JPEG that has all of them.
pub struct Scans {
    is_progressive: bool,
    /// The offset of the marker that ends the image.
    end: usize,
}

impl Scans {
    /// Returns `None` unless the scans before the end marker bring every coefficient of every component to its last bit.
    ///
    /// A decoder cannot tell a file that was cut between two scans from a blurred picture.
    pub fn find(file: &[u8]) -> Option<Self> {
        let mut rest = file;
        let mut is_progressive = false;
        // Each component's identifier maps to a mask of the coefficients whose last bit has not come yet.
        let mut incomplete = HashMap::<u8, u64>::new();
        loop {
            let start = rest.iter().position(|&byte| byte == 0xff)?;
            rest = &rest[start + 1..];
            let (marker, length) = match *rest {
                [END_OF_IMAGE, ..] => break,
                // A length follows each of these markers, and counts its own two bytes.
                [marker @ (0xc0..=0xcf | 0xda..=0xfe), high, low, ..] => (marker, u16::from_be_bytes([high, low])),
                _ => continue,
            };
            // A segment is skipped whole, as metadata may hold a thumbnail with markers of its own.
            let segment = rest.get(3..1 + usize::from(length))?;
            rest = &rest[3 + segment.len()..];
            match (marker, segment) {
                // A frame header has six bytes of precision, size and count, and then three bytes for each component.
                (BASELINE_FRAME..=PROGRESSIVE_FRAME, [_, _, _, _, _, _, components @ ..]) => {
                    is_progressive = marker == PROGRESSIVE_FRAME;
                    // In a sequential frame one scan brings all of a component, so its first coefficient stands for all.
                    let coefficients = if is_progressive { u64::MAX } else { 1 };
                    incomplete = components.chunks(3).map(|component| (component[0], coefficients)).collect();
                }
                // The low half of `bit_range` is the lowest bit that the scan brings of each coefficient.
                (START_OF_SCAN, [_count, components @ .., first, last, bit_range]) if bit_range & 0xf == 0 => {
                    let completed = (*first..=(*last).min(63)).fold(0, |mask, index| mask | 1 << index);
                    for component in components.chunks(2) {
                        if let Some(coefficients) = incomplete.get_mut(&component[0]) {
                            *coefficients &= !completed;
                        }
                    }
                }
                _ => {}
            }
        }
        let is_complete = incomplete.values().all(|&coefficients| coefficients == 0);
        is_complete.then_some(Self { is_progressive, end: file.len() - rest.len() - 1 })
    }

    /// Pads the last scan of a progressive file, so that the decoder fails if that scan lacks data.
    ///
    /// Even a strict decoder would go on with zeros there. The padding is all ones, which is never a Huffman code, and a
    /// complete scan ends before it.
    pub fn pad_last(&self, file: &mut Vec<u8>) -> Result<(), Cause> {
        /// Eight bits of ones. In coded data, a zero follows each 0xff to tell it from a marker.
        const ONES: [u8; 2] = [0xff, 0x00];
        /// Before its next Huffman code, a scan may read one bit for each coefficient of up to 2^15 blocks.
        const MAX_BYTES_BETWEEN_CODES: usize = (64 << 15) / 8;
        if !self.is_progressive {
            return Ok(());
        }
        let mut padding = ONES.repeat(self.end.min(MAX_BYTES_BETWEEN_CODES));
        padding.extend([0xff, END_OF_IMAGE]);
        file.truncate(self.end);
        file.try_reserve_exact(padding.len()).map_err(|_| "out of memory")?;
        file.extend(padding);
        Ok(())
    }
}
