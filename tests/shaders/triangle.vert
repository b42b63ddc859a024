uniform float angle;

in vec2 position;
in vec3 tint;
out vec3 blended_tint;

void main() {
    blended_tint = tint;
    gl_Position = vec4(mat2(cos(angle), sin(angle), -sin(angle), cos(angle)) * position, 0.0, 1.0);
}
