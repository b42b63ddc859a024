#include "view.glsl"
#include "vertex.glsl"

out vec3 v_offset, v_normal;
out vec4 v_tangent, v_uvs, v_color, v_now, v_before;

void main() {
    vec4 world = model * vec4(position, 1.0);
    v_offset = world.xyz - view.eye;
    v_normal = normal_matrix * normal;
    v_tangent = vec4(mat3(model) * tangent.xyz, determinant(mat3(model)) < 0.0 ? -tangent.w : tangent.w);
    v_uvs = uvs;
    v_color = color;
    v_now = view.history.current * world;
    v_before = view.history.previous * (previous_model * vec4(position, 1.0));
    gl_Position = jitter_position(v_now, view.jitter, view.history.params.xy);
}
