#include <uniforms>
#include "picture.glsl"
#include "space.glsl"

// `Direction::Encode`.
const int ENCODE = 0;

void main() {
    color = picture(source);
    color.rgb = direction == ENCODE ? srgb_encode(color.rgb) : srgb_decode(color.rgb);
}
