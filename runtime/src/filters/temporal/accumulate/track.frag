// For each sample: where it was a frame ago, whether it could be seen there, and how its light has changed.
#include "../half.glsl"
#include "../mend.glsl"
#include "flips.glsl"
#include "hidden.glsl"

uniform sampler2D color;
uniform sampler2D past;
uniform sampler2D past_samples;
uniform sampler2D past_state;

// (motion in pixels less the sky's, view depth, doubt). A doubt of d leaves the history at most 1 / d samples.
layout(location = 0) out vec4 track;
// The sample as the history holds it: finite, and premultiplied if the frame is transparent.
layout(location = 1) out vec4 now;
// The `height`, `count` and `swing` of its `Flips`.
layout(location = 2) out vec4 flip_record;
// The relative change of each colour, times its weight, and that weight.
layout(location = 3) out vec4 change;

ivec2 nearest_in_cross(ivec2 pixel) {
    ivec2 nearest = pixel;
    float least = depth_at(pixel);
    for (int index = 0; index < 4; index++) {
        float depth = depth_at(pixel + CROSS[index]);
        if (is_nearer(depth, least)) {
            least = depth;
            nearest = pixel + CROSS[index];
        }
    }
    return nearest;
}

// The output `change`, where the history has this `noise`. For `steadiness`, see `count_flips`.
// It is weighted by the inverse of the pixel's variance, so smooth pixels speak for the aliased ones among them.
vec4 change_of_light(Comparison colors, float noise, float steadiness) {
    vec3 seen = colors.now.rgb, expected = colors.expected.rgb, closest = colors.closest.rgb;
    vec3 scale = abs(expected) + DARK * white;
    // A small share of a far brighter texel swamps a linear read, but brings only that share of its noise.
    vec3 swamped = max(1.0 - SWAMPED_RATIO * (abs(closest) + DARK * white) / scale, 0.0);
    float weight = WEIGHT_UNIT / (square(noise) + square(peak(swamped.rgbb)) + CHANGE_FLOOR);
    // Beside an edge, a linear read is off although nothing has changed. The sample then agrees with the nearest texel,
    // or it repeats the last sample. A young history may still be catching up with an earlier change, though.
    vec3 since_last = LAST_SAY * abs(seen - colors.last.rgb);
    vec3 most = min(CLOSEST_SAY * abs(seen - closest), since_last + (1.0 - steadiness) * MOST_CHANGE * scale);
    vec3 relative = clamp(seen - expected, -most, most) / scale;
    return vec4(clamp(relative, -1.0, MOST_CHANGE), 1.0) * weight;
}

Comparison without_coverage(Comparison colors) {
    return Comparison(unpremultiplied(colors.now), unpremultiplied(colors.last),
                      unpremultiplied(colors.expected), unpremultiplied(colors.closest));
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

    now = round_to_half(fetch_mended(color, pixel));
    change = flip_record = vec4(0.0);
    if (!frame_has_past || !in_view(before)) return;

    doubt += hidden_doubt(track, before);
    ivec2 past_pixel = ivec2(before * size);
    vec4 closest = fetch_clamped(past, ivec2(before * vec2(textureSize(past, 0))));
    Comparison colors = Comparison(now, fetch_in_frame(past_samples, past_pixel), textureLod(past, before, 0.0), closest);
    float keep = 1.0 / (1.0 + doubt + FADE_IN_MOTION * length(motion * size));
    vec4 state = textureLod(past_state, before, 0.0);
    float count = state.x, noise = state.y;
    float steadiness = smoothstep(0.5 * STEADY_COUNT, STEADY_COUNT, count);
    Flips flips = count_flips(colors, past_pixel, keep, steadiness);
    flip_record = round_to_half(finite_or(vec4(flips.height, flips.count, flips.swing, 0.0), vec4(0.0)));

    // Along the pixel grid, a whole edge flips at once, which would pass for a change of light.
    float say = (1.0 - flips.explained) / (1.0 + CHANGE_DOUBT * doubt);
    if (frame_transparent) {
        // A change of coverage is no change of light, and a colour that is hardly there says little.
        say *= colors.now.a * colors.expected.a;
        colors = without_coverage(colors);
    }
    change = finite_or(say * change_of_light(colors, noise, steadiness), vec4(0.0));
}
