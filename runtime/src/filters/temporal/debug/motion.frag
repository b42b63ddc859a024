#include <uniformly/reproject.glsl>

uniform float fastest;

in vec2 uv;
out vec4 result;

void main() {
    vec2 size = vec2(frame_size()), pixels = motion_at(ivec2(uv * size)) * size;
    result = vec4(0.5 + 0.5 * clamp(pixels / fastest, -1.0, 1.0), 0.5, 1.0);
}
