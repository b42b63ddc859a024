#include "coverage.glsl"

uniform sampler2D source;
uniform bool halve;
uniform bool unpremultiply;

in vec2 uv;
out vec4 result;

// By uv and not by gl_FragCoord, since the output may be one part of a window.
void main() {
    ivec2 size = textureSize(source, 0);
    if (halve) {
        ivec2 first = 2 * ivec2(uv * vec2(size / 2));
        result = 0.25 * (texelFetch(source, first, 0) + texelFetch(source, first + ivec2(1, 0), 0)
                       + texelFetch(source, first + ivec2(0, 1), 0) + texelFetch(source, first + 1, 0));
    } else {
        result = texelFetch(source, ivec2(uv * vec2(size)), 0);
    }
    if (unpremultiply) result = unpremultiplied(result);
}
