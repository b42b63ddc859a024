// Reading a history between its texels. It is read again every frame, so a little blur soon becomes a lot.
#pragma once
#include "tuning.glsl"

// Six taps an axis, in nine linear reads that lie on a cross. `blur` is 0 on a texel, and 0.5 between four.
vec4 resample(sampler2D source, vec2 uv, out float blur) {
    vec2 size = vec2(textureSize(source, 0));
    vec2 first = floor(uv * size - 0.5) + 0.5, t = uv * size - first;
    vec2 between = t * (1.0 - t), side = 1.0 - 2.0 * t;
    blur = between.x + between.y;

    // Linear interpolation plus second differences, so a ramp is never shifted, whatever the constants.
    vec2 far = FAR_LOBE * between;
    vec2 before = -between * (LOBE + SKEW * side) - 2.0 * far, after = -between * (LOBE - SKEW * side) - 2.0 * far;
    vec2 second = t + before - 2.0 * after - far;
    vec2 middle = (first + second / (1.0 - before - after - 2.0 * far)) / size;

    vec4 centre = textureLod(source, middle, 0.0), sharp = centre, least = centre;
    vec2 weights[4] = vec2[](before, after, far, far);
    const float STEPS[4] = float[](-1.0, 2.0, -2.0, 3.0);
    for (int tap = 0; tap < 4; tap++) {
        vec2 at = (first + STEPS[tap]) / size;
        vec4 along_x = textureLod(source, vec2(at.x, middle.y), 0.0);
        vec4 along_y = textureLod(source, vec2(middle.x, at.y), 0.0);
        sharp += weights[tap].x * (along_x - centre) + weights[tap].y * (along_y - centre);
        if (tap < 2) least = min(least, min(along_x, along_y));
    }
    // Beside a bright light the lobes would draw dark and bright rings.
    return clamp(sharp, least - UNDERSHOOT * abs(least), centre + OVERSHOOT * abs(centre));
}
