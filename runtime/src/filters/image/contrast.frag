#include <uniforms>
#include "picture.glsl"
#include "space.glsl"

void main() {
    color = enter(space, picture(source));
    color.rgb = max((color.rgb - 0.5) * contrast + 0.5, 0.0);
    color = leave(space, color);
}
