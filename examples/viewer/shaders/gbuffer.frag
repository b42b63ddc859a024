#include "read_surface.glsl"

layout(location = 0) out vec4 albedo_occlusion;
layout(location = 1) out vec4 normal_roughness;
layout(location = 2) out vec4 emission_metallic;
layout(location = 3) out vec2 motion;

void main() {
    Surface surface = read_surface();
    albedo_occlusion = vec4(surface.color.rgb, surface.occlusion);
    normal_roughness = vec4(surface.normal, surface.roughness);
    emission_metallic = vec4(surface.emission, surface.metallic);
    motion = read_motion();
}
