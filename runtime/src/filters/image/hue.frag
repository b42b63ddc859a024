#include <uniforms>
#include <uniformly/per_pixel.glsl>

vec4 filter_color(vec4 color) {
    float angle = radians(turn);
    float grey = dot(color.rgb, vec3(0.213, 0.715, 0.072));
    // SVG's `hueRotate` is a rotation around the grey axis. This is the colour's distance from grey, turned by 90 degrees.
    vec3 quarter_turn = color.rgb * mat3(-0.213, -0.715, 0.928, 0.143, 0.140, -0.283, -0.787, 0.715, 0.072);
    color.rgb = max(grey + cos(angle) * (color.rgb - grey) + sin(angle) * quarter_turn, 0.0);
    return color;
}
