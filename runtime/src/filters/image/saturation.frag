#include <uniforms>
#include <uniformly/per_pixel.glsl>

vec4 filter_color(vec4 color) {
    float grey = dot(color.rgb, vec3(0.2126, 0.7152, 0.0722));
    color.rgb = max(grey + (color.rgb - grey) * saturation, 0.0);
    return color;
}
