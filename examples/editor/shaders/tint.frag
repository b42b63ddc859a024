// The picture so far: linear light, straight alpha.
uniform sampler2D source;
// Each number gets a widget. Its comment may give
// a default, a range and a tooltip.
uniform float amount; // = 0.8; 0..1; How much.
uniform vec3 tint;    // = vec3(1.0, 0.7, 0.4)

in vec2 uv;
out vec4 color;

void main() {
    color = texture(source, uv);
    float grey = dot(color.rgb, vec3(0.21, 0.72, 0.07));
    color.rgb = mix(color.rgb, grey * tint, amount);
}
