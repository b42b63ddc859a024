#include <uniforms>
#include "picture.glsl"
#include "space.glsl"

void main() {
    color = leave(space, max(matrix * enter(space, picture(source)) + offset, 0.0));
    color.a = min(color.a, 1.0);
}
