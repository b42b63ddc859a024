#include <uniforms>
#include "picture.glsl"
#include "space.glsl"

void main() {
    color = to_space(space, read_picture(source));
    color.rgb = max((color.rgb - 0.5) * contrast + 0.5, 0.0);
    color = from_space(space, color);
}
