// Noon: power lines against the sky, a picket fence, a brick house and gravel.

const vec3 AMBIENT = vec3(0.22, 0.26, 0.34), LAMP_COLOR = vec3(60.0, 52.0, 36.0);
const int GRAVEL = 0, BRICK = 1, WIRE = 2, PAINT = 3, BUSH = 4;

void scenery(Ray ray, inout Hit hit) {
    ground(ray, hit, GRAVEL);
    box(ray, hit, vec3(-4.2, 1.7, -5.0), vec3(2.4, 1.7, 1.5), BRICK);
    sphere(ray, hit, vec3(4.6, 0.9, -3.5), 1.2, BUSH);
    bars(ray, hit, vec3(1.5, 0.6, -1.5), vec2(5.0, 0.6), vec2(4.1, 0.15), 0.3, PAINT);
    rod(ray, hit, vec3(2.2, 0.0, -3.0), vec3(2.3, 5.0, -3.0), 0.06, WIRE);
    rod(ray, hit, vec3(-12.0, 3.4, -6.0), vec3(12.0, 4.9, -1.0), 0.012, WIRE);
    rod(ray, hit, vec3(-12.0, 4.4, -3.0), vec3(12.0, 3.3, -3.0), 0.02, WIRE);
    rod(ray, hit, vec3(2.3, 4.6, -3.0), vec3(-1.0, 0.0, -2.0), 0.01, WIRE);
}

void moving_object(Ray ray, inout Hit hit) {
    sphere(ray, hit, vec3(0.0), 0.55, OBJECT);
}

vec3 sky(vec3 direction) {
    float clouds = smoothstep(0.1, 0.9, grain(direction.xz / (abs(direction.y) + 0.3), 0.35, 0.3));
    return mix(mix(vec3(0.6, 0.72, 0.86), vec3(0.14, 0.3, 0.7), sqrt(abs(direction.y))), vec3(0.9), 0.7 * clouds);
}

vec3 surface(int material, vec3 point, vec3 normal, float footprint) {
    vec2 at = face(point, normal);
    if (material == GRAVEL) {
        bool is_paved = abs(at.x + 0.3 * at.y) < 1.2 && at.y > -1.5;
        if (is_paved) return checker(at * 3.0) ? vec3(0.62, 0.58, 0.5) : vec3(0.3, 0.28, 0.27);
        return vec3(0.32, 0.33, 0.17) * (1.0 + 0.6 * grain(at, 0.9, footprint));
    }
    if (material == BRICK) {
        vec2 brick = at * vec2(2.2, 5.0);
        brick.x += 0.5 * floor(brick.y);
        bool is_mortar = any(lessThan(fract(brick), vec2(0.07, 0.16)));
        return is_mortar ? vec3(0.6) : vec3(0.45, 0.15, 0.09) * (0.6 + 0.7 * cell_value(brick));
    }
    if (material == BUSH) return vec3(0.1, 0.3, 0.07) * (1.0 + 0.6 * grain(point.xy + point.z, 1.3, footprint));
    if (material == OBJECT) return fract(3.0 * (point.x + point.y)) < 0.5 ? vec3(0.8, 0.1, 0.06) : vec3(0.85, 0.8, 0.7);
    return material == WIRE ? vec3(0.03) : vec3(0.8);
}
