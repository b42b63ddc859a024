// Compares a block of 8x8 samples with the history, to find a change of light that is too faint for one sample to show.
#include "../mend.glsl"
#include "shared.glsl"

// The weighted sum of the relative change of each colour, and the sum of the weights.
layout(location = 0) out vec4 change;

void main() {
    change = vec4(0.0);
    if (!frame_has_past) return;
    for (int index = 0; index < 16; index++) {
        // The samples are staggered, so that no stripes can line up with them all.
        ivec2 cell = ivec2(index & 3, index >> 2);
        ivec2 pixel = min(8 * ivec2(gl_FragCoord.xy) + 2 * cell + (cell.yx & 1), frame_size() - 1);
        vec2 before = sample_uv(pixel) - motion_at(pixel);
        vec4 now = fetch_color(color, pixel), expected = exposed(textureLod(past, before, 0.0));
        vec4 level = level_of(expected);
        // Weighted by the inverse of its variance, a smooth pixel speaks for the aliased ones around it.
        float weight = float(in_view(before) && is_finite(now)) / (1.0 + square(state_at(before).swing / (RELIGHT_NOISE * peak(level))));
        vec3 relative = clamp((now - expected).rgb / level.rgb, -1.0, 2.0);
        change += finite_or(vec4(relative, 1.0) * weight / 16.0, vec4(0.0));
    }
}
