// What a pixel shows, before any light: all that the G-buffer holds.
#pragma once

struct Surface {
    vec4 color;
    // Zero where it is unlit, and only its emission counts.
    vec3 normal;
    vec3 emission;
    float metallic, roughness, occlusion;
};

// Half floats hold little more.
const float BRIGHTEST = 60000.0;
