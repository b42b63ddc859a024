// Adds the new samples to the reprojected history, less the part of it that the light has moved away from.
//
// One sample says little about a change. The mean residual of a window says more, and its standard error is known. A
// wide window finds a faint change and a narrow one a small shadow; each looks at this frame, and at the last few.
#include "../half.glsl"
#include "history.glsl"
#include "material.glsl"
#include "surface.glsl"

// All the settings, so that their ranges are checked here.
uniform uint max_frames;
uniform float response;
uniform uint levels;
uniform float smoothing;
uniform sampler2D samples;
uniform sampler2D materials;

layout(location = 0) out vec4 light;
layout(location = 1) out vec4 statistics;
layout(location = 2) out vec4 surface;

const int REACH = 3;
// The share of a trend that is its newest residual, and the share of a sample's variance that this leaves it.
const float TREND_RATE = 0.3, TREND_VARIANCE = TREND_RATE / (2.0 - TREND_RATE);
// The same for the drift, as shares of a window's mean.
const float DRIFT_RATE = 0.1, DRIFT_VARIANCE = 0.009;
// A change must be more than three standard errors.
const float SIGNIFICANT = 9.0;
// The spatial filter removes noise but not lag, so lag counts this many times more.
const float COST_OF_LAG = 32.0;
// No sample lies further from the mean of its window than this many standard deviations.
const float FURTHEST_SAMPLE = 8.0;

// Weighted sums over a window. `squares` is of the values, and of the trends.
struct Window { vec4 values; float trends; vec2 squares; float weights; float squared_weights; };

const Window EMPTY = Window(vec4(0.0), 0.0, vec2(0.0), 1e-12, 1e-24);

void add(inout Window window, vec4 value, float trend, float weight) {
    window.values += weight * value;
    window.trends += weight * trend;
    window.squares += weight * vec2(squared(value), trend * trend);
    window.weights += weight;
    window.squared_weights += weight * weight;
}

// One over the number of samples that a window is worth.
float scarcity(Window window) {
    return window.squared_weights / (window.weights * window.weights);
}

// Of the values, and of the trends.
vec2 squared_means(Window window) {
    float trend = window.trends / window.weights;
    return vec2(squared(window.values / window.weights), trend * trend);
}

vec2 variances(Window window) {
    return max(window.squares / window.weights - squared_means(window), 0.0) / max(1.0 - scarcity(window), 0.1);
}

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
// one strays. Colour that does not scale with albedo varies as light, but lies on the line.
// `albedo` and `color` are the middle pixel's.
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
    vec4 rounding = 1e-6 * (color * color + color_variance);
    vec4 left = max(color_variance - slope * covariance - rounding, 0.0);
    // Both are doubled, so that plain noise seldom reaches them.
    float limit = 2.0 * dot(left, 1.0 / (albedo * albedo + albedo_variance));
    return vec2(limit, min(2.0 * stray, FURTHEST_SAMPLE * FURTHEST_SAMPLE * limit));
}

float brightness(vec4 value) {
    return dot(value.rgb, vec3(inversesqrt(3.0)));
}

float next_trend(float trend, vec4 residual) {
    return mix(trend, brightness(residual), TREND_RATE);
}

// The square of the change that residuals show, beyond what chance explains if a sample has this variance.
float change_in(Window residuals, float variance) {
    // With the window's own variance, a lone firefly is never significant.
    vec2 chance = max(variance * vec2(1.0, TREND_VARIANCE), 0.7 * variances(residuals)) * scarcity(residuals);
    vec2 change = response * squared_means(residuals) - SIGNIFICANT * chance;
    return max(max(change.x, change.y), 0.0);
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    surface = texelFetch(past_surfaces, pixel, 0);
    Plane plane = plane_at(pixel, surface);

    vec4 material = texelFetch(materials, pixel, 0), value = texelFetch(samples, pixel, 0);
    vec4 albedo = reflectance(material), color = albedo * value;

    // `fresh` holds the samples, and the other two their residuals.
    Window fresh = EMPTY, wide = EMPTY, narrow = EMPTY;
    Fit fit = Fit(vec4(0.0), vec4(0.0), vec4(0.0), vec4(0.0), vec4(0.0));
    float drift = 0.0, past_variance = 0.0;
    ivec2 first = max(pixel - REACH, 0), last = min(pixel + REACH, frame_size() - 1);
    for (int y = first.y; y <= last.y; y++) {
        for (int x = first.x; x <= last.x; x++) {
            ivec2 other = ivec2(x, y), offset = other - pixel;
            vec4 other_material = texelFetch(materials, other, 0), other_value = texelFetch(samples, other, 0);
            if (kept_apart(material, value, other_material, other_value)) continue;
            // Looser than in the spatial filter: surfaces whose light differs still tend to change together.
            float weight = exp(-0.2 * unlikeness(plane, offset, texelFetch(past_surfaces, other, 0)));
            vec4 other_albedo = reflectance(other_material), residual = other_value - texelFetch(past_light, other, 0);
            add(fresh, other_value, 0.0, weight);
            add(fit, other_albedo - albedo, other_albedo * other_value - color, weight);

            Statistics past = statistics_at(other);
            float trend = next_trend(past.trend, residual);
            weight *= past.count / (past.count + 1.0);
            drift += weight * past.drift;
            past_variance += weight * past.noise * past.noise;
            add(wide, residual, trend, weight);
            add(narrow, residual, trend, weight * exp(-0.35 * dot(vec2(offset), vec2(offset))));
        }
    }

    // Averaged over the window anew in each frame, the drift comes to rest on ever more pixels.
    drift = mix(drift, brightness(wide.values), DRIFT_RATE) / wide.weights;
    // The window's and not the pixel's own, or pixels that had been unlucky would be the first to forget.
    past_variance /= wide.weights;

    Statistics past = statistics_at(pixel);
    vec2 limits = misfit(fit, fresh, albedo, color);
    float count = min(past.count, float(max_frames) - 1.0), variance = min(variances(fresh).x, limits.x);
    if (count > 0.0) {
        variance = min(variance, variances(wide).x);
        float expected = max(mix(variance, past_variance, 0.5), 1e-14);
        float change = change_in(wide, mix(variance, past_variance, 0.3));
        change = max(change, 1.5 * change_in(narrow, max(expected, past_variance)));
        change = max(change, response * drift * drift - SIGNIFICANT * DRIFT_VARIANCE * expected * scarcity(wide));
        // The history's error was `expected / count`, and now has the change in it too.
        count /= 1.0 + count * COST_OF_LAG * change / expected;
    }

    // Where there is no noise, the sample is right, and a history that differs has only been blurred.
    vec4 mean = texelFetch(past_light, pixel, 0);
    float leeway = FURTHEST_SAMPLE * sqrt(max(limits.x, past_variance));
    if (response > 0.0) mean = clamp(mean, value - leeway, value + leeway);
    float kept = count / (count + 1.0);
    light = round_to_half(mix(value, mean, kept));

    // A firefly's own deviation marks it as noise, so that the spatial filter spreads it.
    vec4 deviation = value - mix(fresh.values / fresh.weights, mean, min(count, 1.0));
    variance = mix(variance, min(squared(deviation), limits.y), 0.3);
    // A first frame cannot tell detail from noise, so the second forgets its estimate.
    float noise = sqrt(mix(past.noise * past.noise, variance, 1.0 / max(count, 1.0)));
    statistics = round_to_half(vec4(noise, count + 1.0, kept * next_trend(past.trend, value - mean), kept * drift));
}
