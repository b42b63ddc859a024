// Constants found by search against the quality benchmark's first two scenes, or set by hand where they are round.
#pragma once

// TUNING is 0 for a history of the frame's size, 1 for a finer one that is shown halved, and 2 for one shown as it is.
#define TUNED(same, halved, enlarged) (TUNING == 0 ? (same) : TUNING == 1 ? (halved) : (enlarged))

// Finding what was hidden, and edges that slide over what is behind them.
const float SAME_MOTION = 0.05;
const float DEPTH_GAP = TUNED(0.45, 0.32, 0.23);
const float HIDDEN_DOUBT = TUNED(9.9, 130.0, 8.4);
const float JUMP_DOUBT = 0.001;
const float SLIDE_DOUBT = TUNED(0.12, 1.2, 1.1);
const float SLIDE_CAP = TUNED(0.024, 0.00093, 0.18);

// Following a change of light. Differences are relative to a colour plus DARK times white.
const float DARK = 0.002;
const float MOST_CHANGE = TUNED(2.0, 1.4, 1.4);
const float CHANGE_FLOOR = TUNED(0.00066, 0.0027, 0.0013);
const float CHANGE_DOUBT = TUNED(20.0, 0.8, 0.05);
const float SWAMPED_RATIO = 1.5;
const float CLOSEST_SAY = 4.0;
const float LAST_SAY = 50.0;
const float STEADY_COUNT = TUNED(24.0, 10.0, 10.0);
const float WIDE_THRESHOLD = TUNED(3.3, 3.3, 4.5);
const float NEAR_THRESHOLD = TUNED(55.0, 54.0, 24.0);
const float NEAR_REACH = 0.6;
const float NEIGHBOURS_SAY = TUNED(290.0, 9.0, 24.0);
const float MOST_SHARE = TUNED(1.0, 0.98, 0.71);

// Resampling. The history counts as half moving at a blur of MOVING_BLUR.
const float LOBE = TUNED(0.38, 0.355, 0.37);
const float SKEW = TUNED(0.16, 0.17, 0.12);
const float FAR_LOBE = TUNED(0.19, 0.12, 0.14);
const float UNDERSHOOT = TUNED(0.23, 1.0, 0.24);
const float UNSEEN_UNDERSHOOT = TUNED(0.0, 0.08, 0.01);
const float OVERSHOOT = TUNED(0.093, 0.12, 0.086);
const float MOVING_BLUR = TUNED(0.021, 0.00023, 0.0022);
const float GLARE = TUNED(0.21, 0.15, 0.55);

// The clip's slack, in units of a texel's noise, and what narrows it.
const float SLACK_AT_REST = TUNED(8.0, 8.0, 3.8);
const float SLACK_MOVING = TUNED(2.1, 5.0, 3.4);
const float SLACK_DOUBT = TUNED(1.9, 0.15, 0.15);
const float SLACK_LOSS = TUNED(0.5, 0.1, 0.1);
const float MOST_SLACK_AT_REST = TUNED(0.14, 0.14, 0.03);
const float MOST_SLACK_MOVING = 0.25;
const float SLACK_CAP = 16.0;

// Counting a pixel's flips. Each frame, a share of them fades, and more for each pixel of motion.
const float RECURRING_FLIPS = 2.8;
const float MOST_FLIPS = 8.0;
const float FADE_PER_MISS = 0.8;
const float LEAST_FADE = 0.005;
const float MOST_FADE = 0.07;
const float FADE_IN_MOTION = 10.0;
const float EDGE_REACH = 2.5;
// A flip repeats those that have come this many times, if its height differs from theirs by less than this share.
const float REPEATED_FLIPS = 1.5;
const float SAME_HEIGHT = 0.02;

// What each reason for distrust adds to 1 / count. A floor is added to the variance that a term is divided by.
const float BLUR_COST = TUNED(0.16, 0.15, 0.26);
const float SMOOTH_BLUR_COST = TUNED(0.025, 0.019, 0.0063);
const float SMOOTH_FLOOR = TUNED(0.002, 0.00046, 0.0012);
const float CLIP_COST = TUNED(2.2, 0.55, 0.18);
const float CLIP_FLOOR = TUNED(0.0002, 0.003, 0.0049);
const float LEAN_COST = TUNED(0.015, 0.013, 0.066);
const float LEAN_FLOOR = 0.0001;
const float LEAN_SWING = TUNED(0.02, 0.7, 0.15);
const float WIDE_COST = TUNED(8.9, 18.0, 3.1);
const float WIDE_CAP = TUNED(30.0, 3.9, 6.5);
const float NEAR_COST = TUNED(2.5, 0.68, 2.0);

// A new sample's weight, which halves `falloff` times over the first texel of distance.
const float FALLOFF_AT_FIRST = TUNED(45.0, 6.5, 3.7);
const float FALLOFF_AT_REST = TUNED(0.011, 7.6, 3.5);
const float FALLOFF_MOVING = TUNED(2.1, 6.5, 5.7);
const float SETTLED_COUNT = TUNED(0.17, 3.2, 0.0055);
// At rest, the weight turns into a box as the count goes from the first of these to the second.
const float SOFT_COUNT = 2.0;
const float BOX_COUNT = TUNED(8.0, 6.0, 8.0);
// How many texels of the history make a pixel of the output.
const float TEXELS_A_PIXEL = TUNED(1.0, 4.0, 1.0);

// The estimate from the 3x3, which stands in while the count is low.
const float SMOOTHING = TUNED(2.3, 0.29, 0.73);
const float SMOOTHING_FALLOFF = TUNED(2.7, 3.2, 2.6);
const float SMOOTHING_FADE = TUNED(1.0, 19.0, 8.3);
const float SMOOTHING_WORTH = TUNED(0.43, 0.16, 0.082);

// Learning a texel's noise and lean.
const float KNOWN_COUNT = TUNED(0.15, 0.00021, 0.0075);
const float FIRST_NOISE = TUNED(0.22, 0.21, 0.33);
const float NOISE_CAP = TUNED(60.0, 0.03, 0.005);
const float NOISE_KEEP = TUNED(4.0, 5.3, 4.6);
const float NOISE_MEMORY = TUNED(2.2, 3.7, 1.6);
const float NOISE_RATE = TUNED(0.02, 0.036, 0.012);
const float LEAN_RATE = TUNED(0.05, 0.3, 0.025);
