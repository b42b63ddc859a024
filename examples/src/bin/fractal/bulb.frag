// A Mandelbulb, ray-marched with soft shadows. Nothing here knows of `Frameless` but the second output.
//
// A fractal magnifies every error, and drivers differ by far more than a bit in `acos`, `atan`, `sin` and `pow`. So the
// orbit uses none of them, and a loop that ends a turn sooner or later gives nearly the same value.
uniform vec3 eye;
// From (x, y, 1) in normalised device coordinates to the way there, which is 1 long along the camera's axis.
uniform mat3 rays;
uniform int power;

in vec2 uv;
layout(location = 0) out vec4 color;
layout(location = 1) out float linear_depth;

const vec3 TO_SUN = vec3(-0.48, 0.64, 0.6);
const float BOUND = 1.25;
// The surface that is drawn lies this far outside the fractal, where the distance is still smooth.
const float DETAIL = 0.0015;

vec2 times(vec2 a, vec2 b) {
    return vec2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

// A complex number to the `power`, which multiplies its angle by that.
vec2 raised(vec2 base) {
    vec2 product = vec2(1.0, 0.0);
    for (int bit = 0; bit < 4; bit++) {
        product = (power >> bit & 1) == 1 ? times(product, base) : product;
        base = times(base, base);
    }
    return product;
}

// An estimate of the distance to the surface, and how near the point's orbit came to the origin.
vec2 bulb(vec3 at) {
    vec3 z = at;
    float radius = max(length(z), 1e-9), slope = 1.0, nearest = radius;
    for (int turn = 0; turn < 10 && radius < 3.0; turn++) {
        float from_axis = max(length(z.zx), 1e-9);
        vec2 polar = raised(vec2(z.y, from_axis)), around = raised(z.zx / from_axis);
        slope = float(power) * length(polar) / radius * slope + 1.0;
        z = at + vec3(polar.y * around.y, polar.x, polar.y * around.x);
        radius = max(length(z), 1e-9);
        nearest = min(nearest, radius);
    }
    return vec2(max(0.5 * log(radius) * radius / slope, 0.0), nearest);
}

// How far the ray goes before it meets the surface, or 0 if it never does, and the orbit's nearness there.
vec2 march(vec3 ray) {
    float closest = -dot(eye, ray), inside = BOUND * BOUND - dot(eye, eye) + closest * closest;
    if (inside < 0.0) return vec2(0.0);
    float gone = max(closest - sqrt(inside), 0.01);
    vec2 found;
    for (int stride = 0; stride < 160; stride++) {
        found = bulb(eye + gone * ray);
        float room = found.x - DETAIL;
        // The estimate is too long in places, and a whole stride would end among the chaotic orbits.
        gone += 0.6 * room;
        if (room < 0.01 * DETAIL) break;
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
    return slope / max(length(slope), 1e-9);
}

// The narrowest gap on the way to the sun, as an angle, softens the shadow.
float sunlight(vec3 at) {
    float light = 1.0, gone = 0.01;
    for (int stride = 0; stride < 64 && light > 0.0 && gone < BOUND; stride++) {
        float room = bulb(at + gone * TO_SUN).x;
        light = min(light, 12.0 * room / gone - 0.01);
        gone += max(room, 0.003);
    }
    return max(light, 0.0);
}

float openness(vec3 at, vec3 normal) {
    float open = 0.0;
    for (int probe = 1; probe <= 4; probe++) {
        float height = 0.008 * float(probe * probe);
        open += min(1.6 * bulb(at + height * normal).x / height, 1.0) / 4.0;
    }
    return open;
}

void main() {
    vec3 way = rays * vec3(uv * 2.0 - 1.0, 1.0), ray = normalize(way);
    vec2 hit = march(ray);
    float gone = hit.x;
    linear_depth = gone / length(way);
    color = vec4(mix(vec3(0.01, 0.015, 0.03), vec3(0.08, 0.14, 0.26), smoothstep(-0.8, 0.3, ray.y)), 1.0);
    if (gone == 0.0) return;

    vec3 at = eye + gone * ray, normal = normal_at(at);
    vec3 albedo = mix(vec3(0.6, 0.1, 0.03), vec3(0.75, 0.62, 0.42), smoothstep(0.6, 1.0, hit.y));
    vec3 sun = vec3(1.9, 1.6, 1.3) * max(dot(normal, TO_SUN), 0.0) * sunlight(at + 2.0 * DETAIL * normal);
    vec3 light = albedo * (sun + vec3(0.25, 0.33, 0.5) * (0.65 + 0.35 * normal.y) * openness(at, normal));
    color.rgb = light * inversesqrt(1.0 + light * light);
}
