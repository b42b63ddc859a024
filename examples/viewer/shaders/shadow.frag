#include "material.glsl"

void main() {
    if (read_base_color(0.0).a < alpha_cutoff) discard;
}
