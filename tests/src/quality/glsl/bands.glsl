// Bands and stars of flat colours on the sky, with nothing in front of them; see `generated.rs`.

// Lengths are in pixels of the reference, from the middle of a still picture.
struct Band { vec2 normal; float from; float width; vec3 color; };

struct Bands {
    Band bands[8];
    vec3 ground;
    vec3 star_color;
    float pixels_a_unit;
};

uniform Bands bands;

const vec3 AMBIENT = vec3(0.0), LAMP_COLOR = vec3(0.0);

void scenery(Ray ray, inout Hit hit) {}

void moving_object(Ray ray, inout Hit hit) {}

vec3 sky(vec3 direction) {
    vec2 at = direction.xy / -direction.z * bands.pixels_a_unit, cell = at / 7.3;
    float chance = cell_value(cell);
    bool is_star = chance < 0.2 && all(lessThan(fract(cell) * 7.3, vec2(0.3 + 2.0 * chance)));
    vec3 color = is_star ? bands.star_color : bands.ground;
    for (int index = 0; index < 8; index++) {
        float depth = dot(at, bands.bands[index].normal) - bands.bands[index].from;
        if (depth >= 0.0 && depth < bands.bands[index].width) color = bands.bands[index].color;
    }
    return color;
}

vec3 surface(int material, vec3 point, vec3 normal, float footprint) {
    return vec3(0.0);
}
