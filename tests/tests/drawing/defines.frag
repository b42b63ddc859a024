out vec4 color;

void main() {
    color = vec4(LARGE, 1-NEGATIVE, LEAST / 2, 0);
}
