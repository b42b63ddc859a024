// Dusk: bright strings before a dark wall, columns, and a chequered floor that runs to the horizon.

const vec3 AMBIENT = vec3(0.1, 0.1, 0.17), LAMP_COLOR = vec3(120.0, 160.0, 240.0);
const int FLOOR = 0, WALL = 1, STRING = 2, MARBLE = 3;

void scenery(Ray ray, inout Hit hit) {
    ground(ray, hit, FLOOR);
    box(ray, hit, vec3(2.5, 1.6, -5.0), vec3(4.5, 1.6, 0.3), WALL);
    box(ray, hit, vec3(-2.0, 3.3, -2.0), vec3(3.6, 0.15, 0.35), MARBLE);
    rod(ray, hit, vec3(-4.8, 0.0, -2.0), vec3(-4.8, 3.2, -2.0), 0.28, MARBLE);
    rod(ray, hit, vec3(-2.4, 0.0, -2.0), vec3(-2.4, 3.2, -2.0), 0.28, MARBLE);
    rod(ray, hit, vec3(2.6, 0.0, 1.6), vec3(2.6, 4.0, 1.6), 0.16, MARBLE);
    bars(ray, hit, vec3(0.0, 1.6, -2.0), vec2(1.5, 1.6), vec2(3.3, 0.5), 0.07, STRING);
    rod(ray, hit, vec3(1.5, 3.3, -2.0), vec3(9.0, 0.8, -3.0), 0.012, STRING);
}

void moving_object(Ray ray, inout Hit hit) {
    const mat3 TILT = mat3(0.8, 0.36, -0.48, 0.0, 0.8, 0.6, 0.6, -0.48, 0.64);
    box(Ray(TILT * ray.origin, TILT * ray.direction), hit, vec3(0.0), vec3(0.4), OBJECT);
    if (hit.material == OBJECT) hit.normal = hit.normal * TILT;
}

vec3 sky(vec3 direction) {
    return mix(vec3(0.8, 0.32, 0.1), vec3(0.02, 0.03, 0.12), pow(min(2.0 * abs(direction.y), 1.0), 0.6));
}

vec3 surface(int material, vec3 point, vec3 normal, float footprint) {
    vec2 at = face(point, normal);
    if (material == FLOOR) {
        vec3 tile = checker(mat2(1.1, 0.6, -0.6, 1.1) * at) ? vec3(0.7, 0.68, 0.6) : vec3(0.12, 0.14, 0.2);
        return mix(vec3(0.4), tile, detail_left(0.6 * footprint)) * (1.0 + 0.25 * grain(at, 1.5, footprint));
    }
    if (material == WALL) return vec3(0.06, 0.13, 0.16) * (1.0 + 0.6 * grain(at, 0.8, footprint));
    if (material == MARBLE) return vec3(0.6, 0.55, 0.5) * (1.0 + 0.35 * grain(point.xy + point.z, 1.2, footprint));
    if (material == OBJECT) return vec3(0.1, 0.55, 0.3) * (1.0 + 0.5 * grain(point.xy + point.z, 2.0, footprint));
    return vec3(0.95, 0.8, 0.4);
}
