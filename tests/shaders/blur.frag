uniform sampler2D u_source;
uniform float u_radius;
in vec2 uv;
out vec4 color;

void main() {
    color = vec4(0.0);
    for (int tap = 0; tap < TAPS; tap++) {
        color += texture(u_source, uv + vec2(u_radius * (float(tap) / float(TAPS) - 0.5), 0.0)) / float(TAPS);
    }
}
