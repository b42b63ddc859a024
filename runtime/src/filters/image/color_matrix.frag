#include <uniforms>
#include <uniformly/per_pixel.glsl>
#include "space.glsl"

vec4 filter_color(vec4 color) {
    color = from_space(space, max(matrix * to_space(space, color) + offset, 0.0));
    color.a = min(color.a, 1.0);
    return color;
}
