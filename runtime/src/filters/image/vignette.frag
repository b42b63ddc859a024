#include <uniforms>
#include "picture.glsl"

void main() {
    color = picture(source);
    float way = length(uv - 0.5) * sqrt(2.0);
    // `smoothstep` is undefined between equal edges.
    color.rgb *= 1.0 - amount * smoothstep(min(start, 0.9999), 1.0, way);
}
