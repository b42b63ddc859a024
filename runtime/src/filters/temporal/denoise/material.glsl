// A material is what a pixel's light is multiplied by to give its colour, with the pixel's kind in alpha.
#pragma once

// A glow is a bright patch, such as a lamp, that noise cannot explain.
const float LIT = 0.0, GLOWING = 1.0, PASSED_THROUGH = 2.0;

vec4 reflectance(vec4 material) {
    return vec4(material.rgb, 1.0);
}

// Whether two pixels must not share their light. A glow is kept only from what it outshines.
bool kept_apart(vec4 material, vec4 light, vec4 other_material, vec4 other_light) {
    if (material.a == other_material.a) return false;
    if (max(material.a, other_material.a) == PASSED_THROUGH) return true;
    vec4 excess = material.a == GLOWING ? light - 4.0 * other_light : other_light - 4.0 * light;
    return excess.r + excess.g + excess.b > 0.0;
}

// From 0 to 1 in each channel, how well the light on `other` stands for that on `material`. Fog, highlights and
// emission do not scale with albedo, so on a dark one they look like strong light, which would blow a bright one out.
vec4 trust(vec4 material, vec4 other) {
    // This is 1 / (1 + (material / (4 * other))^4), with one division.
    vec4 own = reflectance(material), most = 4.0 * reflectance(other);
    own *= own;
    most *= most;
    return most * most / (most * most + own * own);
}

// The least channel of `trust`, with fewer divisions.
float least_trust(vec4 material, vec4 other) {
    vec3 contrasts = material.rgb / other.rgb;
    float contrast = 0.25 * max(contrasts.r, max(contrasts.g, contrasts.b));
    contrast *= contrast;
    return 1.0 / (1.0 + contrast * contrast);
}
