// What the filters with a field `space` share.
#pragma once
#include "../../shader/color/srgb.glsl"

// The value of `Space::Srgb`.
const int SRGB = 0;

// Converts a picture's colour to the values that the filter's formula is applied to.
vec4 to_space(int which, vec4 value) {
    return vec4(which == SRGB ? srgb_encode(value.rgb) : value.rgb, value.a);
}

// Undoes `to_space`.
vec4 from_space(int which, vec4 value) {
    return vec4(which == SRGB ? srgb_decode(value.rgb) : value.rgb, value.a);
}
