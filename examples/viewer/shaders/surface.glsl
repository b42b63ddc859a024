// A surface at one pixel, before it is lit. This is all that the G-buffer holds.
#pragma once

struct Surface {
    vec4 color;
    // A zero normal marks an unlit surface, which shows only its emission.
    vec3 normal;
    vec3 emission;
    float metallic, roughness, occlusion;
};

// Light is clamped to this, just under the largest half float.
const float BRIGHTEST = 60000.0;
