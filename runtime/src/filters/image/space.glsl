// What the filters with a field `space` share.
#pragma once
#include "../../shader/color/srgb.glsl"

// `Space::Srgb`.
const int SRGB = 0;

vec4 enter(int which, vec4 value) {
    return vec4(which == SRGB ? srgb_encode(value.rgb) : value.rgb, value.a);
}

vec4 leave(int which, vec4 value) {
    return vec4(which == SRGB ? srgb_decode(value.rgb) : value.rgb, value.a);
}
