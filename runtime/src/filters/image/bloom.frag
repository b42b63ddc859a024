#include <uniforms>
#include "blurred.glsl"

void main() {
    vec3 glow = intensity * blur_result().rgb;
    color = premultiplied(picture(source));
    // Over a transparent part, the glow needs an alpha of its own to be seen.
    color = straightened(color + vec4(glow, (1.0 - color.a) * min(largest(glow), 1.0)));
}
