#include <uniforms>
#include "blur.glsl"

void main() {
    color = unpremultiplied(blur_result());
}
