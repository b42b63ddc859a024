// The GGX lobe, where `alpha` is the square of glTF's roughness.
#pragma once

const float PI = 3.14159265;

float distribution(float n_h, float alpha) {
    float slope = alpha / (n_h * n_h * (alpha * alpha - 1.0) + 1.0);
    return slope * slope / PI;
}

// Smith's, with correlated heights, over 4 n.l n.v.
float visibility(float n_l, float n_v, float alpha) {
    float square = alpha * alpha;
    return 0.5 / (n_l * sqrt(mix(square, 1.0, n_v * n_v)) + n_v * sqrt(mix(square, 1.0, n_l * n_l)));
}

// How far Schlick's Fresnel term has gone towards white.
float grazing(float v_h) {
    return pow(clamp(1.0 - v_h, 1e-4, 1.0), 5.0);
}

// One of `count` half vectors around z, as dense as `distribution * n.h`. With an `alpha` of 1 that is the cosine.
vec3 half_vector(int index, int count, float alpha) {
    float share = (float(index) + 0.5) / float(count), angle = 2.0 * PI * fract(0.618034 * float(index));
    float square = (1.0 - share) / (1.0 + (alpha * alpha - 1.0) * share);
    return vec3(sqrt(max(1.0 - square, 0.0)) * vec2(cos(angle), sin(angle)), sqrt(square));
}
