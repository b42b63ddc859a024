// A weighted mean along one axis, which may also crop and scale along that axis. Its macros are:
//   GAUSSIAN      the kernel is a Gaussian, and not Catmull-Rom
//   BOX           the kernel is flat, and not Catmull-Rom, and the edge does not repeat
//   HIGHLIGHTS    only the light above `threshold` counts
//   STRAIGHT_IN   the source has straight alpha, and is not premultiplied
//   STRAIGHT_OUT  the result has straight alpha, and is not premultiplied
#include <uniforms>
#include "picture.glsl"

// The kernel's weight at a distance `x`, which is in units of `mapping.kernel_scale`.
float weight_at(float x) {
#ifdef GAUSSIAN
    // This is `exp(-x * x / 2)`.
    return exp2(-0.72134752 * x * x);
#elif defined(BOX)
    return 1.0;
#else
    x = abs(x);
    return x < 1.0 ? (1.5 * x - 2.5) * x * x + 1.0 : ((2.5 - 0.5 * x) * x - 4.0) * x + 2.0;
#endif
}

void main() {
    ivec2 pixel = ivec2(uv * vec2(output_size));
    int pixel_on_axis = pixel.x * axis.x + pixel.y * axis.y;
    // The kernel's centre, on a scale where the centres of the source's texels are whole numbers.
    float centre = mapping.start + mapping.stride * (float(pixel_on_axis) + 0.5) - 0.5;
    int first_tap = int(ceil(centre - mapping.kernel_radius));
    int last_tap = int(floor(centre + mapping.kernel_radius));
#ifdef BOX
    first_tap = max(first_tap, mapping.first);
    last_tap = min(last_tap, mapping.last);
#endif
    // The first texel of the row or column that the taps lie on.
    ivec2 line = (pixel + first_line) * axis.yx;

    vec4 sum = vec4(0.0);
    float total_weight = 0.0;
    for (int at = first_tap; at <= last_tap; at++) {
        vec4 tap = texelFetch(source, line + axis * clamp(at, mapping.first, mapping.last), 0);
#ifdef HIGHLIGHTS
        if (ignores_alpha) tap.a = 1.0;
#endif
#ifdef STRAIGHT_IN
        tap = premultiplied(finite(tap));
#endif
#ifdef HIGHLIGHTS
        float peak = max_channel(tap.rgb);
        tap.rgb *= max(peak - threshold * tap.a, 0.0) / max(peak, 1e-20);
#endif
        float weight = weight_at((float(at) - centre) / mapping.kernel_scale);
        sum += tap * weight;
        total_weight += weight;
    }
    // Catmull-Rom overshoots, and the next draw must not read an infinity.
    color = clamp(sum / total_weight, -limit, limit);
#ifdef STRAIGHT_OUT
    color = max(unpremultiplied(color), 0.0);
#endif
}
