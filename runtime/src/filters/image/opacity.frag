#include <uniforms>
#include "picture.glsl"

void main() {
    color = read_picture(source);
    color.a *= opacity;
}
