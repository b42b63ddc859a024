// Adds the new samples to the reprojected history, less the part of it that the light has moved away from.
//
// `detect.frag` has found the wide changes. A window of a few pixels of the same surface finds a small shadow, and the
// noise.
#include "../half.glsl"
#include "blocks.glsl"
#include "fit.glsl"
#include "material.glsl"
#include "residuals.glsl"

uniform sampler2D surfaces;
uniform sampler2D materials;
// The outputs of `gather.frag` and `detect.frag`.
uniform sampler2D block_statistics;
uniform sampler2D block_changes;
uniform uint max_frames;
uniform float response;

// The mean light, and alpha.
layout(location = 0) out vec4 light;
// The standard error of `light`, and how many samples it is worth. A variance would not fit a half float.
layout(location = 1) out vec2 error_and_count;

// A change must be 3.6 standard errors, since the mean of so few samples has long tails.
const float SIGNIFICANT = 13.0;
// The spatial filter removes noise but not lag, so lag counts this many times more.
const float COST_OF_LAG = 48.0;

// The pixel that is drawn.
struct Middle { ivec2 pixel; Plane plane; vec4 material; vec4 value; };

// What is known of the pixels around it.
struct Neighbours { Window samples; Fit fit; Window residuals; float past_variances; };

void add(inout Neighbours around, Middle middle, ivec2 offset) {
    ivec2 other = clamp(middle.pixel + offset, ivec2(0), frame_size() - 1);
    vec4 material = texelFetch(materials, other, 0), value = texelFetch(samples, other, 0);
    // Looser than in the spatial filter: surfaces whose light differs still tend to change together.
    float weight = exp(-0.15 * unlikeness(middle.plane, offset, texelFetch(surfaces, other, 0)));
    if (other != middle.pixel + offset || kept_apart(middle.material, middle.value, material, value)) weight = 0.0;
    vec4 albedo = reflectance(material), own_albedo = reflectance(middle.material);
    add(around.samples, value, weight);
    add(around.fit, albedo - own_albedo, albedo * value - own_albedo * middle.value, weight);

    vec2 past = texelFetch(past_statistics, other, 0).xy;
    weight *= firmness(past.y);
    add(around.residuals, value - texelFetch(past_lights, other, 0), weight);
    around.past_variances += weight * past.x * past.x;
}

// Adds the pixel at an offset, and at its three quarter turns.
void add_four(inout Neighbours around, Middle middle, ivec2 offset) {
    add(around, middle, offset);
    add(around, middle, ivec2(-offset.y, offset.x));
    add(around, middle, -offset);
    add(around, middle, ivec2(offset.y, -offset.x));
}

// NVIDIA's compiler does not unroll a loop of this size, which then takes about 1.4 times as long.
Neighbours neighbours_of(Middle middle) {
    Neighbours around = Neighbours(EMPTY, Fit(vec4(0.0), vec4(0.0), vec4(0.0), vec4(0.0), vec4(0.0)), EMPTY, 0.0);
    add(around, middle, ivec2(0, 0));
    add_four(around, middle, ivec2(1, 0));
    add_four(around, middle, ivec2(1, 1));
    add_four(around, middle, ivec2(2, 1));
    add_four(around, middle, ivec2(1, 2));
    return around;
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec4 material = texelFetch(materials, pixel, 0), value = texelFetch(samples, pixel, 0);
    Neighbours around = neighbours_of(Middle(pixel, plane_at(pixel, texelFetch(surfaces, pixel, 0)), material, value));
    // The window's and not the pixel's own, or pixels that had been unlucky would be the first to forget.
    float past_variance = around.past_variances / around.residuals.weights;

    vec2 past = texelFetch(past_statistics, pixel, 0).xy;
    vec2 limits = misfit(around.fit, around.samples, reflectance(material), reflectance(material) * value);
    vec2 in_blocks = uv_in_blocks(block_changes, gl_FragCoord.xy);
    // Where samples take few values, those of a small window can all equal their past by chance.
    float block_deviation = textureLod(block_statistics, in_blocks, 0.0).z;
    float residual_variance = max(variance_of(around.residuals), block_deviation * block_deviation);
    float count = min(past.y, float(max_frames) - 1.0), variance = min(variance_of(around.samples), limits.x);
    if (count > 0.0) {
        variance = min(variance, residual_variance);
        float expected = max(mix(variance, past_variance, 0.6), 1e-14);
        // With the window's own variance, a lone firefly is never significant.
        float chance = max(max(expected, past_variance), 0.5 * variance_of(around.residuals));
        float near = response * squared(mean_of(around.residuals)) - SIGNIFICANT * chance * scarcity(around.residuals);
        float wide = textureLod(block_changes, in_blocks, 0.0).x;
        // The history's error was `expected / count`, and now has the change in it too.
        count /= 1.0 + count * COST_OF_LAG * max(near, wide * wide) / expected;
    }

    // Where there is no noise, the sample is right, and a history that differs has only been blurred.
    vec4 mean = texelFetch(past_lights, pixel, 0);
    float leeway = FURTHEST_SAMPLE * sqrt(max(limits.x, past_variance));
    if (response > 0.0) mean = clamp(mean, value - leeway, value + leeway);
    light = round_to_half(mix(value, mean, firmness(count)));

    // A firefly's own deviation marks it as noise, so that the spatial filter spreads it.
    vec4 deviation = value - mix(mean_of(around.samples), mean, min(count, 1.0));
    variance = mix(variance, min(squared(deviation), limits.y), 0.25);
    // A first frame cannot tell detail from noise. Residuals have no detail, so the second limits that estimate to theirs.
    float own_past = count > 1.5 ? past.x * past.x : min(past.x * past.x, residual_variance);
    variance = mix(variance, own_past, firmness(count));
    error_and_count = round_to_half(vec4(sqrt(variance / (count + 1.0)), count + 1.0, 0.0, 0.0)).xy;
}
