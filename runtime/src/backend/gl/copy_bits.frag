// Writes the bits of one layer of a texture. The text before this defines `SAMPLER`, and `FETCH` as one of the forms below.
uniform highp SAMPLER source;
// The layer, and whether the texture is sRGB.
uniform highp ivec2 request;
out highp uvec4 bits;

#define PIXEL ivec2(gl_FragCoord.xy)
#define FLAT texelFetch(source, PIXEL, 0)
#define LAYERED texelFetch(source, ivec3(PIXEL, request.x), 0)
#define CUBE textureLod(source, direction(), 0.0)
#define CUBES textureLod(source, vec4(direction(), request.x / 6), 0.0)

// A cube map has no `texelFetch`, so it is sampled through the centre of the texel.
highp vec3 direction() {
    highp vec2 at = 2.0 * gl_FragCoord.xy / vec2(textureSize(source, 0).xy) - 1.0;
    int face = request.x % 6;
    highp float side = face % 2 == 0 ? 1.0 : -1.0;
    if (face < 2) return vec3(side, -at.y, -side * at.x);
    if (face < 4) return vec3(at.x, side, side * at.y);
    return vec3(side * at.x, -at.y, side);
}

void main() {
    highp vec4 texel = FETCH;
    // The sampler has decoded the texel, and it is wanted as it is stored.
    if (request.y != 0) {
        highp vec3 curve = 1.055 * pow(texel.rgb, vec3(1.0 / 2.4)) - 0.055;
        texel.rgb = round(255.0 * mix(curve, 12.92 * texel.rgb, lessThan(texel.rgb, vec3(0.0031308)))) / 255.0;
    }
    bits = floatBitsToUint(texel);
}
