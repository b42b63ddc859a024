uniform vec3 tint;

in vec3 world;
out vec4 color;

void main() {
    vec3 normal = normalize(cross(dFdx(world), dFdy(world)));
    color = vec4(tint * (0.3 + 0.7 * abs(dot(normal, vec3(0.36, 0.8, 0.48)))), 1.0);
}
