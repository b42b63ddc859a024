#include <uniforms>
#include <uniformly/per_pixel.glsl>
#include "space.glsl"

// The value of `Direction::Encode`.
const int ENCODE = 0;

vec4 filter_color(vec4 color) {
    color.rgb = direction == ENCODE ? srgb_encode(color.rgb) : srgb_decode(color.rgb);
    return color;
}
