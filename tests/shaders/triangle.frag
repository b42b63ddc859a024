in vec3 blended_tint;
out vec4 color;

void main() {
    color = vec4(blended_tint, 1.0);
}
