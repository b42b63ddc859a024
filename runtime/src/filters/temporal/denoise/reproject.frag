// Brings the history to where its surfaces are now, and takes the albedo out of the new samples.
#include "../mend.glsl"
#include "albedo.glsl"
#include "half.glsl"
#include "history.glsl"
#include "surface.glsl"

uniform sampler2D color;
// Both read as 0 if the frame has none.
uniform sampler2D normal;
uniform sampler2D mask;

layout(location = 0) out vec4 light;
layout(location = 1) out vec4 statistics;
layout(location = 2) out vec4 surface;
layout(location = 3) out vec4 new_sample;

// `expected` is this surface as it was a frame ago.
bool was_here(ivec2 texel, vec4 expected, float tolerance) {
    vec4 was = fetch_clamped(past_surfaces, texel);
    return abs(was.w - expected.w) <= tolerance && distance(was.xyz, expected.xyz) < 0.6;
}

// Adds the texels within `reach` of `place` that showed this surface, by a tent. Returns the sum of their weights.
float gather(vec2 place, int reach, vec4 expected, float tolerance) {
    ivec2 first = ivec2(floor(place - 0.5)) + 1 - reach;
    float total = 0.0;
    for (int y = 0; y < 2 * reach; y++) {
        for (int x = 0; x < 2 * reach; x++) {
            ivec2 texel = first + ivec2(x, y);
            vec2 tent = 1.0 - abs(vec2(texel) + 0.5 - place) / float(reach);
            float weight = was_here(texel, expected, tolerance) ? tent.x * tent.y : 0.0;
            light += weight * fetch_clamped(past_light, texel);
            statistics += weight * fetch_clamped(past_statistics, texel);
            total += weight;
        }
    }
    return total;
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec2 size = vec2(frame_size());
    float depth = depth_at(pixel);
    vec2 depths = finite_or(view_depths(sample_uv(pixel), depth).xyxy, vec4(FARTHEST)).xy;
    surface = vec4(clamp(finite_or(fetch_clamped(normal, pixel), vec4(0.0)).xyz, -1.0, 1.0), depths.x);
    if (is_sky(depth)) surface = vec4(0.0, 0.0, 0.0, depths.y = FARTHEST);
    new_sample = round_to_half(fetch_mended(color, pixel) / reflectance_at(pixel));
    light = statistics = vec4(0.0);

    // Jitter is left out, so that a still picture is never resampled.
    vec2 place = gl_FragCoord.xy - motion_at(pixel) * size;
    if (!frame_has_past || !in_view(place / size)) return;

    Plane plane = plane_at(pixel, surface);
    vec2 slope = abs(plane.above.xy - surface.w * plane.below.xy);
    float tolerance = 0.03 * abs(depths.y) + slope.x + slope.y;
    vec4 expected = vec4(surface.xyz, depths.y);
    float total = gather(place, 1, expected, tolerance);
    // Something thinner than a pixel may have fallen between the samples here, and still have been seen nearby.
    bool is_whole = total > 0.999, is_lost = total < 0.01;
    if (is_lost) total += gather(place, 2, expected, tolerance);
    if (total < 0.01) {
        light = statistics = vec4(0.0);
        return;
    }

    light = round_to_half(is_whole && 1.0 > 0.5 ? sample_catmull_rom(past_light, place / size) : light / total);
    statistics /= total;
    if (is_lost) statistics.z = min(statistics.z, 8.0);
    statistics.z *= 1.0 - clamp(finite_or(fetch_clamped(mask, pixel), vec4(1.0)).r, 0.0, 1.0);
}
