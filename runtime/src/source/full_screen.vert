// One triangle that covers the viewport.
#if __VERSION__ < 130
#error the built-in vertex stage needs GLSL 130 or 300 es: remove the version line of the fragment stage
#endif
out vec2 uv;

void main() {
    uv = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0;
    gl_Position = vec4(uv * 2.0 - 1.0, 0.0, 1.0);
}
