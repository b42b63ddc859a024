// Passes the picture through unchanged. A script's pass runs this until the script's own GLSL first links.
uniform sampler2D source;

in vec2 uv;
out vec4 color;

void main() {
    color = texture(source, uv);
}
