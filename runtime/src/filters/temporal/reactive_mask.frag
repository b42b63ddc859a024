#include <uniforms>
#include <uniformly/finite.glsl>
#include "coverage.glsl"
#include "magnitude.glsl"

in vec2 uv;
out vec4 mask;

vec4 color_in(sampler2D picture) {
    vec4 texel = finite(texelFetch(picture, ivec2(uv * vec2(textureSize(picture, 0))), 0));
    // GLSL leaves a division by more than 2^126 undefined.
    texel = clamp(texel, -1e37, 1e37);
    return transparent ? premultiplied(texel) : vec4(texel.rgb, 1.0);
}

void main() {
    vec4 before = color_in(opaque), after = color_in(source);
    // The least level only keeps black from being divided by black. A larger one would depend on the exposure.
    float level = max(max(magnitude(before.rgb), magnitude(after.rgb)), 1e-30);
    float change = max(min(magnitude(after.rgb - before.rgb) / level, 1.0), abs(after.a - before.a));
    mask = vec4(vec3(clamp(gain * (change - threshold), 0.0, 1.0)), 1.0);
}
