// A Mandelbulb, ray-marched with soft shadows. The second output, the depth, is all that `Frameless` asks of the shader.
//
// A fractal magnifies every error, and drivers differ by far more than one bit in `acos`, `atan`, `sin` and `pow`. So the
// orbit uses none of those, and each loop gives nearly the same value if it ends one iteration sooner or later.
uniform vec3 eye;
// Maps (x, y, 1) in normalised device coordinates to a ray's direction, whose length along the camera's axis is 1.
uniform mat3 rays;
uniform int power;

in vec2 uv;
layout(location = 0) out vec4 color;
layout(location = 1) out float linear_depth;

const vec3 TO_SUN = vec3(-0.48, 0.64, 0.6);
const float BOUNDING_RADIUS = 1.25;
// The surface that is drawn lies this far outside the fractal, where the distance is still smooth.
const float DETAIL = 0.0015;

vec2 complex_multiply(vec2 a, vec2 b) {
    return vec2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

// Raises a complex number to `power`, by repeated squaring. That multiplies its angle by `power`.
vec2 complex_power(vec2 base) {
    vec2 product = vec2(1.0, 0.0);
    for (int bit = 0; bit < 4; bit++) {
        product = (power >> bit & 1) == 1 ? complex_multiply(product, base) : product;
        base = complex_multiply(base, base);
    }
    return product;
}

// Returns an estimate of the distance to the surface in x, and the orbit's least distance from the origin in y.
vec2 distance_estimate(vec3 position) {
    vec3 z = position;
    float radius = max(length(z), 1e-9), derivative = 1.0, nearest = radius;
    for (int iteration = 0; iteration < 10 && radius < 3.0; iteration++) {
        float from_axis = max(length(z.zx), 1e-9);
        vec2 polar = complex_power(vec2(z.y, from_axis)), around = complex_power(z.zx / from_axis);
        derivative = float(power) * length(polar) / radius * derivative + 1.0;
        z = position + vec3(polar.y * around.y, polar.x, polar.y * around.x);
        radius = max(length(z), 1e-9);
        nearest = min(nearest, radius);
    }
    return vec2(max(0.5 * log(radius) * radius / derivative, 0.0), nearest);
}

// Returns the distance along the ray to the surface in x, or 0 for a miss, and the y of `distance_estimate` there in y.
vec2 march(vec3 ray) {
    float closest = -dot(eye, ray), discriminant = BOUNDING_RADIUS * BOUNDING_RADIUS - dot(eye, eye) + closest * closest;
    if (discriminant < 0.0) return vec2(0.0);
    float t = max(closest - sqrt(discriminant), 0.01);
    vec2 estimate;
    for (int i = 0; i < 160; i++) {
        estimate = distance_estimate(eye + t * ray);
        float clearance = estimate.x - DETAIL;
        // The estimate is too long in places, and a full step would end among the chaotic orbits inside the surface.
        t += 0.6 * clearance;
        if (clearance < 0.01 * DETAIL) break;
        if (t > closest + sqrt(discriminant)) return vec2(0.0);
    }
    return vec2(t, estimate.y);
}

// The normal is the gradient of the distance, from samples at the corners of a tetrahedron.
vec3 normal_at(vec3 position) {
    vec3 gradient = vec3(0.0);
    for (int corner = 0; corner < 4; corner++) {
        vec3 direction = vec3(ivec3(corner, corner >> 1, corner ^ corner >> 1) & 1) * 2.0 - 1.0;
        gradient += direction * distance_estimate(position + DETAIL * direction).x;
    }
    return gradient / max(length(gradient), 1e-9);
}

// Returns how much of the sun reaches a point. A ray that passes the surface at a small angle gives a soft shadow.
float sunlight(vec3 position) {
    float light = 1.0, t = 0.01;
    for (int i = 0; i < 64 && light > 0.0 && t < BOUNDING_RADIUS; i++) {
        float clearance = distance_estimate(position + t * TO_SUN).x;
        light = min(light, 12.0 * clearance / t - 0.01);
        t += max(clearance, 0.003);
    }
    return max(light, 0.0);
}

// Returns 1 on an open surface and less in a crevice, from the distance at four heights above the point.
float ambient_occlusion(vec3 position, vec3 normal) {
    float unoccluded = 0.0;
    for (int probe = 1; probe <= 4; probe++) {
        float height = 0.008 * float(probe * probe);
        unoccluded += min(1.6 * distance_estimate(position + height * normal).x / height, 1.0) / 4.0;
    }
    return unoccluded;
}

void main() {
    vec3 direction = rays * vec3(uv * 2.0 - 1.0, 1.0), ray = normalize(direction);
    vec2 hit = march(ray);
    float t = hit.x;
    linear_depth = t / length(direction);
    color = vec4(mix(vec3(0.01, 0.015, 0.03), vec3(0.08, 0.14, 0.26), smoothstep(-0.8, 0.3, ray.y)), 1.0);
    if (t == 0.0) return;

    vec3 position = eye + t * ray, normal = normal_at(position);
    vec3 albedo = mix(vec3(0.6, 0.1, 0.03), vec3(0.75, 0.62, 0.42), smoothstep(0.6, 1.0, hit.y));
    vec3 sun = vec3(1.9, 1.6, 1.3) * max(dot(normal, TO_SUN), 0.0) * sunlight(position + 2.0 * DETAIL * normal);
    vec3 light = albedo * (sun + vec3(0.25, 0.33, 0.5) * (0.65 + 0.35 * normal.y) * ambient_occlusion(position, normal));
    color.rgb = light * inversesqrt(1.0 + light * light);
}
