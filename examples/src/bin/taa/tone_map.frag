uniform sampler2D light;

in vec2 uv;
out vec4 color;

// Rolls highlights off below 1. The result is still linear: the sRGB target encodes it.
void main() {
    vec3 linear = texture(light, uv).rgb;
    color = vec4(linear * inversesqrt(1.0 + linear * linear), 1.0);
}
