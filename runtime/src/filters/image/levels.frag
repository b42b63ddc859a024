#include <uniforms>
#include "picture.glsl"
#include "space.glsl"

void main() {
    color = enter(space, picture(source));
    vec3 share = clamp((color.rgb - black) / max(white - black, 1e-6), 0.0, 1.0);
    color.rgb = mix(vec3(output_black), vec3(output_white), pow(share, vec3(1.0 / gamma)));
    color = leave(space, color);
}
