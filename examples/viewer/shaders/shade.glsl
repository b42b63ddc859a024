// glTF's metallic-roughness shading under the sky and the sun, for both the deferred and the forward pass. The uniforms
// are the fields of `Lights` in passes/mod.rs.
//
// Neither pass may have a branch or a loop that depends on uniforms alone: lavapipe 22.3 compiles such a shader again at
// each bind, and never frees it.
#include "view.glsl"
#include "surface.glsl"
#include "panorama.glsl"
#include "sunlit.glsl"

uniform sampler2D radiance, blurred, response;
uniform float sky_strength;
uniform vec3 sun_direction, sun_light;

// The reflectance of a dielectric at normal incidence.
const float DIELECTRIC = 0.04;

// Samples one step of roughness of the prefiltered sky, without bleeding into the rows beside it.
vec3 blurred_row(vec2 uv, float row) {
    float margin = 0.5 * ROUGH_ROWS / float(textureSize(blurred, 0).y);
    return textureLod(blurred, vec2(uv.x, (row + clamp(uv.y, margin, 1.0 - margin)) / ROUGH_ROWS), 0.0).rgb;
}

// Returns the sky's light in a direction, blurred for this roughness.
vec3 sky_light(vec3 direction, float roughness) {
    vec2 uv = to_panorama(direction);
    float rows = roughness * ROUGH_ROWS, below = min(floor(rows), ROUGH_ROWS - 1.0);
    // For a surface that is smoother than the first row, a mipmap level about as wide as the lobe stands in.
    float level = log2(max(roughness * roughness * float(textureSize(radiance, 0).y), 1.0));
    vec3 smoother = below == 0.0 ? textureLod(radiance, uv, level).rgb : blurred_row(uv, below - 1.0);
    return mix(smoother, blurred_row(uv, below), below == 0.0 ? rows * rows : rows - below);
}

// Returns the light that leaves a surface towards the eye.
vec3 shade(Surface surface, vec3 position) {
    if (surface.normal == vec3(0.0)) return surface.emission;
    vec3 normal = normalize(surface.normal), to_eye = normalize(view.eye - position), albedo = surface.color.rgb;
    float n_v = clamp(dot(normal, to_eye), 1e-3, 1.0), roughness = surface.roughness;

    // Light that bounces more than once among the microfacets is added back, so that a white surface loses no energy.
    vec2 single_bounce = textureLod(response, vec2(n_v, roughness), 0.0).rg;
    float lost = 1.0 / (single_bounce.x + single_bounce.y) - 1.0;
    float dielectric_gain = (1.0 - surface.metallic) * (1.0 + DIELECTRIC * lost);
    vec3 metal_gain = surface.metallic * (1.0 + albedo * lost);
    float dielectric = dielectric_gain * (DIELECTRIC * single_bounce.x + single_bounce.y);
    vec3 specular = dielectric + metal_gain * (albedo * single_bounce.x + single_bounce.y);
    vec3 diffuse = albedo * (1.0 - surface.metallic - dielectric);

    // A rough lobe leans from the mirror direction towards the normal.
    vec3 reflected = normalize(mix(reflect(-to_eye, normal), normal, roughness * roughness * roughness));
    vec3 irradiance = blurred_row(to_panorama(normal), ROUGH_ROWS - 1.0);
    vec3 ambient = specular * sky_light(reflected, roughness) + diffuse * irradiance;
    vec3 light = surface.emission + surface.occlusion * sky_strength * ambient;

    float n_l = dot(normal, sun_direction);
    if (n_l > 0.0) {
        // The sun is a disc, so even a mirror's highlight has a width.
        float alpha = max(roughness * roughness, 0.015);
        vec3 halfway = normalize(to_eye + sun_direction + 1e-5 * normal);
        float edge = schlick_weight(dot(to_eye, halfway));
        vec3 fresnel = dielectric_gain * mix(DIELECTRIC, 1.0, edge) + metal_gain * mix(albedo, vec3(1.0), edge);
        vec3 highlight = fresnel * distribution(dot(normal, halfway), alpha) * visibility(n_l, n_v, alpha);
        light += (diffuse / PI + highlight) * n_l * sun_light * sunlit(position, normal, n_l);
    }
    return min(light, BRIGHTEST);
}
