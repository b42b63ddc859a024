#include <uniforms>
#include "picture.glsl"

void main() {
    color = read_picture(source);
    color.rgb *= exp2(stops);
}
