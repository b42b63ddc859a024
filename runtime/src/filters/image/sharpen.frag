#include <uniforms>
#include <uniformly/per_pixel.glsl>

vec4 filter_color(vec4 color) {
    ivec2 centre = ivec2(uv * vec2(textureSize(source, 0)));
    vec4 sum = vec4(0.0);
    for (int y = -1; y <= 1; y++) {
        for (int x = -1; x <= 1; x++) {
            // The weights are 1, 2, 1 along each axis. Dividing by the summed alpha below also normalises them.
            float weight = float((2 - x * x) * (2 - y * y));
            sum += premultiplied(clamped_texel(source, centre + ivec2(x, y))) * weight;
        }
    }
    if (sum.a > 0.0) color.rgb = max(color.rgb + amount * (color.rgb - sum.rgb / sum.a), 0.0);
    return color;
}
