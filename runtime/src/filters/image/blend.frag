// The formulas are those of W3C's Compositing and Blending Level 1. `below` is its backdrop, and `above` its source.
#include <uniforms>
#include <uniformly/per_pixel.glsl>
#include "channels.glsl"
#include "place.glsl"
#include "space.glsl"

// The values of `BlendMode`. `Luminosity` is the one that is left.
const int NORMAL = 0, MULTIPLY = 1, SCREEN = 2, OVERLAY = 3, DARKEN = 4, LIGHTEN = 5, COLOR_DODGE = 6, COLOR_BURN = 7,
    HARD_LIGHT = 8, SOFT_LIGHT = 9, DIFFERENCE = 10, EXCLUSION = 11, HUE = 12, SATURATION = 13, COLOR = 14,
    ADD = 16, SUBTRACT = 17, DIVIDE = 18;

// Dodge and burn jump at 0 and 1, and a white that was encoded is 1 only to within rounding.
const float TINY = 1e-6;

vec3 screen(vec3 below, vec3 above) {
    return below + above - below * above;
}

vec3 hard_light(vec3 below, vec3 above) {
    return mix(screen(below, 2.0 * above - 1.0), 2.0 * below * above, lessThanEqual(above, vec3(0.5)));
}

vec3 soft_light(vec3 below, vec3 above) {
    vec3 lighter = mix(sqrt(below), ((16.0 * below - 12.0) * below + 4.0) * below, lessThanEqual(below, vec3(0.25)));
    return below + (2.0 * above - 1.0) * mix(lighter - below, below * (1.0 - below), lessThanEqual(above, vec3(0.5)));
}

vec3 dodge(vec3 below, vec3 above) {
    return step(TINY, below) * min(below / max(1.0 - above, TINY), 1.0);
}

float luminosity(vec3 rgb) {
    return dot(rgb, vec3(0.3, 0.59, 0.11));
}

// Gives `rgb` the luminosity of `other`, and moves it towards grey as far as is needed to stay within 0 to 1. This is
// the specification's SetLum with ClipColor.
vec3 with_luminosity_of(vec3 rgb, vec3 other) {
    float level = luminosity(other);
    vec3 chroma = rgb - luminosity(rgb);
    float largest_scale = min(level / max(-min_channel(chroma), TINY), (1.0 - level) / max(max_channel(chroma), TINY));
    return level + chroma * min(largest_scale, 1.0);
}

// Gives `rgb` the saturation of `other`. This is the specification's SetSat.
vec3 with_saturation_of(vec3 rgb, vec3 other) {
    float spread = max_channel(rgb) - min_channel(rgb);
    return spread > TINY ? (rgb - min_channel(rgb)) * (max_channel(other) - min_channel(other)) / spread : vec3(0.0);
}

// The specification's blend function B, for the chosen mode.
vec3 blended(vec3 below, vec3 above) {
    switch (mode) {
    case MULTIPLY: return below * above;
    case SCREEN: return screen(below, above);
    case OVERLAY: return hard_light(above, below);
    case DARKEN: return min(below, above);
    case LIGHTEN: return max(below, above);
    case COLOR_DODGE: return dodge(below, above);
    case COLOR_BURN: return 1.0 - dodge(1.0 - below, 1.0 - above);
    case HARD_LIGHT: return hard_light(below, above);
    case SOFT_LIGHT: return soft_light(below, above);
    case DIFFERENCE: return abs(below - above);
    case EXCLUSION: return below + above - 2.0 * below * above;
    case HUE: return with_luminosity_of(with_saturation_of(above, below), below);
    case SATURATION: return with_luminosity_of(with_saturation_of(below, above), below);
    case COLOR: return with_luminosity_of(above, below);
    // The specification has none of these three.
    case ADD: return min(below + above, 1.0);
    case SUBTRACT: return max(below - above, 0.0);
    case DIVIDE: return step(TINY, below) * min(below / max(above, TINY), 1.0);
    }
    return with_luminosity_of(below, above);
}

vec4 filter_color(vec4 color) {
    vec4 below = to_space(space, color);
    vec4 above = to_space(space, size > 0.0 ? read_placed(layer, size, anchor, margin) : read_picture(layer));
    if (mode != NORMAL) {
        above.rgb = mix(above.rgb, blended(clamp(below.rgb, 0.0, 1.0), clamp(above.rgb, 0.0, 1.0)), below.a);
    }
    above.a *= opacity;
    return from_space(space, unpremultiplied(premultiplied(above) + premultiplied(below) * (1.0 - above.a)));
}
