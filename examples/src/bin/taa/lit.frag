#include <uniformly/motion.glsl>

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
uniform Convention convention;
// The flying ball's centre and radius. The ball moves, so it is not in the shadow map, and its shadow is traced.
uniform vec4 ball;
uniform sampler2D cloud_shade;
// Above 0, each pixel samples one random point of the sun, so that shadows are soft but noisy.
uniform float sun_size;
uniform uint seed;

in vec3 world_position;
in vec3 world_normal;
in vec4 clip_now;
in vec4 clip_before;
layout(location = 0) out vec4 color;
layout(location = 1) out vec2 motion;
layout(location = 2) out vec4 surface_normal;
layout(location = 3) out vec4 surface_albedo;

const vec3 SUN = vec3(1.5, 1.3, 1.05);
const vec3 BOUNCE = vec3(0.3, 0.27, 0.24);

// Returns a vector whose components lie from -1 to 1, and differ for each pixel and frame.
vec3 random_offset() {
    uvec3 bits = uvec3(gl_FragCoord.xy, seed) * uvec3(0x27d4eb2fu, 0x165667b1u, 0x9e3779b1u);
    bits = (bits.x ^ bits.y ^ bits.z) * uvec3(0x85ebca6bu, 0xc2b2ae35u, 0x7feb352du);
    return vec3(((bits ^ bits >> 15) * 0x846ca68bu) >> 8) / 8388608.0 - 1.0;
}

// Returns how much of the sun reaches this fragment: 0 in shadow, and 1 in the open.
float sunlight(vec3 normal) {
    vec3 offset = sun_size * random_offset();
    // The lookup starts just off the surface, which keeps the surface from shadowing itself.
    vec3 origin = world_position + 0.015 * normal + offset - normal * dot(offset, normal);
    vec3 sun_ndc = (sun_view_projection * vec4(origin, 1.0)).xyz;
    float lit = texture(shadow_map, sun_ndc * 0.5 + 0.5);
    vec3 to_ball = ball.xyz - origin;
    if (dot(to_ball, to_sun) > 0.0 && length(cross(to_ball, to_sun)) < ball.w) return 0.0;
    return all(lessThan(abs(sun_ndc), vec3(1.0))) ? lit : 1.0;
}

// Returns the floor's brightness. It is unfiltered on purpose: this is aliasing that multisampling cannot remove.
float tiles(vec2 position) {
    vec2 cell = position * 2.5;
    float checker = mod(floor(cell.x) + floor(cell.y), 2.0);
    return any(lessThan(fract(cell), vec2(0.04))) ? 0.35 : mix(0.7, 1.0, checker);
}

void main() {
    vec3 normal = normalize(world_normal);
    vec3 to_eye = normalize(eye - world_position);
    vec3 albedo = material.albedo * (material.tiled ? tiles(world_position.xz) : 1.0);

    float clouds = texture(cloud_shade, world_position.xz / 24.0 + 0.5).r;
    vec3 sun = (1.0 - clouds) * SUN * max(dot(normal, to_sun), 0.0) * sunlight(normal);
    vec3 ambient = mix(BOUNCE, 0.5 * haze, 0.5 + 0.5 * normal.y);
    float highlight = pow(max(dot(normal, normalize(to_sun + to_eye)), 0.0), 90.0);
    float fresnel = 0.02 + 0.6 * pow(clamp(1.0 - dot(normal, to_eye), 0.0, 1.0), 4.0);
    vec3 light = albedo * (sun + ambient) + material.gloss * (sun * highlight + haze * fresnel);

    float distant = smoothstep(4.0, 22.0, length(world_position.xz));
    color = vec4(mix(light, haze, distant), 1.0);
    motion = motion_vector(clip_now, clip_before, convention);
    surface_normal = vec4(normal, 0.0);
    surface_albedo = vec4(mix(albedo, haze, distant), 1.0);
}
