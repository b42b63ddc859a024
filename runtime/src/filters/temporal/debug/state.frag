uniform sampler2D state;
uniform int channel;
uniform float white_at;

in vec2 uv;
out vec4 result;

void main() {
    vec4 texel = texelFetch(state, ivec2(uv * vec2(textureSize(state, 0))), 0);
    result = vec4(vec3(clamp(texel[channel] / white_at, 0.0, 1.0)), 1.0);
}
