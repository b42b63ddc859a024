#include <uniforms>
#include "picture.glsl"
#include "space.glsl"

// The value of `Direction::Encode`.
const int ENCODE = 0;

void main() {
    color = read_picture(source);
    color.rgb = direction == ENCODE ? srgb_encode(color.rgb) : srgb_decode(color.rgb);
}
