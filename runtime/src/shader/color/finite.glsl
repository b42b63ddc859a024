#pragma once

// Light that overflows a half float is infinite, and most formulas would turn that into NaN, which shows as black and
// spreads. So it becomes the largest half float, and a NaN becomes 0. By its bits, since `isnan` may be optimised out.
vec4 finite(vec4 value) {
    uvec4 bits = floatBitsToUint(value), size = bits & 0x7fffffffu;
    vec4 largest_half = uintBitsToFloat(bits & 0x80000000u | 0x477fe000u);
    vec4 stand_in = mix(vec4(0.0), largest_half, equal(size, uvec4(0x7f800000u)));
    return mix(stand_in, value, lessThan(size, uvec4(0x7f800000u)));
}
