// Morning: a mast with rigging, a net, planks and rippled water.

const vec3 AMBIENT = vec3(0.3, 0.32, 0.35), LAMP_COLOR = vec3(110.0, 30.0, 14.0);
const int WATER = 0, PLANKS = 1, ROPE = 2, HULL = 3, BUOY = 4;

void scenery(Ray ray, inout Hit hit) {
    ground(ray, hit, WATER);
    box(ray, hit, vec3(0.0, 0.05, 2.0), vec3(4.5, 0.1, 4.0), PLANKS);
    box(ray, hit, vec3(2.5, 0.5, -5.0), vec3(3.5, 0.6, 0.9), HULL);
    sphere(ray, hit, vec3(-5.0, 0.3, -6.0), 0.8, BUOY);
    rod(ray, hit, vec3(2.0, 1.0, -5.0), vec3(1.8, 6.0, -5.0), 0.07, PLANKS);
    rod(ray, hit, vec3(1.8, 5.8, -5.0), vec3(-1.0, 1.1, -4.4), 0.015, ROPE);
    rod(ray, hit, vec3(1.8, 5.8, -5.0), vec3(6.0, 1.1, -4.4), 0.011, ROPE);
    rod(ray, hit, vec3(1.9, 4.0, -5.0), vec3(-9.0, 1.4, 0.0), 0.014, ROPE);
    bars(ray, hit, vec3(-2.6, 1.0, -1.8), vec2(1.6, 0.9), vec2(2.6, 2.1), 0.1, ROPE);
    bars(ray, hit, vec3(-2.6, 1.0, -1.8), vec2(1.6, 0.9), vec2(-2.6, 2.1), 0.1, ROPE);
}

void moving_object(Ray ray, inout Hit hit) {
    sphere(ray, hit, vec3(0.0, -0.1, 0.0), 0.4, OBJECT);
    box(ray, hit, vec3(0.0, 0.3, 0.0), vec3(0.6, 0.07, 0.3), OBJECT);
}

vec3 sky(vec3 direction) {
    float haze = 0.08 * grain(vec2(direction.x, 6.0 * direction.y), 0.6, 0.2);
    return mix(vec3(0.85, 0.8, 0.7), vec3(0.35, 0.5, 0.7), sqrt(abs(direction.y))) + haze;
}

vec3 surface(int material, vec3 point, vec3 normal, float footprint) {
    vec2 at = face(point, normal);
    if (material == WATER) return vec3(0.07, 0.2, 0.28) * (1.0 + 0.6 * grain(at * vec2(0.5, 1.0), 0.6, footprint));
    if (material == PLANKS) {
        float plank = 3.5 * (at.x + 0.2 * at.y), shade = 0.7 + 0.5 * cell_value(vec2(plank, 0.0));
        vec3 wood = vec3(0.45, 0.3, 0.17) * shade * (1.0 + 0.4 * grain(at * vec2(1.0, 0.25), 3.0, footprint));
        return fract(plank) < 0.09 ? vec3(0.03) : wood;
    }
    if (material == HULL) return fract(4.0 * at.y + 0.1 * at.x) < 0.25 ? vec3(0.05, 0.1, 0.4) : vec3(0.8);
    if (material == BUOY) return fract(1.5 * point.y) < 0.5 ? vec3(0.8, 0.25, 0.03) : vec3(0.75);
    if (material == OBJECT) return checker(6.0 * point.xy) ? vec3(0.85, 0.7, 0.05) : vec3(0.05);
    return vec3(0.1, 0.07, 0.04);
}
