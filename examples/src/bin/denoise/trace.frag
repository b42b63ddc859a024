// A path tracer: three balls in a corner, under a round lamp and a dim sky. Beside the noisy colour, it writes the
// normal, the albedo and the depth, which have no noise and guide `Denoise`.
#include <uniforms>

in vec2 uv;
layout(location = 0) out vec4 color;
layout(location = 1) out vec4 normal;
layout(location = 2) out vec4 albedo;
layout(location = 3) out float depth;

const float NO_HIT = 1e9;
const float LAMP_RADIUS = 0.9;
const vec3 LAMP_LIGHT = vec3(17.0, 14.5, 11.5);
const vec3 SKY = vec3(0.16, 0.22, 0.34);

struct Hit {
    // The distance along the ray.
    float t;
    vec3 normal;
    vec3 albedo;
};

uint random_state;

// Returns a random number from 0 to 1.
float random() {
    random_state += 0x9e3779b9u;
    uint bits = (random_state ^ random_state >> 16) * 0x85ebca6bu;
    bits = (bits ^ bits >> 13) * 0xc2b2ae35u;
    return float(bits >> 8) / 16777216.0;
}

vec3 random_direction() {
    float height = 2.0 * random() - 1.0, angle = 6.2831853 * random();
    return vec3(sqrt(1.0 - height * height) * vec2(cos(angle), sin(angle)), height);
}

// Intersects the ray with a ball that rests on the floor, and updates `hit` if the ball is nearer.
void intersect_ball(vec3 origin, vec3 ray, vec3 centre, vec3 paint, inout Hit hit) {
    float radius = centre.y, closest = dot(centre - origin, ray);
    float discriminant = radius * radius - dot(centre - origin, centre - origin) + closest * closest;
    float t = closest - sqrt(max(discriminant, 0.0));
    if (discriminant > 0.0 && t > 0.0 && t < hit.t) hit = Hit(t, (origin + t * ray - centre) / radius, paint);
}

// Intersects the ray with a chequered wall or the floor, and updates `hit` if that is nearer. The room is 6 by 3 by 6.
void intersect_wall(vec3 origin, vec3 ray, vec3 facing, float offset, vec3 paint, inout Hit hit) {
    float t = (offset - dot(origin, facing)) / dot(ray, facing);
    vec3 position = origin + t * ray + 0.01 * facing;
    if (t > 0.0 && t < hit.t && all(lessThan(abs(position - vec3(0.0, 1.5, 0.0)), vec3(3.0, 1.5, 3.0)))) {
        float is_dark = mod(dot(floor(position * 2.0), vec3(1.0)), 2.0);
        hit = Hit(t, facing, paint * (1.0 - 0.25 * is_dark));
    }
}

Hit trace(vec3 origin, vec3 ray) {
    Hit hit = Hit(NO_HIT, -ray, vec3(1.0));
    intersect_wall(origin, ray, vec3(0.0, 1.0, 0.0), 0.0, vec3(0.8), hit);
    intersect_wall(origin, ray, vec3(1.0, 0.0, 0.0), -3.0, vec3(0.8, 0.15, 0.1), hit);
    intersect_wall(origin, ray, vec3(0.0, 0.0, 1.0), -3.0, vec3(0.75, 0.72, 0.65), hit);
    intersect_ball(origin, ray, vec3(-1.3, 1.0, -1.1), vec3(0.85), hit);
    intersect_ball(origin, ray, vec3(0.9, 0.6, -0.9), vec3(0.05, 0.45, 0.55), hit);
    intersect_ball(origin, ray, vec3(-0.6, 0.4, 0.9), vec3(0.9, 0.6, 0.08), hit);
    return hit;
}

// Estimates the light that leaves `hit` by following one random path. Each bounce also samples the lamp directly.
vec3 follow_path(vec3 origin, vec3 ray, Hit hit) {
    vec3 light = vec3(0.0), throughput = vec3(1.0);
    for (int bounce = 0; bounce < 3 && hit.t < NO_HIT; bounce++) {
        origin += hit.t * ray + 0.001 * hit.normal;
        throughput *= hit.albedo;
        vec3 to_lamp = lamp + LAMP_RADIUS * random_direction() - origin;
        if (trace(origin, normalize(to_lamp)).t > length(to_lamp)) {
            light += throughput * LAMP_LIGHT * max(dot(hit.normal, normalize(to_lamp)), 0.0) / dot(to_lamp, to_lamp);
        }
        ray = normalize(hit.normal + 0.999 * random_direction());
        hit = trace(origin, ray);
    }
    return hit.t < NO_HIT ? light : light + throughput * SKY;
}

void main() {
    random_state = uint(gl_FragCoord.x) * 0x27d4eb2fu ^ uint(gl_FragCoord.y) * 0x165667b1u ^ seed * 0x7feb352du;
    vec4 on_ray = clip_to_world * vec4(uv * 2.0 - 1.0, 0.0, 1.0);
    vec3 ray = normalize(on_ray.xyz / on_ray.w - eye);
    Hit hit = trace(eye, ray);

    color = vec4(0.0, 0.0, 0.0, 1.0);
    for (uint path = 0u; path < paths; path++) color.rgb += follow_path(eye, ray, hit) / float(paths);
    normal = vec4(hit.normal, 0.0);
    albedo = vec4(hit.albedo, 1.0);
    vec4 clip = world_to_clip * vec4(eye + hit.t * ray, 1.0);
    depth = hit.t < NO_HIT ? 0.5 + 0.5 * clip.z / clip.w : 1.0;
}
