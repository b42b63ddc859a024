#pragma once
#include <uniformly/reproject.glsl>
#include "../in_frame.glsl"
#include "tuning.glsl"

// About what the screen can show.
uniform float white;

// Keeps sums of weights well inside the range of a half float.
const float WEIGHT_UNIT = 1e-3;

// The steps to a pixel's four nearest neighbours.
const ivec2 CROSS[4] = ivec2[](ivec2(-1, 0), ivec2(1, 0), ivec2(0, -1), ivec2(0, 1));

// Alpha does not scale with the exposure.
vec4 full_scale() {
    return vec4(vec3(white), 1.0);
}

float peak(vec4 color) {
    return max(color.r, max(color.g, color.b));
}

float square(float value) {
    return value * value;
}

// The part of the motion that the whole picture shares when the camera turns, in uv.
vec2 sky_motion(vec2 uv) {
    return camera_motion(uv, frame_convention.reversed ? 0.0 : 1.0);
}
