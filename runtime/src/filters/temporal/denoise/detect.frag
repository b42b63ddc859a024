// Finds how far the light around each block has moved away from the history, beyond what chance explains.
//
// A narrow window finds a shadow's passing, and a wide one a faint change. The drift, which is a running mean of the
// residuals, finds a slow fade.
#include "../half.glsl"
#include "blocks.glsl"
#include "surface.glsl"

// The outputs of `gather.frag`.
uniform sampler2D block_residuals;
uniform sampler2D block_statistics;
// The last frame's output.
uniform sampler2D past_changes;
uniform float response;

layout(location = 0) out vec2 change_and_drift;

const int REACH = 2;
// A change must be almost three standard errors.
const float SIGNIFICANT = 8.0;
// The share of the drift that is its newest residual.
const float DRIFT_RATE = 0.15;
// The share of a residual's variance that averaging over time and space leaves in the drift.
const float DRIFT_VARIANCE = 0.011;

// Weighted sums over some blocks. `chance` is the variance of `residuals` under a light that stays the same.
struct Area { vec4 residuals; float chance; float weights; };

void add(inout Area area, vec4 residual, float error, float weight) {
    area.residuals += weight * residual;
    area.chance += weight * weight * error * error;
    area.weights += weight;
}

// The square of the change, beyond what chance explains.
float change_in(Area area) {
    return (response * squared(area.residuals) - SIGNIFICANT * area.chance) / (area.weights * area.weights);
}

// The drift of what a block shows, as it was a frame ago.
float past_drift(ivec2 block) {
    if (!frame_has_past) return 0.0;
    ivec2 pixel = block * BLOCK_WIDTH + BLOCK_WIDTH / 2;
    vec2 place = gl_FragCoord.xy * float(BLOCK_WIDTH) - motion_at(pixel) * vec2(frame_size());
    // Averaged with its neighbours anew in each frame, the drift comes to rest on ever more pixels.
    float sum = 0.0;
    for (int corner = 0; corner < 4; corner++) {
        vec2 offset = (vec2(corner & 1, corner >> 1) * 2.0 - 1.0) * 1.5;
        sum += textureLod(past_changes, uv_in_blocks(block_residuals, place + offset), 0.0).y;
    }
    return sum / 4.0;
}

void main() {
    ivec2 block = ivec2(gl_FragCoord.xy);
    Area narrow = Area(vec4(0.0), 0.0, 1e-6), wide = narrow;
    ivec2 first = max(block - REACH, 0), last = min(block + REACH, textureSize(block_residuals, 0) - 1);
    for (int y = first.y; y <= last.y; y++) {
        for (int x = first.x; x <= last.x; x++) {
            vec4 residual = texelFetch(block_residuals, ivec2(x, y), 0);
            vec2 error_and_weight = texelFetch(block_statistics, ivec2(x, y), 0).xy;
            vec2 offset = vec2(ivec2(x, y) - block);
            vec2 weights = error_and_weight.y * exp(-vec2(1.0, 0.25) * dot(offset, offset));
            add(narrow, residual, error_and_weight.x, weights.x);
            add(wide, residual, error_and_weight.x, weights.y);
        }
    }

    // The mean weight is low where the history was dropped, and the drift goes with it.
    float kept = texelFetch(block_statistics, block, 0).y;
    float brightness = dot(narrow.residuals.rgb, vec3(inversesqrt(3.0))) / narrow.weights;
    float drift = mix(kept * past_drift(block), brightness, DRIFT_RATE);
    float drift_chance = SIGNIFICANT * DRIFT_VARIANCE * narrow.chance / (narrow.weights * narrow.weights);

    float change = max(change_in(narrow), change_in(wide));
    change = max(change, response * drift * drift - drift_chance);
    change_and_drift = round_to_half(vec4(sqrt(max(change, 0.0)), drift, 0.0, 0.0)).xy;
}
