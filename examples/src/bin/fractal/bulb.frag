// A Mandelbulb, ray-marched with soft shadows. Nothing here knows of `Frameless` but the second output.
uniform vec3 eye;
uniform vec3 forward;
uniform mat4 clip_to_world;
uniform float power;

in vec2 uv;
layout(location = 0) out vec4 color;
layout(location = 1) out float linear_depth;

const vec3 TO_SUN = vec3(-0.48, 0.64, 0.6);
const float BOUND = 1.25;
const float DETAIL = 0.0008;

// A lower bound on the distance to the surface, and how near the point's orbit came to the origin.
vec2 bulb(vec3 at) {
    vec3 z = at;
    float radius = length(z), slope = 1.0, nearest = radius;
    for (int turn = 0; turn < 10 && radius < 2.0; turn++) {
        float polar = power * acos(clamp(z.y / radius, -1.0, 1.0)), around = power * atan(z.x, z.z);
        float grown = pow(radius, power - 1.0);
        slope = power * grown * slope + 1.0;
        z = at + grown * radius * vec3(sin(polar) * sin(around), cos(polar), sin(polar) * cos(around));
        radius = length(z);
        nearest = min(nearest, radius);
    }
    return vec2(0.5 * log(radius) * radius / slope, nearest);
}

// How far the ray goes before it meets the surface, or 0 if it never does, and the orbit's nearness there.
vec2 march(vec3 ray) {
    float closest = -dot(eye, ray), inside = BOUND * BOUND - dot(eye, eye) + closest * closest;
    if (inside < 0.0) return vec2(0.0);
    float gone = max(closest - sqrt(inside), 0.01);
    vec2 found;
    for (int stride = 0; stride < 160; stride++) {
        found = bulb(eye + gone * ray);
        if (found.x < DETAIL * gone) break;
        gone += found.x;
        if (gone > closest + sqrt(inside)) return vec2(0.0);
    }
    return vec2(gone, found.y);
}

// The slope of the distance, from the corners of a tetrahedron.
vec3 normal_at(vec3 at) {
    vec3 slope = vec3(0.0);
    for (int corner = 0; corner < 4; corner++) {
        vec3 way = vec3(ivec3(corner, corner >> 1, corner ^ corner >> 1) & 1) * 2.0 - 1.0;
        slope += way * bulb(at + DETAIL * way).x;
    }
    return normalize(slope);
}

// The narrowest gap on the way to the sun, as an angle, softens the shadow.
float sunlight(vec3 at) {
    float light = 1.0, gone = 0.01;
    for (int stride = 0; stride < 64 && light > 0.01 && gone < BOUND; stride++) {
        float room = bulb(at + gone * TO_SUN).x;
        light = min(light, 12.0 * room / gone);
        gone += max(room, 0.003);
    }
    return max(light, 0.0);
}

float openness(vec3 at, vec3 normal) {
    float open = 0.0;
    for (int probe = 1; probe <= 4; probe++) {
        float height = 0.008 * float(probe * probe);
        open += clamp(1.6 * bulb(at + height * normal).x / height, 0.0, 1.0) / 4.0;
    }
    return open;
}

void main() {
    vec4 ahead = clip_to_world * vec4(uv * 2.0 - 1.0, 0.0, 1.0);
    vec3 ray = normalize(ahead.xyz / ahead.w - eye);
    vec2 hit = march(ray);
    float gone = hit.x;
    linear_depth = gone * dot(ray, forward);
    color = vec4(mix(vec3(0.01, 0.015, 0.03), vec3(0.08, 0.14, 0.26), smoothstep(-0.8, 0.3, ray.y)), 1.0);
    if (gone == 0.0) return;

    vec3 at = eye + gone * ray, normal = normal_at(at);
    vec3 albedo = mix(vec3(0.6, 0.1, 0.03), vec3(0.75, 0.62, 0.42), smoothstep(0.6, 1.0, hit.y));
    vec3 sun = vec3(1.9, 1.6, 1.3) * max(dot(normal, TO_SUN), 0.0) * sunlight(at + 2.0 * DETAIL * normal);
    vec3 light = albedo * (sun + vec3(0.25, 0.33, 0.5) * (0.65 + 0.35 * normal.y) * openness(at, normal));
    color.rgb = light * inversesqrt(1.0 + light * light);
}
