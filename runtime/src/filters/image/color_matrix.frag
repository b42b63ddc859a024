#include <uniforms>
#include "picture.glsl"
#include "space.glsl"

void main() {
    color = from_space(space, max(matrix * to_space(space, read_picture(source)) + offset, 0.0));
    color.a = min(color.a, 1.0);
}
