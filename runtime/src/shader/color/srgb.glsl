// The sRGB curve of IEC 61966-2-1, continued past 0 and 1 so that it can always be undone.
#pragma once

vec3 srgb_encode(vec3 light) {
    vec3 curve = 1.055 * pow(max(light, 0.0031308), vec3(1.0 / 2.4)) - 0.055;
    return mix(curve, 12.92 * light, lessThanEqual(light, vec3(0.0031308)));
}

vec3 srgb_decode(vec3 code) {
    vec3 curve = pow((max(code, 0.04045) + 0.055) / 1.055, vec3(2.4));
    return mix(curve, code / 12.92, lessThanEqual(code, vec3(0.04045)));
}
