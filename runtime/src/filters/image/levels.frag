#include <uniforms>
#include <uniformly/per_pixel.glsl>
#include "space.glsl"

vec4 filter_color(vec4 color) {
    color = to_space(space, color);
    vec3 share = clamp((color.rgb - black) / max(white - black, 1e-6), 0.0, 1.0);
    color.rgb = mix(vec3(output_black), vec3(output_white), pow(share, vec3(1.0 / gamma)));
    return from_space(space, color);
}
