//! What the previous frame's camera was, and whether its picture can still be used.

mod convention;
mod jitter;
mod snapshot;

use glam::{DMat4, Mat4, UVec2};

pub use convention::Convention;
pub use jitter::{jitter, jittered};
pub use snapshot::{HistorySnapshot, PackedHistory, PushHistory};

use self::snapshot::PreviousFrame;
use crate::sync::unique_id;

/// Names one unbroken run of frames. Make a new one at a camera cut, a teleport or a new scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Epoch(u64);

impl Epoch {
    /// An epoch that differs from every other.
    pub fn new() -> Self {
        Self(unique_id())
    }
}

impl Default for Epoch {
    fn default() -> Self {
        Self::new()
    }
}

/// A `Mat4` or a `DMat4`.
pub trait ViewProjection {
    /// The matrix in f64.
    fn to_f64(self) -> DMat4;
}

impl ViewProjection for Mat4 {
    fn to_f64(self) -> DMat4 {
        self.as_dmat4()
    }
}

impl ViewProjection for DMat4 {
    fn to_f64(self) -> DMat4 {
        self
    }
}

/// The cameras of this frame and the last. Keep one for each render target.
///
/// It derefs to its [`HistorySnapshot`], which has the matrices and the uniform structs.
///
/// ```
/// use uniformly::{Convention, Epoch, FrameHistory, glam::{Mat4, uvec2}};
///
/// let mut history = FrameHistory::new(Convention::OPENGL);
/// let epoch = Epoch::new();
/// let size = uvec2(1920, 1080);
/// assert!(!history.capture(0, Mat4::IDENTITY, size, epoch));
/// assert!(history.capture(1, Mat4::IDENTITY, size, epoch));
/// assert!(!history.capture(3, Mat4::IDENTITY, size, epoch)); // frame 2 was dropped
/// ```
#[derive(Debug)]
pub struct FrameHistory {
    snapshot: HistorySnapshot,
    /// The epoch of the last capture.
    epoch: Option<Epoch>,
    /// The frame before this one, if nothing forbids its use except perhaps its size, or this frame's own camera.
    previous: Option<PreviousFrame>,
    /// Whether this frame's camera is finite and has an inverse.
    is_camera_valid: bool,
    /// Whether `invalidate` was called during this frame, so that the next one must not use it.
    is_invalidated: bool,
}

impl FrameHistory {
    /// A history with no frames. There is no default convention: a wrong one gives wrong motion, silently.
    pub fn new(convention: Convention) -> Self {
        let snapshot = HistorySnapshot::empty(convention);
        Self { snapshot, epoch: None, previous: None, is_camera_valid: false, is_invalidated: false }
    }

    /// Records a frame's camera, without jitter, and returns whether the frame before it can be used.
    ///
    /// It can only if it was captured with the id before this one and the same `size` and `epoch`, the size is not
    /// zero, both matrices are finite and invertible, and [`invalidate`](Self::invalidate) was not called since.
    ///
    /// Repeating a capture changes nothing. The same id with another matrix corrects this frame's camera, and with
    /// another size or epoch it drops the history.
    pub fn capture(&mut self, frame_id: u64, view_projection: impl ViewProjection, size: UVec2, epoch: Epoch) -> bool {
        let is_same_epoch = self.epoch == Some(epoch);
        let has_other_size = self.snapshot.size != size;
        let is_same_frame = self.snapshot.frame_id == Some(frame_id);
        if !(is_same_epoch && is_same_frame) || has_other_size {
            let follows = self.snapshot.frame_id.and_then(|id| id.checked_add(1)) == Some(frame_id);
            let are_both_drawn = size.min(self.snapshot.size).min_element() > 0;
            let can_use_last_frame =
                is_same_epoch && follows && are_both_drawn && self.is_camera_valid && !self.is_invalidated;
            let last_frame =
                PreviousFrame { camera: self.snapshot.current, serial: self.snapshot.serial, has_other_size };
            self.previous = can_use_last_frame.then_some(last_frame);
            self.is_invalidated &= is_same_frame;
            self.epoch = Some(epoch);
            self.snapshot.frame_id = Some(frame_id);
            self.snapshot.size = size;
            self.snapshot.serial = unique_id();
        }

        let camera = view_projection.to_f64();
        let inverse = invert(camera);
        self.is_camera_valid = inverse.is_some();
        self.snapshot.current = if camera.as_mat4().is_finite() { camera } else { DMat4::IDENTITY };
        self.snapshot.inverse = inverse.unwrap_or(DMat4::IDENTITY);
        self.snapshot.before = self.previous.filter(|_| self.is_camera_valid);
        self.snapshot.available()
    }

    /// Drops the history, for this frame and for the next.
    pub fn invalidate(&mut self) {
        self.previous = None;
        self.is_invalidated = true;
        self.snapshot.before = None;
    }

    /// A copy of everything that a pass reads, for another thread.
    pub fn snapshot(&self) -> HistorySnapshot {
        self.snapshot
    }
}

impl std::ops::Deref for FrameHistory {
    type Target = HistorySnapshot;

    fn deref(&self) -> &HistorySnapshot {
        &self.snapshot
    }
}

/// The inverse, if both it and the matrix are finite as the f32 that a shader gets.
fn invert(matrix: DMat4) -> Option<DMat4> {
    // A singular matrix leaves rounding noise in its determinant, in proportion to the terms that were summed.
    let noise = 8.0 * f64::EPSILON * sum_of_terms(&matrix.abs().to_cols_array_2d(), 0);
    let inverse = matrix.try_inverse().filter(|_| matrix.determinant().abs() > noise)?;
    (matrix.as_mat4().is_finite() && inverse.as_mat4().is_finite()).then_some(inverse)
}

/// Sums the products that make up a determinant, without their signs: each takes one element of every column, from
/// different rows. The rows in the bit set `used_rows` have been taken by earlier columns.
fn sum_of_terms(columns: &[[f64; 4]], used_rows: u8) -> f64 {
    let [column, rest @ ..] = columns else { return 1.0 };
    let free_rows = (0..4).filter(|row| used_rows & (1 << row) == 0);
    free_rows.map(|row| column[row] * sum_of_terms(rest, used_rows | (1 << row))).sum()
}
