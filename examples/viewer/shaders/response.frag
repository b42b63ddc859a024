// The lookup table of the split-sum approximation, with n.v along x and roughness along y. Under uniform light, a
// surface whose reflectance at normal incidence is f0 reflects `f0 * red + green` in a single bounce.
#include <uniforms>
#include "ggx.glsl"

in vec2 uv;
out vec2 response;

void main() {
    vec3 to_eye = vec3(sqrt(1.0 - uv.x * uv.x), 0.0, uv.x);
    float alpha = uv.y * uv.y;
    response = vec2(0.0);
    for (int index = 0; index < samples; index++) {
        vec3 halfway = half_vector(index, samples, alpha);
        float v_h = max(dot(to_eye, halfway), 0.0), n_l = max(2.0 * v_h * halfway.z - to_eye.z, 0.0);
        float weight = 4.0 * visibility(n_l, to_eye.z, alpha) * n_l * v_h / halfway.z;
        response += weight * vec2(1.0 - schlick_weight(v_h), schlick_weight(v_h)) / float(samples);
    }
}
