// A square from -1 to 1, as a triangle strip of four vertices that needs no vertex buffer.
uniform mat4 view_projection;
uniform mat4 model;

out vec2 uv;

void main() {
    uv = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    gl_Position = view_projection * model * vec4(2.0 * uv - 1.0, 0.0, 1.0);
}
