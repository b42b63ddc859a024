#include <uniforms>
#include "picture.glsl"

void main() {
    ivec2 centre = ivec2(uv * vec2(textureSize(source, 0)));
    vec4 sum = vec4(0.0);
    for (int y = -1; y <= 1; y++) {
        for (int x = -1; x <= 1; x++) {
            // The weights are 1, 2, 1 along each axis. Dividing by the summed alpha below also normalises them.
            float weight = float((2 - x * x) * (2 - y * y));
            sum += premultiplied(clamped_texel(source, centre + ivec2(x, y))) * weight;
        }
    }
    color = read_picture(source);
    if (sum.a > 0.0) color.rgb = max(color.rgb + amount * (color.rgb - sum.rgb / sum.a), 0.0);
}
