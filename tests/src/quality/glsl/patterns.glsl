// Textures. `footprint` is the width of a pixel on the surface: those that take it fade as mipmaps would.
#pragma once

// Coordinates on the face of a box.
vec2 face(vec3 point, vec3 normal) {
    return abs(normal.y) > 0.7 ? point.xz : abs(normal.x) > 0.7 ? point.zy : point.xy;
}

// From 0 to 1, and the same on every driver.
float cell_value(vec2 cell) {
    uvec2 bits = uvec2(ivec2(floor(cell)) + 4096) * uvec2(0x9e3779b1u, 0x85ebca77u);
    uint mixed = bits.x ^ bits.y;
    return float(((mixed ^ (mixed >> 15)) * 0x2c1b3c6du) >> 16) / 65535.0;
}

// What is left of detail with this many cycles a pixel. Some stays past 0.5, which one sample a pixel cannot hold.
float detail_left(float cycles) {
    return 1.0 - smoothstep(0.3, 0.8, cycles);
}

// Four octaves of bent waves, about 0.
float grain(vec2 at, float frequency, float footprint) {
    float sum = 0.0;
    for (int octave = 0; octave < 4; octave++) {
        vec2 phase = 6.2831853 * frequency * at;
        sum += 0.4 * detail_left(frequency * footprint) * sin(phase.x + 1.7 * sin(0.43 * phase.y));
        at = mat2(0.54, 0.84, -0.84, 0.54) * at + 1.3;
        frequency *= 2.1;
    }
    return sum;
}

// Not filtered at all, as the patterns that a shader computes seldom are.
bool checker(vec2 at) {
    return mod(floor(at.x) + floor(at.y), 2.0) < 0.5;
}
