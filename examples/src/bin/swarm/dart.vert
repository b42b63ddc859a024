uniform mat4 view_projection;
uniform mat4 model;

layout(location = 0) in vec3 position;
out vec3 world;

void main() {
    world = (model * vec4(position, 1.0)).xyz;
    gl_Position = view_projection * vec4(world, 1.0);
}
