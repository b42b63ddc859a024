#include <uniforms>
#include "blur.glsl"

void main() {
    vec3 glow = intensity * blur_result().rgb;
    color = premultiplied(read_picture(source));
    // Over a transparent part, the glow needs an alpha of its own to be seen.
    color = unpremultiplied(color + vec4(glow, (1.0 - color.a) * min(max_channel(glow), 1.0)));
}
