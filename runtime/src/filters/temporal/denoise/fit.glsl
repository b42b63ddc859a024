// Tells noise from colour that does not scale with albedo, such as fog. That varies as light, but lies on a line through
// colour against albedo.
#pragma once
#include "residuals.glsl"

// No sample lies further from the mean of its window than this many standard deviations.
const float FURTHEST_SAMPLE = 8.0;

// Weighted sums for a line through colour against albedo, in each channel. Both are taken from the middle pixel's.
struct Fit { vec4 albedos; vec4 colors; vec4 squared_albedos; vec4 squared_colors; vec4 products; };

void add(inout Fit fit, vec4 albedo, vec4 color, float weight) {
    fit.albedos += weight * albedo;
    fit.colors += weight * color;
    fit.squared_albedos += weight * albedo * albedo;
    fit.squared_colors += weight * color * color;
    fit.products += weight * albedo * color;
}

// What the line leaves unexplained, as squared light: the most variance that a sample can have, and how far the middle
// one strays. `albedo` and `color` are the middle pixel's.
vec2 misfit(Fit fit, Window window, vec4 albedo, vec4 color) {
    // A line fits a few samples by chance.
    if (scarcity(window) > 0.2) return vec2(HALF_MAX * HALF_MAX);
    vec4 mean_albedo = fit.albedos / window.weights, mean_color = fit.colors / window.weights;
    vec4 albedo_variance = max(fit.squared_albedos / window.weights - mean_albedo * mean_albedo, 0.0);
    vec4 color_variance = fit.squared_colors / window.weights - mean_color * mean_color;
    vec4 covariance = fit.products / window.weights - mean_albedo * mean_color;
    vec4 slope = covariance / (albedo_variance + 1e-10);
    float stray = squared((mean_color - slope * mean_albedo) / albedo);

    albedo += mean_albedo;
    color += mean_color;
    // Colours are rounded to half floats, and albedos to the steps of a material.
    vec4 rounding = 1e-6 * (color * color + color_variance) + 3e-6 * slope * slope * albedo;
    vec4 left = max(color_variance - slope * covariance - rounding, 0.0);
    // Both are doubled, so that plain noise seldom reaches them.
    float limit = 2.0 * dot(left, 1.0 / (albedo * albedo + albedo_variance));
    return vec2(limit, min(2.0 * stray, FURTHEST_SAMPLE * FURTHEST_SAMPLE * limit));
}
