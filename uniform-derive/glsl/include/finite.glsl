#pragma once

// Replaces an infinity by the largest half float of its sign, and a NaN by 0.
//
// Light that overflows a half float is infinite, and most formulas would turn that into NaN, which shows as black and
// spreads. The test looks at the bits, since a compiler may optimise `isnan` and `isinf` away.
vec4 finite(vec4 value) {
    const uint SIGN_BIT = 0x80000000u, INFINITY_BITS = 0x7f800000u, LARGEST_HALF_BITS = 0x477fe000u;
    uvec4 bits = floatBitsToUint(value);
    uvec4 magnitude = bits & 0x7fffffffu;
    vec4 largest_half = uintBitsToFloat(bits & SIGN_BIT | LARGEST_HALF_BITS);
    vec4 replacement = mix(vec4(0.0), largest_half, equal(magnitude, uvec4(INFINITY_BITS)));
    return mix(replacement, value, lessThan(magnitude, uvec4(INFINITY_BITS)));
}
