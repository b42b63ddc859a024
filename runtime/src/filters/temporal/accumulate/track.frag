// For each sample: where it was a frame ago, whether it could be seen there, and how its light has changed.
#include "hidden.glsl"

uniform sampler2D color;
uniform sampler2D past;
uniform sampler2D past_state;

// (motion in pixels less the sky's, view depth, doubt). A doubt of d leaves the history at most 1 / d samples.
layout(location = 0) out vec4 track;
// The relative change of each colour, times its weight, and that weight.
layout(location = 1) out vec4 change;

ivec2 nearest_in_cross(ivec2 pixel) {
    const ivec2 STEPS[4] = ivec2[](ivec2(-1, 0), ivec2(1, 0), ivec2(0, -1), ivec2(0, 1));
    ivec2 nearest = pixel;
    float least = depth_at(pixel);
    for (int index = 0; index < 4; index++) {
        float depth = depth_at(pixel + STEPS[index]);
        if (is_nearer(depth, least)) {
            least = depth;
            nearest = pixel + STEPS[index];
        }
    }
    return nearest;
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec2 size = vec2(frame_size()), uv = sample_uv(pixel);
    // The corners matter only to a finer history, whose texels lie nearer to them.
    ivec2 front = TUNING == 0 ? nearest_in_cross(pixel) : nearest_in_3x3(pixel);

    // An edge follows what is in front. On a slope the nearest pixel is always to one side, and would bias the motion.
    vec2 own = motion_at(pixel), in_front = motion_at(front);
    float slide = length((own - in_front) * size);
    vec2 motion = slide < SAME_MOTION ? own : in_front;
    vec2 before = uv - motion, parallax = (motion - sky_motion(uv)) * size;

    float doubt = SLIDE_DOUBT * square(slide) / (1.0 + SLIDE_CAP * square(slide));
    // Vectors that lead across a cut mean nothing, so they must not make the next frame doubt this one.
    const vec4 UNKNOWN = vec4(0.0, 0.0, FARTHEST, HALF_MAX);
    track = frame_has_past ? finite_or(vec4(parallax, view_depth(uv, depth_at(front)), doubt), UNKNOWN) : UNKNOWN;
    doubt += hidden_doubt(track, before);

    // Weighted by the inverse of the pixel's variance, so smooth pixels speak for the aliased ones among them.
    vec4 now = texelFetch(color, pixel, 0), expected = textureLod(past, before, 0.0);
    float noise = textureLod(past_state, before, 0.0).y, dark = DARK * white;
    // A small share of a far brighter texel swamps a linear read, but brings only that share of its noise.
    float closest = peak(abs(fetch_clamped(past, ivec2(before * vec2(textureSize(past, 0))))));
    float swamped = max(1.0 - SWAMPED_RATIO * (closest + dark) / (peak(abs(expected)) + dark), 0.0);
    float weight = WEIGHT_UNIT / ((square(noise) + square(swamped) + CHANGE_FLOOR) * (1.0 + CHANGE_DOUBT * doubt));
    vec4 relative = vec4((now.rgb - expected.rgb) / (abs(expected.rgb) + dark), 1.0);
    bool is_known = frame_has_past && in_view(before) && is_finite(relative * weight);
    change = is_known ? clamp(relative, -1.0, MOST_CHANGE) * weight : vec4(0.0);
}
