// A weighted mean along one axis, which may also crop and scale along it.
#include <uniforms>
#include "picture.glsl"

// `x` is in units of `span.width`.
float weight_at(float x) {
#ifdef GAUSSIAN
    return exp2(-0.72134752 * x * x);
#else
    // Catmull-Rom.
    x = abs(x);
    return x < 1.0 ? (1.5 * x - 2.5) * x * x + 1.0 : ((2.5 - 0.5 * x) * x - 4.0) * x + 2.0;
#endif
}

void main() {
    ivec2 pixel = ivec2(uv * vec2(size));
    float centre = span.start + span.stride * (float(pixel.x * axis.x + pixel.y * axis.y) + 0.5) - 0.5;
    ivec2 line = (pixel + shift) * axis.yx;
    vec4 sum = vec4(0.0);
    float total = 0.0;
    for (int at = int(ceil(centre - span.reach)), end = int(floor(centre + span.reach)); at <= end; at++) {
        vec4 tap = texelFetch(source, line + axis * clamp(at, span.first, span.last), 0);
#ifdef STRAIGHT_IN
        tap = premultiplied(finite(tap));
#endif
#ifdef HIGHLIGHTS
        float peak = largest(tap.rgb);
        tap.rgb *= max(peak - threshold * tap.a, 0.0) / max(peak, 1e-20);
#endif
        float weight = weight_at((float(at) - centre) / span.width);
        sum += tap * weight;
        total += weight;
    }
    // Catmull-Rom overshoots, and the next draw must not read an infinity.
    color = clamp(sum / total, -limit, limit);
#ifdef STRAIGHT_OUT
    color = max(straightened(color), 0.0);
#endif
}
