uniform mat4 view_projection;
uniform mat4 model;

out vec2 place;

void main() {
    place = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    gl_Position = view_projection * model * vec4(2.0 * place - 1.0, 0.0, 1.0);
}
