//! The sub-pixel offsets that let successive frames sample different points.

use glam::{DVec2, Mat4, UVec2, Vec2};

/// The offset of a frame in pixels, from a sequence that repeats every `period` frames and has mean zero.
///
/// It is Halton(2, 3) less its mean, which would otherwise shift the picture: by 0.055 px over 8 frames.
pub fn jitter(frame_id: u64, period: u16) -> Vec2 {
    let period = u32::from(period.max(1));
    let point = |index: u32| DVec2::new(radical_inverse(index + 1, 2), radical_inverse(index + 1, 3));
    let mean = DVec2::new(sum_of_radical_inverses(period, 2), sum_of_radical_inverses(period, 3)) / f64::from(period);
    (point((frame_id % u64::from(period)) as u32) - mean).as_vec2()
}

/// A projection whose picture is moved by `jitter` pixels along clip x and y, at every depth.
pub fn jittered(projection: Mat4, jitter: Vec2, size: UVec2) -> Mat4 {
    let offset = 2.0 * jitter / size.max(UVec2::ONE).as_vec2();
    Mat4::from_translation(offset.extend(0.0)) * projection
}

/// Mirrors the digits of `index` about the point: in base 2, 110 gives 0.011. This is one axis of a Halton sequence.
fn radical_inverse(mut index: u32, base: u32) -> f64 {
    let mut sum = 0.0;
    let mut weight = 1.0;
    while index > 0 {
        weight /= f64::from(base);
        sum += weight * f64::from(index % base);
        index /= base;
    }
    sum
}

/// The sum of the radical inverses of 0 to `last`. It takes only as many steps as `last` has digits.
fn sum_of_radical_inverses(last: u32, base: u32) -> f64 {
    if last == 0 {
        return 0.0;
    }
    // An index's inverse is its lowest digit plus the inverse of its other digits, all over the base.
    // The lowest digit runs through all its values `rounds` times, and then through the first `rest` of them.
    let rounds = (last + 1) / base;
    let rest = (last + 1) % base;
    let digits_below = |end: u32| f64::from((0..end).sum::<u32>());
    let lowest_digits = f64::from(rounds) * digits_below(base) + digits_below(rest);
    let other_digits = f64::from(base) * sum_of_radical_inverses(rounds.saturating_sub(1), base)
        + f64::from(rest) * radical_inverse(rounds, base);
    (lowest_digits + other_digits) / f64::from(base)
}
