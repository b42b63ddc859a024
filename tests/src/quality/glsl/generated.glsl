// A scene whose shapes, colours and patterns come from a seed; see `generated.rs`.

// A panel is a flat rectangle that faces z.
struct Panel { vec3 centre; vec2 reach; vec2 across; float fill; };
struct Block { vec3 centre; vec3 reach; };
struct Rod { vec3 from; vec3 to; float radius; };
struct Paint { vec3 ground; vec3 ink; int pattern; float frequency; vec2 turn; };

struct Props {
    Panel fence;
    Panel hedge;
    Block blocks[3];
    Rod rods[4];
    Paint paints[8];
    // The half sides of the moving box, and the radius of the ball on it.
    vec4 object;
    vec3 ambient;
    vec3 lamp_color;
    vec3 horizon;
    vec3 zenith;
    vec3 particle_color;
};

uniform Props props;

#define AMBIENT props.ambient
#define LAMP_COLOR props.lamp_color
const int GROUND = 0, FENCE = 1, HEDGE = 2, FIRST_BLOCK = 3, ROD = 6, MOVING = 7;
const int CHECKER = 0, STRIPES = 1, TEXT = 2, GRAIN = 3;

// Leaves that are cut out of a panel, as an alpha test does it.
void foliage(Ray ray, inout Hit hit, Panel panel) {
    float distance = (panel.centre.z - ray.origin.z) / ray.direction.z;
    vec2 at = ray.origin.xy + distance * ray.direction.xy - panel.centre.xy;
    vec2 cell = mat2(panel.across.x, panel.across.y, -panel.across.y, panel.across.x) * at;
    float chance = cell_value(cell), angle = 40.0 * chance;
    vec2 in_leaf = mat2(cos(angle), sin(angle), -sin(angle), cos(angle)) * (fract(cell) - 0.5) * vec2(2.0, 3.6);
    if (all(lessThan(abs(at), panel.reach)) && chance < panel.fill && dot(in_leaf, in_leaf) < 1.0) {
        consider(hit, distance, normalize(vec3(0.4 * in_leaf, -sign(ray.direction.z))), HEDGE);
    }
}

void scenery(Ray ray, inout Hit hit) {
    ground(ray, hit, GROUND);
    bars(ray, hit, props.fence.centre, props.fence.reach, props.fence.across, props.fence.fill, FENCE);
    foliage(ray, hit, props.hedge);
    for (int index = 0; index < 3; index++) {
        box(ray, hit, props.blocks[index].centre, props.blocks[index].reach, FIRST_BLOCK + index);
    }
    for (int index = 0; index < 4; index++) {
        rod(ray, hit, props.rods[index].from, props.rods[index].to, props.rods[index].radius, ROD);
    }
}

void moving_object(Ray ray, inout Hit hit) {
    const mat3 TILT = mat3(0.96, 0.28, 0.0, -0.28, 0.96, 0.0, 0.0, 0.0, 1.0);
    box(Ray(TILT * ray.origin, TILT * ray.direction), hit, vec3(0.0), props.object.xyz, OBJECT);
    if (hit.material == OBJECT) hit.normal = hit.normal * TILT;
    sphere(ray, hit, vec3(0.0), props.object.w, OBJECT);
}

vec3 sky(vec3 direction) {
    return mix(props.horizon, props.zenith, sqrt(abs(direction.y)));
}

// Lines of letters of random dots, 3 wide and 5 high.
bool is_in_text(vec2 at) {
    vec2 dots = 4.0 * at, in_letter = mod(dots, vec2(4.0, 7.0));
    return in_letter.x < 3.0 && in_letter.y < 5.0 && cell_value(dots) < 0.6;
}

vec3 surface(int material, vec3 point, vec3 normal, float footprint) {
    Paint paint = props.paints[material == OBJECT ? MOVING : material];
    vec2 at = mat2(paint.turn.x, paint.turn.y, -paint.turn.y, paint.turn.x) * face(point, normal);
    vec2 cycles = at * paint.frequency;
    float mottle = grain(at, 0.3 * paint.frequency, footprint), inked = 0.0;
    if (paint.pattern == CHECKER) inked = float(checker(cycles)) * detail_left(0.25 * paint.frequency * footprint);
    if (paint.pattern == STRIPES) inked = float(fract(cycles.x) < 0.2);
    if (paint.pattern == TEXT) inked = float(is_in_text(cycles));
    if (paint.pattern == GRAIN) inked = clamp(0.5 + 0.5 * mottle, 0.0, 1.0);
    return mix(paint.ground, paint.ink, inked) * (1.0 + (paint.pattern == TEXT ? 0.0 : 0.15) * mottle);
}

#define HAS_PARTICLES
// How much of a ray the sparks or the smoke cover. They rise at their own speed, and have neither depth nor vectors.
float particles(vec3 direction, float time) {
    vec2 cell = (direction.xy / -direction.z - vec2(0.0016, 0.0071) * time) * 9.0;
    float chance = cell_value(cell), radius = 0.03 + 0.5 * chance;
    return chance < 0.25 && props.particle_color != vec3(0.0)
        ? 0.8 * (1.0 - smoothstep(0.5 * radius, radius, length(fract(cell) - 0.5))) : 0.0;
}
