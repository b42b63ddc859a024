#include <uniforms>
#include <uniformly/finite.glsl>
#include "coverage.glsl"

in vec2 uv;
out vec4 mask;

vec4 color_in(sampler2D picture) {
    vec4 texel = finite(texelFetch(picture, ivec2(uv * vec2(textureSize(picture, 0))), 0));
    return transparent ? premultiplied(texel) : vec4(texel.rgb, 1.0);
}

float peak(vec3 color) {
    return max(abs(color.r), max(abs(color.g), abs(color.b)));
}

void main() {
    vec4 before = color_in(opaque), after = color_in(source);
    // The least level only keeps black from being divided by black. A larger one would depend on the exposure.
    float level = max(max(peak(before.rgb), peak(after.rgb)), 1e-30);
    float change = max(min(peak(after.rgb - before.rgb) / level, 1.0), abs(after.a - before.a));
    mask = vec4(vec3(clamp(gain * (change - threshold), 0.0, 1.0)), 1.0);
}
