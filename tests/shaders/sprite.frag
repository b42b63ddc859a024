uniform sampler2D albedo;
uniform vec4 tint;

in float fade;
out vec4 color;

void main() {
    color = texture(albedo, vec2(0.5)) * vec4(tint.rgb, fade);
}
