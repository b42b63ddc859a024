layout(local_size_x = 1) in;
uniform samplerCubeArray probes;
uniform usamplerBuffer table;
uniform sampler2DMS samples;
layout(rgba32f) writeonly uniform image2D result;

void main() {
    float sum = textureLod(probes, vec4(1), 0.0).a + float(texelFetch(table, 0).r) + texelFetch(samples, ivec2(0), 1).r;
    imageStore(result, ivec2(0), vec4(sum));
}
