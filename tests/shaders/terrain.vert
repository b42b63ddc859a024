in vec2 ground;
out vec2 corner;

void main() {
    corner = ground;
}
