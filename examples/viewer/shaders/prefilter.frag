// The sky as a rough surface reflects it. Each sample reads the mipmap whose texels have its solid angle.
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
    float texel = 2.0 * PI * PI / (size.x * size.y);

    color = vec4(0.0);
    for (int index = 0; index < samples; index++) {
        vec3 between = half_vector(index, samples, alpha), light = 2.0 * between.z * between - vec3(0.0, 0.0, 1.0);
        float angle = 4.0 / (float(samples) * distribution(between.z, alpha));
        vec3 seen = textureLod(radiance, to_panorama(frame * light), 0.5 * log2(angle / texel) + 0.5).rgb;
        color += vec4(seen, 1.0) * max(light.z, 0.0);
    }
    color /= color.a;
}
