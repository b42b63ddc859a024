uniform highp sampler2D source;
out highp uvec4 bits;

void main() {
    bits = floatBitsToUint(texelFetch(source, ivec2(gl_FragCoord.xy), 0));
}
