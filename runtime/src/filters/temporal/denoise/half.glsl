#pragma once
#include <uniformly/reproject.glsl>

// The nearest half float. Many devices round towards 0, which would darken a long average.
vec4 round_to_half(vec4 value) {
    return uintBitsToFloat((floatBitsToUint(clamp(value, -HALF_MAX, HALF_MAX)) + 0x1000u) & 0xffffe000u);
}
