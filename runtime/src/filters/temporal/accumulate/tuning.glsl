// The constants of `Taa` and `Upscale`. The module's page in mod.rs explains the terms, and how to tune them.
//
// The tuner rewrites the numbers in each TUNED, and leaves a 0 alone. The plain constants are set by hand, for cases
// that the tests hold and the tuner's scenes are too few to show.
#pragma once

// TUNING is 0 for `Taa`, 1 for its highest quality, and 2 for `Upscale`.
#define TUNED(same, halved, enlarged) (TUNING == 0 ? (same) : TUNING == 1 ? (halved) : (enlarged))

// Colours under this share of white count as equally dark.
const float DARK = TUNED(0.086, 0.0198, 0.0579);

// Relighting. A sample's weight halves where the swing is RELIGHT_NOISE of its level. A weighted change of RELIGHT_AT
// is believed, and costs RELIGHT_COST of doubt for each unit. A pixel follows it unless its own sample shows otherwise,
// by more than NEIGHBOURS_SAY swings.
const float RELIGHT_NOISE = TUNED(0.056, 0.128, 0.108);
const float RELIGHT_AT = TUNED(0.0585, 0.0953, 0.105);
const float RELIGHT_COST = TUNED(0.763, 1.44, 0.159);
const float NEIGHBOURS_SAY = TUNED(2.38, 1.02, 0.9);

// Depths that differ by this share are those of two surfaces. The doubts are for each squared pixel of motion by which
// a surface has come out from behind another, or an edge slides over what is behind it.
const float DEPTH_GAP = 0.05;
const float HIDDEN_DOUBT = TUNED(1.9, 1.28, 2.26);
const float SLIDE_DOUBT = TUNED(0.05, 2.0, 0.7);

// The unit of a score is the swing, plus FLOOR_NOISE of the level, plus EDGE_NOISE of an edge that has stood for
// STEADY_COUNT samples. A wire's score is divided by 1 + THIN_EXCUSE.
const float FLOOR_NOISE = TUNED(0.004, 0.008, 0.004);
const float EDGE_NOISE = TUNED(2.12, 5.2, 2.48);
const float STEADY_COUNT = TUNED(80.0, 19.0, 45.0);
const float THIN_EXCUSE = TUNED(0.453, 0.3, 1.51);
const float MOST_SCORE = TUNED(6.06, 4.17, 7.35);

// Surprise begins at this share of the largest score. Lean costs doubt from LEAN_AT on. Both are pooled by four reads
// that lie POOL_REACH pixels away.
const float SURPRISE_AT = 0.7;
const float SURPRISE_COST = TUNED(1.4, 3.0, 2.9);
const float LEAN_FADE = TUNED(0.278, 0.391, 0.39);
const float LEAN_AT = TUNED(0.7, 0.55, 0.7);
const float LEAN_COST = TUNED(0.85, 5.53, 4.79);
const float MOST_LEAN_DOUBT = TUNED(1.26, 17.5, 1.87);
const float POOL_REACH = 0.6;

// Learning the swing; see `learn` in recall.glsl. The fades and SETTLE are shares for each frame.
const float FIRST_SWING = TUNED(1.15, 0.571, 0.397);
const float FIRST_FADE = TUNED(0.1, 0.0, 0.0);
const float RISE = TUNED(0.3, 1.0, 0.465);
const float SETTLE = 0.5;
const float SPIKE_LEAD = 2.5;
const float LEAST_FADE = 0.004;
const float ABSENCE_FADE = 2.7;

// The clip's slack in swings, how many times a unit of doubt halves it, and how soon it narrows for a moving lamp.
const float SLACK = 1.6;
const float SLACK_DOUBT = TUNED(3.95, 5.67, 6.67);
const float LAMP_TAIL = 2.0;

// Resampling: its kernel, the most that it may brighten, and the share by which it may pass the new samples' range.
const float LOBE = TUNED(0.344, 0.344, 0.398);
const float SKEW = TUNED(0.0963, 0.101, 0.0918);
const float FAR_LOBE = TUNED(0.147, 0.128, 0.113);
const float OVERSHOOT = TUNED(0.0991, 0.127, 0.0796);
const float UNSEEN = 0.02;

// The doubt for each unit of blur, and the blur at which the history counts as half moving. While it moves, what is
// brighter than white loses weight by GLARE, and a sample is corrected by PREDICTION of the history's slope.
const float BLUR_COST = TUNED(0.149, 0.106, 0.13);
const float MOVING_BLUR = TUNED(0.363, 0.283, 0.158);
const float GLARE = TUNED(0.594, 0.115, 0.588);
const float PREDICTION = TUNED(0.0, 1.65, 0.737);

// The nearest sample's weight halves FALLOFF times over a texel, and more while the count is low. At rest it has
// turned into a box by BOX_COUNT.
const float FALLOFF = TUNED(0.284, 2.39, 1.64);
const float YOUNG_FALLOFF = TUNED(28.2, 1.68, 2.82);
const float BOX_COUNT = TUNED(2.0, 2.6, 3.0);

// The estimate from the 3x3: its weight, how fast that fades with the count, and how many samples a unit of it is worth.
// Its kernel follows, and the multiple of white above which a sample loses weight in it.
const float SMOOTHING = TUNED(36.0, 0.239, 7.79);
const float SMOOTHING_FADE = TUNED(6.38, 14.4, 16.4);
const float SMOOTHING_WORTH = TUNED(0.0217, 0.208, 0.048);
const float SMOOTHING_FALLOFF = TUNED(2.3, 2.54, 1.81);
const float SMOOTHING_LOBE = TUNED(0.1, 0.156, 0.36);
const float SMOOTHING_WHITE = TUNED(2.43, 1.58, 0.672);
