// One level of an a-trous wavelet filter, which stops at other surfaces and at differences that noise cannot explain.
#include "../half.glsl"
#include "material.glsl"
#include "surface.glsl"

uniform sampler2D lights;
// In red, the standard error of each light.
uniform sampler2D errors;
uniform sampler2D surfaces;
uniform sampler2D materials;
uniform int stride;
uniform float smoothing;

layout(location = 0) out vec4 light;
layout(location = 1) out vec2 error;

// The pixel that is drawn.
struct Middle { ivec2 pixel; Plane plane; vec4 material; vec4 light; float variance; };

// Weighted sums of how far the neighbours' lights are from the middle one, of the weights, and of the variances.
struct Sums { vec4 differences; vec4 weights; float variances; };

void add(inout Sums sums, Middle middle, ivec2 offset, float closeness) {
    ivec2 other = clamp(middle.pixel + offset, ivec2(0), frame_size() - 1);
    vec4 material = texelFetch(materials, other, 0), other_light = texelFetch(lights, other, 0);
    vec4 difference = other_light - middle.light;
    float other_error = texelFetch(errors, other, 0).r;
    // The same from both sides, so that what a bright pixel loses its neighbours gain.
    float explained = 9.0 * smoothing * smoothing * (middle.variance + other_error * other_error);
    float surprise = min(squared(difference) / (explained + 1e-14), 20.0);
    float unlike = unlikeness(middle.plane, offset, texelFetch(surfaces, other, 0));
    float weight = closeness * exp(-surprise * sqrt(surprise) - unlike);
    // A pixel that does not count is read all the same, so that no read waits for another.
    if (other != middle.pixel + offset || kept_apart(middle.material, middle.light, material, other_light)) weight = 0.0;
    vec4 weights = weight * vec4(trust(middle.material, material), 1.0);
    sums.differences += weights * difference;
    sums.weights += weights;
    float share = dot(weights.rgb, vec3(other_error / 3.0));
    sums.variances += share * share;
}

// Adds the pixel at an offset, and at its three quarter turns. NVIDIA's compiler would not unroll a loop.
void add_four(inout Sums sums, Middle middle, ivec2 offset, float closeness) {
    add(sums, middle, offset, closeness);
    add(sums, middle, ivec2(-offset.y, offset.x), closeness);
    add(sums, middle, -offset, closeness);
    add(sums, middle, ivec2(offset.y, -offset.x), closeness);
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    float own_error = texelFetch(errors, pixel, 0).r;
    Plane plane = plane_at(pixel, texelFetch(surfaces, pixel, 0));
    vec4 material = texelFetch(materials, pixel, 0);
    Middle middle = Middle(pixel, plane, material, texelFetch(lights, pixel, 0), own_error * own_error);

    Sums sums = Sums(vec4(0.0), vec4(1.0), middle.variance);
    add_four(sums, middle, ivec2(stride, 0), 0.65);
    // From this far, the corners are worth under 0.1 dB.
    if (stride < 16) add_four(sums, middle, ivec2(stride, stride), 0.25);
    light = round_to_half(middle.light + sums.differences / sums.weights);
    error = vec2(sqrt(sums.variances) / dot(sums.weights.rgb, vec3(1.0 / 3.0)), 0.0);
}
