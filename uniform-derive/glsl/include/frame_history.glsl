// The GLSL side of `FrameHistory`. It declares types only: write `uniform PackedHistory history;` to use one.
#pragma once

// `FrameHistory::packed()`. `params` is (width, height, available, 0).
struct PackedHistory {
    highp mat4 current;
    highp mat4 previous;
    highp mat4 inverse_current;
    highp mat4 reprojection;
    highp vec4 params;
};

// `FrameHistory::push()`.
struct PushHistory {
    highp mat4 reprojection;
    highp vec4 params;
};

// `FrameHistory::convention()`.
struct Convention {
    bool zero_to_one;
    bool reversed;
    bool y_down;
};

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
