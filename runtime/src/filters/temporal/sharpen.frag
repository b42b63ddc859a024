// Moves each pixel away from the mean of its four neighbours, by less than the room that is left in their range.
//
// An edge's middle has much room, and its two ends have none, so it gets steeper and cannot ring. Every term is a ratio
// or scales with the light, so the exposure does not matter.
#include <uniforms>
#include "magnitude.glsl"

in vec2 uv;
out vec4 result;

// How many times its difference from the mean a pixel moves at a sharpness of 1, if it has room.
const float STRONGEST = 4.0;
// Beside a pixel that is more than this many times brighter, sharpening fades out.
const float GLARE = 6.0;

vec4 neighbour(vec4 own, ivec2 pixel) {
    vec4 texel = texelFetch(source, clamp(pixel, ivec2(0), textureSize(source, 0) - 1), 0);
    // A colour counts only as far as it can be seen.
    if (transparent) texel.rgb = mix(own.rgb, texel.rgb, clamp(texel.a, 0.0, 1.0));
    return texel;
}

void main() {
    ivec2 pixel = ivec2(uv * vec2(textureSize(source, 0)));
    vec4 own = texelFetch(source, pixel, 0);
    vec4 left = neighbour(own, pixel - ivec2(1, 0)), right = neighbour(own, pixel + ivec2(1, 0));
    vec4 below = neighbour(own, pixel - ivec2(0, 1)), above = neighbour(own, pixel + ivec2(0, 1));
    vec4 least = min(own, min(min(left, right), min(below, above)));
    vec4 most = max(own, max(max(left, right), max(below, above)));

    vec4 push = STRONGEST * sharpness * (own - 0.25 * (left + right + below + above));
    // A lamp would push all that touches it down to the darkest neighbour, which takes the antialiasing from its edge.
    float calm = min(GLARE * magnitude(own.rgb) / max(magnitude(most.rgb), 1e-30), 1.0);
    push.rgb *= calm * calm;

    vec4 room = mix(own - least, most - own, greaterThan(push, vec4(0.0)));
    result = clamp(own + push * (room / max(room + abs(push), 1e-30)), least, most);
}
