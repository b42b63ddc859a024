// A shadow map has only depth. This stage exists to cut the holes of a masked material.
#include "material.glsl"

void main() {
    if (read_base_color(0.0).a < alpha_cutoff) discard;
}
