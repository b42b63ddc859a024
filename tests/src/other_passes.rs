//! The shipped passes that are not temporal filters of a `Frame`, for the checks that every pass must meet.

use uniformly::{DebugViews, Frame, Frameless, Gpu, Result, Shader, Target, Texture, Values};

/// Returns a function that runs every debug view and then `Frameless`, which leaves the frame's colour in the output.
///
/// The texture that the function takes is the state of a temporal filter, which two of the views show.
pub fn other_passes() -> impl FnMut(&mut Gpu, &Frame, &Texture, &Target) -> Result<()> {
    let glsl = "uniform sampler2D map; in vec2 uv;
        layout(location = 0) out vec4 color; layout(location = 1) out float linear_depth;
        void main() { color = texture(map, uv); linear_depth = 0.5; }";
    let mut views = DebugViews::default();
    let mut frameless = Frameless::new(Shader::with_source(Values::new(), glsl));
    move |gpu, frame, state, output| {
        views.motion(gpu, frame, 1.0, output)?;
        views.depth(gpu, frame, 1.0, output)?;
        views.rejection(gpu, state, output)?;
        views.age(gpu, state, 1.0, output)?;
        frameless.set("map", frame.color.clone());
        frameless.draw_reprojected(gpu, &frame.history, 0.01, output)
    }
}
