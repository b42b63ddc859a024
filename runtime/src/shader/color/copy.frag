// `CURVE` is the function that converts the picture, or nothing. `OVERLAY` says whether another is shown over it.
#include "finite.glsl"
#include "srgb.glsl"

uniform sampler2D picture;
uniform bool has_picture;
uniform sampler2D overlay;
uniform float amount;

in vec2 uv;
out vec4 color;

// Colour counts by its alpha, so that what is transparent does not tint its neighbour.
vec4 weighed_mix(vec4 a, vec4 b, float share) {
    if (share <= 0.0) return a;
    if (share >= 1.0) return b;
    a = finite(a);
    b = finite(b);
    float alpha = mix(a.a, b.a, share);
    return vec4(mix(a.rgb, b.rgb, alpha > 0.0 ? clamp(b.a * share / alpha, 0.0, 1.0) : share), alpha);
}

vec4 stretched(sampler2D image) {
    ivec2 size = textureSize(image, 0);
    // In steps of 1/64, so that the rounding of `uv` does not blur a image that has the output's size.
    vec2 position = round((uv * vec2(size) - 0.5) * 64.0) / 64.0;
    vec2 share = fract(position);
    ivec2 low = clamp(ivec2(floor(position)), ivec2(0), size - 1);
    ivec2 high = min(ivec2(floor(position)) + 1, size - 1);
    vec4 bottom = weighed_mix(texelFetch(image, low, 0), texelFetch(image, ivec2(high.x, low.y), 0), share.x);
    vec4 top = weighed_mix(texelFetch(image, ivec2(low.x, high.y), 0), texelFetch(image, high, 0), share.x);
    return weighed_mix(bottom, top, share.y);
}

void main() {
    color = has_picture ? stretched(picture) : vec4(0.0);
    color.rgb = CURVE(color.rgb);
#if OVERLAY
    color = weighed_mix(color, stretched(overlay), amount);
#endif
}
