#include "../image/finite.glsl"

uniform sampler2D before;
uniform sampler2D after;
uniform bool has_before;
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

vec4 stretched(sampler2D picture) {
    ivec2 size = textureSize(picture, 0);
    // In steps of 1/64, so that the rounding of `uv` does not blur a picture that has the output's size.
    vec2 position = round((uv * vec2(size) - 0.5) * 64.0) / 64.0;
    vec2 share = fract(position);
    ivec2 low = clamp(ivec2(floor(position)), ivec2(0), size - 1);
    ivec2 high = min(ivec2(floor(position)) + 1, size - 1);
    vec4 bottom = weighed_mix(texelFetch(picture, low, 0), texelFetch(picture, ivec2(high.x, low.y), 0), share.x);
    vec4 top = weighed_mix(texelFetch(picture, ivec2(low.x, high.y), 0), texelFetch(picture, high, 0), share.x);
    return weighed_mix(bottom, top, share.y);
}

void main() {
    color = weighed_mix(has_before ? stretched(before) : vec4(0.0), stretched(after), amount);
}
