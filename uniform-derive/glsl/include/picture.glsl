// Reads a picture with straight alpha, in a full-screen fragment stage.
#pragma once
#include <uniformly/finite.glsl>

in vec2 uv;

vec4 premultiplied(vec4 straight) {
    return vec4(straight.rgb * straight.a, straight.a);
}

vec4 unpremultiplied(vec4 value) {
    return value.a > 0.0 ? vec4(value.rgb / value.a, min(value.a, 1.0)) : vec4(0.0);
}

// Reads a texel, or for a place outside the image, the nearest texel on its edge.
vec4 clamped_texel(sampler2D image, ivec2 at) {
    return finite(texelFetch(image, clamp(at, ivec2(0), textureSize(image, 0) - 1), 0));
}

// Reads the image at this pixel: one texel if the two line up, and otherwise a bilinear mean that is weighted by alpha.
// `texture` would let the colour of transparent texels bleed.
vec4 read_picture(sampler2D image) {
    // A pixel this near to a texel's centre lines up with it. The tolerance covers the rounding of `uv`.
    const float TOLERANCE = 1.0 / 128.0;
    vec2 position = uv * vec2(textureSize(image, 0)) - 0.5;
    ivec2 corner = ivec2(floor(position + TOLERANCE));
    vec2 fraction = max(position - vec2(corner), 0.0);
    int taps = max(fraction.x, fraction.y) < TOLERANCE ? 1 : 4;
    vec4 texel = vec4(0.0), sum = vec4(0.0);
    // One loop serves both cases, since a software driver would run both sides of a branch.
    for (int tap = 0; tap < taps; tap++) {
        ivec2 offset = ivec2(tap & 1, tap >> 1);
        vec2 weights = mix(1.0 - fraction, fraction, vec2(offset));
        texel = clamped_texel(image, corner + offset);
        sum += premultiplied(texel) * weights.x * weights.y;
    }
    return taps == 1 ? texel : unpremultiplied(sum);
}
