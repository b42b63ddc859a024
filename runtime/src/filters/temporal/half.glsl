// Rounding to half floats ourselves. Many devices round towards 0, which would darken a long average.
#pragma once
#include <uniformly/reproject.glsl>

// Adds `threshold`, in 8192ths of a half float's step, and cuts off the rest.
vec4 cut_to_half(vec4 value, uint threshold) {
    return uintBitsToFloat((floatBitsToUint(clamp(value, -HALF_MAX, HALF_MAX)) + threshold) & 0xffffe000u);
}

// The nearest half float.
vec4 round_to_half(vec4 value) {
    return cut_to_half(value, 0x1000u);
}
