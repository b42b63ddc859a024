#include <uniforms>
#include "picture.glsl"

void main() {
    color = read_picture(source);
    float grey = dot(color.rgb, vec3(0.2126, 0.7152, 0.0722));
    color.rgb = max(grey + (color.rgb - grey) * saturation, 0.0);
}
