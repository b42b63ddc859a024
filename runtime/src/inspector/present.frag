#include <uniforms>
#include "../shader/color/srgb.glsl"

out vec4 color;

void main() {
    vec4 texel = texture(picture, (gl_FragCoord.xy - corner) / size);
    // egui blends colours that are sRGB-encoded and have premultiplied alpha.
    color = vec4((encode ? srgb_encode(texel.rgb) : texel.rgb) * texel.a, texel.a);
}
