// Copies `source` to the output. `Present` defines these macros for each variant:
//   RESAMPLE       the function that reads the source: `same_texel`, `mean_of_four` or `bilinear`
//   CURVE          the function that converts the colour, or nothing
//   OVERLAY        whether `overlay` is shown over the source
//   UNPREMULTIPLY  whether the colour is divided by alpha
//
// Every read goes by `uv` and not by `gl_FragCoord`, since the output may be one part of a window.
#include <uniformly/finite.glsl>
#include "mix.glsl"
#include "srgb.glsl"

uniform sampler2D source;
uniform bool is_source_transparent;
uniform sampler2D overlay;
uniform float amount;

in vec2 uv;
out vec4 color;

// `mix_by_alpha` of any two colours. With a share of 0 or 1, the result is exactly one of them.
vec4 alpha_weighted_mix(vec4 a, vec4 b, float share) {
    if (share <= 0.0) return a;
    if (share >= 1.0) return b;
    return mix_by_alpha(finite(a), finite(b), share);
}

// Reads an image of the output's size.
vec4 same_texel(sampler2D image) {
    return texelFetch(image, ivec2(uv * vec2(textureSize(image, 0))), 0);
}

// Reads an image of twice the output's size, with all four channels weighted alike.
vec4 mean_of_four(sampler2D image) {
    ivec2 first = 2 * ivec2(uv * vec2(textureSize(image, 0) / 2));
    return 0.25 * (texelFetch(image, first, 0) + texelFetch(image, first + ivec2(1, 0), 0)
                 + texelFetch(image, first + ivec2(0, 1), 0) + texelFetch(image, first + 1, 0));
}

// Reads an image of any size, with straight alpha.
vec4 bilinear(sampler2D image) {
    ivec2 size = textureSize(image, 0);
    // The position is snapped to 1/64 of a texel, so that rounding in `uv` does not blur an image of the output's size.
    vec2 position = round((uv * vec2(size) - 0.5) * 64.0) / 64.0;
    vec2 share = fract(position);
    ivec2 low = clamp(ivec2(floor(position)), ivec2(0), size - 1);
    ivec2 high = min(ivec2(floor(position)) + 1, size - 1);
    vec4 bottom = alpha_weighted_mix(texelFetch(image, low, 0), texelFetch(image, ivec2(high.x, low.y), 0), share.x);
    vec4 top = alpha_weighted_mix(texelFetch(image, ivec2(low.x, high.y), 0), texelFetch(image, high, 0), share.x);
    return alpha_weighted_mix(bottom, top, share.y);
}

void main() {
    color = RESAMPLE(source);
    color.rgb = CURVE(color.rgb);
#if OVERLAY
    color = alpha_weighted_mix(is_source_transparent ? vec4(0.0) : color, bilinear(overlay), amount);
#endif
#if UNPREMULTIPLY
    // Under an alpha that 8 bits round to 0, colour fades to black, since dividing would only enlarge its error.
    color = vec4(color.rgb / max(color.a, 1e-3), clamp(color.a, 0.0, 1.0));
#endif
}
