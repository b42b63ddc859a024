// Puts the albedo back.
#include "../mend.glsl"
#include "material.glsl"

uniform sampler2D color;
uniform sampler2D materials;
uniform sampler2D lights;

in vec2 uv;
out vec4 result;

void main() {
    ivec2 pixel = ivec2(uv * vec2(frame_size()));
    vec4 material = texelFetch(materials, pixel, 0);
    if (material.a == PASSED_THROUGH) result = fetch_mended(color, pixel);
    else result = texelFetch(lights, pixel, 0) * reflectance(material);
    result = as_frame_color(result);
}
