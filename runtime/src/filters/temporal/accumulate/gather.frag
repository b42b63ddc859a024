// The mean change of light over 8x8 samples, at a quarter of their resolution.
#include "mean_around.glsl"

uniform sampler2D changes;

layout(location = 0) out vec4 change;

void main() {
    vec2 texel = 1.0 / vec2(textureSize(changes, 0)), centre = 4.0 * gl_FragCoord.xy;
    change = vec4(0.0);
    for (int i = 0; i < 4; i++) {
        vec2 quarter = centre + 2.0 * (vec2(i & 1, i >> 1) * 2.0 - 1.0);
        change += 0.25 * mean_around(changes, quarter * texel, texel);
    }
}
