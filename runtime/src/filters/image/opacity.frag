#include <uniforms>
#include <uniformly/per_pixel.glsl>

vec4 filter_color(vec4 color) {
    color.a *= opacity;
    return color;
}
