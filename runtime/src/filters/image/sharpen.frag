#include <uniforms>
#include "picture.glsl"

void main() {
    ivec2 centre = ivec2(uv * vec2(textureSize(source, 0)));
    vec4 mean = vec4(0.0);
    for (int y = -1; y <= 1; y++) {
        for (int x = -1; x <= 1; x++) {
            mean += premultiplied(texel(source, centre + ivec2(x, y))) * float((2 - x * x) * (2 - y * y));
        }
    }
    color = picture(source);
    if (mean.a > 0.0) color.rgb = max(color.rgb + amount * (color.rgb - mean.rgb / mean.a), 0.0);
}
