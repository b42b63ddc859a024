#include <uniforms>
#include "blurred.glsl"

void main() {
    color = straightened(blur_result());
}
