#include <uniforms>
#include "blur.glsl"

void main() {
    vec3 glow = intensity * blur_result().rgb;
    color = read_picture(source);
    if (ignores_alpha) {
        color.rgb += glow;
    } else {
        // Over a transparent part, the glow needs an alpha of its own to be seen.
        color = unpremultiplied(premultiplied(color) + vec4(glow, (1.0 - color.a) * min(max_channel(glow), 1.0)));
    }
}
