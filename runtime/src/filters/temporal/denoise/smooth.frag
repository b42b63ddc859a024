// One level of an a-trous wavelet filter, which stops at other surfaces and at differences that noise cannot explain.
#include "../half.glsl"
#include "material.glsl"
#include "surface.glsl"

uniform sampler2D lights;
// Each light is the mean of `g` samples, or of one if that is 0, whose standard deviation is `r`.
uniform sampler2D errors;
uniform sampler2D surfaces;
uniform sampler2D materials;
uniform int stride;
uniform float smoothing;

layout(location = 0) out vec4 light;
layout(location = 1) out float error;

float error_at(ivec2 pixel) {
    vec2 texel = texelFetch(errors, pixel, 0).rg;
    return texel.r * inversesqrt(max(texel.g, 1.0));
}

float mean_of(vec4 channels) {
    return dot(channels.rgb, vec3(1.0 / 3.0));
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    Plane plane = plane_at(pixel, texelFetch(surfaces, pixel, 0));
    vec4 own = texelFetch(lights, pixel, 0), material = texelFetch(materials, pixel, 0), pull = vec4(0.0);
    float own_error = error_at(pixel), variance = own_error * own_error;
    vec4 total = vec4(1.0);
    for (int y = -1; y <= 1; y++) {
        for (int x = -1; x <= 1; x++) {
            ivec2 offset = ivec2(x, y) * stride, other = pixel + offset;
            if (x == 0 && y == 0) continue;
            other = clamp(other, ivec2(0), frame_size() - 1);
            vec4 other_material = texelFetch(materials, other, 0), other_light = texelFetch(lights, other, 0);
            vec4 difference = other_light - own;
            float other_error = error_at(other);
            // The same from both sides, so that what a bright pixel loses its neighbours gain.
            float explained = 8.0 * smoothing * smoothing * (own_error * own_error + other_error * other_error);
            float surprise = min(squared(difference) / (explained + 1e-14), 20.0);
            float weight = exp(-surprise * sqrt(surprise) - unlikeness(plane, offset, texelFetch(surfaces, other, 0)));
            weight *= x == 0 || y == 0 ? 0.6 : 0.36;
            // A pixel that does not count is read all the same, so that no read waits for another.
            if (other != pixel + offset || kept_apart(material, own, other_material, other_light)) weight = 0.0;
            vec4 weights = weight * trust(material, other_material);
            pull += weights * difference;
            total += weights;
            float share = mean_of(weights) * other_error;
            variance += share * share;
        }
    }
    light = round_to_half(own + pull / total);
    error = sqrt(variance) / mean_of(total);
}
