in vec3 world_normal;
out vec4 color;

void main() {
    float light = 0.1 + max(dot(normalize(world_normal), vec3(0.48, 0.8, 0.36)), 0.0);
    color = vec4(light * vec3(0.9, 0.2, 0.01), 1.0);
}
