// Blends the nearest sample into each texel of the history, which may be finer than the frame.
#include "../coverage.glsl"
#include "../half.glsl"
#include "hidden.glsl"
#include "neighbourhood.glsl"
#include "relight.glsl"
#include "resample.glsl"

uniform float max_samples;
uniform float clip;
uniform vec2 size;
uniform sampler2D samples;
uniform sampler2D flips;
uniform sampler2D mask;
uniform sampler2D tracks;
uniform sampler2D past;
uniform sampler2D past_state;

in vec2 uv;
layout(location = 0) out vec4 result;
layout(location = 1) out vec4 state;
// The filter's output, where the target has it.
layout(location = 2) out vec4 shown;

struct History {
    vec4 color;
    // How many samples it is worth.
    float count;
    // How far samples usually lie from it, relative to it: large on edges and wires, and near 0 where it is smooth.
    float noise;
    // How far they have lately lain to one side, which tells of a slow change.
    float lean;
    // The share of its count that this frame took away.
    float rejected;
    // 0 if it was read at a texel's centre, and else near 1.
    float moving;
};

// The mean square of the channels' relative differences.
float apart(vec4 a, vec4 b) {
    vec4 difference = (a - b) / (abs(a) + abs(b) + DARK * full_scale());
    return dot(difference, difference) / 3.0;
}

History recall(Neighbourhood now, ivec2 pixel, vec2 place, float unmasked) {
    vec4 track = texelFetch(tracks, pixel, 0);
    vec2 motion = sky_motion(uv) + track.xy / vec2(frame_size()), before = uv - motion;
    if (!frame_has_past || !in_view(before)) return History(now.smoothed, 0.0, 0.0, 0.0, 1.0, 0.0);

    float blur;
    Relighting relighting = relighting_at(place);
    vec4 recalled = relit(resample(past, -motion * size, now.low, blur), relighting, pixel);
    vec4 was = textureLod(past_state, before, 0.0);
    float count = was.x, noise = was.y, lean = was.z;
    float moving = blur / (blur + MOVING_BLUR), wide_change = dot(relighting.wide, relighting.wide);
    float doubt = track.w + hidden_doubt(track, before)
        + WIDE_COST * wide_change / (1.0 + WIDE_CAP * wide_change)
        + NEAR_COST * dot(relighting.near, relighting.near);

    // A wire thinner than a pixel may miss all nine samples, so the clip is widened by the texel's own noise.
    // That excuse lapses when there is other reason for doubt, or the edges of what has gone would linger.
    float suspicion = SLACK_DOUBT * doubt + SLACK_LOSS * square(min(count * doubt, 100.0));
    float looseness = clip * mix(SLACK_AT_REST, SLACK_MOVING, moving) / (1.0 + suspicion);
    vec4 dark = DARK * full_scale(), full_slack = looseness * noise * (abs(recalled) + dark);
    // A light that passed without motion vectors looks like such a wire too, so only what keeps flipping may lie far
    // from the samples.
    vec4 most_slack = min(looseness * noise * (SLACK_CAP * abs(now.high) + dark),
                          0.5 * abs(now.high) + mix(MOST_SLACK_AT_REST, MOST_SLACK_MOVING, moving) * full_scale());
    vec4 swing_slack = clip * now.swing / (1.0 + suspicion) * full_scale() / white;
    vec4 slack = max(min(full_slack, most_slack), swing_slack);
    vec4 kept = clamp(recalled, now.low - slack, now.high + slack);

    // As in a Kalman filter, each reason to distrust the history adds to its variance, which is 1 / count.
    float variance = square(noise);
    // A run of samples on one side of an edge makes them lean too.
    float lean_variance = variance + LEAN_SWING * square(min(now.swing / (peak(abs(recalled)) + dark.r), 1.0));
    float distrust = doubt
        + BLUR_COST * blur * (1.0 + SMOOTH_BLUR_COST / (variance + SMOOTH_FLOOR))
        + CLIP_COST * apart(kept, recalled) / (variance + CLIP_FLOOR)
        + LEAN_COST * square(square(lean) / (lean_variance + LEAN_FLOOR));
    float trust = unmasked / (1.0 + count * distrust);
    return History(kept, count * trust, noise, lean, 1.0 - trust, moving);
}

// A lone bright sample is held to a few times its neighbours and its past. If it stays or recurs, it grows.
vec4 without_firefly(Neighbourhood now, History history) {
    // The past of a light that few samples hit is only that share of its level.
    float known = history.count > 0.0 ? peak(history.color) + now.swing : 0.0;
    float ceiling = max(white, 4.0 * max(now.brightest_other, known));
    return vec4(now.nearest.rgb * (ceiling / max(peak(now.nearest), ceiling)), now.nearest.a);
}

// (noise, lean), after a sample of this weight.
vec2 learn(History history, Neighbourhood now, float weight) {
    float known = history.count / (history.count + KNOWN_COUNT), variance = square(history.noise);
    float contrast = apart(now.low, now.high);
    // A difference that the neighbours' contrast cannot explain is a change. Taken for noise, it would leave a ghost.
    float explained = NOISE_CAP * contrast + NOISE_KEEP * (1.0 - history.rejected) * variance;
    float seen = min(apart(now.nearest, history.color), explained);
    float rate = max(1.0 / (1.0 + NOISE_MEMORY * history.count), max(NOISE_RATE, history.rejected));
    variance = mix(variance, mix(FIRST_NOISE * contrast, seen, known), rate);

    // Measured against a dark history alone, the rare hits of a bright wire would be cut off, and the misses would lean.
    float scale = max(dot(abs(history.color.rgb) + DARK * white, vec3(1.0)), max(peak(now.high), now.swing));
    float off = clamp(dot(now.nearest.rgb - history.color.rgb, vec3(1.0)) / scale, -1.0, 3.0);
    return vec2(sqrt(variance), known * mix(history.lean, off, LEAN_RATE * weight));
}

// The weight of a sample that lies this many texels from the texel's centre.
float sample_weight(History history, vec2 offset) {
    float settled = history.count / (history.count + SETTLED_COUNT);
    float falloff = mix(FALLOFF_AT_FIRST, mix(FALLOFF_AT_REST, FALLOFF_MOVING, history.moving), settled);
    // A bell fills the texels sooner, but only a box leads to their true coverage. Its margin allows for rounding.
    float bell = exp2(-falloff * dot(offset, offset)), box = float(max(abs(offset.x), abs(offset.y)) < 0.502);
    return mix(bell, box, (1.0 - history.moving) * smoothstep(SOFT_COUNT, BOX_COUNT, history.count));
}

// A long average moves by less than a half float's step, and many devices round towards 0. Rounding up or down in
// proportion, by a threshold that changes with the frame, keeps the mean.
vec4 dither_to_half(vec4 value) {
    return cut_to_half(value, uint(fract(dot(frame_jitter, vec2(37.3, 91.7))) * 8191.0));
}

void main() {
    vec2 frame_pixels = vec2(frame_size()), place = uv * frame_pixels + frame_jitter;
    ivec2 pixel = clamp(ivec2(floor(place)), ivec2(0), frame_size() - 1);
    vec2 offset = vec2(pixel) + 0.5 - place, in_texels = offset * size / frame_pixels;
    float masked = textureLod(mask, (vec2(pixel) + 0.5) / frame_pixels, 0.0).r;
    float unmasked = 1.0 - clamp(finite_or(vec4(masked), vec4(1.0)).r, 0.0, 1.0);

    Neighbourhood now = look_around(samples, flips, pixel, offset);
    History history = recall(now, pixel, place, unmasked);
    now.nearest = without_firefly(now, history);

    float smoothing = SMOOTHING / (1.0 + square(SMOOTHING_FADE * history.count));
    vec3 weights = vec3(history.count, sample_weight(history, in_texels), smoothing);
    float count = min(dot(weights, vec3(1.0, 1.0, SMOOTHING_WORTH)), max_samples / TEXELS_A_PIXEL);
    state = vec4(count * unmasked, learn(history, now, weights.y), history.rejected);

    // Resampling would let a bright light grow into a blob. At rest nothing is resampled, and the mean stays linear.
    vec3 peaks = vec3(peak(history.color), peak(now.nearest), peak(now.smoothed));
    weights /= 1.0 + GLARE * history.moving * max(peaks / white - 1.0, 0.0);
    vec4 blend = mat3x4(history.color, now.nearest, now.smoothed) * (weights / dot(weights, vec3(1.0)));

    // A NaN would stay for ever, and spread.
    bool is_sound = is_finite(blend + state);
    result = dither_to_half(is_sound ? blend : now.nearest);
    state = is_sound ? round_to_half(state) : vec4(0.0, 0.0, 0.0, 1.0);
    shown = frame_transparent ? unpremultiplied(result) : result;
}
