// Motion vectors as the temporal filters read them, for your own vertex and fragment stages.
#pragma once
#include <uniformly/frame_history.glsl>

// A clip position moved by `jitter` pixels, in a picture of `size`. Write this to `gl_Position`, and hand the position
// without jitter to `motion_vector`.
highp vec4 jitter_position(highp vec4 clip, highp vec2 jitter, highp vec2 size) {
    return vec4(clip.xy + 2.0 * jitter / size * clip.w, clip.zw);
}

// Now minus a frame ago, in uv. Call it in the fragment stage, with interpolated clip positions that have no jitter:
// `history.current * model * position` and `history.previous * previous_model * position`.
highp vec2 motion_vector(highp vec4 now, highp vec4 before, Convention convention) {
    // What was behind the camera has no place in the last picture, so it is said to come from outside.
    if (before.w <= 0.0) return vec2(2.0);
    return (now.xy / now.w - before.xy / before.w) * vec2(0.5, convention.y_down ? -0.5 : 0.5);
}
