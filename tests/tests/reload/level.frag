uniform float level;

out vec4 color;

void main() {
    color = vec4(level, 1.0, 0.0, 1.0);
}
