in vec3 world;
out vec4 color;

void main() {
    color = vec4(world, gl_FragCoord.z);
}
