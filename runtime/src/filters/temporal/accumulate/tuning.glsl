// The constants of `Taa` and `Upscale`. The module's page in mod.rs explains the terms, and how to tune them.
//
// The tuner rewrites the numbers in each TUNED, and leaves a 0 alone. The plain constants are set by hand, for cases
// that the tests hold and the tuner's scenes are too few to show.
#pragma once

// TUNING is 0 for `Taa`, 1 for its highest quality, and 2 for `Upscale`.
#define TUNED(same, halved, enlarged) (TUNING == 0 ? (same) : TUNING == 1 ? (halved) : (enlarged))

// Colours under this share of white count as equally dark.
const float DARK = TUNED(0.0775, 0.0308, 0.0605);

// Relighting. A sample's weight halves where the swing is RELIGHT_NOISE of its level. A weighted change of RELIGHT_AT
// is believed, and costs RELIGHT_COST of doubt for each unit. A pixel follows it unless its own sample shows otherwise,
// by more than NEIGHBOURS_SAY swings.
const float RELIGHT_NOISE = TUNED(0.056, 0.179, 0.122);
const float RELIGHT_AT = TUNED(0.0738, 0.14, 0.129);
const float RELIGHT_COST = TUNED(0.696, 3.16, 0.4);
const float NEIGHBOURS_SAY = TUNED(1.68, 0.839, 0.921);

// Depths that differ by this share are those of two surfaces. The doubts are for each squared pixel of motion by which
// a surface has come out from behind another, or an edge slides over what is behind it.
const float DEPTH_GAP = 0.05;
const float HIDDEN_DOUBT = TUNED(1.96, 1.05, 1.52);
const float SLIDE_DOUBT = TUNED(0.095, 7.31, 1.2);

// The unit of a score is the swing, plus FLOOR_NOISE of the level, plus EDGE_NOISE of an edge that has stood for
// STEADY_COUNT samples.
const float FLOOR_NOISE = TUNED(0.00175, 0.00323, 0.00353);
const float EDGE_NOISE = TUNED(1.84, 12.9, 2.5);
const float STEADY_COUNT = TUNED(70.9, 30.0, 66.5);
const float MOST_SCORE = TUNED(6.43, 3.37, 8.31);

// Surprise begins at this share of the largest score. Lean costs doubt from LEAN_AT on. Both are pooled by four reads
// that lie POOL_REACH pixels away.
const float SURPRISE_AT = 0.7;
const float SURPRISE_COST = TUNED(1.66, 0.885, 2.5);
const float LEAN_FADE = TUNED(0.282, 0.424, 0.425);
const float LEAN_AT = TUNED(0.641, 0.516, 0.818);
const float LEAN_COST = TUNED(0.67, 6.88, 5.98);
const float MOST_LEAN_DOUBT = TUNED(0.709, 21.2, 1.1);
const float POOL_REACH = 0.6;

// Learning the swing; see `learn` in recall.glsl. MOST_SWING is a share of the spike. The fades and SETTLE are shares
// for each frame: faster ones lose thin wires at rest, and slower ones keep a star that has gone out.
const float FIRST_SWING = TUNED(0.931, 0.407, 0.338);
const float RISE = TUNED(0.437, 1.07, 0.356);
const float MOST_SWING = TUNING == 0 ? 0.5 : 1.0;
const float SETTLE = TUNING == 0 ? 0.22 : 0.5;
const float SPIKE_LEAD = 2.5;
const float LEAST_FADE = 0.003;
const float SHARE_FADE = TUNING == 0 ? 0.6 : 0.15;
const float GLARE_FADE = 0.085;
const float EXPIRED_FADE = 0.3;

// While frames miss what the history holds, that counts as covering at most MOST_SHARE of the pixel, and the swing
// settles by at least ABSENT_SETTLE. GLARE_FADE sets in between two multiples of white, and EXPIRED_FADE once the spike
// is under EXPIRY_LEAD swings. From OLD_COUNT samples on, a texel learns from those frames in full. A unit of surprise
// counts as SURPRISE_ABSENCE of absence.
const float MOST_SHARE = 0.4;
const float ABSENT_SETTLE = 0.5;
const float GLARE_FROM = 2.0;
const float FULL_GLARE = 12.0;
const float EXPIRY_LEAD = 1.3;
const float OLD_COUNT = 16.0;
const float SURPRISE_ABSENCE = 3.0;

// The clip's slack in swings, and how many times a unit of doubt halves it. LAMP_WAKE is how fast a swing above white
// shrinks where a surface has been uncovered.
const float SLACK = TUNED(1.6, 2.2, 1.9);
const float SLACK_DOUBT = TUNED(6.72, 2.43, 4.83);
const float LAMP_WAKE = TUNED(140.0, 17.7, 27.6);

// Resampling: its kernel, and the most that it may brighten.
const float LOBE = TUNED(0.351, 0.341, 0.379);
const float SKEW = 0.1;
const float FAR_LOBE = TUNED(0.149, 0.122, 0.121);
const float OVERSHOOT = TUNED(0.0941, 0.118, 0.0786);

// The doubt for each unit of blur, and the blur at which the history counts as half moving. While it moves, what is
// brighter than white loses weight by GLARE, and a sample is corrected by PREDICTION of the history's slope.
const float BLUR_COST = TUNED(0.138, 0.119, 0.135);
const float MOVING_BLUR = TUNED(0.319, 0.299, 0.134);
const float GLARE = TUNED(0.652, 0.226, 0.717);
const float PREDICTION = TUNED(0.0, 2.26, 0.733);

// The nearest sample's weight halves FALLOFF times over a texel, and more while the count is low. At rest it has
// turned into a box by BOX_COUNT.
const float FALLOFF = TUNED(0.252, 3.71, 1.78);
const float YOUNG_FALLOFF = TUNED(44.9, 1.38, 3.04);
const float BOX_COUNT = TUNED(3.64, 3.19, 4.12);

// The estimate from the 3x3: its weight, how fast that fades with the count, and how many samples a unit of it is worth.
// Its kernel follows, and the multiple of white above which a sample loses weight in it.
const float SMOOTHING = TUNED(52.4, 0.152, 11.6);
const float SMOOTHING_FADE = TUNED(4.71, 9.03, 16.7);
const float SMOOTHING_WORTH = TUNED(0.0302, 0.278, 0.0353);
const float SMOOTHING_FALLOFF = TUNED(2.9, 2.74, 2.21);
const float SMOOTHING_LOBE = TUNED(0.0754, 0.157, 0.416);
const float SMOOTHING_WHITE = TUNED(2.55, 2.11, 0.434);
