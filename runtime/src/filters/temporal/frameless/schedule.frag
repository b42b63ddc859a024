// One fragment a quad. Its wait is 0 if it is due, and else the hazard that it has survived: -ln of the chance of that.
#include "settings.glsl"

uniform float elapsed;
uniform uint round_number;
uniform usampler2D past;
uniform sampler2D points;

out uint wait;

// An integer, since a half float would stop counting at a high frame rate.
const float TICKS_PER_HAZARD = 16777216.0;
// Chance alone could leave a tile waiting for ever, so the last 1 in 256 are all taken at once.
const float MOST_HAZARD = 5.545;

uint scramble(uint bits) {
    bits = (bits ^ bits >> 16) * 0x9e3779b1u;
    bits = (bits ^ bits >> 15) * 0x85ebca77u;
    return bits ^ bits >> 16;
}

// -ln(1 - x) and 1 - exp(-x), by their series where a GPU's `log` and `exp` have no digits left.
float hazard_of(float chance) {
    return chance < 0.01 ? chance * (1.0 + 0.5 * chance) : chance < 1.0 ? -log(1.0 - chance) : 1e20;
}

float chance_of(float hazard) {
    return hazard < 0.01 ? hazard * (1.0 - 0.5 * hazard) : 1.0 - exp(-hazard);
}

// One linear read at the middle of the quad averages all four.
bool has_hole(ivec2 quad) {
    return textureLod(points, vec2(2 * quad + 1) / vec2(textureSize(points, 0)), 0.0).w < 0.9;
}

void main() {
    wait = 0u;
    if (round_number == 0u) return;

    // Each frame draws lots for its own length alone. The chances multiply to the law, however time is cut up.
    float hazard = min(hazard_of(share) * min(elapsed / period, 1e12), MOST_HAZARD);
    ivec2 quad = ivec2(gl_FragCoord.xy);
    uvec2 square = uvec2(quad) / (tile / 2u);
    float lot = float(scramble(scramble(square.x | square.y << 16) + scramble(round_number)) >> 8) / 16777216.0;
    uint ticks = texelFetch(past, quad, 0).r + uint(hazard * TICKS_PER_HAZARD) + 1u;
    bool is_due = lot < chance_of(hazard) || ticks >= uint(MOST_HAZARD * TICKS_PER_HAZARD) || has_hole(quad);
    wait = is_due ? 0u : ticks;
}
