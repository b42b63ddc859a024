//! Sharing a large copy between threads, since one core moves bytes several times more slowly than the memory or the GPU can.

use std::{num::NonZero, ops::Range, sync::Mutex, thread};

use crate::sync::lock;

/// A copy of fewer bytes, such as a 4K frame of four bytes a pixel, starts no thread and so allocates nothing.
pub const LEAST_BYTES_TO_SHARE: usize = 32 << 20;
/// More threads than this would only wait for the memory.
const MOST_THREADS: usize = 8;

/// Fills `to`, which has room for exactly `rows`. Each row is in one call of `fill`, which gets some rows and their room.
pub fn fill_rows(rows: Range<usize>, to: &mut [u8], fill: impl Fn(Range<usize>, &mut [u8]) + Sync) {
    if cfg!(target_arch = "wasm32") || to.len() < LEAST_BYTES_TO_SHARE {
        return fill(rows, to);
    }
    let threads = thread::available_parallelism().map_or(1, NonZero::get).min(MOST_THREADS);
    fill_on_threads(threads, rows, to, &fill);
}

fn fill_on_threads(threads: usize, rows: Range<usize>, to: &mut [u8], fill: &(dyn Fn(Range<usize>, &mut [u8]) + Sync)) {
    let row_length = to.len() / rows.len();
    let rows_a_part = rows.len().div_ceil(threads);
    let parts = Mutex::new(rows.step_by(rows_a_part).zip(to.chunks_mut(rows_a_part * row_length)));
    let next_part = || lock(&parts).next();
    let work = || {
        while let Some((first, room)) = next_part() {
            fill(first..first + room.len() / row_length, room);
        }
    };
    thread::scope(|scope| {
        for _ in 1..threads {
            // The part of a thread that cannot start is left to the others.
            _ = thread::Builder::new().name("uniformly copy".into()).spawn_scoped(scope, work);
        }
        work();
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_row_is_filled_once_whatever_the_number_of_threads() {
        for threads in 1..=MOST_THREADS {
            for count in 1..20 {
                let mut bytes = vec![0; 3 * count];
                fill_on_threads(threads, 5..5 + count, &mut bytes, &|rows, room| {
                    assert_eq!(room.len(), 3 * rows.len());
                    for (row, bytes) in rows.zip(room.chunks_mut(3)) {
                        bytes.fill(bytes[0] + row as u8);
                    }
                });
                assert_eq!(bytes, (5..5 + count as u8).flat_map(|row| [row; 3]).collect::<Vec<_>>());
            }
        }
    }
}
