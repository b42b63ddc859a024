#include <uniforms>
#include "picture.glsl"

void main() {
    color = picture(source);
    color.a *= opacity;
}
