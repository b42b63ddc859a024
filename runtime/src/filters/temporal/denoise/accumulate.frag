// Adds the new samples to the reprojected history, less the part of it that the light has moved away from.
//
// One sample says little about a change. The mean residual of its neighbours says more, and its standard error is known.
#include "half.glsl"
#include "history.glsl"
#include "surface.glsl"

uniform uint max_frames;
uniform float response;
uniform uint levels;
uniform float smoothing;
uniform sampler2D samples;

layout(location = 0) out vec4 light;
layout(location = 1) out vec4 statistics;
layout(location = 2) out vec4 surface;

const int REACH = int(3.0);
// The share of a trend that is its newest residual.
const float TREND_RATE = 0.25;

// Weighted sums over a window.
struct Sums { vec4 values; float squares; float trends; float weights; float squared_weights; };

const Sums EMPTY = Sums(vec4(0.0), 0.0, 0.0, 1e-12, 1e-24);

void add(inout Sums sums, vec4 value, float trend, float weight) {
    sums.values += weight * value;
    sums.squares += weight * squared(value);
    sums.trends += weight * trend;
    sums.weights += weight;
    sums.squared_weights += weight * weight;
}

// One over the number of samples that a window is worth.
float scarcity(Sums sums) {
    return sums.squared_weights / (sums.weights * sums.weights);
}

float variance(Sums sums) {
    float spread = max(sums.squares / sums.weights - squared(sums.values / sums.weights), 0.0);
    return spread / max(1.0 - scarcity(sums), 0.1);
}

float next_trend(float trend, vec4 residual) {
    return mix(trend, dot(residual.rgb, vec3(0.57735)), TREND_RATE);
}

// The square of the change that a window's residuals show, beyond what their variance explains.
float change(Sums residuals, float noise) {
    float chance = noise * scarcity(residuals) / max(response, 1e-3), trend = residuals.trends / residuals.weights;
    float sudden = squared(residuals.values / residuals.weights) - 9.0 * chance;
    float gradual = trend * trend - 9.0 * chance * TREND_RATE / (2.0 - TREND_RATE);
    return max(max(sudden, gradual), 0.0);
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    surface = texelFetch(past_surfaces, pixel, 0);
    Plane plane = plane_at(pixel, surface);

    Sums around = EMPTY, wide = EMPTY, narrow = EMPTY;
    ivec2 first = max(pixel - REACH, 0), last = min(pixel + REACH, frame_size() - 1);
    for (int y = first.y; y <= last.y; y++) {
        for (int x = first.x; x <= last.x; x++) {
            ivec2 other = ivec2(x, y), offset = other - pixel;
            float weight = exp(-0.5 * unlikeness(plane, offset, texelFetch(past_surfaces, other, 0)));
            vec4 value = texelFetch(samples, other, 0), residual = value - texelFetch(past_light, other, 0);
            Statistics past = unpack_statistics(texelFetch(past_statistics, other, 0));
            add(around, value, 0.0, weight);

            float trend = next_trend(past.trend, residual);
            weight *= past.count / (past.count + 1.0);
            add(wide, residual, trend, weight);
            add(narrow, residual, trend, weight * exp(-0.35 * dot(vec2(offset), vec2(offset))));
        }
    }

    Statistics past = unpack_statistics(texelFetch(past_statistics, pixel, 0));
    vec4 value = texelFetch(samples, pixel, 0), mean = texelFetch(past_light, pixel, 0), residual = value - mean;
    float count = min(past.count, float(max_frames) - 1.0), noise = variance(around);
    if (count > 0.0) {
        noise = min(noise, variance(wide));
        float expected = max(mix(noise, past.noise * past.noise, 0.5), 1e-14);
        float bias = max(change(wide, expected), 0.5 * change(narrow, max(expected, 1.0 * past.noise * past.noise)));
        // Smoothing removes noise but not bias, so bias weighs more.
        count /= 1.0 + count * 8.0 * response * bias / expected;
    }

    float kept = count / (count + 1.0);
    float own_noise = squared(residual) * kept;
    noise = mix(noise, own_noise, 0.5 * kept * kept * kept);
    noise = mix(noise, past.noise * past.noise, kept);
    float trend = next_trend(past.trend, residual) * kept * min(1.0, 1.0 * count / max(min(past.count, float(max_frames) - 1.0), 1e-3));

    light = round_to_half(mix(value, mean, kept));
    statistics = round_to_half(vec4(sqrt(noise / pow(count + 1.0, 1.0)), sqrt(noise), count + 1.0, trend));
}
