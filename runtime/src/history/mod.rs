//! What the previous frame's camera was, and whether its picture can still be used.

mod convention;
mod jitter;
mod snapshot;

use glam::{DMat4, Mat4, UVec2};

pub use convention::Convention;
pub use jitter::{jitter, jittered};
pub use snapshot::{HistorySnapshot, PackedHistory, PushHistory};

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
/// let (mut history, epoch, size) = (FrameHistory::new(Convention::OPENGL), Epoch::new(), uvec2(1920, 1080));
/// assert!(!history.capture(0, Mat4::IDENTITY, size, epoch));
/// assert!(history.capture(1, Mat4::IDENTITY, size, epoch));
/// assert!(!history.capture(3, Mat4::IDENTITY, size, epoch)); // frame 2 was dropped
/// ```
#[derive(Debug)]
pub struct FrameHistory {
    state: HistorySnapshot,
    epoch: Option<Epoch>,
    /// The camera of the frame before, while everything but the matrices allows its use.
    before: Option<Before>,
    camera_is_sound: bool,
    invalidated: bool,
}

#[derive(Clone, Copy, Debug)]
struct Before {
    camera: DMat4,
    serial: u64,
}

impl FrameHistory {
    /// A history with no frames. There is no default convention: a wrong one gives wrong motion, silently.
    pub fn new(convention: Convention) -> Self {
        let state = HistorySnapshot::empty(convention);
        Self { state, epoch: None, before: None, camera_is_sound: false, invalidated: false }
    }

    /// Records a frame's camera, without jitter, and returns whether the frame before it can be used.
    ///
    /// It can only if it was captured with the id before this one and the same `size` and `epoch`, the size is not
    /// zero, both matrices are finite and invertible, and [`invalidate`](Self::invalidate) was not called since.
    ///
    /// Repeating a capture changes nothing. The same id with another matrix corrects this frame's camera, and with
    /// another size or epoch it drops the history.
    pub fn capture(&mut self, frame_id: u64, view_projection: impl ViewProjection, size: UVec2, epoch: Epoch) -> bool {
        let state = &mut self.state;
        let same_run = self.epoch == Some(epoch) && state.size == size;
        let same_frame = state.frame_id == Some(frame_id);
        if !(same_run && same_frame) {
            let follows = state.frame_id.and_then(|id| id.checked_add(1)) == Some(frame_id);
            let usable = same_run && follows && size.min_element() > 0 && self.camera_is_sound && !self.invalidated;
            self.before = usable.then_some(Before { camera: state.current, serial: state.serial });
            self.invalidated &= same_frame;
            (self.epoch, state.frame_id, state.size, state.serial) = (Some(epoch), Some(frame_id), size, unique_id());
        }

        let camera = view_projection.to_f64();
        let inverse = invert(camera);
        self.camera_is_sound = inverse.is_some();
        state.current = if camera.as_mat4().is_finite() { camera } else { DMat4::IDENTITY };
        state.inverse = inverse.unwrap_or(DMat4::IDENTITY);
        self.connect()
    }

    /// Drops the history, for this frame and for the next.
    pub fn invalidate(&mut self) {
        (self.before, self.invalidated) = (None, true);
        self.connect();
    }

    /// A copy of everything that a pass reads, for another thread.
    pub fn snapshot(&self) -> HistorySnapshot {
        self.state
    }

    fn connect(&mut self) -> bool {
        let state = &mut self.state;
        let before = self.before.filter(|_| self.camera_is_sound);
        state.previous_serial = before.map(|before| before.serial);
        state.previous = before.map_or(state.current, |before| before.camera);
        // This equals `previous * inverse`, but a still camera gives exactly the identity however far out it stands.
        state.reprojection = DMat4::IDENTITY + (state.previous - state.current) * state.inverse;
        before.is_some()
    }
}

impl std::ops::Deref for FrameHistory {
    type Target = HistorySnapshot;

    fn deref(&self) -> &HistorySnapshot {
        &self.state
    }
}

/// The inverse, if both it and the matrix are finite as the f32 that a shader gets.
fn invert(matrix: DMat4) -> Option<DMat4> {
    // A singular matrix leaves rounding noise in its determinant, in proportion to the terms that were summed.
    let noise = 8.0 * f64::EPSILON * sum_of_terms(&matrix.abs().to_cols_array_2d(), 0);
    let inverse = matrix.try_inverse().filter(|_| matrix.determinant().abs() > noise)?;
    (matrix.as_mat4().is_finite() && inverse.as_mat4().is_finite()).then_some(inverse)
}

/// The determinant's terms, summed without their signs, over the rows that are not in the bit set `used`.
fn sum_of_terms(columns: &[[f64; 4]], used: u8) -> f64 {
    let [column, rest @ ..] = columns else { return 1.0 };
    (0..4).filter(|row| used & 1 << row == 0).map(|row| column[row] * sum_of_terms(rest, used | 1 << row)).sum()
}
