uniform mat4 model;
uniform float zoom;
uniform vec4 tint;

out float fade;

void main() {
    gl_Position = model * vec4(gl_VertexID % 2, gl_VertexID / 2, 0.0, 1.0) * vec4(zoom, zoom, 1.0, 1.0);
    fade = tint.a;
}
