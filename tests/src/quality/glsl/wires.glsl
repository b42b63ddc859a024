// Dark wires before a bright sky above the horizon, and bright wires before a dark sky below it; see `wires.rs`.

struct Wire { vec3 from; vec3 to; bool is_bright; };
struct Wires { Wire each[12]; float radius; };

uniform Wires wires;

const vec3 AMBIENT = vec3(1.0), LAMP_COLOR = vec3(0.0);
const int DARK = 0, BRIGHT = 1;

void scenery(Ray ray, inout Hit hit) {
    for (int index = 0; index < 12; index++) {
        Wire wire = wires.each[index];
        rod(ray, hit, wire.from, wire.to, wires.radius, wire.is_bright ? BRIGHT : DARK);
    }
}

void moving_object(Ray ray, inout Hit hit) {}

vec3 sky(vec3 direction) {
    return direction.y > 0.0 ? vec3(0.45, 0.58, 0.8) : vec3(0.02, 0.03, 0.05);
}

vec3 surface(int material, vec3 point, vec3 normal, float footprint) {
    return material == BRIGHT ? vec3(1.0, 0.9, 0.7) : vec3(0.03);
}
