// Converts between directions and the coordinates of an equirectangular picture, whose middle faces +x.
#pragma once
#include "ggx.glsl"

// The blurred sky has a row for each of this many steps of roughness.
const float ROUGH_ROWS = 5.0;

vec2 to_panorama(vec3 direction) {
    // `atan(0, 0)` is undefined.
    float longitude = atan(direction.z, direction.x == 0.0 ? 1e-9 : direction.x);
    return vec2(0.5 * longitude, asin(clamp(direction.y, -1.0, 1.0))) / PI + 0.5;
}

vec3 from_panorama(vec2 uv) {
    vec2 angles = (uv - 0.5) * vec2(2.0 * PI, PI);
    return vec3(cos(angles.x) * cos(angles.y), sin(angles.y), sin(angles.x) * cos(angles.y));
}
