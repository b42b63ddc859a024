uniform sampler2D source;

in vec2 uv;
out vec4 result;

// By uv and not by gl_FragCoord, since the output may be one part of a window.
void main() {
    result = texelFetch(source, ivec2(uv * vec2(textureSize(source, 0))), 0);
}
