// `Lights`: metallic-roughness shading under the sky and the sun, for the deferred pass and the forward one.
//
// Neither has a branch or a loop that depends on uniforms alone. lavapipe 22.3 would compile such a shader again at each
// bind, and never free it.
#include "view.glsl"
#include "surface.glsl"
#include "panorama.glsl"
#include "sunlit.glsl"

uniform sampler2D radiance, blurred, response;
uniform float sky_strength;
uniform vec3 sun_direction, sun_light;

const float DIELECTRIC = 0.04;

vec3 blurred_row(vec2 uv, float row) {
    float margin = 0.5 * ROUGH_ROWS / float(textureSize(blurred, 0).y);
    return textureLod(blurred, vec2(uv.x, (row + clamp(uv.y, margin, 1.0 - margin)) / ROUGH_ROWS), 0.0).rgb;
}

vec3 sky_light(vec3 direction, float roughness) {
    vec2 uv = to_panorama(direction);
    float rows = roughness * ROUGH_ROWS, below = min(floor(rows), ROUGH_ROWS - 1.0);
    // Below the first row, a mipmap as wide as the lobe stands in.
    float level = log2(max(roughness * roughness * float(textureSize(radiance, 0).y), 1.0));
    vec3 smoother = below == 0.0 ? textureLod(radiance, uv, level).rgb : blurred_row(uv, below - 1.0);
    return mix(smoother, blurred_row(uv, below), below == 0.0 ? rows * rows : rows - below);
}

vec3 shade(Surface surface, vec3 position) {
    if (surface.normal == vec3(0.0)) return surface.emission;
    vec3 normal = normalize(surface.normal), to_eye = normalize(view.eye - position), albedo = surface.color.rgb;
    float n_v = clamp(dot(normal, to_eye), 1e-3, 1.0), roughness = surface.roughness;

    // Light that bounces more than once among the facets is put back, so that a white surface loses none.
    vec2 once = textureLod(response, vec2(n_v, roughness), 0.0).rg;
    float lost = 1.0 / (once.x + once.y) - 1.0;
    float coat_gain = (1.0 - surface.metallic) * (1.0 + DIELECTRIC * lost);
    vec3 metal_gain = surface.metallic * (1.0 + albedo * lost);
    float coat = coat_gain * (DIELECTRIC * once.x + once.y);
    vec3 specular = coat + metal_gain * (albedo * once.x + once.y), diffuse = albedo * (1.0 - surface.metallic - coat);

    // A rough lobe leans from the mirror direction towards the normal.
    vec3 reflected = normalize(mix(reflect(-to_eye, normal), normal, roughness * roughness * roughness));
    vec3 ambient = specular * sky_light(reflected, roughness) + diffuse * blurred_row(to_panorama(normal), ROUGH_ROWS - 1.0);
    vec3 light = surface.emission + surface.occlusion * sky_strength * ambient;

    float n_l = dot(normal, sun_direction);
    if (n_l > 0.0) {
        // The sun is a disc, so even a mirror's highlight has a width.
        float alpha = max(roughness * roughness, 0.015);
        vec3 between = normalize(to_eye + sun_direction + 1e-5 * normal);
        float edge = grazing(dot(to_eye, between));
        vec3 fresnel = coat_gain * mix(DIELECTRIC, 1.0, edge) + metal_gain * mix(albedo, vec3(1.0), edge);
        vec3 glint = fresnel * distribution(dot(normal, between), alpha) * visibility(n_l, n_v, alpha);
        light += (diffuse / PI + glint) * n_l * sun_light * sunlit(position, normal, n_l);
    }
    return min(light, BRIGHTEST);
}
