// Reads a surface's material and lights it, in one pass.
#include "read_surface.glsl"
#include "shade.glsl"

uniform bool is_blended;
// The G-buffer's depth, for a target that has no depth buffer. If it is unset it reads as 0, which is the far plane.
uniform sampler2D depths;

layout(location = 0) out vec4 color;
layout(location = 1) out vec4 motion;

void main() {
    Surface surface = read_surface();
    if (gl_FragCoord.z < textureLod(depths, gl_FragCoord.xy / view.history.params.xy, 0.0).r) discard;
    color = vec4(shade(surface, view.eye + v_offset), 1.0) * mix(1.0, surface.color.a, is_blended);
    // A blended surface writes no depth, and its alpha of 0 here keeps the motion of the surface behind it too.
    motion = vec4(read_motion(), 0.0, 1.0) * float(!is_blended);
}
