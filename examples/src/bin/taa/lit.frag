struct Material {
    vec3 albedo;
    float gloss;
    bool tiled;
};

uniform vec3 eye;
uniform vec3 to_sun;
uniform mat4 sun_view_projection;
uniform sampler2DShadow shadow_map;
uniform vec3 haze;
uniform Material material;

in vec3 world_position;
in vec3 world_normal;
out vec4 color;

const vec3 SUN = vec3(1.5, 1.3, 1.05);
const vec3 BOUNCE = vec3(0.3, 0.27, 0.24);

float sunlight(vec3 normal) {
    // Looking from just off the surface keeps it from shadowing itself.
    vec3 at = (sun_view_projection * vec4(world_position + 0.015 * normal, 1.0)).xyz;
    float lit = texture(shadow_map, at * 0.5 + 0.5);
    return all(lessThan(abs(at), vec3(1.0))) ? lit : 1.0;
}

// Unfiltered on purpose: this is aliasing that multisampling could not remove.
float tiles(vec2 at) {
    vec2 cell = at * 2.5;
    float checker = mod(floor(cell.x) + floor(cell.y), 2.0);
    return any(lessThan(fract(cell), vec2(0.04))) ? 0.35 : mix(0.7, 1.0, checker);
}

void main() {
    vec3 normal = normalize(world_normal);
    vec3 to_eye = normalize(eye - world_position);
    vec3 albedo = material.albedo * (material.tiled ? tiles(world_position.xz) : 1.0);

    vec3 sun = SUN * max(dot(normal, to_sun), 0.0) * sunlight(normal);
    vec3 ambient = mix(BOUNCE, 0.5 * haze, 0.5 + 0.5 * normal.y);
    float highlight = pow(max(dot(normal, normalize(to_sun + to_eye)), 0.0), 90.0);
    float fresnel = 0.02 + 0.6 * pow(clamp(1.0 - dot(normal, to_eye), 0.0, 1.0), 4.0);
    vec3 light = albedo * (sun + ambient) + material.gloss * (sun * highlight + haze * fresnel);

    color = vec4(mix(light, haze, smoothstep(4.0, 22.0, length(world_position.xz))), 1.0);
}
