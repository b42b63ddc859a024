// Lights each pixel of the G-buffer. Where no surface was drawn, the depth is 0 and the backdrop stays.
#include "shade.glsl"

uniform sampler2D albedo_occlusion, normal_roughness, emission_metallic, depths;

out vec4 color;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    float depth = texelFetch(depths, pixel, 0).r;
    if (depth == 0.0) discard;
    vec4 albedo = texelFetch(albedo_occlusion, pixel, 0);
    vec4 normal = texelFetch(normal_roughness, pixel, 0);
    vec4 emission = texelFetch(emission_metallic, pixel, 0);
    Surface surface = Surface(vec4(albedo.rgb, 1.0), normal.xyz, emission.rgb, emission.a, normal.a, albedo.a);
    color = vec4(shade(surface, position_at(gl_FragCoord.xy, depth)), 1.0);
}
