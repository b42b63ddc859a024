uniform mat4 camera;
uniform mat4 model;

in vec3 position;
in vec3 normal;
in vec2 uv;
out vec3 world_normal;
out vec2 paint_uv;

void main() {
    world_normal = mat3(model) * normal;
    paint_uv = uv;
    gl_Position = camera * model * vec4(position, 1.0);
}
