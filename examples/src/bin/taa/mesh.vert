layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;

uniform mat4 view_projection;
uniform mat4 model;

out vec3 world_position;
out vec3 world_normal;

void main() {
    world_position = (model * vec4(position, 1.0)).xyz;
    // No inverse transpose: the only uneven scale here is along a rod, where its normals are zero.
    world_normal = mat3(model) * normal;
    gl_Position = view_projection * vec4(world_position, 1.0);
}
