// Constants found by search against the quality benchmark, on all but its held-out scene.
#pragma once

// TUNING is 0 for a history of the frame's size, 1 for a finer one that is shown halved, and 2 for one shown as it is.
#define TUNED(same, halved, enlarged) (TUNING == 0 ? (same) : TUNING == 1 ? (halved) : (enlarged))

// Finding what was hidden, and edges that slide over what is behind them.
const float SAME_MOTION = 0.04;
const float DEPTH_GAP = 0.1;
const float HIDDEN_DOUBT = 1.0;
const float HIDDEN_GROWTH = 0.3;
const float JUMP_DOUBT = 0.01;
const float SLIDE_DOUBT = 0.6;
const float SLIDE_CAP = 0.2;

// Following a change of light. Differences are relative to a colour plus DARK.
const float DARK = 0.02;
const float MOST_CHANGE = 3.0;
const float CHANGE_FLOOR = 0.0004;
const float CHANGE_DOUBT = 3.0;
const float WIDE_THRESHOLD = 8.0;
const float NEAR_THRESHOLD = TUNED(70.0, 35.0, 35.0);
const float NEAR_REACH = 1.0;
const float NEIGHBOURS_SAY = 5.0;
const float MOST_SHARE = 1.2;

// Resampling. The history counts as half moving at a blur of MOVING_BLUR.
const float LOBE = TUNED(0.31, 0.33, 0.33);
const float SKEW = 0.12;
const float FAR_LOBE = TUNED(0.065, 0.05, 0.05);
const float FAR_SKEW = 0.015;
const float UNDERSHOOT = TUNED(0.2, 0.3, 0.3);
const float OVERSHOOT = 0.6;
const float MOVING_BLUR = 0.03;
const float GLARE = 1.0;

// The clip's slack, in units of a texel's noise.
const float SLACK_AT_REST = TUNED(5.0, 3.0, 3.0);
const float SLACK_MOVING = 2.0;
const float SLACK_DOUBT = TUNED(3.0, 2.0, 2.0);
const float SLACK_CAP = 5.0;

// What each reason for distrust adds to 1 / count. A floor is added to the variance that a term is divided by.
const float BLUR_COST = TUNED(0.25, 0.2, 0.2);
const float SMOOTH_BLUR_COST = TUNED(0.006, 0.002, 0.002);
const float SMOOTH_FLOOR = 0.002;
const float CLIP_COST = 0.3;
const float CLIP_FLOOR = 0.003;
const float LEAN_COST = 0.04;
const float LEAN_FLOOR = 0.0001;
const float WIDE_COST = 1.0;
const float WIDE_CAP = 3.0;
const float NEAR_COST = TUNED(3.0, 6.0, 6.0);

// A new sample's weight, which halves `falloff` times over the first texel of distance.
const float FALLOFF_AT_FIRST = TUNED(2.0, 2.5, 2.5);
const float FALLOFF_AT_REST = TUNED(0.1, 5.0, 5.0);
const float FALLOFF_MOVING = TUNED(0.5, 4.0, 4.0);
const float SETTLED_COUNT = TUNED(2.0, 1.0, 1.0);
const float COUNT_SHARE = TUNED(0.62, 0.19, 0.19);

// The estimate from the 3x3, which stands in while the count is low.
const float SMOOTHING = TUNED(2.0, 0.5, 0.5);
const float SMOOTHING_FALLOFF = TUNED(2.2, 3.0, 3.0);
const float SMOOTHING_FADE = TUNED(1.3, 6.0, 6.0);
const float SMOOTHING_WORTH = 0.1;

// Learning a texel's noise and lean.
const float KNOWN_COUNT = TUNED(0.5, 0.2, 0.2);
const float FIRST_NOISE = 0.15;
const float NOISE_CAP = 1.0;
const float NOISE_KEEP = TUNED(1.0, 0.7, 0.7);
const float NOISE_MEMORY = TUNED(1.0, 3.0, 3.0);
const float NOISE_RATE = 0.06;
const float LEAN_RATE = TUNED(0.12, 0.2, 0.2);
