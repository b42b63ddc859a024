#include <uniforms>
#include <uniformly/per_pixel.glsl>
#include "channels.glsl"

// The values of `ToneCurve`. `Aces` is the one that is left.
const int NEUTRAL = 0, REINHARD = 1;

// The Khronos PBR Neutral tone mapper.
vec3 neutral(vec3 light) {
    const float FRESNEL = 0.04, KNEE = 0.8 - FRESNEL, DESATURATION = 0.15;
    float least = min(min_channel(light), 2.0 * FRESNEL);
    light -= least - least * least / (4.0 * FRESNEL);
    float peak = max_channel(light);
    if (peak <= KNEE) return light;
    float new_peak = 1.0 - (1.0 - KNEE) * (1.0 - KNEE) / (peak + 1.0 - 2.0 * KNEE);
    return mix(vec3(new_peak), light * new_peak / peak, 1.0 / (DESATURATION * (peak - new_peak) + 1.0));
}

vec4 filter_color(vec4 color) {
    // The curves square the colour, which must not overflow.
    vec3 c = clamp(color.rgb, 0.0, 65504.0);
    color.rgb = curve == NEUTRAL ? neutral(c)
        : curve == REINHARD ? c / (1.0 + c)
        : min(c * (2.51 * c + 0.03) / (c * (2.43 * c + 0.59) + 0.14), 1.0);
    return color;
}
