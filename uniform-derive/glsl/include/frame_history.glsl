// The GLSL side of `FrameHistory`. It declares types only: write `uniform PackedHistory history;` to use one.
// The guards are those of `#include <uniforms>`, which may declare the same structs.
#pragma once

// `FrameHistory::packed()`. `params` is (width, height, available, 0).
#ifndef UNIFORMLY_PackedHistory
#define UNIFORMLY_PackedHistory
struct PackedHistory {
    highp mat4 current;
    highp mat4 previous;
    highp mat4 inverse_current;
    highp mat4 reprojection;
    highp vec4 params;
};
#endif

// `FrameHistory::push()`.
#ifndef UNIFORMLY_PushHistory
#define UNIFORMLY_PushHistory
struct PushHistory {
    highp mat4 reprojection;
    highp vec4 params;
};
#endif

// `FrameHistory::convention()`.
#ifndef UNIFORMLY_Convention
#define UNIFORMLY_Convention
struct Convention {
    bool zero_to_one;
    bool reversed;
    bool y_down;
};
#endif

bool history_available(highp vec4 params) {
    return params.z > 0.5;
}

// Where the surface seen at `uv`, with `depth` in the depth buffer, was a frame ago: its uv and its depth.
// `w` is positive unless it was behind the camera, in which case the rest means nothing.
highp vec4 history_reproject(highp mat4 reprojection, Convention convention, highp vec2 uv, highp float depth) {
    highp vec3 scale = vec3(2.0, convention.y_down ? -2.0 : 2.0, convention.zero_to_one ? 1.0 : 2.0);
    highp vec3 origin = vec3(0.5, 0.5, convention.zero_to_one ? 0.0 : 0.5);
    highp vec4 clip = reprojection * vec4((vec3(uv, depth) - origin) * scale, 1.0);
    return vec4(clip.xyz / (clip.w * scale) + origin, clip.w);
}
