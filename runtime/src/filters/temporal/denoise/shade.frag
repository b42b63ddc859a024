// Puts the albedo back.
#include "albedo.glsl"

uniform sampler2D lights;

in vec2 uv;
out vec4 result;

void main() {
    ivec2 pixel = ivec2(uv * vec2(frame_size()));
    result = texelFetch(lights, pixel, 0) * reflectance_at(pixel);
}
