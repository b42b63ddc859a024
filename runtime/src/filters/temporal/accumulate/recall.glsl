// What is left of a texel's history, once this frame has been held against it.
#pragma once
#include "clues.glsl"
#include "neighbourhood.glsl"
#include "relight.glsl"
#include "resample.glsl"

uniform float clip;
uniform sampler2D clue_bytes;

struct History {
    vec4 color;
    State state;
    // 0 if it was read at a texel's centre, and else up to about 1.
    float moving;
    // What to add to the nearest sample, to make it stand for the texel's centre.
    vec4 to_centre;
};

// A texel, and the sample that is nearest to it.
struct Site {
    vec2 uv;
    // How far it has moved since the last frame, and how far the sample is from it, both in uv.
    vec2 motion;
    vec2 to_sample;
    // Where it lies among the frame's pixels, and the pixel of the sample.
    vec2 place;
    ivec2 pixel;
    // The share of the history that the mask allows.
    float unmasked;
};

// Where nothing is known, any contrast is taken for aliasing, until the spikes show less.
History no_history(Neighbourhood now) {
    return History(now.smoothed, State(0.0, 0.0, FIRST_SWING * gap(now.low, now.high), 1.0), 0.0, vec4(0.0));
}

// The doubt that the light is as it was. One sample may be aliasing, but its neighbours are seldom off in the same way.
float doubt_of_light(vec2 place, vec3 wide_change) {
    // Reads beyond the border would repeat its samples, and one pixel's run would pass for that of several.
    place = min(max(place, 1.5), vec2(frame_size()) - 1.5);
    vec4 sum = vec4(0.0);
    for (int index = 0; index < 4; index++) {
        vec2 corner = vec2(index & 1, index >> 1) * 2.0 - 1.0;
        sum += textureLod(clue_bytes, (place + POOL_REACH * corner) / vec2(frame_size()), 0.0);
    }
    Clues pooled = unpack_clues(0.25 * sum);
    float leaning = min(LEAN_COST * square(max(abs(pooled.lean) - LEAN_AT, 0.0)), MOST_LEAN_DOUBT);
    return SURPRISE_COST * pooled.surprise + leaning + RELIGHT_COST * length(wide_change);
}

// Under jitter, a pixel on an edge, a wire or a star keeps flipping between the colours that share it. A light that is
// switched flips it once, and a firefly or a shadow that passes flips it twice. So a flip raises only the spike, and the
// swing rises when further flips come up to that, or at once by as much as is `excused`.
//
// `absence` is 1 while frame after frame misses what the history holds. The spike starts above the flip and sinks,
// as a timer does. Once it is down to the swing, both fade fast: that is how a star goes out.
State learn(State state, float flip, float excused, float absence) {
    // This is the share of the pixel that the missed thing covers. A thin wire is hit seldom, and is waited for longer.
    float share = min(flip / max(max(state.swing, state.spike / SPIKE_LEAD), 1e-12), MOST_SHARE);
    // What is far brighter than white gets less patience, since even the faint halo of such a light would show.
    float impatience = SHARE_FADE * square(share) + GLARE_FADE * smoothstep(GLARE_FROM, FULL_GLARE, state.swing / white());
    float has_expired = 1.0 - smoothstep(1.0, EXPIRY_LEAD, state.spike / max(state.swing, 1e-12));
    float fade = 1.0 + LEAST_FADE + absence * (impatience + EXPIRED_FADE * has_expired);
    float spike = max(state.spike / fade, (1.0 - absence) * SPIKE_LEAD * flip);

    float recurring = min(flip, state.spike / SPIKE_LEAD + excused);
    // In a finer history, most frames may miss a wire that a texel lies on. So an old texel learns from those too.
    float heed = 1.0 - absence * (1.0 - smoothstep(0.0, OLD_COUNT, state.count));
    float swing = state.swing + heed * RISE / (1.0 + RISE) * max(recurring - state.swing, 0.0);
    // A first guess gives way to the flips that have been seen. While they are absent, only the whole spike bounds it.
    float most_swing = spike * mix(MOST_SWING, 1.0, absence);
    swing -= max(SETTLE, ABSENT_SETTLE * absence) * max(swing - most_swing, 0.0) + LEAST_FADE * swing;
    return State(state.count, spike, swing, state.rejected);
}

History recall(Site site, Neighbourhood now) {
    History fresh = no_history(now);
    vec2 before = site.uv - site.motion;
    if (!frame_has_past || !in_view(before)) return fresh;

    Resampled read = resample(-site.motion * size, now);
    float moving = read.blur / (read.blur + MOVING_BLUR);
    State was = state_at(before);
    Clues clues = unpack_clues(texelFetch(clue_bytes, site.pixel, 0));
    vec3 wide_change = wide_change_at(site.place);
    vec4 recalled = relit(read.sharp, was.swing, now.nearest, wide_change);
    recalled = clamp(recalled, min(read.sharp, now.low), max(read.sharp, now.high));
    float doubt = clues.hidden + doubt_of_light(site.place, wide_change);

    vec4 inside = clamp(recalled, now.low, now.high);
    float flip = gap(now.nearest, recalled), outside = gap(inside, recalled);
    float excused = flip * max(clues.credit - 1.0, 0.0), is_run = max(1.0 - clues.credit, 0.0);
    // A run of surprises is no aliasing either, but something that passes.
    float absence = is_run * min(outside / max(flip, 1e-20) + SURPRISE_ABSENCE * clues.surprise, 1.0);
    State state = learn(was, flip, excused, absence);
    // What was learnt of another surface says nothing of this one.
    float still_true = site.unmasked / (1.0 + clues.hidden);
    state.swing = mix(fresh.state.swing, state.swing, still_true);
    // The swing that a passing lamp leaves behind would keep its specks, as if they were stars.
    float wake = 1.0 + LAMP_WAKE * clues.hidden * max(state.swing / white() - 1.0, 0.0);
    state.swing /= wake;
    state.spike *= still_true / wake;

    // A wire thinner than a pixel may miss all nine samples, so the clip is widened by the swing.
    // That excuse lapses when there is other reason for doubt, or the edges of what has gone would linger.
    float slack = clip * SLACK * max(was.swing, excused) * exp2(-SLACK_DOUBT * doubt);
    recalled = mix(inside, recalled, min(slack / max(outside, 1e-20), 1.0));

    // As in a Kalman filter, each reason to distrust the history adds to its variance, which is 1 / count.
    float trust = site.unmasked / (1.0 + was.count * (doubt + BLUR_COST * read.blur));
    state.count *= trust;
    state.rejected = 1.0 - trust;

    // A finer history's own slope tells how a sample beside the centre differs from it. At rest the offsets cancel.
    vec4 slope = TUNING == 0 ? vec4(0.0) : read.soft - exposed(textureLod(past, before + site.to_sample, 0.0));
    return History(recalled, state, moving, PREDICTION * moving * state.count / (state.count + 1.0) * slope);
}
