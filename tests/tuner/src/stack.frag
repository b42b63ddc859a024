// Copies a scene's frame into its place in a reel, whose camera stands still and is orthographic.
#include <uniformly/reproject.glsl>

uniform sampler2D color;
// How many scenes the reel has.
uniform float scenes;

in vec2 uv;
layout(location = 0) out vec4 copied_color;
layout(location = 1) out vec4 depth;
layout(location = 2) out vec4 motion;

void main() {
    ivec2 pixel = ivec2(uv * vec2(frame_size()));
    copied_color = finite_or(texelFetch(color, pixel, 0), vec4(0.0));
    // The sky ends short of the far plane, so that its motion too comes from the vectors.
    depth = vec4(min(view_depth(uv, depth_at(pixel)) / 500.0, 0.9));
    motion = vec4(motion_at(pixel) / vec2(1.0, scenes), 0.0, 0.0);
}
