#include <uniforms>
#include "picture.glsl"
#include "space.glsl"

void main() {
    color = to_space(space, read_picture(source));
    vec3 share = clamp((color.rgb - black) / max(white - black, 1e-6), 0.0, 1.0);
    color.rgb = mix(vec3(output_black), vec3(output_white), pow(share, vec3(1.0 / gamma)));
    color = from_space(space, color);
}
