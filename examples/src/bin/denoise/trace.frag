// A path tracer: three balls in a corner, under a round lamp and a dim sky. Beside the noisy light it writes what
// `Denoise` steers by, all of it free of noise.
#include <uniforms>

in vec2 uv;
layout(location = 0) out vec4 color;
layout(location = 1) out vec4 normal;
layout(location = 2) out vec4 albedo;
layout(location = 3) out float depth;

const float NOTHING = 1e9;
const float LAMP_RADIUS = 0.9;
const vec3 LAMP = vec3(17.0, 14.5, 11.5);
const vec3 SKY = vec3(0.16, 0.22, 0.34);

struct Hit {
    float gone;
    vec3 normal;
    vec3 albedo;
};

uint dice;

float roll() {
    dice += 0x9e3779b9u;
    uint bits = (dice ^ dice >> 16) * 0x85ebca6bu;
    bits = (bits ^ bits >> 13) * 0xc2b2ae35u;
    return float(bits >> 8) / 16777216.0;
}

vec3 any_direction() {
    float height = 2.0 * roll() - 1.0, angle = 6.2831853 * roll();
    return vec3(sqrt(1.0 - height * height) * vec2(cos(angle), sin(angle)), height);
}

void ball(vec3 from, vec3 ray, vec3 centre, vec3 paint, inout Hit hit) {
    float radius = centre.y, closest = dot(centre - from, ray);
    float inside = radius * radius - dot(centre - from, centre - from) + closest * closest;
    float gone = closest - sqrt(max(inside, 0.0));
    if (inside > 0.0 && gone > 0.0 && gone < hit.gone) hit = Hit(gone, (from + gone * ray - centre) / radius, paint);
}

// A chequered face of the room, which is 6 wide and 3 high.
void face(vec3 from, vec3 ray, vec3 facing, float offset, vec3 paint, inout Hit hit) {
    float gone = (offset - dot(from, facing)) / dot(ray, facing);
    vec3 at = from + gone * ray + 0.01 * facing;
    if (gone > 0.0 && gone < hit.gone && all(lessThan(abs(at - vec3(0.0, 1.5, 0.0)), vec3(3.0, 1.5, 3.0)))) {
        float is_dark = mod(dot(floor(at * 2.0), vec3(1.0)), 2.0);
        hit = Hit(gone, facing, paint * (1.0 - 0.25 * is_dark));
    }
}

Hit trace(vec3 from, vec3 ray) {
    Hit hit = Hit(NOTHING, -ray, vec3(1.0));
    face(from, ray, vec3(0.0, 1.0, 0.0), 0.0, vec3(0.8), hit);
    face(from, ray, vec3(1.0, 0.0, 0.0), -3.0, vec3(0.8, 0.15, 0.1), hit);
    face(from, ray, vec3(0.0, 0.0, 1.0), -3.0, vec3(0.75, 0.72, 0.65), hit);
    ball(from, ray, vec3(-1.3, 1.0, -1.1), vec3(0.85), hit);
    ball(from, ray, vec3(0.9, 0.6, -0.9), vec3(0.05, 0.45, 0.55), hit);
    ball(from, ray, vec3(-0.6, 0.4, 0.9), vec3(0.9, 0.6, 0.08), hit);
    return hit;
}

// The light that leaves `hit` along one random path, which asks the lamp at each bounce.
vec3 follow_path(vec3 from, vec3 ray, Hit hit) {
    vec3 light = vec3(0.0), kept = vec3(1.0);
    for (int bounce = 0; bounce < 3 && hit.gone < NOTHING; bounce++) {
        from += hit.gone * ray + 0.001 * hit.normal;
        kept *= hit.albedo;
        vec3 to_lamp = lamp + LAMP_RADIUS * any_direction() - from;
        if (trace(from, normalize(to_lamp)).gone > length(to_lamp)) {
            light += kept * LAMP * max(dot(hit.normal, normalize(to_lamp)), 0.0) / dot(to_lamp, to_lamp);
        }
        ray = normalize(hit.normal + 0.999 * any_direction());
        hit = trace(from, ray);
    }
    return hit.gone < NOTHING ? light : light + kept * SKY;
}

void main() {
    dice = uint(gl_FragCoord.x) * 0x27d4eb2fu ^ uint(gl_FragCoord.y) * 0x165667b1u ^ seed * 0x7feb352du;
    vec4 ahead = clip_to_world * vec4(uv * 2.0 - 1.0, 0.0, 1.0);
    vec3 ray = normalize(ahead.xyz / ahead.w - eye);
    Hit hit = trace(eye, ray);

    color = vec4(0.0, 0.0, 0.0, 1.0);
    for (uint path = 0u; path < paths; path++) color.rgb += follow_path(eye, ray, hit) / float(paths);
    normal = vec4(hit.normal, 0.0);
    albedo = vec4(hit.albedo, 1.0);
    vec4 clip = world_to_clip * vec4(eye + hit.gone * ray, 1.0);
    depth = hit.gone < NOTHING ? 0.5 + 0.5 * clip.z / clip.w : 1.0;
}
