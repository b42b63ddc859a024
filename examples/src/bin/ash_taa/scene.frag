#version 450

layout(location = 0) in vec3 world_position;
layout(location = 1) flat in vec4 paint;
layout(location = 0) out vec4 color;

void main() {
    vec2 tile = floor(world_position.xz * 1.4);
    color = vec4(paint.rgb * (1.0 - 0.8 * paint.a * mod(tile.x + tile.y, 2.0)), 1.0);
}
