#include <uniformly/frame_history.glsl>

uniform float feedback;
uniform float clip;
uniform sampler2D color;
uniform sampler2D depth;
uniform sampler2D past;
uniform PushHistory history;
uniform Convention convention;

in vec2 uv;
out vec4 result;

const float HALF_MAX = 65504.0;

// By its bits, since a driver may assume that `isnan` is false.
bool is_finite(vec4 value) {
    return all(lessThan(floatBitsToUint(value) & 0x7fffffffu, uvec4(0x7f800000u)));
}

void main() {
    ivec2 size = textureSize(color, 0);
    ivec2 centre = ivec2(gl_FragCoord.xy);

    // The colours around the pixel, and the nearest depth, which makes an edge move with the object in front.
    vec4 sum = vec4(0.0), squares = vec4(0.0);
    float count = 0.0;
    float nearest = convention.reversed ? 0.0 : 1.0;
    for (int y = -1; y <= 1; y++) {
        for (int x = -1; x <= 1; x++) {
            ivec2 at = clamp(centre + ivec2(x, y), ivec2(0), size - 1);
            float z = texelFetch(depth, at, 0).r;
            nearest = convention.reversed ? max(nearest, z) : min(nearest, z);
            vec4 neighbour = texelFetch(color, at, 0);
            if (is_finite(neighbour)) {
                neighbour = clamp(neighbour, -HALF_MAX, HALF_MAX);
                sum += neighbour;
                squares += neighbour * neighbour;
                count += 1.0;
            }
        }
    }
    vec4 mean = sum / max(count, 1.0);
    vec4 spread = clip * sqrt(max(squares / max(count, 1.0) - mean * mean, 0.0));

    // `mix(NaN, x, 1.0)` is still NaN, so a bad sample is replaced, and never enters the history.
    vec4 now = texelFetch(color, centre, 0);
    now = is_finite(now) ? clamp(now, -HALF_MAX, HALF_MAX) : mean;

    vec4 before = history_reproject(history.reprojection, convention, uv, nearest);
    bool was_in_view = before.w > 0.0 && all(lessThanEqual(abs(before.xy - 0.5), vec2(0.5)));
    if (history_available(history.params) && was_in_view) {
        // The box holds the pixel's own sample too, or a thin line would be clipped even when nothing changes.
        vec4 kept = clamp(textureLod(past, before.xy, 0.0), min(mean - spread, now), max(mean + spread, now));
        result = mix(now, kept, feedback);
    } else {
        result = now;
    }
}
