// A material is what a pixel's light is multiplied by to give its colour, with the pixel's kind in alpha.
//
// It has 10 bits a channel. They hold a square root, so that the steps look no coarser in the dark than in the light.
#pragma once

// A glow is a bright patch, such as a lamp, that noise cannot explain.
const float LIT = 0.0, GLOWING = 1.0 / 3.0, PASSED_THROUGH = 1.0;

// Light is colour over albedo, and must fit a half float.
const float DARKEST = 0.01;
// This is a little under 4, so that an albedo of 1 falls on a step.
const float BRIGHTEST = (1023.0 / 512.0) * (1023.0 / 512.0);

vec4 material_of(vec3 albedo, float kind) {
    return vec4(sqrt(clamp(albedo, DARKEST, BRIGHTEST) / BRIGHTEST), kind);
}

vec4 reflectance(vec4 material) {
    return vec4(BRIGHTEST * material.rgb * material.rgb, 1.0);
}

// Whether one of two pixels is a glow, and four times as bright as the other, which is not. They must not share light.
bool kept_apart(vec4 material, vec4 light, vec4 other_material, vec4 other_light) {
    float threshold = (light.r + light.g + light.b) * (material.a == LIT ? 4.0 : 0.25);
    return (other_material.a - material.a) * (other_light.r + other_light.g + other_light.b - threshold) > 0.0;
}

// From 0 to 1 in each channel, how well the light on `other` stands for that on `material`. Fog, highlights and
// emission do not scale with albedo, so on a dark one they look like strong light, which would blow a bright one out.
vec3 trust(vec4 material, vec4 other) {
    // These are ratios of square roots: an eighth of the albedo is not trusted at all, and about half is in full.
    const float NONE = 0.35, FULL = 0.68;
    return clamp(other.rgb * (1.0 / (material.rgb * (FULL - NONE))) - NONE / (FULL - NONE), 0.0, 1.0);
}
