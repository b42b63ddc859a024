// Blurs the sky as a surface of one roughness reflects it, by importance sampling of the GGX lobe. Each sample reads the
// mipmap level whose texels cover the same solid angle as the sample, which keeps a few samples from being noisy.
#include <uniforms>
#include "panorama.glsl"

in vec2 uv;
out vec4 color;

void main() {
    vec3 normal = from_panorama(uv), across = normalize(vec3(-normal.z, 0.0, normal.x));
    mat3 frame = mat3(across, cross(normal, across), normal);
    // A fully rough lobe around the normal is the cosine, so the last row serves diffuse light too.
    float roughness = (row + 1.0) / ROUGH_ROWS, alpha = roughness * roughness;
    vec2 size = vec2(textureSize(radiance, 0));
    float texel_angle = 2.0 * PI * PI / (size.x * size.y);

    color = vec4(0.0);
    for (int index = 0; index < samples; index++) {
        vec3 halfway = half_vector(index, samples, alpha), light = 2.0 * halfway.z * halfway - vec3(0.0, 0.0, 1.0);
        float sample_angle = 4.0 / (float(samples) * distribution(halfway.z, alpha));
        float level = 0.5 * log2(sample_angle / texel_angle) + 0.5;
        vec3 seen = textureLod(radiance, to_panorama(frame * light), level).rgb;
        color += vec4(seen, 1.0) * max(light.z, 0.0);
    }
    color /= color.a;
}
