#include <uniformly/reproject.glsl>

uniform float farthest;

in vec2 uv;
out vec4 result;

const vec3 SKY = vec3(0.0, 0.125, 0.5);

void main() {
    ivec2 pixel = ivec2(uv * vec2(frame_size()));
    float depth = depth_at(pixel), grey = clamp(view_depth(sample_uv(pixel), depth) / farthest, 0.0, 1.0);
    result = vec4(is_sky(depth) ? SKY : vec3(grey), 1.0);
}
