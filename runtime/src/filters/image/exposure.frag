#include <uniforms>
#include "picture.glsl"

void main() {
    color = picture(source);
    color.rgb *= exp2(stops);
}
