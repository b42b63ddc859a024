uniform float reach;
in vec3 from_light;

void main() {
    gl_FragDepth = length(from_light) / reach;
}
