uniform vec3 light;
uniform float checks;

in vec2 uv;
out vec4 color;

void main() {
    ivec2 check = ivec2(uv * checks);
    color = vec4((check.x + check.y) % 2 == 0 ? light : 0.1 * light, 1.0);
}
