// A stand-in for a filter: some lookups around each pixel, and some arithmetic on each.
uniform sampler2D source;

in vec2 uv;
out vec4 color;

void main() {
    color = vec4(0.0);
    for (int tap = 0; tap < 25; tap++) {
        vec4 texel = textureLod(source, uv + 0.002 * vec2(tap % 5, tap / 5), 0.0);
        color += exp2(-dot(texel - color, texel - color)) * (texel + uv.xyxy);
    }
}
