// Averages the residuals of each block. Surfaces are not told apart, since their light tends to change together.
#include "../half.glsl"
#include "blocks.glsl"
#include "material.glsl"
#include "residuals.glsl"

uniform sampler2D materials;

layout(location = 0) out vec4 residual;
// The standard error of `residual`, the mean weight of the block's pixels, and the standard deviation of their residuals.
layout(location = 1) out vec4 statistics;

void main() {
    Window window = EMPTY;
    float past_variance = 0.0;
    ivec2 first = ivec2(gl_FragCoord.xy) * BLOCK_WIDTH, end = min(first + BLOCK_WIDTH, frame_size());
    for (int y = first.y; y < end.y; y++) {
        for (int x = first.x; x < end.x; x++) {
            ivec2 pixel = ivec2(x, y);
            vec2 past = texelFetch(past_statistics, pixel, 0).xy;
            float weight = texelFetch(materials, pixel, 0).a == LIT ? firmness(past.y) : 0.0;
            add(window, texelFetch(samples, pixel, 0) - texelFetch(past_lights, pixel, 0), weight);
            past_variance += weight * past.x * past.x;
        }
    }
    // The past knows of rare samples that this frame lacks. With the block's own variance, a firefly is no change.
    float own_variance = variance_of(window);
    float variance = max(own_variance, 0.5 * (own_variance + past_variance / window.weights));
    residual = round_to_half(mean_of(window));
    float weight = window.weights / float(BLOCK_WIDTH * BLOCK_WIDTH);
    statistics = round_to_half(vec4(sqrt(variance * scarcity(window)), weight, sqrt(own_variance), 0.0));
}
