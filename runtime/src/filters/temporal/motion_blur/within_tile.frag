// The streaks that start in a tile.
#include "tiles.glsl"

uniform sampler2D streaks;

out vec4 pair;

void main() {
    ivec2 first = ivec2(gl_FragCoord.xy) * TILE, end = min(first + TILE, textureSize(streaks, 0));
    pair = texelFetch(streaks, first, 0).xyxy;
    for (int y = first.y; y < end.y; y++) {
        for (int x = first.x; x < end.x; x++) pair = widen(pair, texelFetch(streaks, ivec2(x, y), 0).xy);
    }
}
