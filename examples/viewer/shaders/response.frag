// How much of even light one bounce reflects, by n.v along x and roughness along y: `f0 * red + green`.
#include <uniforms>
#include "ggx.glsl"

in vec2 uv;
out vec2 response;

void main() {
    vec3 to_eye = vec3(sqrt(1.0 - uv.x * uv.x), 0.0, uv.x);
    float alpha = uv.y * uv.y;
    response = vec2(0.0);
    for (int index = 0; index < samples; index++) {
        vec3 between = half_vector(index, samples, alpha);
        float v_h = max(dot(to_eye, between), 0.0), n_l = max(2.0 * v_h * between.z - to_eye.z, 0.0);
        float weight = 4.0 * visibility(n_l, to_eye.z, alpha) * n_l * v_h / between.z;
        response += weight * vec2(1.0 - grazing(v_h), grazing(v_h)) / float(samples);
    }
}
