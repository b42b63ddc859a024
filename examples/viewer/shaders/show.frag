#include <uniforms>

// The variants of `Look` in show.rs.
const int COLOR = 0, ALPHA = 1, DIRECTION = 2, MOTION = 3, DEPTH = 4;

in vec2 uv;
out vec4 color;

vec3 encode(vec3 light) {
    return mix(1.055 * pow(light, vec3(1.0 / 2.4)) - 0.055, 12.92 * light, lessThan(light, vec3(0.0031308)));
}

vec3 decode(vec3 value) {
    return mix(pow((value + 0.055) / 1.055, vec3(2.4)), value / 12.92, lessThan(value, vec3(0.04045)));
}

void main() {
    vec4 texel = texture(source, vec2(1.0 - (1.0 - uv.x) / width, uv.y));
    vec3 shown = look == COLOR ? encode(clamp(texel.rgb, 0.0, 1.0))
        : look == ALPHA ? texel.aaa
        : look == DIRECTION ? 0.5 + 0.5 * texel.rgb
        : look == MOTION ? vec3(0.5 + texel.xy * vec2(textureSize(source, 0)) / 16.0, 0.5)
        : look == DEPTH ? vec3(texel.r / (texel.r + 0.01))
        : texel.rrr;
    // egui expects its picture to be blended over sRGB-encoded colour. The result is decoded, since the target encodes it.
    vec4 panel = texture(overlay, uv);
    color = vec4(decode(panel.rgb + (1.0 - panel.a) * clamp(shown, 0.0, 1.0)), 1.0);
}
