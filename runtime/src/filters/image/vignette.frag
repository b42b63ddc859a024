#include <uniforms>
#include <uniformly/per_pixel.glsl>

vec4 filter_color(vec4 color) {
    // The way is 0 at the centre and 1 at a corner.
    float way = length(uv - 0.5) * sqrt(2.0);
    // `smoothstep` is undefined between equal edges.
    color.rgb *= 1.0 - amount * smoothstep(min(start, 0.9999), 1.0, way);
    return color;
}
