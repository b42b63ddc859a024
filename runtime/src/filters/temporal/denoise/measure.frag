// Puts the brightness of four pixels of a row in each texel, so that `classify` needs a quarter of the reads.
#include "../mend.glsl"

uniform sampler2D color;

// Of this pixel, and of the three to its right.
layout(location = 0) out vec4 brightnesses;

void main() {
    vec4 row;
    for (int index = 0; index < 4; index++) {
        vec4 texel = fetch_color(color, ivec2(gl_FragCoord.xy) + ivec2(index, 0));
        row[index] = dot(finite_or(texel, vec4(0.0)).rgb, vec3(1.0 / 3.0));
    }
    brightnesses = row;
}
