// A residual is a new sample less the reprojected history. One says little about a change of light. The mean of many
// says more, and its standard error is known.
#pragma once
#include "surface.glsl"

// The outputs of `reproject.frag`.
uniform sampler2D samples;
uniform sampler2D past_lights;
// The standard deviation of one sample, and how many samples the past light is worth.
uniform sampler2D past_statistics;

// Weighted sums over some pixels.
struct Window { vec4 values; float squares; float weights; float squared_weights; };

const Window EMPTY = Window(vec4(0.0), 0.0, 1e-12, 1e-24);

void add(inout Window window, vec4 value, float weight) {
    window.values += weight * value;
    window.squares += weight * squared(value);
    window.weights += weight;
    window.squared_weights += weight * weight;
}

// One over the number of samples that a window is worth.
float scarcity(Window window) {
    return window.squared_weights / (window.weights * window.weights);
}

vec4 mean_of(Window window) {
    return window.values / window.weights;
}

float variance_of(Window window) {
    return max(window.squares / window.weights - squared(mean_of(window)), 0.0) / max(1.0 - scarcity(window), 0.1);
}

// The weight of a residual against a history of this many samples.
float firmness(float count) {
    return count / (count + 1.0);
}
